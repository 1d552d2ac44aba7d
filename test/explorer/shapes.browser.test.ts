import {Field, Float64, makeData, RecordBatch, Schema, Struct, Table, Utf8, vectorFromArray} from 'apache-arrow';
import {beforeAll, expect, test} from 'vitest';
import {explorerPage} from '../support/explorer.js';
import {blobsIn} from '../support/page.js';

const range = (length: number) => Array.from({length}, (_, i) => i);
const doubles = values => vectorFromArray(values, new Float64());

/** A table of `n`, which counts the rows, and `geom`. */
function shapes(wkts: (string | null)[], extension = {}) {
  const metadata = new Map([
    ['ARROW:extension:name', 'geoarrow.wkt'],
    ['ARROW:extension:metadata', JSON.stringify(extension)]
  ]);
  const fields = [new Field('n', new Float64(), true), new Field('geom', new Utf8(), true, metadata)];
  const children = [doubles(range(wkts.length)).data[0], vectorFromArray(wkts, new Utf8()).data[0]];
  return new Table(
    new RecordBatch(new Schema(fields), makeData({type: new Struct(fields), length: wkts.length, children}))
  );
}

const ring = (x, y, r) =>
  `(${x - r} ${y - r}, ${x + r} ${y - r}, ${x + r} ${y + r}, ${x - r} ${y + r}, ${x - r} ${y - r})`;

const {browser} = explorerPage();
let page;
beforeAll(() => {
  page = browser().page;
});

function showLayers(layers, options = {}) {
  return page.evaluate(
    async ([layers, options]) => {
      const specs = await Promise.all(layers.map(async ([path, own]) => wd.layer(await bytesAt(path), own)));
      globalThis.view = document.body.appendChild(wd.explore(specs, options));
      await view.update({});
    },
    [layers.map(([table, own]) => [browser().serve(table), own]), options]
  );
}

const show = (table, options = {}) => showLayers([[table, options]]);
const update = changes => page.evaluate(changes => view.update(changes), changes);
const blobs = async () =>
  blobsIn(
    await page
      .locator('canvas')
      .screenshot({style: '.wheredeck-frame > :not(canvas), .wheredeck-notices {display: none}'})
  );
const pickAt = places => page.evaluate(places => places.map(({x, y}) => view.pick(x, y)), places);
const rowsAt = async places => (await pickAt(places)).map(picked => picked?.row);

const six = make => shapes(range(6).map(i => make(i * 2, i)));
const arcs = new Table({
  n: doubles(range(6)),
  ...Object.fromEntries(
    Object.entries({lon: 0, lon2: 1}).map(([name, by]) => [name, doubles(range(6).map(i => i * 2 + by))])
  ),
  lat: doubles(range(6).map(() => -1)),
  lat2: doubles(range(6).map(() => 1))
});
const wiggle = x => `LINESTRING(${range(5000).map(i => `${x} ${i / 5000}`)})`;
const MIXED = [
  x => `POINT(${x} 0)`,
  x => `LINESTRING(${x} -1, ${x} 1)`,
  x => `MULTIPOLYGON((${ring(x, 0, 0.5)}))`,
  x => `MULTIPOINT(${x} 0, ${x} 0.01)`,
  x => `GEOMETRYCOLLECTION(POINT(${x} 0.5), LINESTRING(${x} -1, ${x} 1), POLYGON(${ring(x, 0, 0.5)}))`,
  x => `POINT(${x} 1)`
];

test.each([
  ['points', six(x => `POINT(${x} 0)`), {}],
  ['paths', six(x => `LINESTRING(${x} -1, ${x} 0, ${x} 1)`), {}],
  ['hairlines', six(wiggle), {}],
  ['polygons', six(x => `POLYGON(${ring(x, 0, 0.5)})`), {}],
  ['mixed geometry', six((x, i) => MIXED[i](x)), {}],
  ['arcs', arcs, {lon2: 'lon2', lat2: 'lat2', size: 3}]
])('draws and picks just the matching rows of %s', async (_, table, options) => {
  await show(table, {...options, color: 'red', where: 'n <> $n', params: {n: -1}});
  const places = await blobs();
  expect(await rowsAt(places)).toEqual(range(6));
  const expectRows = async rows => {
    expect((await blobs()).map(({x}) => places.findIndex(place => Math.abs(place.x - x) < 3))).toEqual(rows);
    expect(await rowsAt(places)).toEqual(range(6).map(row => (rows.includes(row) ? row : undefined)));
  };
  await page.evaluate(() => takeGlCalls());
  await update({params: {n: 4}});
  await expectRows([0, 1, 2, 3, 5]);
  await update({params: {n: 3}, slice: [1, 5]});
  await expectRows([1, 2, 4]);
  expect(await page.evaluate(() => takeGlCalls())).toMatchObject({compiles: 0, columnUploads: 0, bufferBytes: 0});
});

test('leaves holes and bays empty, and counts rows with no position', async () => {
  const bay = 'POLYGON((3 -2, 7 -2, 7 2, 3 2, 3 1, 6 1, 6 -1, 3 -1, 3 -2))';
  await show(
    shapes([null, `POLYGON(${ring(0, 0, 2)}, ${ring(0, 0, 1)})`, 'POLYGON EMPTY', bay, 'LINESTRING(0 0, 1 999)'])
  );
  expect(await page.textContent('.wheredeck-status')).toBe('5 of 5 rows · 3 have no position');
  const [holed, bayed] = await blobs();
  const degree = ((await page.locator('canvas').boundingBox()).width - 48) / 9;
  expect([holed.area, bayed.area].map(area => Math.round(area / degree ** 2))).toEqual([12, 10]);
  const beside = ({x, y}) => ({x, y: y + degree * 1.5});
  expect(await rowsAt([holed, beside(holed), bayed, beside(bayed)])).toEqual([undefined, 1, undefined, 3]);
});

test('colours and widens lines by a column', async () => {
  await show(
    six(x => `LINESTRING(${x} -1, ${x} 1)`),
    {size: 'n', color: 'n', where: 'n IN (2, 5)'}
  );
  const [thin, thick] = await blobs();
  expect(thick.area).toBeGreaterThan(thin.area * 1.2);
  expect(thick.color[0]).toBeGreaterThan(thin.color[0] + 80);
  await update({color: 'blue', size: 6});
  expect((await blobs()).map(({color}) => color)).toEqual([
    [0, 0, 255],
    [0, 0, 255]
  ]);
});

test('bends the edges of geography, but not of geometry', async () => {
  const middleOf = async extension => {
    await show(shapes(['LINESTRING(-60 50, 60 50)'], extension), {size: 4});
    const [line] = await blobs();
    const rows = await rowsAt(range(460).map(y => ({x: line.x, y})));
    await page.evaluate(() => view.dispose() ?? view.remove());
    return rows.indexOf(0);
  };
  expect(await middleOf({})).toBeGreaterThan(220);
  expect(await middleOf({edges: 'spherical'})).toBeLessThan(140);
});

test.each([
  ['points', shapes(['POINT(179.9 -17)', 'POINT(-179.9 -17)'])],
  ['polygons', shapes([179.999, -179.999].map(x => `POLYGON(${ring(x, -17, 0.0002)})`))]
])('fits %s on both sides of the antimeridian', async (_, table) => {
  await show(table);
  const places = await blobs();
  expect(await rowsAt(places)).toEqual([0, 1]);
  expect(places[1].x - places[0].x).toBeGreaterThan(500);
});

test('takes an arc the short way, across the antimeridian', async () => {
  const table = new Table({lon: doubles([170, null]), lat: doubles([0, 0]), a: doubles([-170, 0]), b: doubles([0, 0])});
  await show(table, {lon2: 'a', lat2: 'b', size: 4});
  expect((await blobs()).map(({area}) => area > 2500)).toEqual([true]);
  expect(await rowsAt([100, 700].map(x => ({x, y: 230})))).toEqual([0, 0]);
  expect(await page.textContent('.wheredeck-status')).toBe('2 of 2 rows · 1 has no position');
});

test.each([
  [shapes([`POLYGON(${ring(530_000, 180_000, 9)})`]), /cannot be degrees.*EPSG:4326/],
  [shapes(['POINT(1 1)'], {crs: 'EPSG:27700'}), /EPSG:27700.*EPSG:4326/],
  [shapes(['POINT(1']), /Row 0 of geom is malformed/],
  [shapes(['POLYGON EMPTY']), /^$/]
])('counts geometry that it cannot draw, and says why (%#)', async (table, message) => {
  await show(table);
  expect(await page.textContent('.wheredeck-error')).toMatch(message);
  expect([await page.evaluate(() => view.count), await blobs()]).toEqual([1, []]);
});

test('gives each layer its own clause, and shares parameters', async () => {
  await showLayers(
    [
      [six(x => `POLYGON(${ring(x, 0, 0.5)})`), {where: 'n >= $min', name: '<b>zones</b>'}],
      [six(x => `POINT(${x} 0)`), {where: 'n <= $min', color: 'red', size: 10}]
    ],
    {params: {min: 2}}
  );
  const state = () => page.evaluate(() => view.layers.map(({count, params}) => [count, params.min]));
  const picked = async () => (await pickAt(await blobs())).map(({layer, row}) => `${layer}:${row}`).join(' ');
  expect(await picked()).toBe('1:0 1:1 1:2 0:3 0:4 0:5');
  expect(await page.locator('.wheredeck-where .wheredeck-name').allTextContents()).toEqual(['<b>zones</b>', 'Layer 2']);
  expect(await page.getAttribute('.wheredeck', 'data-drawn')).toBe('12');

  await page.evaluate(() => view.layers[1].update({params: {min: 4}}));
  expect(await state()).toEqual([
    [2, 4],
    [5, 4]
  ]);
  await page.locator('.wheredeck-clause').nth(1).fill('n = $min - 4');
  await expect.poll(picked).toBe('1:0 0:4 0:5');
  expect(await page.locator('.wheredeck-status').allTextContents()).toEqual(['2 of 6 rows', '1 of 6 rows']);

  await expect(update({where: '', params: {}})).rejects.toThrow('min');
  await expect(update({x: 'n', y: 'n'})).rejects.toThrow('layer 1 needs a geometry');
  expect([await state(), await page.evaluate(() => view.where)]).toEqual([
    [
      [2, 4],
      [1, 4]
    ],
    'n >= $min'
  ]);
  await page.evaluate(
    async path => view.layers[1].setData(await bytesAt(path)),
    browser().serve(shapes(['POINT(2 0)', 'POINT(4 0)']))
  );
  expect(await picked()).toBe('1:0 0:4 0:5');
});
