// Cells, regions, flows and tracks, by the pixels and by what a pointer finds.
import {expect, test} from 'vitest';
import {explorerPage} from '../support/explorer.js';
import {blobsIn} from '../support/page.js';
import {counties, zipcodes} from '../support/public-data.js';

const {browser, part, poll, ready, state} = explorerPage();

/** At zoom 6 on the equator, a degree is this many pixels. */
const DEGREE = (512 * 64) / 360;
const CAMERA = {lon: 0, lat: 0, zoom: 6};

async function show(layers, shared = {}) {
  await browser().page.evaluate(
    async json => {
      const [given, options] = JSON.parse(json);
      globalThis.view = wd.explore(
        given.map(each => wd.layer(...each)),
        options
      );
      view.style.width = '602px';
      await document.body.appendChild(view).update({});
    },
    JSON.stringify([layers, {height: 400, basemap: 'none', ...shared}])
  );
}
const update = changes => browser().page.evaluate(given => view.update(given), changes);
const blobs = async () => blobsIn(await part('frame').screenshot());

async function figuresAt(x, y) {
  await browser().page.mouse.move(0, 0);
  await poll(() => part('tooltip').isVisible()).toBe(false);
  await part('frame').hover({position: {x, y}});
  await part('tooltip').waitFor();
  return Object.fromEntries((await part('tooltip').innerText()).match(/.+\n.+/g).map(pair => pair.split('\n')));
}

test.each([
  ['grid', '150 km'],
  ['hexagon', '150 km'],
  ['hexagon', 30],
  ['h3', 3],
  ['density', 12]
])("a click on a %s cell of %s keeps just that cell's rows", async (mark, cell) => {
  const rows = zipcodes();
  await show([[rows, {mark, cell, color: 'avg(lat)'}]], {camera: {lon: -88, lat: 39, zoom: 4}});
  const figures = await figuresAt(300, 200);
  await part('frame').click({position: {x: 300, y: 200}});
  await poll(async () => (await state()).rows.length).toBe(Number(figures['rows in this cell']));
  const kept = (await state()).rows.map(row => rows[row].lat);
  expect(Number(figures['avg(lat)'])).toBeCloseTo(kept.reduce((a, b) => a + b) / kept.length, 3);
  expect(await browser().page.evaluate(() => view.cells.count())).toBe(1);
});

test('cells of a fixed size hold still under a pan and a zoom', async () => {
  await show([[zipcodes(), {mark: 'hexagon', cell: '200 km'}]]);
  const cells = () => browser().page.evaluate(() => view.cells.table.column('count').values(0, 50));
  const before = await cells();
  await update({camera: {lon: -80, lat: 35, zoom: 5.3}});
  expect(await cells()).toEqual(before);
});

test('two filters in red and blue show through each other', async () => {
  const rows = [-1, 0, 1].flatMap(lon => [
    {lon, lat: 0.1},
    {lon, lat: 0.1}
  ]);
  const grid = (where, color) => [rows, {where, color, mark: 'grid', cell: 30}];
  await show([grid('lon < 1', 'red'), grid('lon > -1', 'blue')], {camera: CAMERA});
  const [red, both, blue] = (await blobs()).map(({color}) => color);
  expect([red[0], blue[2]]).toEqual([255, 255]);
  expect([both[0] > both[1] + 20, both[2] > both[1] + 100]).toEqual([true, true]);
});

test('regions follow both clauses, and a click keeps the points inside', async () => {
  const {page} = browser();
  await show(
    [
      [counties(), {name: 'counties'}],
      [zipcodes(), {mark: 'region', regions: 'counties'}]
    ],
    {camera: {lon: -116, lat: 35, zoom: 5}}
  );
  const all = await page.evaluate(() => view.layers[1].cells.count());
  expect(all).toBeGreaterThan(3000);
  await update({where: 'state = 6'});
  expect(await page.evaluate(() => view.layers[1].cells.count())).toBe(58);
  const figures = await figuresAt(300, 200);
  await part('frame').click({position: {x: 300, y: 200}});
  await poll(() => page.evaluate(() => view.layers[1].count)).toBe(Number(figures['rows in this region']));
  await expect(page.evaluate(() => view.layers[1].update({regions: 'county'}))).rejects.toThrow(
    'one layer that has polygons: counties'
  );
});

test('a flow lies beside its return, is as wide as its rows are many, and can be kept', async () => {
  const trips = (count, lon, lon2) => Array.from({length: count}, () => ({lon, lat: 0, lon2, lat2: 0}));
  await show([[[...trips(40, -2, 2), ...trips(10, 2, -2)], {mark: 'flow', lon2: 'lon2', lat2: 'lat2', color: 'red'}]], {
    camera: CAMERA
  });
  // Each bends to its own right, so the one that goes east is the lower.
  const bend = 0.09 * 4 * DEGREE;
  expect(await figuresAt(300, 200 + bend + 14)).toMatchObject({from: '0, -2', 'rows in this flow': '40'});
  expect(await figuresAt(300, 200 - bend - 2)).toMatchObject({from: '0, 2', 'rows in this flow': '10'});
  await part('frame').click({position: {x: 300, y: 200 - bend - 2}});
  await poll(async () => (await state()).where).toBe('lon = 2 AND lat = 0 AND lon2 = -2 AND lat2 = 0');
  const [arrow] = await blobs();
  expect([arrow.y < 190, arrow.x < 300]).toEqual([true, true]);
});

test('a track is cut where a row does not match, and a window gives it a head and a fading trail', async () => {
  const rows = [3, 0, 5, 1, 4, 2, 6].flatMap(t =>
    [0.5, -0.5].map(lat => ({id: String(lat), t, lon: t - 3, lat, speed: t === 3 && lat > 0 ? 0 : 9}))
  );
  await show([[rows, {mark: 'track', track: 'id', time: 't', color: 'red', size: 3}]], {camera: CAMERA});
  const middles = async () =>
    (await blobs()).map(({x, y}) => [x - 300, 200 - y].map(at => Math.round((at / DEGREE) * 2) / 2 + 0));
  expect((await middles()).sort()).toEqual([
    [0, -0.5],
    [0, 0.5]
  ]);
  await update({where: 'speed > 1'});
  expect(await middles()).toEqual([
    [-2, 0.5],
    [0, -0.5],
    [2, 0.5]
  ]);
  await update({where: 't BETWEEN 0 AND 4 AND lat > 0'});
  const [{color}] = await blobs();
  expect(color[1]).toBeGreaterThan(30);
  expect(await browser().page.evaluate(at => view.pick(...at)?.row, [300 + DEGREE + 5, 200 - DEGREE / 2])).toBe(8);
});

test('a raised polygon is picked by its roof and its wall, and hides what is behind it', async () => {
  const square = (south, h) => ({
    type: 'Feature',
    properties: {h},
    geometry: {
      type: 'Polygon',
      coordinates: [
        [
          [-0.3, south],
          [0.3, south],
          [0.3, south + 0.3],
          [-0.3, south + 0.3],
          [-0.3, south]
        ]
      ]
    }
  });
  const data = {type: 'FeatureCollection', features: [square(0, 10), square(0.5, 1)]};
  await show([[data, {elevation: 'h', color: 'h', cmap: ['blue', 'red']}]], {camera: {...CAMERA, pitch: 50}});
  const picks = () => browser().page.evaluate(() => [205, 190, 160, 110, 60].map(y => view.pick(300, y)?.row ?? null));
  expect(await picks()).toEqual([null, 0, 0, 0, null]);
  expect((await blobs()).map(({color}) => color[0] > color[2])).toEqual([true]);
  await update({where: 'h < 5'});
  await ready();
  expect(await picks()).toEqual([null, null, 1, null, null]);
});
