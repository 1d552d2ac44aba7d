// The world repeats. Whatever the data and the camera, a row that is in view is drawn, and can be picked.
import {afterAll, beforeAll, expect, test} from 'vitest';
import {openPage} from '../support/page.js';
import {generator} from '../support/random.js';

const ENTRY = `
import {toSource} from './src/explorer/inputs.ts';
import {canvasFrame} from './src/render/canvas-frame.ts';
import {GlContext} from './src/render/gl-context.ts';
import {hitsAt} from './src/render/picking.ts';
import {Renderer} from './src/render/renderer.ts';
import {ViewStore} from './src/store/view-store.ts';
import {STYLE} from './src/ui/css/index.ts';
globalThis.parts = {toSource, canvasFrame, GlContext, hitsAt, Renderer, ViewStore, STYLE};`;

const SIZE = [400, 200];
let browser;

/** A picture with no controls, whose store the test can reach. */
function setUp([width, height]) {
  const {toSource, canvasFrame, GlContext, hitsAt, Renderer, ViewStore, STYLE} = parts;
  const frame = canvasFrame();
  const context = new GlContext(frame);
  const store = new ViewStore([{source: toSource([{lon: 0, lat: 0}]), options: {}}], {height}, context);
  document.body.innerHTML = `<style>${STYLE}</style><div class="wheredeck" style="width: ${width + 2}px"></div>`;
  document.body.lastChild.append(new Renderer(store, frame, context).element);
  globalThis.step = async (data, options, camera) => {
    await store.update(0, options, toSource(data));
    if (camera === null) store.camera.set(null);
    else if (camera !== 'kept') store.camera.move(camera);
    await store.update(0, {});
    return store.camera.view.value.camera;
  };
  globalThis.project = place => store.camera.view.value.pixelAt(place);
  /** For each pixel: whether there is ink within a cell of it, and what is picked there. */
  globalThis.inspect = pixels => {
    const copy = new OffscreenCanvas(width, height).getContext('2d', {willReadFrequently: true});
    copy.drawImage(frame.querySelector('canvas'), 0, 0);
    const scenes = [store.layers[0].scene.value];
    const hitAt = pixel => [...hitsAt(store.camera.view.value, scenes, pixel)][0]?.hit;
    return pixels.map(([x, y]) => ({
      isDrawn: copy.getImageData(Math.floor(x) - 1, Math.floor(y) - 1, 3, 3).data.some(byte => byte > 0),
      hit: hitAt([x, y])
    }));
  };
}

beforeAll(async () => {
  browser = await openPage(ENTRY);
  await browser.page.evaluate(setUp, SIZE);
});
afterAll(() => browser.close());

const placeOf = ([lon, lat]) => [
  ((lon + 180) / 360) * 512,
  (Math.asinh(Math.tan((lat * Math.PI) / 180)) / (2 * Math.PI) + 0.5) * 512
];

/** Worked out here, and not by the camera under test. It has a pixel for each copy of the place that is in view. */
function pixelsOf(degrees, {center, zoom: [zoom]}) {
  const [x, y] = placeOf(degrees);
  return [-3, -2, -1, 0, 1, 2, 3]
    .map(copy => [SIZE[0] / 2 + (x + copy * 512 - center[0]) * 2 ** zoom, SIZE[1] / 2 - (y - center[1]) * 2 ** zoom])
    .filter(pixel => pixel.every((at, axis) => at > 2 && at < SIZE[axis] - 2));
}

const wrap = lon => ((lon + 540) % 360) - 180;
const collection = geometryAt => rows => ({
  type: 'FeatureCollection',
  features: rows.map(({lon, lat, keep}) => ({type: 'Feature', properties: {keep}, geometry: geometryAt(lon, lat)}))
});
/** Those that cross the antimeridian are left uncut. Rings run anticlockwise, as GeoJSON's do. */
const ring = (lon, lat) =>
  [
    [-2, -2],
    [2, -2],
    [2, 2],
    [-2, 2],
    [-2, -2]
  ].map(([x, y]) => [wrap(lon + x), lat + y]);

const MARKS = {
  points: [rows => rows, {mark: 'point'}],
  density: [rows => rows, {mark: 'density'}],
  polygons: [collection((lon, lat) => ({type: 'Polygon', coordinates: [ring(lon, lat)]})), {mark: null}],
  lines: [
    collection((lon, lat) => ({type: 'LineString', coordinates: [-2, 2].map(x => [wrap(lon + x), lat])})),
    {mark: null}
  ]
};

test.each(Object.keys(MARKS))('%s: each matching row in view is drawn and picked, and no other', async name => {
  const {next, below, pick} = generator(name.length);
  const [dataOf, options] = MARKS[name];
  let seen = 0;
  for (let round = 0; round < 14; round++) {
    const [middle, reach] = [pick([180, -180, 170, 0, next() * 360]), pick([10, 60, 180])];
    // Each row has a latitude of its own, so that none covers another.
    const rows = [-45, -27, -9, 9, 27, 45].map((lat, row) => ({
      lon: wrap(middle + (next() * 2 - 1) * reach),
      lat,
      keep: row !== round % 6
    }));
    const zoom = pick([-1, 0, 1, 4, 14]);
    const {lon, lat} = pick(rows);
    const [x, y] = placeOf([lon, lat]);
    const moved = {
      center: [x + (below(5) - 2) * 512 + (next() * 300 - 150) / 2 ** zoom, y + 7 / 2 ** zoom],
      zoom: [zoom, zoom]
    };
    const asked = pick([moved, moved, null, 'kept']);
    const camera = await browser.page.evaluate(
      args => step(...args),
      [dataOf(rows), {...options, where: 'keep'}, asked]
    );
    for (const [row, {lon, lat, keep}] of rows.entries()) {
      const pixels = pixelsOf([lon, lat], camera);
      const about = JSON.stringify({round, row, rows, camera});
      if (asked === null) expect(pixels.length, about).toBeGreaterThan(0);
      const found = await browser.page.evaluate(pixels => inspect(pixels), pixels);
      const isRight = ({isDrawn, hit}) => isDrawn && (name === 'density' ? hit?.lines[0][1] === '1' : hit?.row === row);
      if (keep && pixels.length > 0) expect(found.some(isRight), about).toBe(true);
      if (!keep)
        expect(
          found.filter(({isDrawn, hit}) => isDrawn || hit),
          about
        ).toEqual([]);
      seen += Number(keep && pixels.length > 0);
    }
  }
  expect([seen > 20, browser.complaints]).toEqual([true, []]);
});

test.each(Object.keys(MARKS))(
  '%s: under a pitched and turned camera, a row is drawn and picked where it projects',
  async name => {
    const [dataOf, options] = MARKS[name];
    const rows = [
      [172, 0],
      [-172, 6],
      [180, -7]
    ].map(([lon, lat]) => ({lon, lat, keep: true}));
    const camera = {center: [510, 256], zoom: [2.5, 2.5], pitch: 50, bearing: 30};
    await browser.page.evaluate(args => step(...args), [dataOf(rows), {...options, where: ''}, camera]);
    const places = rows.map(({lon, lat}) => placeOf([lon < 0 ? lon + 360 : lon - 1e-3, lat]));
    const found = await browser.page.evaluate(places => inspect(places.map(project)), places);
    expect(found).toMatchObject(
      rows.map((_, row) => ({isDrawn: true, hit: name === 'density' ? {lines: [['rows in this cell', '1']]} : {row}}))
    );
    expect(await browser.page.evaluate(place => project(place)[1], places[0])).not.toBeCloseTo(SIZE[1] / 2, 0);
  }
);
