/** The same marks in an explorer and in a stock layer, each timed from a new parameter until its GPU fence is passed. */
import {Deck} from '@deck.gl/core';
import {DataFilterExtension} from '@deck.gl/extensions';
import {PathLayer, ScatterplotLayer, SolidPolygonLayer} from '@deck.gl/layers';
import * as arrow from 'apache-arrow';
import {explore} from '../../dist/explorer/index.js';
import {drawLayer} from '../support/deck.js';
import {seeded} from '../support/random.js';
import {medianOf} from '../support/timing.js';

const [WIDTH, HEIGHT, DIAMETER, VALUES] = [800, 500, 3, 10_000];
const [EAST, NORTH] = [40, 22];
const COLOR = [66, 105, 208];

const listOf = (child, length, step) =>
  arrow.makeData({
    type: new arrow.List(new arrow.Field('item', child.type)),
    length,
    valueOffsets: new Int32Array(length + 1).map((_, i) => i * step),
    child
  });

/** `corners` is how many vertices a row has. `stock` gives the layer, its attributes and its props. */
const KINDS = {
  points: {
    corners: 1,
    encoding: 'point',
    nest: vertices => vertices,
    options: {size: DIAMETER, mark: 'point'},
    stock: value => [
      ScatterplotLayer,
      {getPosition: {value: Float32Array.from(value), size: 2}},
      {getFillColor: COLOR, radiusUnits: 'pixels', getRadius: DIAMETER / 2}
    ]
  },
  lines: {
    corners: 6,
    encoding: 'linestring',
    nest: (vertices, rows) => listOf(vertices, rows, 6),
    stock: value => [
      PathLayer,
      {getPath: {value, size: 2}},
      {_pathType: 'open', getColor: COLOR, widthUnits: 'pixels', getWidth: 1}
    ]
  },
  polygons: {
    corners: 9,
    encoding: 'polygon',
    nest: (vertices, rows) => listOf(listOf(vertices, rows, 9), rows, 1),
    stock: value => [SolidPolygonLayer, {getPolygon: {value, size: 2}}, {_normalize: false, getFillColor: COLOR}]
  }
};

/** Each row's vertices lie at eighths of a turn around its centre, so the ninth closes a ring. */
function generate(corners, rows) {
  const random = seeded(1);
  const reach = corners === 1 ? 0 : 0.4;
  const xy = new Float64Array(rows * corners * 2);
  for (let row = 0, at = 0; row < rows; row++) {
    const [x, y] = [EAST, NORTH].map(limit => (random() * 2 - 1) * (limit - reach));
    for (let corner = 0; corner < corners; corner++) {
      xy[at++] = x + reach * Math.cos(((corner % 8) * Math.PI) / 4);
      xy[at++] = y + reach * Math.sin(((corner % 8) * Math.PI) / 4);
    }
  }
  return {xy, value: Float32Array.from({length: rows}, () => Math.floor(random() * VALUES))};
}

/** Where it is set, `watch` is told what each timed change is called, and when it ends. */
function timeShare(name, change, share, rounds) {
  return medianOf(rounds, async round => {
    globalThis.watch?.(name);
    await change(share * VALUES - 0.5 - round);
    globalThis.watch?.();
  });
}

/** How many pixels are mostly covered. */
function coverage(gl) {
  const pixels = new Uint8Array(WIDTH * HEIGHT * 4);
  gl.bindFramebuffer(gl.FRAMEBUFFER, null);
  gl.readPixels(0, 0, WIDTH, HEIGHT, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  return pixels.filter((alpha, i) => i % 4 === 3 && alpha > 50).length;
}

const getContext = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (type, attributes) {
  return getContext.call(this, type, {...attributes, antialias: false, preserveDrawingBuffer: true});
};

async function show(kind, xy, value, more) {
  const {corners, encoding, nest, options} = KINDS[kind];
  const child = arrow.makeVector(xy).data[0];
  const type = new arrow.FixedSizeList(2, new arrow.Field('xy', child.type));
  const geometry = arrow.makeVector(nest(arrow.makeData({type, length: value.length * corners, child}), value.length));
  const table = new arrow.Table({geometry, value: arrow.makeVector(value)});
  table.schema.fields[0].metadata.set('ARROW:extension:name', `geoarrow.${encoding}`);
  const view = explore(table, {where: 'value <= $most', params: {most: VALUES}, height: HEIGHT, ...options, ...more});
  view.style.width = `${WIDTH + 2}px`;
  document.body.append(view);
  await view.update({});
  return view;
}

/** Pans by a third of the picture, with a hundredth of the rows in view. With `onlyThose`, no others are loaded. */
export async function pan(rows, onlyThose, rounds) {
  const all = generate(1, rows);
  const [east, north] = [EAST / 10, NORTH / 10];
  const zoom = Math.log2(((WIDTH / 512) * 360) / (2 * east));
  const cameraAt = round => ({lon: ((round % 2) * 2 * east) / 3, lat: 0, zoom});
  const isSeen = row =>
    all.xy[row * 2] > -east * 1.02 && all.xy[row * 2] < east * 1.69 && Math.abs(all.xy[row * 2 + 1]) < north * 1.16;
  const value = onlyThose ? all.value.filter((_, row) => isSeen(row)) : all.value;
  const xy = onlyThose ? all.xy.filter((_, i) => isSeen(i >> 1)) : all.xy;
  const view = await show('points', xy, value, {camera: cameraAt(rounds + 1), opacity: 0.5});
  const ms = await medianOf(rounds, round => view.update({camera: cameraAt(round)}));
  return {ms, pixels: coverage(view.querySelector('canvas').getContext('webgl2'))};
}

export async function ours(kind, rows, shares, rounds) {
  const {xy, value} = generate(KINDS[kind].corners, rows);
  const view = await show(kind, xy, value);
  const results = [];
  for (const share of shares) {
    const ms = await timeShare(`${rows} ${kind} ${share} ours`, most => view.update({params: {most}}), share, rounds);
    const expected = value.filter(each => each < share * VALUES).length;
    if (view.count !== expected) throw new Error(`The explorer kept ${view.count} rows of ${expected}.`);
    results.push({ms, pixels: coverage(view.querySelector('canvas').getContext('webgl2'))});
  }
  view.dispose();
  view.remove();
  return results;
}

export async function stock(kind, rows, shares, rounds) {
  const {corners} = KINDS[kind];
  const {xy, value} = generate(corners, rows);
  const [Layer, attributes, props] = KINDS[kind].stock(xy);
  const data = {
    length: rows,
    startIndices: corners > 1 ? new Uint32Array(rows + 1).map((_, row) => row * corners) : undefined,
    attributes: {
      ...attributes,
      getFilterValue: {value: new Float32Array(rows * corners).map((_, i) => value[Math.floor(i / corners)]), size: 1}
    }
  };
  const shared = {
    id: kind,
    data,
    extensions: [new DataFilterExtension({filterSize: 1})],
    positionFormat: 'XY',
    ...props
  };
  // As the explorer fits it, with 24 pixels to spare.
  const tall = (512 / Math.PI) * Math.asinh(Math.tan((NORTH * Math.PI) / 180));
  const zoom = Math.log2(Math.min((WIDTH - 48) / ((512 * 2 * EAST) / 360), (HEIGHT - 48) / tall));
  const viewState = {longitude: 0, latitude: 0, zoom};
  let deck;
  await new Promise(onLoad => {
    deck = new Deck({width: WIDTH, height: HEIGHT, viewState, deviceProps: {type: 'webgl'}, onLoad});
  });
  const change = most => drawLayer(deck, new Layer({...shared, filterRange: [-1, most]}));
  const results = [];
  for (const share of shares)
    results.push({
      ms: await timeShare(`${rows} ${kind} ${share} stock`, change, share, rounds),
      pixels: coverage(deck.device.gl)
    });
  deck.finalize();
  return results;
}
