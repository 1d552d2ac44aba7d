// What an explorer must do on a table that stays in its engine, whichever engine that is.
import {afterAll, afterEach, beforeAll, expect, test} from 'vitest';
import {blobsIn} from '../support/page.js';
import {startLab} from './lab.js';

const SLOWLY = {timeout: 60_000};
const ROWS = 60_000;
const BUDGET = 5000;

const TABLE = `
import duckdb, numpy as np, pyarrow as pa, wheredeck as wd
random = np.random.default_rng(1)
table = pa.table({
    "id": np.arange(${ROWS}),
    "lon": random.uniform(-20, 40, ${ROWS}),
    "lat": random.uniform(30, 60, ${ROWS}),
    "fare": random.uniform(0, 100, ${ROWS}),
    "kind": random.choice(["bus", "cab", "van"], ${ROWS}, p=[0.6, 0.35, 0.05]),
})
judge = duckdb.connect()
judge.register("trips", table)`;

export const commas = number => Number(number).toLocaleString('en-US');

/**
 * Declares the tests. `makeSource` is Python that sets `source` from the pyarrow `table`, and `engine` is what the
 * status calls its engine. Gives the means to write more tests on the same notebook.
 */
export function exploresPastTheBudget(engine: string, makeSource: string) {
  let lab: Awaited<ReturnType<typeof startLab>>;
  let notebook: Awaited<ReturnType<typeof lab.open>>;
  /** The kind of each question that the page has put to the engine. */
  const asked: string[] = [];

  const find = (selector: string) => notebook.page.locator('.wheredeck').locator(selector);
  const status = () => expect.poll(() => find('.wheredeck-status').textContent(), SLOWLY);
  const state = () => expect.poll(() => notebook.page.locator('.wheredeck').getAttribute('data-state'), SLOWLY);
  const judge = async (where: string) =>
    Number(await notebook.python(`print(len(judge.sql("""FROM trips WHERE ${where}""")))`));
  const press = (name: string) => notebook.page.locator('.wheredeck').getByRole('button', {name, exact: true}).click();

  async function shows(where: string, rest: RegExp): Promise<void> {
    await status().toMatch(new RegExp(`^${commas(await judge(where))} of ${commas(ROWS)} rows · ${rest.source}`));
    await state().toBe('ready');
  }

  async function showsDensity(): Promise<void> {
    expect(await find('.wheredeck-legend').textContent()).toMatch(/^rows in a cell/);
    const patches = blobsIn(await find('.wheredeck-frame').screenshot());
    expect(patches.reduce((total, {area}) => total + area, 0)).toBeGreaterThan(20_000);
  }

  const DENSITY = new RegExp(`density by ${engine}, until at most 5,000 in view match$`);
  const ALL_HERE = new RegExp(`[\\d,]+ rows from ${engine} are here, filtered on the GPU$`);
  const SOME_HERE = new RegExp(`counted by ${engine} · [\\d,]+ rows around the view are here, filtered on the GPU$`);

  beforeAll(async () => {
    lab = await startLab();
    const prepare = page =>
      page.on('websocket', socket =>
        socket.on('framesent', ({payload}) => asked.push(...(/\\"kind\\":\\"(\w+)/.exec(`${payload}`)?.slice(1) ?? [])))
      );
    const cell = `${TABLE}\n${makeSource}\nm = wd.explore(source, color="kind", budget=${BUDGET})\nm`;
    notebook = await lab.open([cell], {prepare, viewport: {width: 1280, height: 1400}});
    await notebook.runCell(0);
  }, 180_000);
  afterAll(async () => {
    await notebook?.close();
    await lab?.stop();
  });
  afterEach(async ({task}) => {
    const folder = process.env.WHEREDECK_SHOTS;
    if (folder) await notebook.page.locator('.wheredeck').screenshot({path: `${folder}/${task.name.slice(0, 24)}.png`});
    expect(notebook.problems).toEqual([]);
  });

  test('it opens on the density that the engine counts, with no rows sent', async () => {
    await shows('TRUE', DENSITY);
    await showsDensity();
    expect(asked).not.toContain('rows');
  });

  test('a clause crosses to rows, and another crosses back', async () => {
    await find('.wheredeck-clause').fill("kind = 'van'");
    await shows("kind = 'van'", ALL_HERE);
    expect(await find('.wheredeck-legend').textContent()).toBe('kindbuscabvan');
    await expect.poll(() => notebook.python('print(m.count)'), SLOWLY).toBe(`${await judge("kind = 'van'")}`);
    await expect
      .poll(() => notebook.python('print(m.explain(analyze=True))'), SLOWLY)
      .toMatch(new RegExp(`^In ${engine}: [\\d,]+ rows of.*In the browser.*gpu.*stay in ${engine}`, 's'));
    await find('.wheredeck-clause').fill('fare > 50');
    await shows('fare > 50', DENSITY);
    await showsDensity();
  });

  test('zooming in crosses to the rows in view, and zooming out crosses back', async () => {
    for (let i = 0; i < 3; i++) await press('Zoom in');
    await shows('fare > 50', SOME_HERE);
    await find('.wheredeck-clause').fill('fare > 50 AND id % 2 = 0');
    await shows('fare > 50 AND id % 2 = 0', SOME_HERE);
    await press('Fit to the data');
    await shows('fare > 50 AND id % 2 = 0', DENSITY);
  });

  test('the column panel has exact counts, and a click on it edits the clause', async () => {
    await press('Columns');
    const van = find('.wheredeck-category').filter({hasText: 'van'});
    await van.scrollIntoViewIfNeeded(SLOWLY).catch(() => {});
    const [all, matching] = [await judge("kind = 'van'"), await judge("kind = 'van' AND fare > 50 AND id % 2 = 0")];
    await expect.poll(() => van.getAttribute('title'), SLOWLY).toBe(`van: ${commas(matching)} of ${commas(all)} rows`);
    await van.click();
    await shows("kind = 'van' AND fare > 50 AND id % 2 = 0", ALL_HERE);
  });

  test('a slider whose whole range fits does not go back to the engine', async () => {
    await notebook.python(`m.update(where="kind = 'van' AND fare > $least", params={"least": 90})`);
    await shows("kind = 'van' AND fare > 90", ALL_HERE);
    const slider = find('[aria-label="$least slider"]');
    await slider.waitFor();
    await expect.poll(() => find('.wheredeck-columns').getAttribute('aria-busy'), SLOWLY).toBe('false');
    const before = asked.length;
    for (const stop of ['20', '150', '0', '100']) {
      await slider.fill(stop);
      await shows(`kind = 'van' AND fare > ${await find('[aria-label="$least"]').inputValue()}`, ALL_HERE);
    }
    const van = find('.wheredeck-category').filter({hasText: 'van'});
    // The charts above it have grown, and one that is out of view is not counted.
    await van.scrollIntoViewIfNeeded();
    const count = (await find('.wheredeck-status').textContent()).split(' ')[0];
    await expect.poll(() => van.getAttribute('title'), SLOWLY).toMatch(`van: ${count} of`);
    expect(asked.slice(before)).toEqual([]);
    await press('Columns');
  });

  test('a lasso on the density is finished exactly', async () => {
    await notebook.python('m.update(where="", params={})');
    await shows('TRUE', DENSITY);
    await notebook.page.locator('.wheredeck').getByRole('button', {name: /lasso/i}).click();
    const {x, y, width, height} = await find('.wheredeck-frame').boundingBox();
    const {mouse} = notebook.page;
    await mouse.move(x + width * 0.4, y + height * 0.2);
    await mouse.down();
    for (const [across, down] of [
      [0.65, 0.3],
      [0.5, 0.5],
      [0.6, 0.85],
      [0.35, 0.7]
    ]) {
      await mouse.move(x + width * across, y + height * down, {steps: 4});
    }
    await mouse.up();
    await expect.poll(() => notebook.python('print(m.where)'), SLOWLY).toMatch(/^ST_Intersects/);
    const inside = await notebook.python('print(wd.explore(table, m.where, params=m.params).count)');
    expect(Number(inside)).toBeGreaterThan(BUDGET);
    await status().toMatch(new RegExp(`^${commas(inside)} of .*${DENSITY.source}`));
  });

  test('the engine sorts the table and gives the figures, and a row of it gets a card', async () => {
    await notebook.python('m.update(where="id < 50000", params={})');
    await shows('id < 50000', DENSITY);
    await press('Table');
    for (let i = 0; i < 2; i++) await find('thead').getByRole('button', {name: 'id'}).click();
    await expect.poll(() => find('tbody td:nth-child(2)').first().textContent(), SLOWLY).toBe('49999');
    await press('Select row 2');
    await expect.poll(() => find('.wheredeck-card td').first().textContent(), SLOWLY).toBe('49998');
    await press('Table');
    await press('Columns');
    const figures = () => find('.wheredeck-stats').first().textContent();
    await expect.poll(figures, SLOWLY).toBe('count50,000NULL0least0mean25,000greatest49,999');
    await press('Columns');
    await press('Keep only the rows with this id');
    await shows('id = 49998', ALL_HERE);
    expect(await find('.wheredeck-card td').first().textContent()).toBe('49998');
    await press('Clear the selection');
  });

  test('only groups travel for hexagons and regions, and a track comes with its gaps', async () => {
    const regions = 'pa.table({"geometry": ["POLYGON ((-20 30, 10 30, 10 60, -20 60, -20 30))"]})';
    const points = 'wd.layer(source, "fare > 50", mark="region", color="avg(fare)")';
    const before = asked.length;
    await run(`m = wd.explore([wd.layer(${regions}), ${points}], budget=${BUDGET})\nm`);
    await expect.poll(() => find('.wheredeck-legend').last().textContent(), SLOWLY).toMatch(/^avg\(fare\)7[45]/);
    await notebook.python('m.layers[1].update(mark="hexagon", color="kind", cell=60)');
    await expect.poll(() => find('.wheredeck-legend').last().textContent(), SLOWLY).toMatch(/^commonest kindbus/);
    expect(asked.slice(before)).not.toContain('rows');

    const drawn = async () => blobsIn(await find('.wheredeck-frame').screenshot()).length;
    await run(`m = wd.explore(source, "id < 40 AND id % 2 = 0", mark="track", time="id + 0", budget=${BUDGET})\nm`);
    await shows('id < 40 AND id % 2 = 0', ALL_HERE);
    // No two rows in a row match, so there is only the head.
    expect(await drawn()).toBe(1);
    await run(`m = wd.explore(source, color="kind", budget=${BUDGET})\nm`);
    await shows('TRUE', DENSITY);
  });

  /** Replaces the notebook's cell, and runs it. */
  async function run(code: string): Promise<void> {
    await notebook.page.evaluate(source => {
      window.jupyterapp.shell.currentWidget.content.model.cells.get(0).sharedModel.setSource(source);
    }, code);
    await notebook.runCell(0);
  }

  return {
    run,
    find,
    status,
    state,
    shows,
    showsDensity,
    press,
    asked,
    DENSITY,
    ALL_HERE,
    SOME_HERE,
    python: code => notebook.python(code)
  };
}
