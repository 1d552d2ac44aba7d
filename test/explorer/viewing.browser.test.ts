import {readFileSync} from 'node:fs';
import {DuckDBInstance} from '@duckdb/node-api';
import * as arrow from 'apache-arrow';
import axe from 'axe-core';
import {expect, test} from 'vitest';
import {explorerPage} from '../support/explorer.js';
import {blobsIn} from '../support/page.js';
import {spatialTable} from '../support/tables.js';

const range = (from: number, to: number) => Array.from({length: to - from}, (_, i) => from + i);
const MARKUP = '<img src=x onerror=alert(1)>';
/** A hundred rows at one place, in the middle of four others. */
const PLACES = [[-20, -10], [20, -10], [20, 10], [-20, 10], ...range(0, 100).map(() => [0, 0])];
const vector = (type, at) => arrow.vectorFromArray(PLACES.map(at), type);
const TABLE = new arrow.Table({
  lon: vector(new arrow.Float64(), ([lon]) => lon),
  lat: vector(new arrow.Float64(), ([, lat]) => lat),
  id: vector(new arrow.Int64(), (_, i) => 9007199254740993n + BigInt(i)),
  at: vector(new arrow.TimestampMillisecond('Asia/Kolkata'), (_, i) => Date.UTC(2024, 0, 1) + i * 60_000),
  [MARKUP]: vector(new arrow.Utf8(), (_, i) => (i === 0 ? '=1+1' : MARKUP))
});
const {show, state, part, button, poll, drag, ready, browser} = explorerPage();

async function hover(across: number, down: number) {
  const {x, y, width, height} = await part('frame').boundingBox();
  await browser().page.mouse.move(x + across * width, y + down * height);
}
const tooltip = () => browser().page.locator('.wheredeck-tooltip:visible > *').allTextContents();

test('a lasso keeps covered points too, a box replaces it, and its chip removes it', async () => {
  const page = await show(TABLE, {where: 'lon>-99'});
  await button('Select with a lasso').click();
  await drag(part('frame'), [0.3, 0.7], [0.7, 0.7], [0.5, 0.2]);
  const where = 'lon>-99 AND ST_Intersects(ST_Point(lon, lat), $shape)';
  expect(await state()).toMatchObject({where, params: {shape: {type: 'Polygon'}}, rows: range(4, 104)});
  await page.keyboard.down('Shift');
  await drag(part('frame'), [0.005, 0.005], [0.3, 0.995]);
  await page.keyboard.up('Shift');
  const boxed = await state();
  expect(boxed).toMatchObject({where, rows: [0, 3]});
  expect(boxed.params.shape.coordinates[0]).toHaveLength(5);
  await button('Remove $shape').click();
  expect(await state()).toEqual({where: 'lon>-99', params: {}, rows: range(0, 104)});

  await button('Zoom in').click();
  await button('Select with a box').press('Enter');
  await page.keyboard.press('Enter');
  expect((await state()).rows).toEqual(range(4, 104));
});

test('a lasso works on geography', async () => {
  const points = PLACES.map(([lon, lat]) => `POINT (${lon} ${lat})`);
  await show(spatialTable('wkt', points, {details: {edges: 'spherical'}}), {});
  await button('Select with a lasso').click();
  await drag(part('frame'), [0.3, 0.7], [0.7, 0.7], [0.5, 0.2]);
  expect(await state()).toMatchObject({where: 'ST_Intersects(CAST(geom AS GEOMETRY), $shape)', rows: range(4, 104)});
});

test('a plot has its time axis, its box and its lasso in the zone of the column', async () => {
  const page = await show(TABLE, {x: 'at', y: 'lon'});
  expect(await part('axes').textContent()).toMatch(/2024-01-01 05:30.*06 AM.*at \(Asia\/Kolkata\)/);
  await button('Select with a box').click();
  await drag(part('frame'), [0.005, 0.005], [0.3, 0.3]);
  const {where, rows} = await state();
  expect(where).toMatch(
    /^at >= TIMESTAMP '2024-01-01 05:2\d:\d\d' AND at < TIMESTAMP '[^']+' AND lon >= [\d.]+ AND lon < [\d.]+$/
  );
  expect(rows).toEqual([1, 2]);
  await page.evaluate(() => view.update({where: ''}));
  await button('Select with a lasso').click();
  await drag(part('frame'), [0.005, 0.7], [0.005, 0.995], [0.3, 0.995], [0.3, 0.7]);
  expect(await state()).toMatchObject({where: 'ST_Intersects(ST_Point(epoch(at), lon), $shape)', rows: [0, 3]});
});

test('a box goes to every layer, with one shape', async () => {
  const page = await show(TABLE);
  await page.evaluate(async () => {
    const all = view.value;
    view.dispose();
    view.remove();
    const layers = ['', 'lat > 0'].map(where => ({data: all, options: {where}}));
    globalThis.view = document.body.appendChild(wd.explore(layers));
    await view.update({});
  });
  await button('Select with a box').click();
  await drag(part('frame'), [0.005, 0.005], [0.3, 0.995]);
  await ready();
  await part('clause').first().fill('');
  await ready();
  expect(await page.evaluate(() => [view.layers.map(({count}) => count), Object.keys(view.params)])).toEqual([
    [104, 1],
    ['shape']
  ]);
});

test('the tooltip and the table show exact values, as text', async () => {
  const page = await show(TABLE, {where: 'lon <> 0 OR id % 2 = 1'});
  await hover(0.5, 0.5);
  const values = ['0.0', '0.0', '9007199254741095', '2024-01-01 07:12:00+05:30', MARKUP];
  await poll(tooltip).toEqual(TABLE.schema.names.flatMap((name, i) => [name, values[i]]));
  await page.evaluate(() => view.update({tooltip: ['ID']}));
  await poll(tooltip).toEqual(['id', values[2]]);
  await page.evaluate(() => view.update({tooltip: false}));
  await poll(tooltip).toEqual([]);

  await button('Table').click();
  const last = () => page.locator('tbody tr').last().locator('> *').allTextContents();
  await part('table').press('End');
  expect([await last(), await page.locator('tbody tr').count()]).toEqual([['102', ...values], 8]);
  await part('table').evaluate(table => table.scrollTo(0, 24));
  await poll(async () => (await last())[0]).toBe('12');
  expect(await page.locator('.wheredeck img').count()).toBe(0);
});

test('density counts just the matching rows, and is the default for a very large table', async () => {
  const page = await show(TABLE, {mark: 'density', where: 'id % 4 <> 0'});
  await hover(0.5005, 0.499);
  await poll(tooltip).toEqual(['rows in this cell', '75']);
  expect(await part('ramp').locator('> span').allTextContents()).toEqual(['', '1', '3', '10', '20', '60']);
  await page.evaluate(async () => {
    const x = new Float32Array(2_000_001).map((_, i) => i % 2);
    await view.setData(wd.arrow.makeTable({x, y: x}), {mark: null, where: 'x = 1'});
  });
  expect(await part('ramp').locator('> span').last().textContent()).toBe('1M');
  expect(await page.getAttribute('.wheredeck', 'data-drawn')).toBe('2000001');
});

test('takes the rows, the picture, the query and the call away, and shows the plan', async () => {
  const page = await show(TABLE, {where: 'lon < $most', params: {most: 0}, slice: [0, 50]});
  await button('Plan').click();
  expect(await part('plan').textContent()).toBe(await page.evaluate(() => view.explain({analyze: true})));
  await button('Export').click();
  const saved = async label => {
    const [download] = await Promise.all([page.waitForEvent('download'), button(label).click()]);
    return readFileSync(await download.path());
  };
  expect(String(await saved('Download rows as CSV')).split('\r\n')).toEqual([
    `\ufefflon,lat,id,at,${MARKUP}`,
    "-20.0,-10.0,9007199254740993,2024-01-01 05:30:00+05:30,'=1+1",
    `-20.0,10.0,9007199254740996,2024-01-01 05:33:00+05:30,${MARKUP}`,
    ''
  ]);
  const {features} = JSON.parse(String(await saved('Download rows as GeoJSON')));
  expect(features.map(({geometry, properties}) => [...geometry.coordinates, properties.at])).toEqual([
    [-20, -10, '2024-01-01T05:30:00+05:30'],
    [-20, 10, '2024-01-01T05:33:00+05:30']
  ]);
  const ids = arrow.tableFromIPC(await saved('Download rows as Arrow')).getChild('id');
  expect([...ids]).toEqual([9007199254740993n, 9007199254740996n]);
  expect(blobsIn(await saved('Save picture as PNG'))).toHaveLength(2);

  await button('Copy as Python').click();
  expect(await part('code').textContent()).toBe(
    'wd.explore(df, where="lon < $most", params={"most": 0}, slice=[0, 50])'
  );
  await button('Copy as SQL').click();
  const duckdb = await (await DuckDBInstance.create()).connect();
  await duckdb.run('CREATE TABLE df AS SELECT -range::DOUBLE AS lon FROM range(99)');
  expect((await duckdb.runAndReadAll(await part('code').textContent())).currentRowCount).toBe(49);
});

test('zooms to the matches, and fills the screen', async () => {
  const page = await show(TABLE, {where: 'lon = 20 AND lat = 10'});
  await button('Zoom to the matches').click();
  const {width, height} = await part('frame').boundingBox();
  await poll(() => page.evaluate(at => view.pick(...at)?.row, [width / 2, height / 2])).toBe(2);
  await button('Full screen').click();
  await poll(async () => (await part('frame').boundingBox()).height).toBeGreaterThan(height + 50);
  await button('Full screen').click();
  await poll(async () => (await part('frame').boundingBox()).height).toBe(height);
});

test('a basemap lines up with the points, credits its source as text, and switches with a click', async () => {
  const data = {type: 'Point', coordinates: [20, 10]};
  const attribution = `© <a href="/credit">Local</a> ${MARKUP}`;
  const style = {
    version: 8,
    sources: {local: {type: 'geojson', data, attribution}},
    layers: [{id: 'dot', type: 'circle', source: 'local', paint: {'circle-color': '#f00', 'circle-radius': 8}}]
  };
  const page = await show(TABLE, {where: 'lon = 20 AND lat = 10'});
  const blobs = async () =>
    blobsIn(await part('frame').screenshot({style: '.wheredeck-buttons {display: none !important}'}));
  const [point] = await blobs();
  const url = browser().serve(new TextEncoder().encode(JSON.stringify(style)));
  await page.evaluate(basemap => view.update({basemap, where: 'FALSE'}), url);
  await poll(() => part('credit').textContent()).toBe('© Local ');
  const [dot] = await blobs();
  expect([dot.color, Math.hypot(dot.x - point.x, dot.y - point.y) < 1.5]).toEqual([[255, 0, 0], true]);
  await button('Street map').click();
  await poll(blobs).toEqual([]);
  await button('Street map').click();
  await poll(blobs).toHaveLength(1);
});

test.each([
  ['light', 'color: #111; background: #fff'],
  ['dark', 'color: #eee; background: #111']
])('at 400 px in a %s page, nothing overflows and axe finds nothing serious', async (_, theme) => {
  const where = `at > $t AND "${MARKUP}" IN $some AND abs(lon) < 99 -- note`;
  const params = {t: {type: 'DATE', value: '2024-01-01'}, some: [MARKUP]};
  const page = await show(TABLE, {where, params, color: MARKUP, height: 200});
  await page.evaluate(`document.body.style.cssText = 'width: 400px; ${theme}'; ${axe.source}`);
  for (const tabs of [['Columns', 'Table'], ['Style', 'Plan'], ['Export']]) {
    for (const tab of tabs) await button(tab).press('Enter');
    if (tabs[0] === 'Columns') await part('histogram').first().waitFor();
    const found = await page.evaluate(async () => {
      const {violations} = await globalThis.axe.run(view);
      const serious = violations.filter(({impact}) => impact === 'serious' || impact === 'critical');
      return [view.scrollWidth > view.clientWidth, ...serious.map(({id, nodes}) => `${id}: ${nodes[0].html}`)];
    });
    expect(found).toEqual([false]);
  }
  await page.evaluate(() => document.body.removeAttribute('style'));
});
