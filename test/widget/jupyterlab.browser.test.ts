import {existsSync, rmSync} from 'node:fs';
import {tableToIPC} from 'apache-arrow';
import {afterAll, afterEach, beforeAll, describe, expect, test} from 'vitest';
import {blobsIn} from '../support/page.js';
import {randomClause} from '../support/random-clause.js';
import {randomTable} from '../support/random-table.js';
import {startLab} from './lab.js';

let lab: Awaited<ReturnType<typeof startLab>>;
let notebook: Awaited<ReturnType<typeof lab.open>>;
let traffic: {down: Buffer[]; up: Buffer[]};

beforeAll(async () => {
  lab = await startLab();
});
afterAll(() => lab?.stop());
afterEach(() => expect(notebook.problems).toEqual([]));

const SLOWLY = {timeout: 30_000};

async function open(source) {
  traffic = {down: [], up: []};
  const prepare = page =>
    page.on('websocket', socket => {
      socket.on('framereceived', ({payload}) => traffic.down.push(Buffer.from(payload)));
      socket.on('framesent', ({payload}) => traffic.up.push(Buffer.from(payload)));
    });
  notebook = await lab.open(source, {prepare});
}

const total = frames => frames.reduce((sum, frame) => sum + frame.length, 0);
const pulled = () => [...new Set(traffic.up.flatMap(frame => /"column":"(\w+)"/.exec(frame.toString())?.[1] ?? []))];
const explorer = (index = 0) => notebook.page.locator('.wheredeck').nth(index);
const status = (index = 0) => expect.poll(() => explorer(index).locator('.wheredeck-status').textContent(), SLOWLY);
const python = code => expect.poll(() => notebook.python(code), SLOWLY);
const clause = (index = 0) => explorer(index).locator('.wheredeck-clause');
const commas = number => Number(number).toLocaleString('en-US');

async function shows(text, index = 0) {
  await status(index).toBe(text);
  await expect.poll(() => explorer(index).getAttribute('data-state'), SLOWLY).toBe('ready');
}

async function blobs(index = 0) {
  const style = '.wheredeck-picture :not(canvas, :has(canvas)) {visibility: hidden}';
  return blobsIn(await explorer(index).locator('canvas').screenshot({style}));
}

describe('the tour', () => {
  beforeAll(() => open('notebooks/tour.ipynb'));
  afterAll(() => notebook.close());

  const judge = (select, from, where) =>
    notebook
      .python(
        `import duckdb, json\nprint(json.dumps(duckdb.sql("""SELECT ${select} FROM ${from} WHERE ${where}""").fetchall()))`
      )
      .then(JSON.parse);

  test('a typed clause gives the count that DuckDB does, and the kernel agrees', async () => {
    await notebook.runCell(1);
    const [[all]] = await judge('count(*)', 'cities', 'TRUE');
    const where = "population > 500000 AND NOT (country = 'CN' OR country = 'IN') OR name LIKE 'San %'";
    const [[count]] = await judge('count(*)', 'cities', where);
    await clause().fill('');
    await clause().pressSequentially(where);
    await shows(`${commas(count)} of ${commas(all)} rows`);
    await python('print(m.where, m.count, len(m.filtered))').toBe(`${where} ${count} ${count}`);
  });

  test('Copy as Python names the variable, and follows the clause', async () => {
    const press = name => explorer().getByRole('button', {name, exact: true}).click();
    await press('Export');
    await press('Copy as Python');
    await clause().fill('population > 7');
    await expect
      .poll(() => explorer().locator('.wheredeck-code').textContent(), SLOWLY)
      .toMatch(/explore\(\s*cities,.*population > 7/s);
    await press('Export');
  });

  test('the pixels are where the rows are', async () => {
    const where = "(name = 'Lima' OR name = 'Cairo' OR name = 'Sydney' OR name = 'Tokyo') AND NOT population < 1e6";
    const rows = await judge('longitude, latitude', 'cities', `${where} ORDER BY longitude`);
    await notebook.python('m.size = 8');
    await clause().fill(where);
    await status().toMatch(/^4 of/);
    await expect.poll(async () => (await blobs()).length, SLOWLY).toBe(4);
    const found = await blobs();
    const mercator = rows.map(([lon, lat]) => [(lon * Math.PI) / 180, -Math.asinh(Math.tan((lat * Math.PI) / 180))]);
    const scale = (found[3].x - found[0].x) / (mercator[3][0] - mercator[0][0]);
    for (const [i, {x, y}] of found.entries()) {
      const [east, south] = mercator[i].map((value, axis) => (value - mercator[0][axis]) * scale);
      expect(Math.hypot(found[0].x + east - x, found[0].y + south - y)).toBeLessThan(1.5);
    }
    expect(new Set(found.map(({color}) => `${color}`)).size).toBe(4);
  });

  test('the rest runs, and the flights are counted as DuckDB counts them', async () => {
    for (const cell of [3, 5]) await notebook.runCell(cell);
    await explorer(1).scrollIntoViewIfNeeded();
    const file = "'../node_modules/vega-datasets/data/flights-3m.parquet'";
    const [[count]] = await judge('count(*)', file, await notebook.python('print(flights.sql())'));
    await status(1).toMatch(new RegExp(`^${commas(count)} of 3,000,000 rows`));
    await python('print(flights.count)').toBe(`${count}`);
    await python('print(flights.explain(analyze=True))').toContain(`rows=${count}`);
    for (const cell of [7, 9, 11]) await notebook.runCell(cell);
    await status(3).toBe('205 of 3,376 rows');
    expect(await notebook.page.locator('[data-mime-type$="stderr"], [data-mime-type$="error"]').count()).toBe(0);
  });
});

describe('a widget', () => {
  const ROWS = 600_000;
  const SETUP = `
import ctypes, ipywidgets, numpy as np, pyarrow as pa, wheredeck as wd
n = np.arange(${ROWS})
random = np.random.default_rng(0)
noise = {name: random.random(len(n)) for name in ("a", "b", "c", "d", "e")}
table = pa.table({"lon": n * 1e-4, "lat": n * 5e-5, "n": n, "kind": np.array(["p", "q", "r"])[n % 3], **noise})
m = wd.explore(table, where="n < $most", params={"most": 10}, color="kind", size=8, height=200)
m`;

  beforeAll(() => open([SETUP, 'm']));
  afterAll(() => notebook.close());

  test('loads its code late, and pulls only the columns in use', async () => {
    const loads = () =>
      notebook.page.evaluate(
        () => performance.getEntriesByType('resource').filter(({name}) => /wheredeck\/static\/widget/.test(name)).length
      );
    await notebook.page.evaluate(() => performance.setResourceTimingBufferSize(10_000));
    expect(await loads()).toBe(0);
    await notebook.runCell(0);
    await shows('10 of 600,000 rows');
    expect(await loads()).toBe(1);
    expect(pulled().sort()).toEqual(['kind', 'lat', 'lon', 'n']);
    expect(total(traffic.down)).toBeLessThan(ROWS * 13);
  });

  test('where, params and slice go both ways', async () => {
    await notebook.python(
      'm.update(where="n < $most AND kind = $kind", params={"most": 30, "kind": "q"}, slice=(3, 100))'
    );
    await shows('9 of 600,000 rows');
    await clause().fill('n < $most');
    await python('print(m.where, m.count)').toBe('n < $most 27');
    await explorer().locator('.wheredeck-slice input').first().fill('20');
    await explorer().locator('.wheredeck-slice input').first().blur();
    await python('print(m.slice, m.count)').toBe('(20, 100) 10');
    await notebook.python('m.slice = None');
    await shows('30 of 600,000 rows');
  });

  test('a lasso gives the same rows in the kernel, and other choices go both ways', async () => {
    await notebook.python('m.update(where="n % 1000 = 0", tooltip=["kind"], mark="point")');
    await shows('600 of 600,000 rows');
    expect(await explorer().evaluate(view => view.options)).toMatchObject({tooltip: ['kind'], mark: 'point'});
    await explorer().getByRole('button', {name: 'Select with a lasso'}).click();
    const {mouse} = notebook.page;
    const {x, y, width, height} = await explorer().locator('.wheredeck-frame').boundingBox();
    await mouse.move(x + 0.2 * width, y + 0.9 * height);
    await mouse.down();
    await mouse.move(x + 0.8 * width, y + 0.9 * height, {steps: 3});
    await mouse.move(x + 0.5 * width, y + 0.4 * height, {steps: 3});
    await mouse.up();
    await status().toMatch(/^[1-4]?\d\d of/);
    const rows = await explorer().evaluate(view => [...view.value.indices()]);
    await python('print(*m.filtered["n"].to_pylist())').toBe(rows.join(' '));
    await explorer().getByRole('button', {name: 'Style', exact: true}).click();
    await explorer().getByLabel('Mark', {exact: true}).selectOption('density');
    await python('print(m.mark)').toBe('density');
    await explorer().getByRole('button', {name: 'Style', exact: true}).click();
    await notebook.python('m.update(where="n < $most", params={"most": 30}, mark=None)');
    await shows('30 of 600,000 rows');
  });

  test('the selected row goes both ways, and can be observed', async () => {
    await notebook.python('seen = []; m.observe(lambda change: seen.append(change.new), "selected"); m.selected = 7');
    const card = explorer().locator('.wheredeck-card');
    await expect.poll(() => card.innerText(), SLOWLY).toMatch(/\bn\s+7\s+kind\s+q\b/);
    await explorer().getByRole('button', {name: 'Table', exact: true}).click();
    await explorer().locator('.wheredeck-table tbody tr').nth(2).getByRole('cell', {name: 'r', exact: true}).click();
    await python('print(m.selected)').toBe('2');
    await explorer().getByRole('button', {name: 'Table', exact: true}).click();
    await explorer().locator('canvas').press('Escape');
    await python('print(seen)').toBe('[7, 2, None]');
    await notebook.python('m.selected = 3');
    await card.waitFor();
    await notebook.python('m.selected = None');
    await card.waitFor({state: 'detached'});
  });

  test('a typo stays in the page', async () => {
    await clause().fill('knd = 1');
    await expect.poll(() => explorer().locator('.wheredeck-error').textContent(), SLOWLY).toMatch(/Did you mean kind/);
    await python('print(m.where)').toBe('n < $most');
  });

  test('Ctrl+S saves from the box, and Escape goes to the cell', async () => {
    const {page} = notebook;
    await page.evaluate(() => {
      window.commandsRun = [];
      window.jupyterapp.commands.commandExecuted.connect((_, {id}) => commandsRun.push(id));
    });
    for (const key of ['b', 'Control+z', 'Control+s']) await clause().press(key);
    await expect.poll(() => page.evaluate(() => commandsRun), SLOWLY).toEqual(['docmanager:save']);
    await page.keyboard.press('Escape');
    expect(await page.evaluate(() => document.activeElement.closest('.wheredeck'))).toBe(null);
  });

  test('a clause of a megabyte reaches the kernel in bounded messages', async () => {
    await clause().fill(`n < 7 AND kind <> '${'x'.repeat(1 << 20)}'`);
    await python('print(m.count, len(m.where) >> 20)').toBe('7 1');
    await notebook.python('m.where = "n < 5"');
    await shows('5 of 600,000 rows');
    expect(Math.max(...traffic.up.map(frame => frame.length))).toBeLessThanOrEqual(512 << 10);
    expect(Math.max(...traffic.down.map(frame => frame.length))).toBeLessThanOrEqual(4 << 20);
  });

  test('a burst of edits is merged', async () => {
    const before = traffic.up.length;
    await explorer()
      .locator('.wheredeck-slice input')
      .first()
      .evaluate(input => {
        for (let start = 300; start >= 2; start--) {
          input.value = start;
          for (const type of ['input', 'change']) input.dispatchEvent(new Event(type, {bubbles: true}));
        }
      });
    await python('print(m.count)').toBe('3');
    const edits = traffic.up.slice(before).filter(frame => frame.includes('"type":"edit"'));
    expect(edits.length).toBeGreaterThan(0);
    expect(edits.length).toBeLessThan(10);
    await notebook.python('m.slice = None');
  });

  test('a second view shares the columns and the clause', async () => {
    traffic.up.length = 0;
    await notebook.runCell(1);
    await shows('5 of 600,000 rows', 1);
    await clause(1).fill('n % 100000 = 0');
    await shows('6 of 600,000 rows', 0);
    expect(pulled()).toEqual([]);
  });

  test('append and new data keep the camera, and append sends only its rows', async () => {
    const before = await blobs();
    expect(before).toHaveLength(6);
    traffic.down.length = 0;
    await notebook.python('m.append([table.slice(50_000, 1).to_pylist()[0] | {"n": 10**12, "kind": "new"}])');
    await shows('7 of 600,001 rows');
    expect(total(traffic.down)).toBeLessThan(30_000);
    const after = await blobs();
    expect(after).toHaveLength(7);
    expect(after.at(-1).x).toBeCloseTo(before.at(-1).x, 0);
    await notebook.python('m.data = table.slice(0, 100_001)');
    await shows('2 of 100,001 rows');
    expect((await blobs())[1].x).toBeCloseTo(before[1].x, 0);
  });

  test('comes back after a reload', async () => {
    await notebook.command('docmanager:save');
    await notebook.page.reload();
    await notebook.ready();
    await shows('2 of 100,001 rows');
    await clause().fill('n < 4');
    await python('print(m.count)').toBe('4');
  });

  test('while the kernel is busy, loaded columns filter and others wait', async () => {
    const flag = await notebook.python('import os; print(os.path.abspath("busy"))');
    // This keeps the interpreter's lock until the file is removed, so that not even a subshell can answer.
    const busy = notebook.python('ctypes.PyDLL(None).system(b"touch busy; while [ -e busy ]; do sleep 0.1; done")');
    try {
      await expect.poll(() => existsSync(flag), SLOWLY).toBe(true);
      await clause().fill('n < 3');
      await shows('3 of 100,001 rows');
      await clause().fill('n < 2 AND a < 2');
      await status().toMatch(/^Waiting for a.*waiting for the kernel/);
    } finally {
      rmSync(flag, {force: true});
    }
    await busy;
    await shows('2 of 100,001 rows');
    await python('print(m.count)').toBe('2');
  });

  test('after a restart it says so, and gives no count that it cannot know', async () => {
    await notebook.kernel('restart');
    await status().toMatch(/^2 of 100,001 rows.*restarted or stopped/);
    await clause().fill('b < 2');
    await status().toMatch(/^Waiting for b.*restarted or stopped/);
    await notebook.ready();
    await notebook.runCell(0);
    await shows('10 of 600,000 rows');
    expect(await notebook.page.locator('.wheredeck-live').count()).toBeGreaterThan(0);
  });

  test('a compressed file is decoded on a worker', async () => {
    await notebook.python(`
coded = table.set_column(3, "kind", table["kind"].dictionary_encode())
with pa.ipc.new_file("a.arrow", coded.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as file:
    file.write_table(coded, max_chunksize=65_536)
m.update(data="a.arrow", where="kind = 'q' AND n >= 599_990")`);
    await shows('3 of 600,000 rows');
    expect(notebook.page.workers()).toHaveLength(1);
  });

  test('every type, narrowed and sent, gives the count that the kernel does', async () => {
    const ipc = Buffer.from(tableToIPC(randomTable(1))).toString('base64');
    await notebook.python(`
import base64
mixed = pa.ipc.open_stream(base64.b64decode("${ipc}")).read_all()
m.update(data=pa.concat_tables([mixed] * 100), where="", color=None)
m.append(mixed)`);
    let compared = 0;
    for (let seed = 0; seed < 30; seed++) {
      const where = JSON.stringify(randomClause(seed));
      const expected = await notebook.python(`
try:
    m.where = ${where}
    print(f"{m.count:,} of {len(m.mask):,} rows")
except wd.WhereError:
    pass`);
      if (!expected) continue;
      await expect.poll(() => explorer().evaluate(view => view.where), SLOWLY).toBe(JSON.parse(where));
      await status().toMatch(new RegExp(`^${expected}`));
      compared++;
    }
    expect(compared).toBeGreaterThan(20);
  });

  test('a kernel that is shut down is reported', async () => {
    await notebook.page.evaluate(() => window.jupyterapp.shell.currentWidget.sessionContext.shutdown());
    await status().toMatch(/restarted or stopped/);
  });
});

describe('the geometry notebook', () => {
  beforeAll(() => open('notebooks/geometry.ipynb'));
  afterAll(() => notebook.close());

  const counted = layer => notebook.python(`print(f"{${layer}.count:,} of {len(${layer}.data):,} rows")`);

  test('the page and the kernel agree on a spatial clause over real polygons', async () => {
    await notebook.runCell(1);
    await notebook.runCell(3);
    expect(Number(await notebook.python('print(m.count)'))).toBeGreaterThan(50);
    await status().toContain(await counted('m'));
  });

  test('each layer syncs its own clause, and parameters reach both', async () => {
    await notebook.runCell(5);
    const statuses = () => expect.poll(() => explorer(1).locator('.wheredeck-status').allTextContents(), SLOWLY);
    const expected = async () =>
      [await counted('both'), await counted('both.layers[1]')].map(text => expect.stringContaining(text));
    await statuses().toEqual(await expected());
    await clause(1).nth(1).fill('count > 2 * $flights');
    await python('print(both.layers[1].where, both.where)').toBe('count > 2 * $flights rate > 0.1');
    await notebook.python('both.update(where="id > $flights", params={"flights": 3000})');
    await statuses().toEqual(await expected());
  });
});
