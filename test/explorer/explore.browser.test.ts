import {DuckDBInstance} from '@duckdb/node-api';
import {
  Bool,
  Dictionary,
  Float64,
  Int32,
  makeData,
  makeVector,
  Table,
  TimestampMicrosecond,
  Utf8,
  vectorFromArray
} from 'apache-arrow';
import {beforeAll, expect, test} from 'vitest';
import {explorerPage} from '../support/explorer.js';
import {blobsIn} from '../support/page.js';

const range = (length: number) => Array.from({length}, (_, i) => i);
const doubles = values => vectorFromArray(values, new Float64());

/** Twenty points on a rising line, so that a point's place tells its row. */
const LINE = new Table({
  a: doubles(range(20)),
  b: doubles(range(20).map(i => i * i)),
  population: doubles(range(20).map(i => (i === 7 ? null : i * 100))),
  kind: vectorFromArray(range(20).map(i => (i === 4 ? null : i % 2 ? '<b>odd</b>' : 'even'))),
  flag: vectorFromArray(
    range(20).map(i => i < 10),
    new Bool()
  )
});

const {browser} = explorerPage();
let page;
beforeAll(() => {
  page = browser().page;
});

function show(table, options = {}) {
  return page.evaluate(
    async ([path, options]) => {
      globalThis.view = document.body.appendChild(wd.explore(await bytesAt(path), options));
      globalThis.events = [];
      for (const type of ['input', 'change']) document.body[`on${type}`] = () => events.push(type);
      await view.update({});
    },
    [browser().serve(table), options]
  );
}

const update = changes => page.evaluate(changes => view.update(changes), changes);
const text = (part: string) => page.textContent(`.wheredeck-${part}`);
const state = (name: string) => page.waitForSelector(`.wheredeck[data-state=${name}]`);
const blobs = async () =>
  blobsIn(await page.locator('canvas').screenshot({style: '.wheredeck-messages {display: none}'}));

async function rowsDrawn() {
  const {width} = await page.locator('canvas').boundingBox();
  return (await blobs()).map(({x}) => Math.round(((x - 24) / (width - 48)) * 19) + 0);
}

test('draws just the matching rows, dense or sparse, within the slice', async () => {
  await show(LINE);
  expect(await rowsDrawn()).toEqual(range(20));
  await update({where: 'NOT population = 300'});
  expect(await rowsDrawn()).toEqual(range(20).filter(row => row !== 3 && row !== 7));
  await update({slice: [2, 16]});
  expect(await rowsDrawn()).toEqual([2, 4, 5, 6, 8, 9, 10, 11, 12, 13, 14, 15]);
  await update({where: 'a IN $rows', params: {rows: [1, 5, 15, 16]}});
  expect(await rowsDrawn()).toEqual([5, 15]);
  expect(await text('status')).toBe('2 of 20 rows');
  expect(await page.evaluate(() => [...view.value.indices()])).toEqual([5, 15]);
  await update({where: 'a < 0', slice: null});
  expect(await rowsDrawn()).toEqual([]);
  await update({where: '', slice: [17, 900]});
  expect(await rowsDrawn()).toEqual([17, 18, 19]);
  expect(await page.getAttribute('.wheredeck', 'data-drawn')).toBe('20');
});

test('filters as the user types, and keeps the picture through a bad clause', async () => {
  await show(LINE);
  await page.locator('.wheredeck-clause').pressSequentially('a < 2 OR NOT a < 18');
  await state('ready');
  expect(await rowsDrawn()).toEqual([0, 1, 18, 19]);

  await page.evaluate(() => events.splice(0));
  await page.fill('.wheredeck-clause', 'populaton > 1700');
  await state('error');
  await update({where: 'a < 2 OR NOT a < 18'});
  expect(await page.textContent('.wheredeck-fault')).toBe('populaton');
  expect(await rowsDrawn()).toEqual([0, 1, 18, 19]);
  expect(await page.evaluate(() => [view.where, view.count, events])).toEqual(['a < 2 OR NOT a < 18', 4, []]);

  await page.click('.wheredeck-error button');
  await state('ready');
  expect(await rowsDrawn()).toEqual([18, 19]);
  await expect
    .poll(() => page.evaluate(() => [view.where, events]), {timeout: 15_000})
    .toEqual(['population > 1700', ['change', 'input']]);
  await page.fill('.wheredeck-clause', 'population = NULL');
  expect(await text('hint')).toContain('IS NULL');
});

test('labels the axes at the places of their values, times too', async () => {
  const days = BigInt64Array.from([0, 2, 6], day => BigInt(Date.UTC(2024, 2, 4 + day)) * 1000n);
  await show(
    new Table({when: makeVector(makeData({type: new TimestampMicrosecond(), data: days})), n: doubles([0, 40, 100])}),
    {x: 'when', y: 'n'}
  );
  const canvas = await page.locator('canvas').boundingBox();
  const [, point] = await blobs();
  const [across, up] = await Promise.all(
    ['Wed 06', '40'].map(label => page.getByText(label, {exact: true}).boundingBox())
  );
  expect(Math.abs(across.x + across.width / 2 - canvas.x - point.x)).toBeLessThan(2);
  expect(Math.abs(up.y + up.height / 2 - canvas.y - point.y)).toBeLessThan(2);
  await page.getByLabel('Zoom in').click();
  await update({});
  expect((await blobs())[0].x - canvas.width / 2).toBeCloseTo((point.x - canvas.width / 2) * 2, -0.5);
});

test('zooms a map about the pointer', async () => {
  await show(new Table({lon: doubles([-10, 5, 30]), lat: doubles([35, 50, 60])}), {where: 'lon > 0'});
  const canvas = await page.locator('canvas').boundingBox();
  const [under, other] = await blobs();
  await page.mouse.click(canvas.x + under.x, canvas.y + under.y);
  await page.mouse.wheel(0, 100);
  await expect.poll(async () => (await blobs())[1].x).toBeLessThan(other.x - 20);
  const [after] = await blobs();
  expect(Math.hypot(after.x - under.x, after.y - under.y)).toBeLessThan(2);
  await page.getByLabel('Fit to the data').click();
  await expect.poll(blobs).toEqual([under, other]);
});

test('slices from the control', async () => {
  await show(LINE);
  await page.getByLabel('Slice start').fill('16');
  await state('ready');
  expect(await rowsDrawn()).toEqual([16, 17, 18, 19]);
  expect(await page.evaluate(() => view.slice)).toEqual([16, 20]);
});

test('runs custom and glsl predicates, read-only, and survives GLSL that does not compile', async () => {
  await show(LINE);
  await page.evaluate(() =>
    view.update({
      where: wd.and(
        wd.custom('a', a => a % 3 === 0),
        wd.col('a').gt(5)
      )
    })
  );
  expect(await rowsDrawn()).toEqual([6, 9, 12, 15, 18]);
  await page.evaluate(() =>
    view.update({where: wd.not(wd.glsl(['population', 'flag'], '!flag || population < 550.0'))})
  );
  expect(await rowsDrawn()).toEqual([6, 8, 9]);
  expect(await page.getAttribute('.wheredeck-clause', 'aria-readonly')).toBe('true');

  await update({where: 'a = 1'});
  const failure = await page.evaluate(() =>
    view.update({where: wd.glsl('a', 'a > nope')}).catch(e => `${e.name}: ${e.message}`)
  );
  expect(failure).toMatch(/^WhereError: The GLSL predicate does not compile: .*nope/);
  await state('ready');
  expect([await text('clause'), await rowsDrawn()]).toEqual(['a = 1', [1]]);
});

test('compiles and uploads nothing for a new parameter, number, operator, list or label', async () => {
  const where = (op, n, list, label) =>
    `population ${op} $min AND b / (a + 1) < ${n} AND a IN (${list}) AND kind <> '${label}'`;
  const table = LINE.assign(
    new Table({kind: vectorFromArray([...LINE.getChild('kind')], new Dictionary(new Utf8(), new Int32()))})
  );
  await page.evaluate(() => takeGlCalls());
  await show(table, {where: where('>', 50, '1, 3, 5', 'even'), params: {min: 0}, color: 'kind'});
  const first = await page.evaluate(() => takeGlCalls());
  expect(first.points).toEqual([3]);
  expect(Math.min(first.compiles, first.columnUploads, first.bufferBytes)).toBeGreaterThan(0);
  await update({params: {min: 200}});
  expect(await rowsDrawn()).toEqual([3, 5]);
  await update({where: where('>=', 9.5, '2, 3, 4, 6, 18', 'none')});
  expect(await rowsDrawn()).toEqual([2, 3, 6]);
  expect(await page.evaluate(() => takeGlCalls())).toMatchObject({compiles: 0, columnUploads: 0, bufferBytes: 0});
});

test('colours and sizes by a column, with a legend that keeps text as text', async () => {
  await show(LINE, {color: 'kind', size: 9});
  expect(await page.locator('.wheredeck-swatch').allTextContents()).toEqual(['<b>odd</b>', 'even', 'missing']);
  const swatches = await page.$$eval('.wheredeck-dot', dots =>
    dots.map(dot => dot.style.background.match(/\d+/g).map(Number))
  );
  expect((await blobs()).slice(0, 2).map(({color}) => color)).toEqual([swatches[1], swatches[0]]);
  await update({color: 'red'});
  expect((await blobs())[0].color).toEqual([255, 0, 0]);
  await update({size: 'b', where: 'a IN (0, 10, 19)'});
  const [small, middle, large] = (await blobs()).map(({area}) => area);
  expect(small < middle && middle * 2 < large).toBe(true);
});

test('holds points apart and in place at street zoom', async () => {
  // Half a metre apart, where float32 degrees step by 1.7 metres.
  await show(
    new Table({Longitude: doubles(range(8).map(i => 151.2093 + i * 5e-6)), LAT: doubles(range(8).map(() => -33.8688))})
  );
  for (let i = 0; i < 5; i++) await page.getByLabel('Zoom in').click();
  await update({});
  const gap = 5e-6 * (512 / 360) * 2 ** 23;
  const {width, height} = await page.locator('canvas').boundingBox();
  const found = await blobs();
  expect(found).toHaveLength(8);
  const errors = found.map(({x, y}, i) => Math.hypot(x - width / 2 - (i - 3.5) * gap, y - height / 2));
  expect(Math.max(...errors)).toBeLessThan(1.2);
});

test('pans, and leaves the wheel to the page until it is clicked', async () => {
  await show(LINE, {where: 'a IN (9, 12)'});
  await page.evaluate(() =>
    document.body.append(Object.assign(document.createElement('div'), {style: 'height: 2000px'}))
  );
  const before = await blobs();
  await page.mouse.move(400, 250);
  await page.mouse.wheel(0, 40);
  await page.waitForFunction(() => scrollY > 0);
  expect(await blobs()).toEqual(before);

  await page.evaluate(() => scrollTo(0, 0));
  await page.mouse.down();
  await page.mouse.move(460, 220, {steps: 12});
  await page.mouse.up();
  await expect.poll(async () => (await blobs())[0].x - before[0].x).toBeGreaterThan(40);
  await page.mouse.wheel(0, -100);
  await expect
    .poll(async () => (await blobs()).reduce((gap, {x}) => x - gap, 0))
    .toBeGreaterThan((before[1].x - before[0].x) * 1.2);
  expect(await page.evaluate(() => scrollY)).toBe(0);
});

test('keeps the clause and the camera for new data, and the rows of a filtered frame', async () => {
  await show(LINE, {where: 'a > 2'});
  await page.evaluate(
    async path => view.setData(wd.DataFrame.from(await bytesAt(path)).filter('a <> 5')),
    browser().serve(LINE.slice(0, 8))
  );
  expect(await rowsDrawn()).toEqual([3, 4, 6, 7]);
  expect(await text('status')).toBe('4 of 7 rows');
});

test('says which rows have no position, and what to do about projected coordinates', async () => {
  await show(new Table({lon: doubles([2, Number.NaN, 30, null]), lat: doubles([48, 1, 10, 3])}));
  expect(await text('status')).toBe('4 of 4 rows · 2 have no position');
  expect(await blobs()).toHaveLength(2);
  expect(await page.locator('.wheredeck-outline path').count()).toBeGreaterThan(100);
  const setData = table => page.evaluate(async path => view.setData(await bytesAt(path)), browser().serve(table));
  await setData(new Table({lon: doubles([530_000, 531_000]), lat: doubles([180_000, 181_000])}));
  expect(await text('error')).toMatch(/cannot be degrees.*EPSG:4326/);
  await setData(new Table({lon: doubles([1]), lat: doubles([1])}).slice(0, 0));
  expect([await text('error'), await text('status')]).toEqual(['', '0 of 0 rows']);
});

test('draws once it is put on the page, again after losing its context, and frees that when disposed of', async () => {
  await page.evaluate(async path => {
    globalThis.view = wd.explore(await bytesAt(path), {where: 'a < 3'});
    await view.update({});
    document.body.append(view);
  }, browser().serve(LINE));
  await page.waitForSelector('[data-drawn="20"]');
  expect(await rowsDrawn()).toEqual([0, 1, 2]);
  await page.evaluate(() => {
    view.dataset.drawn = '0';
    view.querySelector('canvas').getContext('webgl2').getExtension('WEBGL_lose_context').loseContext();
  });
  await page.waitForSelector('[data-drawn="20"]');
  await update({where: 'a < 2'});
  expect(await rowsDrawn()).toEqual([0, 1]);
  await page.evaluate(() => {
    globalThis.gl = view.querySelector('canvas').getContext('webgl2');
    view.dispose();
  });
  await page.waitForFunction(() => gl.isContextLost());
});

test('draws a marked part of a large table during a drag, and all of it afterwards', async () => {
  await page.evaluate(async () => {
    const column = turns => Float32Array.from({length: 1e6}, (_, i) => Math.sin(i * turns));
    globalThis.view = document.body.appendChild(wd.explore(wd.arrow.makeTable({a: column(1), b: column(0.7)})));
    await view.update({});
    globalThis.notes = [];
    const note = view.querySelector('.wheredeck-partial');
    new MutationObserver(() => notes.push(note.textContent)).observe(note, {childList: true});
    takeGlCalls();
  });
  await page.mouse.move(400, 250);
  await page.mouse.down();
  await page.mouse.move(440, 250, {steps: 4});
  await page.mouse.up();
  await update({});
  const [{points}, notes] = await page.evaluate(() => [takeGlCalls(), globalThis.notes]);
  expect([points.at(-1), await text('partial')]).toEqual([1e6, '']);
  if (process.env.WHEREDECK_RENDERER !== 'gpu') expect(notes[0]).toMatch(/^Drawing [\d,]+ of 1,000,000 points/);
});

test('counts on the CPU without WebGL2, and says so', async () => {
  await page.evaluate(() => {
    globalThis.getContext = HTMLCanvasElement.prototype.getContext;
    HTMLCanvasElement.prototype.getContext = () => null;
  });
  await show(LINE, {where: 'a < 5'}).finally(() =>
    page.evaluate(() => {
      HTMLCanvasElement.prototype.getContext = getContext;
    })
  );
  expect(await text('status')).toMatch(/^5 of 20 rows · counted on the CPU: .*WebGL2/);
  await page.getByRole('button', {name: 'Table'}).click();
  expect(await page.locator('tbody th').allTextContents()).toEqual(['0', '1', '2', '3', '4']);
});

test("gives DuckDB's count on 3,000,000 flights, and draws a part before the whole", async () => {
  const duckdb = await (await DuckDBInstance.create()).connect();
  await duckdb.run(`CREATE TABLE flights AS FROM 'node_modules/vega-datasets/data/flights-3m.parquet'`);
  const read = async sql => (await duckdb.runAndReadAll(sql)).getColumns();
  const [origins] = await read('SELECT DISTINCT origin FROM flights ORDER BY 1');
  const [date, delay, distance, origin] = await read(
    `SELECT epoch_us(date), delay::INT, distance::INT, list_position(['${origins.join("','")}'], origin) - 1 FROM flights`
  );
  const flights = new Table({
    date: makeVector(makeData({type: new TimestampMicrosecond(), data: BigInt64Array.from(date)})),
    delay: makeVector(Int32Array.from(delay)),
    distance: makeVector(Int32Array.from(distance)),
    origin: makeVector({
      type: new Dictionary(new Utf8(), new Int32()),
      data: Int32Array.from(origin),
      dictionary: vectorFromArray(origins, new Utf8())
    })
  });
  const where = `delay > 30 AND origin IN ('SFO', 'ORD', 'JFK') AND NOT date < '2001-03-01 12:00'`;
  const [[count]] = await read(`SELECT count(*)::INT FROM flights WHERE ${where}`);
  duckdb.closeSync();

  await show(flights, {x: 'distance', y: 'delay', where, mark: 'point'});
  expect(await text('status')).toBe(`${count.toLocaleString('en-US')} of 3,000,000 rows`);
  expect(await page.evaluate(() => view.explain({analyze: true}))).toMatch(/gpu/i);
  await page.evaluate(() => takeGlCalls());
  await update({where: ''});
  const {points} = await page.evaluate(() => takeGlCalls());
  expect(points.at(-1)).toBe(3_000_000);
  if (process.env.WHEREDECK_RENDERER !== 'gpu') expect(points[0]).toBeLessThan(3_000_000);
});
