// @module-tag long
// What the kernel holds for a page: large parameters, and the rows that an engine has found.
import {afterAll, afterEach, beforeAll, expect, test} from 'vitest';
import {startLab} from './lab.js';

const SLOWLY = {timeout: 90_000};
const VERTICES = Number(process.env.WHEREDECK_VERTICES ?? 120_000);
const CELL = `
import numpy as np, pyarrow as pa, pyarrow.parquet as pq, shapely, wheredeck as wd
x, y = np.divmod(np.arange(10_000), 100)
table = pa.table({"lon": x / 10 - 4.95, "lat": y / 10 - 4.95, "n": x})
pq.write_table(table, "grid.parquet")
angles = np.linspace(0, 2 * np.pi, ${VERTICES})
shape = shapely.Polygon(np.column_stack([np.cos(angles), np.sin(angles)]) * 4)
inside = np.hypot(table["lon"], table["lat"]) < 4
m = wd.explore(table, "ST_Within(ST_Point(lon, lat), $shape) AND n >= $least", params={"shape": shape, "least": 0})
m`;

let lab: Awaited<ReturnType<typeof startLab>>;
let notebook: Awaited<ReturnType<typeof lab.open>>;
const largest = {framesent: 0, framereceived: 0};

const find = (selector: string) => notebook.page.locator('.wheredeck').locator(selector);
async function shows(mask: string, rest = ''): Promise<void> {
  const count = await notebook.python(`print(f"{np.count_nonzero(${mask}):,}")`);
  await expect.poll(() => find('.wheredeck-status').textContent(), SLOWLY).toMatch(new RegExp(`^${count} of.*${rest}`));
  await expect.poll(() => notebook.page.locator('.wheredeck').getAttribute('data-state'), SLOWLY).toBe('ready');
}

beforeAll(async () => {
  lab = await startLab();
  const prepare = page =>
    page.on('websocket', socket => {
      for (const way of Object.keys(largest)) {
        socket.on(way, ({payload}) => Object.assign(largest, {[way]: Math.max(largest[way], payload.length)}));
      }
    });
  notebook = await lab.open([CELL], {prepare, viewport: {width: 1280, height: 1400}});
  await notebook.runCell(0);
}, 180_000);
afterAll(async () => {
  await notebook?.close();
  await lab?.stop();
});
afterEach(() => expect(notebook.problems).toEqual([]));

test('a parameter larger than a message filters the page and an engine, and outlasts edits', async () => {
  await shows('inside');
  await find('[aria-label="$least"]').fill('50');
  await find('[aria-label="$least"]').press('Enter');
  await shows('inside & (x >= 50)');
  await expect
    .poll(() => notebook.python('print(m.params["least"], m.params["shape"] is shape)'), SLOWLY)
    .toBe('50 True');
  await notebook.python('m.update(data="grid.parquet", budget=1000)');
  await shows('inside & (x >= 50)', 'density by DuckDB');
  expect(largest.framereceived).toBeLessThan(4 << 20);
  expect(largest.framesent).toBeLessThan(512 << 10);
}, 300_000);

test('rows that the kernel has let go are fetched again when another column is wanted', async () => {
  await notebook.python(`
ids = np.arange(9000)
pq.write_table(pa.table({"x": ids, "y": ids} | {f"n{i}": ids + i for i in range(40)}), "wide.parquet")
m.update(data="wide.parquet", x="x", y="y", where="x < 8000", params={}, budget=8000)`);
  await shows('ids < 8000', 'are here');
  await notebook.python('for name in list(m._server._open): m._server._forget(name)');
  await find('.wheredeck-clause').fill('x < 8000 AND n7 < 100');
  await shows('ids < 93', 'are here, filtered on the GPU$');
});
