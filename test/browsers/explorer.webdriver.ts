import {once} from 'node:events';
import {mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {tableFromArrays, tableToIPC} from 'apache-arrow';
import {build} from 'esbuild';
import {PNG} from 'pngjs';
import {afterAll, afterEach, beforeAll, describe, expect, test} from 'vitest';
import {KINDS} from '../../bench/support/clauses.js';
import {generate} from '../../bench/support/columns.js';
import {DataFrame} from '../../src/index.js';
import {corpusCases, hasCorpus} from '../support/corpus.js';
import {blobsIn} from '../support/page.js';
import {randomClause} from '../support/random-clause.js';
import {randomTable} from '../support/random-table.js';
import {pageFor, startSite} from '../support/site.js';
import {notebookOf, startServer} from '../widget/lab.js';
import {BROWSERS, END_KEY, launch} from './webdriver.js';

const SEED = Number(process.env.WHEREDECK_SEED ?? 0);
const SHARE = process.env.WHEREDECK_ALL === '1' ? 1 : 12;
/** A folder in which to keep a screenshot of each test's end. */
const SCREENSHOTS = process.env.WHEREDECK_SCREENSHOTS;

const range = (from: number, to: number) => Array.from({length: to - from}, (_, i) => from + i);
const TOWNS = range(0, 10).map(n => ({n, name: `town ${n}`, lon: n * 3, lat: 42 + (n % 3) * 3}));
const square = (x, y, r) => range(0, 5).map(i => [x + (i % 4 < 2 ? r : -r), y + ((i + 1) % 4 < 2 ? -r : r)]);
const PLOTS = {
  type: 'FeatureCollection',
  features: TOWNS.map(({n, name, lon, lat}) => ({
    type: 'Feature',
    properties: {n, name},
    geometry: {type: 'Polygon', coordinates: [square(lon, lat, 1), square(lon, lat, 0.3)]}
  }))
};

const EXPLORER_SCRIPT = `
import * as wd from './wheredeck.js';
globalThis.wd = wd;
globalThis.errors = [];
onerror = message => void errors.push(message);
onunhandledrejection = ({reason}) => errors.push(String(reason));
console.error = (...values) => errors.push(values.join(' '));
// Objects need generated JavaScript first, and Arrow needs only WebAssembly.
globalThis.refusals = [];
for (const data of [[{n: 1}], Uint8Array.of(${tableToIPC(tableFromArrays({n: Int32Array.of(1)}))})]) {
  try {
    wd.DataFrame.from(data).filter('n > 0').count();
  } catch (error) {
    refusals.push(error.message);
  }
}
document.body.dataset.loaded = true;`;

const CELL = `import wheredeck as wd
m = wd.explore({"lon": [0, 10, 20, 30], "lat": [40, 50, 45, 42], "n": [1, 2, 3, 4]}, "n > 1", height=300)
m`;

let site: Awaited<ReturnType<typeof startSite>>;
let lab: Awaited<ReturnType<typeof startServer>>;
const home = mkdtempSync(join(tmpdir(), 'wheredeck-browsers-'));

beforeAll(async () => {
  const entryPoints = ['test/browsers/gpu-page.js'];
  const {outputFiles} = await build({entryPoints, bundle: true, write: false, conditions: ['visgl:webgl-only']});
  site = await startSite({
    '/gpu.html': pageFor('/gpu.js'),
    '/gpu.js': outputFiles[0].contents,
    '/explorer.html': pageFor('/explorer.js'),
    '/explorer.js': EXPLORER_SCRIPT
  });
  lab = await startServer(home);
});
afterAll(async () => {
  site.close();
  lab.server.kill();
  await once(lab.server, 'exit');
  rmSync(home, {recursive: true, force: true});
});

describe.each(Object.keys(BROWSERS))('%s', name => {
  let browser: Awaited<ReturnType<typeof launch>>;
  beforeAll(async () => {
    browser = await launch(name);
  });
  afterEach(async ({task}) => {
    if (SCREENSHOTS) {
      mkdirSync(SCREENSHOTS, {recursive: true});
      writeFileSync(join(SCREENSHOTS, `${name}-${task.name.replace(/\W+/g, '-')}.png`), await browser.screenshot());
    }
    expect(await browser.evaluate(() => window.errors?.splice(0) ?? [])).toEqual([]);
  });
  afterAll(() => browser?.close());

  const textOf = selector =>
    browser.evaluate(selector => document.querySelector(selector)?.textContent ?? '', selector);
  const boxOf = selector =>
    browser.evaluate(selector => document.querySelector(selector).getBoundingClientRect().toJSON(), selector);
  const rows = () => browser.evaluate(() => [...view.value.indices()]);

  /** The coloured marks on the screen that are within the element. Coloured edges of text are too small to count. */
  async function marksIn(selector = '.wheredeck-frame') {
    const box = await boxOf(selector);
    const [left, top, width, height] = [box.left, box.top, box.width, box.height].map(Math.floor);
    const cropped = new PNG({width, height});
    PNG.bitblt(PNG.sync.read(await browser.screenshot()), cropped, left, top, width, height, 0, 0);
    const blobs = blobsIn(PNG.sync.write(cropped)).filter(({area}) => area > 15);
    return blobs.map(({x, y, area}) => ({x: left + x, y: top + y, area}));
  }
  const expectMarks = (count: number, selector?: string) =>
    expect.poll(async () => (await marksIn(selector)).length).toBe(count);

  async function show(data, options = {}) {
    await browser.goto(`${site.origin}/explorer.html`);
    await browser.find('body[data-loaded]');
    await browser.evaluate(
      (data, options) => {
        window.view = document.body.appendChild(wd.explore(data, options));
        return view.update({});
      },
      data,
      options
    );
    await browser.find('.wheredeck-clause');
    await browser.evaluate(() => {
      // They might cover a mark.
      for (const buttons of view.querySelectorAll('.wheredeck-buttons')) buttons.style.opacity = 0;
    });
  }

  function runClauses(bytes: Uint8Array, clauses: string[]) {
    const path = `/${site.requests.length}.arrow`;
    site.files[path] = bytes;
    return browser.evaluate((...args) => runClauses(...args), path, clauses);
  }

  test.skipIf(!hasCorpus)('the GPU gives the rows of the corpus', async () => {
    await browser.goto(`${site.origin}/gpu.html`);
    const cases = corpusCases().filter((_, i) => i % SHARE === SEED % SHARE);
    const wrong = [];
    for (const file of new Set(cases.map(({file}) => file))) {
      const own = cases.filter(each => each.file === file);
      const results = await runClauses(
        readFileSync(file),
        own.map(({where}) => where)
      );
      for (const [i, {where, rows}] of own.entries()) {
        if (results[i].gpu !== rows.join()) wrong.push({file, where, found: results[i].gpu});
      }
    }
    expect(cases.length).toBeGreaterThan(100);
    expect(wrong).toEqual([]);
  });

  test('the GPU and the CPU agree with Node on random clauses', async () => {
    await browser.goto(`${site.origin}/gpu.html`);
    const bytes = tableToIPC(randomTable(SEED));
    const frame = DataFrame.from(bytes);
    const clauses = range(0, 60).map(i => randomClause(SEED * 1000 + i));
    const results = await runClauses(bytes, clauses);
    for (const [i, where] of clauses.entries()) {
      const expected = await (async () => frame.filter(where).indices().join())().catch(String);
      expect(results[i], where).toEqual({gpu: expected, cpu: expected});
    }
  });

  test('each kind of kernel gives what it gives in Node, on several blocks', async () => {
    await browser.goto(`${site.origin}/gpu.html`);
    const kinds = Object.values(KINDS);
    const bytes = tableToIPC(generate([...new Set(kinds.flatMap(({columns}) => columns))], 33_000).table);
    const frame = DataFrame.from(bytes);
    const clauses = kinds.map(({ask}) => ask(1)[0]);
    const results = await runClauses(bytes, clauses);
    expect(clauses.filter((where, i) => results[i].cpu !== frame.filter(where).indices().join())).toEqual([]);
  });

  test('draws more points than Firefox allows in one call', async () => {
    await browser.goto(`${site.origin}/gpu.html`);
    expect(await browser.evaluate(() => drawEnds(30_000_001))).toBe(30_000_001);
    await expectMarks(2, 'canvas');
  });

  test('typing filters on the GPU', async () => {
    await show(TOWNS);
    await expectMarks(10);
    await browser.type('.wheredeck-clause', "n >= 4 AND name <> 'town 8'");
    await expect.poll(rows).toEqual([4, 5, 6, 7, 9]);
    await expectMarks(5);
    await expect.poll(() => browser.evaluate(() => view.explain({analyze: true}))).toMatch(/gpu/i);
  });

  test('a slider follows the pointer and the keys', async () => {
    await show(TOWNS, {where: 'n >= $least', params: {least: 0}});
    const slider = 'input[aria-label="$least slider"]';
    await browser.find(slider);
    const {left, width, top, height} = await boxOf(slider);
    const at = (n: number) => [left + 8 + ((width - 16) * n) / 9, top + height / 2];
    await browser.mouse(at(0), 'down', at(3), at(5.5), 'up');
    await expect.poll(rows).toEqual([6, 7, 8, 9]);
    await browser.type(slider, END_KEY);
    await expect.poll(rows).toEqual([9]);
    await expectMarks(1);
  });

  test('polygons are drawn, filtered and hovered', async () => {
    await show(PLOTS);
    await expectMarks(10);
    await browser.evaluate(() => view.update({where: 'n % 2 = 1'}));
    await expectMarks(5);
    const [, {x, y, area}] = await marksIn();
    await browser.mouse([x, y], [x + Math.sqrt(area) / 4, y]);
    await expect.poll(() => textOf('.wheredeck-tooltip')).toContain('town 3');
  });

  test('hovering over a point shows its row', async () => {
    await show(TOWNS, {color: 'name'});
    await expect.poll(async () => (await marksIn()).length).toBeGreaterThan(5);
    const [{x, y}] = await marksIn();
    await browser.mouse([x + 30, y - 30], [x, y]);
    await expect.poll(() => textOf('.wheredeck-tooltip')).toContain('town 0');
  });

  test('names the directive where generated code is forbidden', async () => {
    await browser.goto(`${site.origin}/explorer.html?${new URLSearchParams({policy: "script-src 'self'"})}`);
    await browser.find('body[data-loaded]');
    const named = expect.stringMatching(/script-src directive needs 'unsafe-eval'/);
    expect(await browser.evaluate(() => refusals)).toEqual([named, named]);
  });

  test('a Jupyter cell draws, and the kernel hears what is typed', async () => {
    const notebook = notebookOf([CELL, 'print("kept", m.filtered["n"].to_pylist())']);
    writeFileSync(join(home, `notebooks/${name}.ipynb`), JSON.stringify(notebook));
    await browser.goto(`${lab.origin}/lab/workspaces/${name}/tree/${name}.ipynb?token=${lab.token}`);
    const kernelStatus = () => window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status;
    await expect.poll(() => browser.evaluate(kernelStatus)).toBe('idle');
    const runCell = (index: number) =>
      browser.evaluate(async index => {
        await jupyterapp.restored;
        jupyterapp.shell.currentWidget.content.activeCellIndex = index;
        await jupyterapp.commands.execute('notebook:run-cell');
      }, index);

    await runCell(0);
    await browser.find('.wheredeck-clause');
    await expectMarks(3);
    await browser.click('.wheredeck-clause');
    await browser.type('.wheredeck-clause', `${END_KEY} AND n < 4`);
    await expectMarks(2);
    await expect.poll(() => runCell(1).then(() => textOf('.jp-Notebook'))).toContain('kept [2, 3]');
    await browser.evaluate(() => jupyterapp.serviceManager.sessions.shutdownAll());
  });
});
