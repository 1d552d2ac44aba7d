// Data that filtering maps commonly get wrong, followed as far as the pixels.
import {readFileSync} from 'node:fs';
import {DuckDBInstance} from '@duckdb/node-api';
import * as arrow from 'apache-arrow';
import {expect, test} from 'vitest';
import {explorerPage} from '../support/explorer.js';
import {blobsIn} from '../support/page.js';
import {spatialTable} from '../support/tables.js';

const range = (length: number) => Array.from({length}, (_, i) => i);
const column = (type, at) => arrow.vectorFromArray(range(20).map(at), type);
const ticks = (type, first: bigint, step: bigint) =>
  arrow.makeVector(arrow.makeData({type, data: BigInt64Array.from(range(20), i => first + BigInt(i) * step)}));
const line = () => ({a: column(new arrow.Float64(), i => i), b: column(new arrow.Float64(), i => i)});
const NOON = BigInt(Date.UTC(2024, 5, 1, 12));
const {show, part, button, poll, ready, browser} = explorerPage();

const update = changes => browser().page.evaluate(changes => view.update(changes), changes);
const blobs = async () =>
  blobsIn(
    await part('frame').screenshot({style: '.wheredeck-frame > :not(canvas), .wheredeck-notices {display: none}'})
  );

async function rowsDrawn() {
  const {width} = await part('frame').boundingBox();
  return (await blobs()).map(({x}) => Math.round(((x - 24) / (width - 48)) * 19) + 0);
}

test('close times, large ids, nulls, many categories and infinite bounds draw exactly their rows', async () => {
  const labels = arrow.vectorFromArray(
    range(200).map(i => `c${i}`),
    new arrow.Utf8()
  );
  const coded = new arrow.Dictionary(new arrow.Utf8(), new arrow.Int32());
  const table = new arrow.Table({
    ...line(),
    epoch: column(new arrow.Float64(), i => 1.7e9 + i * 2),
    ms: ticks(new arrow.TimestampMillisecond(), NOON, 1n),
    ns: ticks(new arrow.TimestampNanosecond(), NOON * 1_000_000n, 1n),
    id: column(new arrow.Int32(), i => 1e9 + i),
    big: ticks(new arrow.Int64(), 2n ** 53n, 1n),
    some: column(new arrow.Float64(), i => (i < 17 ? null : i)),
    none: column(new arrow.Float64(), () => null),
    label: arrow.makeVector({type: coded, data: Int32Array.from(range(20), i => i * 8), dictionary: labels}),
    text: column(new arrow.Utf8View(), i => `a view of row number ${i}`)
  });
  await show(new arrow.Table([table.batches[0].slice(0, 0), ...table.batches]));
  const cases = {
    'epoch BETWEEN 1700000004 AND 1700000014': [2, 3, 4, 5, 6, 7],
    "ms > '2024-06-01 12:00:00.003' AND ms <= '2024-06-01 12:00:00.005'": [4, 5],
    "ns = '2024-06-01 12:00:00.000000007'": [7],
    'id = 1000000003': [3],
    'big = 9007199254740993': [1],
    'some < 18': [17],
    'NOT some < 18': [18, 19],
    'none < 1 OR NOT none < 1': [],
    "label IN ('c32', 'c128')": [4, 16],
    "some < 'inf'::DOUBLE AND a > '-inf'::DOUBLE": [17, 18, 19],
    "text LIKE '% 12'": [12]
  };
  for (const [where, rows] of Object.entries(cases)) {
    // The first time the CPU answers, while the shader compiles.
    for (const text of [where, `${where} `]) await update({where: text});
    expect(await rowsDrawn(), where).toEqual(rows);
  }
});

test('geometry that is all empty or NULL is counted, and the next data draws', async () => {
  const page = await show(spatialTable('wkt', ['POINT EMPTY', 'POLYGON EMPTY', null, 'GEOMETRYCOLLECTION EMPTY']));
  expect([await part('status').textContent(), await blobs()]).toEqual(['4 of 4 rows · 4 have no position', []]);
  const next = browser().serve(spatialTable('wkt', ['POINT (10 10)', 'POINT (20 20)', 'LINESTRING EMPTY']));
  await page.evaluate(async path => view.setData(await bytesAt(path)), next);
  expect([await part('status').textContent(), (await blobs()).length]).toEqual(['3 of 3 rows · 1 has no position', 2]);
});

test('true, false and NULL each have a colour and a legend entry', async () => {
  const flag = column(new arrow.Bool(), i => [true, false, null][i % 3]);
  const page = await show(new arrow.Table({...line(), flag}), {color: 'flag', size: 12, where: 'a < 3'});
  expect((await part('swatch').allTextContents()).sort()).toEqual(['false', 'missing', 'true']);
  const pictures = new Set();
  for (const where of ['flag', 'NOT flag', 'flag IS NULL', 'FALSE']) {
    await update({where: `a IN (9, 10, 11) AND ${where}`});
    pictures.add((await part('frame').screenshot()).toString('base64'));
  }
  const colors = await page.$$eval('.wheredeck-dot', dots => dots.map(dot => dot.style.background));
  expect([pictures.size, new Set(colors).size]).toEqual([4, 3]);
});

test('quotes and markup in names and values stay text in every panel, and in what is taken away', async () => {
  const odd = `</script><img src=x onerror="ran=1">'"\\, $a --`;
  const name = `"${odd.replaceAll('"', '""')}"`;
  const table = new arrow.Table({...line(), [odd]: column(new arrow.Utf8(), i => (i % 4 ? 'plain' : odd))});
  const page = await show(table, {color: odd, name: odd, size: 12});
  await part('swatch').filter({hasText: 'script'}).click();
  await poll(() => part('status').textContent()).toBe('5 of 20 rows');
  await ready();
  expect(await part('legend').textContent()).toContain(odd);
  const [{x, y}] = await blobs();
  await part('frame').hover({position: {x, y}});
  await poll(() => page.locator('.wheredeck-tooltip:visible > *').allTextContents()).toEqual(
    expect.arrayContaining([odd])
  );
  for (const tab of ['Columns', 'Table', 'Style', 'Plan']) {
    await button(tab).click();
    await poll(() => part(tab === 'Style' ? 'form' : tab.toLowerCase()).textContent()).toContain('</script><img src=x');
  }
  await update({where: `${name} = $odd`, params: {odd}});
  await button('Export').click();
  await button('Copy as Python').click();
  expect(await part('code').textContent()).toContain(`params={"odd": ${JSON.stringify(odd)}}`);

  const [download] = await Promise.all([page.waitForEvent('download'), button('Download rows as CSV').click()]);
  const quoted = `"${odd.replaceAll('"', '""')}"`;
  expect(readFileSync(await download.path(), 'utf8').split('\r\n', 2)).toEqual([
    `\ufeffa,b,${quoted}`,
    `0.0,0.0,${quoted}`
  ]);
  await button('Copy as SQL').click();
  const duckdb = await (await DuckDBInstance.create()).connect();
  await duckdb.run(`CREATE TABLE df AS SELECT unnest([$1, 'plain']) AS ${name}`, [odd]);
  expect((await duckdb.runAndReadAll(await part('code').textContent())).getRows()).toEqual([[odd]]);
  duckdb.closeSync();

  await part('clause').fill(`${name} = ${name.slice(0, -2)}"`);
  await poll(() => part('error').textContent()).toContain('<img src=x');
  expect(
    await page.evaluate(() => [view.querySelectorAll('img:not(.cm-widgetBuffer), script').length, globalThis.ran])
  ).toEqual([0, undefined]);
});
