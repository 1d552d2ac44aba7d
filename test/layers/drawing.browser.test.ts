import {afterAll, afterEach, beforeAll, expect, test} from 'vitest';
import {blobsIn, openPage} from '../support/page.js';

const ENTRY = `
import {Deck, MapView} from '@deck.gl/core';
import {encodeDegrees, PointLayer, Selection} from './src/deck.ts';
import {FigureLayer} from './src/layers/figure-layer.ts';
import {toFigures} from './src/layers/figures.ts';
import {drawLimit} from './src/layers/split-draw.ts';
globalThis.wd = {Deck, MapView, encodeDegrees, PointLayer, Selection, FigureLayer, toFigures, drawLimit};
`;

/** Runs in the page. `show` draws a mark at each place, and gives the draw calls of one frame. */
function install() {
  const palette = Uint8Array.of(255, 0, 0, 255);
  const counting = (length, step = 1) => Uint32Array.from({length}, (_, i) => i * step);
  function layerOf({mark, places, radius, kept, slice, tail}) {
    const {length} = places;
    const words = Int32Array.of((kept ?? [...places.keys()]).reduce((bits, row) => bits | (1 << row), 0));
    const common = {id: mark, selection: new wd.Selection(words, length)};
    if (mark === 'points') {
      const positions = new Uint32Array(length * 2);
      const [lon, lat] = [0, 1].map(axis => Float64Array.from(places, place => place[axis]));
      wd.encodeDegrees(lon, lat, length, positions);
      return new wd.PointLayer({...common, palette, positions, slice, size: 8});
    }
    const corners = [1, 0, 0, 1, -1, 0, 0, -1, 1, 0];
    const rings = places.map(place => corners.map((unit, i) => place[i % 2] + unit * radius));
    // A second ring far away moves the middle of the part, and so decides which world square it is put on.
    if (tail) rings[0].push(...corners.map((unit, i) => tail[i % 2] + unit * radius));
    const figures = wd.toFigures({
      length,
      rowStarts: counting(length + 1),
      kinds: new Uint8Array(length).fill(mark === 'fills' ? 3 : 2),
      partStarts: tail ? Uint32Array.of(0, 2) : counting(length + 1),
      ringStarts: counting(length + (tail ? 2 : 1), 5),
      xy: Float64Array.from(rings.flat())
    });
    const red = {keys: ['red'], at: () => new Uint32Array(palette.buffer)[0]};
    const colors = {fills: mark === 'fills' ? red : undefined, edges: red, fillOpacity: 1};
    const edges = {width: mark === 'strokes' ? 3 : 1, minWidth: 1, hairlines: mark !== 'strokes'};
    return new wd.FigureLayer({...common, ...colors, ...edges, figures, limit: Infinity});
  }

  let calls = [];
  for (const name of ['drawArrays', 'drawElements', 'drawElementsInstanced']) {
    const original = WebGL2RenderingContext.prototype[name];
    WebGL2RenderingContext.prototype[name] = function (mode, ...args) {
      const [shader] = this.getAttachedShaders(this.getParameter(this.CURRENT_PROGRAM));
      const isFlat = /\bflat (in|out)\b/.test(this.getShaderSource(shader));
      calls.push({isPoints: mode === this.POINTS, count: args[name === 'drawArrays' ? 1 : 0], isFlat});
      return original.call(this, mode, ...args);
    };
  }
  document.body.style.margin = 0;
  globalThis.deck = new wd.Deck({
    width: 600,
    height: 400,
    deviceProps: {type: 'webgl', webgl: {antialias: false}},
    views: new wd.MapView({repeat: true}),
    viewState: {longitude: 0, latitude: 0, zoom: 0}
  });
  globalThis.show = async (viewState, options) => {
    deck.setProps({viewState, layers: []});
    await new Promise(onAfterRender => deck.setProps({onAfterRender, layers: [layerOf(options)]}));
    for (calls = []; calls.length === 0; ) {
      await new Promise(requestAnimationFrame);
      calls = [];
      deck.redraw('test');
    }
    return calls;
  };
}

let browser: Awaited<ReturnType<typeof openPage>>;
beforeAll(async () => {
  browser = await openPage(ENTRY);
  await browser.page.evaluate(install);
});
afterEach(() => expect(browser.complaints.splice(0)).toEqual([]));
afterAll(() => browser.close());

const MARKS = ['points', 'fills', 'hairlines', 'strokes'];
const show = (camera, options) =>
  browser.page.evaluate(([camera, options]) => show(camera, options), [camera, options]);
const picture = () => browser.page.screenshot({clip: {x: 0, y: 0, width: 600, height: 400}});

/** Expects a mark within a pixel of where deck.gl's own arithmetic puts each place, and no other. */
async function expectMarksAt(places: number[][]) {
  const pixels = await browser.page.evaluate(all => all.map(place => deck.getViewports()[0].project(place)), places);
  const blobs = blobsIn(await picture());
  // A slanted hairline is many blobs, as its pixels touch only at their corners.
  const groups = pixels.map(([x, y]) => blobs.filter(blob => Math.hypot(blob.x - x, blob.y - y) < 15));
  expect(groups.flat().length).toBe(blobs.length);
  for (const [i, group] of groups.entries()) {
    const mean = axis =>
      group.reduce((sum, blob) => sum + blob[axis] * blob.area, 0) / group.reduce((sum, {area}) => sum + area, 0);
    expect(Math.hypot(mean('x') - pixels[i][0], mean('y') - pixels[i][1])).toBeLessThan(1);
  }
}

test.each(MARKS)('%s are in place at street zoom on a tilted and turned map, in each copy of the world', async mark => {
  const near = Array.from({length: 7}, (_, i) => [(i - 3) * 4e-5, (i % 3) * 1e-5]);
  // The camera stands on the antimeridian, and then a whole world away from the rows.
  for (const [longitude, rowsAt] of [
    [180 - 1e-5, 180 - 1e-5],
    [-73.98 + 360, -73.98],
    [0.01 - 360, 0.01]
  ]) {
    const about = centre => near.map(([east, north]) => [centre + east, 40.75 + north]);
    const camera = {longitude, latitude: 40.75, zoom: 20, pitch: 50, bearing: 25, normalize: false};
    await show(camera, {mark, places: about(rowsAt), radius: 4e-6, kept: [1, 2, 3, 4, 5, 6]});
    await expectMarksAt(about(longitude).slice(1));
  }
});

test.each(MARKS)('%s are drawn once in each copy of a small world', async mark => {
  await show({longitude: 0, latitude: 0, zoom: -1, normalize: false}, {mark, places: [[20, 10]], radius: 7});
  await expectMarksAt([-340, 20, 380].map(longitude => [longitude, 10]));
});

test.each([
  ['hairlines', 1],
  ['strokes', -1]
])('%s that reach over the antimeridian are drawn when their own square is out of view', async (mark, side) => {
  const camera = {longitude: -175 * side, latitude: 0, zoom: 10};
  await show(camera, {mark, places: [[185 * side, 0]], tail: [150 * side, 0], radius: 4e-3});
  await expectMarksAt([[-175 * side, 0]]);
});

const ROW = Array.from({length: 30}, (_, i) => [(i - 15) * 0.1, (i % 3) * 0.3]);
const OVER_ROW = {longitude: 0, latitude: 0, zoom: 7};
const EVEN = [...ROW.keys()].filter(row => row % 2 === 0);

test.each([
  ['a slice of points', {mark: 'points', slice: [3, 29], kept: [...ROW.keys()].filter(row => row !== 20)}, [12, 12, 2]],
  ['a list of points', {mark: 'points', kept: EVEN}, [12, 3]],
  ['fills and their edges', {mark: 'fills', kept: [1, 5, 9]}, [12, 6, 12, 12]],
  ['hairlines', {mark: 'hairlines', kept: [2, 4, 6, 8]}, [12, 12, 8]]
])('splits the draw of %s at the limit, for the same picture', async (_, options, counts) => {
  const draw = async limit => {
    await browser.page.evaluate(limit => Object.assign(wd.drawLimit, {vertices: limit}), limit);
    return [await show(OVER_ROW, {places: ROW, radius: 0.03, ...options}), await picture()];
  };
  const usual = await browser.page.evaluate(() => wd.drawLimit.vertices);
  const [calls, split] = await draw(12);
  const [, whole] = await draw(usual);
  expect(calls.map(({count}) => count)).toEqual(counts);
  expect(split.equals(whole)).toBe(true);
  expect(blobsIn(whole).length).toBeGreaterThan(2);
});

test.each(['fills', 'strokes'])('%s have no flat varying, which is slow on Metal and Direct3D', async mark => {
  const calls = await show(OVER_ROW, {mark, places: ROW, radius: 0.03});
  expect(calls.filter(({isFlat, isPoints}) => isFlat && !isPoints)).toEqual([]);
});
