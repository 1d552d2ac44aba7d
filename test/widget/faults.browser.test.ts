import {readFileSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {pathToFileURL} from 'node:url';
import {afterAll, beforeAll, describe, expect, onTestFinished, test} from 'vitest';
import {blobsIn, heapOf} from '../support/page.js';
import {startLab} from './lab.js';

const MB = 1 << 20;
const poll = read => expect.poll(read, {timeout: 60_000});

let lab: Awaited<ReturnType<typeof startLab>>;
let notebook: Awaited<ReturnType<typeof lab.open>>;
beforeAll(async () => {
  lab = await startLab();
});
afterAll(() => lab?.stop());

const part = (name: string) => notebook.page.locator(`.wheredeck-${name}`);
const status = () => poll(async () => (await part('status').allTextContents()).join());

describe('what the first release stored', () => {
  test('a saved notebook shows its clause, count and picture, and runs again', async () => {
    notebook = await lab.open('test/widget/stored/notebook-v1.ipynb');
    onTestFinished(() => notebook.close());
    const output = notebook.page.locator('.jp-OutputArea-output');
    await poll(() => output.innerText()).toMatch(/^WHERE n > \$least\n\$least = 1\n3 rows/);
    await poll(async () => blobsIn(await output.locator('img').screenshot()).length).toBe(3);
    await notebook.runCell(0);
    await status().toBe('3 of 4 rows');
    await notebook.python('m.to_html("today.html")');
    expect(notebook.problems).toEqual([]);
  });

  test("an exported page's data opens whole with today's code", async () => {
    const file = join(lab.folder, 'today.html');
    const stored = readFileSync('test/widget/stored/export-v1.json', 'utf8');
    writeFileSync(
      file,
      readFileSync(file, 'utf8').replace(/(?<=id="wheredeck-data">).*?(?=<\/script>)/s, () => stored)
    );
    const page = await lab.browser.newPage();
    onTestFinished(() => page.close());
    await page.goto(pathToFileURL(file).href);
    await poll(() => page.locator('.wheredeck-status').allTextContents()).toEqual(['2 of 4 rows', '1 of 4 rows']);
    const view = page.locator('.wheredeck[data-state=ready]');
    const options = await view.evaluate(view => view.layers.map(layer => layer.options));
    for (const [i, layer] of JSON.parse(stored).layers.entries()) {
      expect(options[i]).toMatchObject(Object.fromEntries(Object.entries(layer.options).filter(([, value]) => value)));
    }
    await page.getByRole('button', {name: 'Table', exact: true}).first().click();
    await poll(() => page.locator('tbody tr').nth(1).locator('> *').allTextContents()).toEqual([
      '3',
      '30',
      '20',
      '4',
      '</script>',
      '9007199254740995',
      '3.00',
      '2024-01-04'
    ]);
  });
});

describe('on a bad line', {tags: 'long'}, () => {
  const SETUP = `
import numpy as np, wheredeck as wd, wheredeck.wire.column_server
wheredeck.wire.column_server.CHUNK_ROWS = 8192
n = np.arange(70_000)
m = wd.explore({name: n + 0.5 for name in "xyabcde"}, "x < 10", height=100)
m`;
  const passOn = (frame, send) => send(frame);
  /** What becomes of each frame on its way to the kernel, and to the page. */
  let [up, down] = [passOn, passOn];
  let sockets = [];
  const isChunk = frame => frame.includes('"type": "chunk"');

  beforeAll(async () => {
    const prepare = page =>
      page.routeWebSocket(/api\/kernels/, socket => {
        const server = socket.connectToServer();
        sockets.push(socket, server);
        socket.onMessage(frame => up(frame, frame => server.send(frame)));
        server.onMessage(frame => down(frame, frame => socket.send(frame)));
      });
    notebook = await lab.open([SETUP], {prepare});
    await notebook.runCell(0);
    await notebook.page.getByText('10 of 70,000 rows').waitFor();
  });
  afterAll(() => notebook.close());

  test('chunks that are dropped, repeated, reordered and damaged all come right', async () => {
    let [seen, held] = [0, undefined];
    down = (frame, send) => {
      if (!isChunk(frame)) return send(frame);
      seen++;
      if (seen === 2) held = frame;
      if (seen === 6) frame[frame.length - 100] ^= 1;
      if (seen > 2) send(frame);
      if (seen === 3) send(held);
      if (seen === 4) send(frame);
    };
    await part('clause').fill('a <> x OR a < 7');
    await status().toBe('7 of 70,000 rows');
    expect(seen).toBeGreaterThanOrEqual(12);
    down = passOn;
  });

  test('an edit that is dropped is sent again, and so are those after it', async () => {
    up = (frame, send) => {
      if (frame.includes('"type":"edit"')) up = passOn;
      else send(frame);
    };
    await part('clause').fill('a < 3');
    await poll(() => up).toBe(passOn);
    await poll(() => notebook.python('print(m.count)')).toBe('3');
    await part('clause').fill('a < 4');
    await poll(() => notebook.python('print(m.count)')).toBe('4');
  });

  test('a socket that closes in mid-transfer loses no row and no edit', async () => {
    let seen = 0;
    down = (frame, send) => {
      if (!isChunk(frame) || ++seen !== 3) return send(frame);
      for (const socket of sockets) socket.close({code: 4000});
      sockets = [];
    };
    await part('clause').fill('b > 69990');
    await status().toBe('10 of 70,000 rows');
    await poll(() => part('clause').innerText()).toBe('b > 69990');
    expect(seen).toBeGreaterThan(3);
    await part('clause').fill('b > 69995');
    await status().toBe('5 of 70,000 rows');
    await poll(() => notebook.python('print(m.count)')).toBe('5');
  });

  test('a restart in mid-transfer gives a reason and no count, and the cell runs again', async () => {
    let seen = 0;
    down = (frame, send) => (isChunk(frame) && ++seen > 3) || send(frame);
    await part('clause').fill('c > 0');
    await status().toMatch(/^Waiting for c… 35%/);
    await notebook.kernel('restart');
    await status().toMatch(/^Waiting for c… 35%.*restarted or stopped/);
    down = passOn;
    await notebook.ready();
    await notebook.runCell(0);
    await status().toBe('10 of 70,000 rows');
    expect(notebook.problems).toEqual([]);
  });
});

describe('in a long session', {tags: 'long'}, () => {
  const CELL = `
import numpy as np, wheredeck as wd
m = wd.explore({name: np.random.random(200_000) for name in "xyabcdefgh"}, "x < 0", height=100)
m`;
  const TYPES = `
import decimal, pandas as pd
odd = pd.DataFrame({"x": [1, 2, 3], "y": [1, 2, 3], "t": pd.to_datetime(["2024-01-01", None, "2024-01-03"]), "d": [decimal.Decimal("1.10"), None, decimal.Decimal("2.20")]})
kept = wd.explore(odd, "t > '2023-01-01' AND d < $most", params={"most": float("inf")}, height=100)
kept`;
  const kernelBytes = async () =>
    Number(await notebook.python('import psutil; print(psutil.Process().memory_info().rss)'));

  beforeAll(async () => {
    notebook = await lab.open([CELL, TYPES]);
  });
  afterAll(() => notebook.close());

  async function rerun(times: number) {
    for (let i = 0; i < times; i++) {
      await notebook.runCell(0);
      await notebook.page.locator('.wheredeck[data-state=ready]').waitFor();
    }
  }

  test('a cell rerun 50 times leaves the page and the kernel level', async () => {
    await rerun(10);
    const [heap, kernel] = [await heapOf(notebook.page), await kernelBytes()];
    await rerun(40);
    // Each run has 3 MB in the page, and 16 MB in the kernel.
    await poll(async () => (await heapOf(notebook.page)) - heap).toBeLessThan(20 * MB);
    expect((await kernelBytes()) - kernel).toBeLessThan(80 * MB);
  });

  test('an explorer that is still named works after its cell has run again', async () => {
    await notebook.runCell(1);
    await status().toBe('0 of 200,000 rows,2 of 3 rows');
    await notebook.python('earlier = kept');
    await notebook.runCell(1);
    await notebook.page.evaluate(() => {
      jupyterapp.shell.currentWidget.content.widgets[0].model.sharedModel.source = 'earlier';
    });
    await notebook.runCell(0);
    await status().toBe('2 of 3 rows,2 of 3 rows');
    await notebook.page.locator('.jp-Cell').first().locator('.wheredeck-clause').fill('t IS NULL');
    await poll(() => notebook.python('print(earlier.count, kept.count)')).toBe('1 2');
  });

  test('1,000 distinct clauses leave the kernel level', async () => {
    const assign = (from: number, to: number) =>
      notebook.python(`for i in range(${from}, ${to}):\n    m.where = f"a * {i} < b OR c IN ({i}, 1)"\n    m.count`);
    await assign(0, 300);
    const before = await kernelBytes();
    await assign(300, 1000);
    expect((await kernelBytes()) - before).toBeLessThan(50 * MB);
    expect(notebook.problems).toEqual([]);
  });
});
