import {mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {pathToFileURL} from 'node:url';
import {PNG} from 'pngjs';
import {expect, onTestFinished, test} from 'vitest';
import {blobsIn} from '../support/page.js';
import {counties} from '../support/public-data.js';
import {exploresPastTheBudget} from './past-budget.js';

const SLOWLY = {timeout: 60_000};

const {find, status, state, shows, showsDensity, press, python, run, asked, DENSITY, ALL_HERE} = exploresPastTheBudget(
  'DuckDB',
  'import os, pyarrow.parquet as pq\npq.write_table(table, source := "trips.parquet", row_group_size=5000)'
);

test('the table and downloads wait for rows, and say so', async () => {
  await python('m.update(where="id >= 100", params={})');
  await shows('id >= 100', DENSITY);
  await press('Table');
  await press('Export');
  await press('Download rows as CSV');
  const refusal = /^The rows stay in DuckDB until at most 5,000 in view match/;
  await expect.poll(() => find('caption').textContent(), SLOWLY).toMatch(refusal);
  await expect.poll(() => find('.wheredeck-form .wheredeck-note').textContent(), SLOWLY).toMatch(refusal);
  await python('m.slice = (0, 103)');
  await shows('id BETWEEN 100 AND 102', ALL_HERE);
  await expect.poll(() => find('tbody td:nth-child(2)').allTextContents(), SLOWLY).toEqual(['100', '101', '102']);
  await press('Download rows as CSV');
  await expect.poll(() => find('.wheredeck-form .wheredeck-note').textContent(), SLOWLY).toBe('Saved rows.csv.');
  await press('Table');
  await press('Export');
});

test('rows come from the engine with the aggregates of the whole table, and with the time of their clause', async () => {
  const late = 'fare > quantile_cont(fare, $share) OVER () AND epoch(now()) > 0';
  await python(`m.update(where="${late}", params={"share": 0.99}, slice=None, size="fare / max(fare) OVER ()")`);
  await shows('fare > (SELECT quantile_cont(fare, 0.99) FROM trips)', ALL_HERE);
  await python('m.params = {"share": 0.995}');
  await shows('fare > (SELECT quantile_cont(fare, 0.995) FROM trips)', ALL_HERE);
  await python('m.size = None');
  await find('.wheredeck-clause').fill('id < epoch_ms(now()) % 997');
  await expect.poll(() => python('print(m.where)'), SLOWLY).toMatch(/^id < /);
  await shows(`id < ${Date.parse(await python('print(m.now)')) % 997}`, ALL_HERE);
});

test("an engine's error is shown over the last good picture, until a query works", async () => {
  await python('m.update(where="", slice=None)');
  await shows('TRUE', DENSITY);
  await python('os.rename(source, "moved")');
  await find('.wheredeck-clause').fill('fare < 70');
  await status().toBe('No count · DuckDB failed, so this is the last good picture');
  await state().toBe('error');
  expect(await find('.wheredeck-error').textContent()).toMatch(/trips\.parquet/);
  await showsDensity();
  await python('os.rename("moved", source)');
  await find('.wheredeck-clause').fill('fare < 60');
  await shows('fare < 60', DENSITY);
});

test('a plot of a relation crosses too, and a higher budget brings the whole table', async () => {
  await python('m.update(data=duckdb.sql("FROM \'trips.parquet\'"), x="id", y="fare")');
  await shows('fare < 60', DENSITY);
  expect(await find('.wheredeck-slice').textContent()).toMatch(/needs a row order/);
  await python('m.where = "id < 3000 AND fare > 50"');
  await shows('id < 3000 AND fare > 50', ALL_HERE);
  await python('m.budget = 100_000');
  await status().toMatch(/^[\d,]+ of 60,000 rows$/);
  await python('m.update(budget=5000, where="fare > id / 1000")');
  await shows('fare > id / 1000', DENSITY);
});

test('a tooltip fetches its columns, and a table too wide to fetch says so', async () => {
  await python(`
ids = np.arange(9000)
pq.write_table(pa.table({"x": ids % 3, "y": ids % 3} | {f"n{i}": ids % 3 + i for i in range(500)}), "wide.parquet")
m.update(data="wide.parquet", x="x", y="y", color=None, where="x = 1", tooltip=["n7"], budget=8000)
m.where = "n1 < 3"`);
  await status().toMatch(/^6,000 of 9,000 rows · 6,000 rows from DuckDB are here/);
  await state().toBe('ready');
  await find('.wheredeck-frame').hover();
  await expect.poll(() => find('.wheredeck-tooltip').textContent(), SLOWLY).toBe('n78');
  await press('Table');
  await status().toMatch(/their other columns come when there are fewer$/);
  await press('Table');
});

test('in the anywidget shell, polygons in an engine are one layer of two', async () => {
  await python('m.close()');
  await run(`
import geopandas, shapely
os.environ["WHEREDECK_HOST"] = "anywidget"
x, y = np.divmod(np.arange(900), 30)
geopandas.GeoDataFrame({"n": x}, geometry=shapely.box(x, y, x + 0.8, y + 0.8), crs=4326).to_parquet("boxes.parquet")
m = wd.explore([wd.layer("boxes.parquet"), wd.layer(table[:50])], budget=200)
m`);
  const statuses = () => expect.poll(() => find('.wheredeck-status').allTextContents(), SLOWLY);
  await statuses().toEqual(['900 of 900 rows · density by DuckDB, until at most 200 in view match', '50 of 50 rows']);
  await python('m.where = "n >= 25"');
  await statuses().toEqual(['150 of 900 rows · 150 rows from DuckDB are here, filtered on the GPU', '50 of 50 rows']);
  await state().toBe('ready');
});

test('counties on both sides of the antimeridian are drawn past the budget, and keep their colours in an export', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'wheredeck-counties-'));
  onTestFinished(() => rmSync(folder, {recursive: true}));
  const features = counties().features.filter(({geometry}) => geometry);
  writeFileSync(join(folder, 'counties.json'), JSON.stringify(features));
  await python('m.close()');
  await run(`
import json, pathlib
del os.environ["WHEREDECK_HOST"]
folder = pathlib.Path(${JSON.stringify(folder)})
geopandas.GeoDataFrame.from_features(json.loads((folder / "counties.json").read_text()), 4326).to_parquet("counties.parquet")
m = wd.explore("counties.parquet", color="rate", budget=1000)
m`);
  await status().toMatch(/density by DuckDB, until at most 1,000 in view match$/);
  await state().toBe('ready');
  const patches = blobsIn(await find('.wheredeck-frame').screenshot());
  expect(patches.reduce((total, {area}) => total + area, 0)).toBeGreaterThan(2000);

  await python('m.where = "rate > 0.15"\nm.to_html(folder / "high.html")');
  await status().toMatch(/rows from DuckDB are here/);
  await state().toBe('ready');
  const legend = await find('.wheredeck-legend').textContent();
  // The scale is the whole table's, so it starts below every rate that matches.
  expect(legend).toMatch(/^rate0\.05/);
  const page = await find('.wheredeck-frame').page().context().browser().newPage();
  onTestFinished(() => page.close());
  await page.goto(pathToFileURL(join(folder, 'high.html')).href);
  await page.waitForSelector('.wheredeck[data-state=ready]');
  expect(await page.locator('.wheredeck-legend').textContent()).toBe(legend);
  // High rates are green or yellow on the whole table's scale. On one of their own, most would be purple.
  const {data} = PNG.sync.read(await page.locator('.wheredeck-frame').screenshot());
  const pixelsWhere = isOfColor => data.filter((_, at) => at % 4 === 0 && isOfColor(data.subarray(at, at + 3))).length;
  expect(pixelsWhere(([, green, blue]) => green > blue + 20)).toBeGreaterThan(500);
  expect(pixelsWhere(([, green, blue]) => blue > green + 20)).toBe(0);
});

test('a timeline has the bars that the engine counts, at each zoom, and steps its rows', async () => {
  await run(`
times = pa.array(np.datetime64("2024-03-01T05:00", "us") + np.arange(60_000) * np.timedelta64(1, "m"))
pq.write_table(table.append_column("t", times.cast(pa.timestamp("us", "America/New_York"))), "timed.parquet")
days = {"a": "2024-03-02", "b": "2024-03-09"}
m = wd.explore("timed.parquet", "t >= $a AND t < $b", params=days, budget=5000, height=200)
m`);
  await shows('id BETWEEN 1440 AND 11519', DENSITY);
  const track = find('.wheredeck-time-track');
  const barAt = async (share: number) => {
    await track.hover({position: {x: share * (await track.boundingBox()).width, y: 9}});
    return track.getAttribute('title');
  };
  await expect.poll(() => barAt(0.051), SLOWLY).toBe('2024-03-03 00:00, 6 hours: 360 of 360 rows');
  await find('[aria-label="Step of $a to $b"]').selectOption('day');
  for (let i = 0; i < 2; i++) await press('Step $a to $b forward');
  await shows('id BETWEEN 4320 AND 14339', DENSITY);
  for (let i = 0; i < 3; i++) await press('Zoom into $a to $b');
  await expect.poll(() => barAt(0.502), SLOWLY).toBe('2024-03-07 12:00, hour: 60 of 60 rows');
  await expect.poll(() => python('print(m.count)'), SLOWLY).toBe('10020');
});

test('a timeline plays, and a slider and a list move, with no query once each has been reached for', async () => {
  // Before the clause changes, since the plan does not say at which zoom a histogram was prepared.
  await press('Show all times for $a to $b');
  await expect.poll(() => find('.wheredeck-time-track > svg').getAttribute('aria-busy'), SLOWLY).toBe('false');
  await python(`m.update(where="t >= $a AND t < $b AND fare > $least AND kind IN $kinds", params=days | {
    "least": 5, "kinds": ["bus", "cab"]})`);
  const plan = () => find('.wheredeck-status').evaluate(status => status.closest('.wheredeck').explain());
  const textIn = (name: string) => find(`[aria-label="$${name}"]`).inputValue();
  async function moves(control: string, subject: string, move: () => Promise<void>, kinds = "'bus', 'cab'") {
    await state().toBe('ready');
    await find(control).hover();
    await expect
      .poll(plan, SLOWLY)
      .toMatch(new RegExp(`^Prepared in the browser: histogram of t by .* of ${subject}$`, 'm'));
    const before = asked.length;
    await move();
    const [a, b, least] = await Promise.all(['a', 'b', 'least'].map(textIn));
    const minutesTo = (time: string) => `date_diff('minute', TIMESTAMP '2024-03-01', TIMESTAMP '${time}')
      - 60 * (TIMESTAMP '${time}' > '2024-03-10 02:00')::INTEGER`;
    await shows(`id >= ${minutesTo(a)} AND id < ${minutesTo(b)} AND fare > ${least} AND kind IN (${kinds})`, DENSITY);
    expect(asked.slice(before)).toEqual([]);
  }
  await shows("id BETWEEN 1440 AND 11519 AND fare > 5 AND kind <> 'van'", DENSITY);
  await moves('[aria-label="Play $a to $b"]', 't', async () => {
    await press('Play $a to $b');
    await expect.poll(async () => (await textIn('a')) >= '2024-03-05', SLOWLY).toBe(true);
    await press('Pause $a to $b');
  });
  await moves('[aria-label="$least slider"]', 'fare', () => find('[aria-label="$least slider"]').fill('40'));
  const tick = async () => {
    await find('.wheredeck-chooser summary').click();
    await find('.wheredeck-chooser').getByLabel('van').check();
  };
  await moves('.wheredeck-chooser summary', 'kind', tick, "'bus', 'cab', 'van'");
});
