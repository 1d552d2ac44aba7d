// The explorer in a real notebook server on Colab's versions: node test/widget/colab.js .cache/floors/bin/python
import assert from 'node:assert/strict';
import {spawn} from 'node:child_process';
import {randomUUID} from 'node:crypto';
import {once} from 'node:events';
import {mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {delimiter, dirname, join, resolve} from 'node:path';
import {setTimeout as sleep} from 'node:timers/promises';
import {launchChromium} from '../../scripts/chromium.js';
import {envWithin, freePort, notebookOf} from './lab.js';

const CELLS = [
  `import ipywidgets, os, pandas, time, traitlets, wheredeck as wd
assert (traitlets.__version__, ipywidgets.__version__) == ("5.7.1", "7.7.1")
towns = pandas.DataFrame({"lon": [0, 10, 20, 30], "lat": [0, 30, 10, 20], "n": [1, 2, 3, 4]})
slider = ipywidgets.IntSlider(1, max=3)
m = wd.explore(towns, "n > $least", params={"least": slider}, color="#f00", size=10, height=200)
m`,
  'm.params = {"least": 9}',
  'while os.path.exists("busy"): time.sleep(0.05)',
  'print("kept", m.filtered.n.tolist(), "by", m.where)'
];

/** How many pixels of an element are the colour of the points. */
async function redPixels(element) {
  const png = (await element.screenshot()).toString('base64');
  return element.page().evaluate(async png => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), char => char.charCodeAt(0))]));
    const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
    context.drawImage(image, 0, 0);
    const {data} = context.getImageData(0, 0, image.width, image.height);
    return data.filter((red, i) => i % 4 === 0 && red > 200 && data[i + 1] < 100).length;
  }, png);
}

async function until(what, isDone) {
  for (const end = Date.now() + 120_000; !(await isDone()); await sleep(200)) assert.ok(Date.now() < end, what);
}

async function check(page, home) {
  const run = cell => page.evaluate(cell => Jupyter.notebook.execute_cells([cell]), cell);
  const canvas = page.locator('.wheredeck canvas').first();
  await page.waitForFunction(() => window.Jupyter?.WidgetManager && Jupyter.notebook?.kernel?.info_reply.status);
  await run(0);
  await page.getByText('3 of 4 rows').waitFor();
  await until('Three points are drawn.', async () => (await redPixels(canvas)) > 150);
  await run(1);
  await page.getByText('1 of 4 rows').waitFor();
  await until('One point is drawn.', async () => Math.abs((await redPixels(canvas)) - 75) < 40);

  await page.locator('.wheredeck .cm-content').waitFor();
  writeFileSync(join(home, 'busy'), '');
  await run(2);
  for (const where of ['n < 2', 'n < 4', 'n < $least']) await page.locator('.wheredeck-clause').fill(where);
  await run(3);
  rmSync(join(home, 'busy'));
  assert.equal((await page.locator('.output_stdout').innerText()).trim(), 'kept [1, 2] by n < $least');
  assert.equal(await page.locator('.output_error, .output_stderr').count(), 0);
}

const python = resolve(process.argv[2]);
const home = mkdtempSync(join(tmpdir(), 'wheredeck-colab-'));
const [port, token] = [await freePort(), randomUUID()];
const origin = `http://127.0.0.1:${port}`;
writeFileSync(join(home, 'a.ipynb'), JSON.stringify(notebookOf(CELLS)));
const flags = ['--no-browser', '--allow-root', '--ip=127.0.0.1', `--port=${port}`, `--NotebookApp.token=${token}`];
const env = {...envWithin(home), PATH: dirname(python) + delimiter + process.env.PATH};
const browser = await launchChromium();
const server = spawn(python, ['-m', 'notebook', ...flags], {cwd: home, env, stdio: 'ignore'});
try {
  await until('The server starts.', () => fetch(`${origin}/api`).catch(() => false));
  const page = await browser.newPage({viewport: {width: 1280, height: 1200}});
  page.setDefaultTimeout(120_000);
  const elsewhere = [];
  await page.route(
    url => url.origin !== origin,
    route => elsewhere.push(route.request().url()) && route.abort()
  );
  await page.goto(`${origin}/notebooks/a.ipynb?token=${token}`);
  await check(page, home).catch(async error => {
    console.error(await page.locator('.output').allInnerTexts());
    throw error;
  });
  assert.deepEqual(elsewhere, []);
  console.log("The explorer draws, and follows both sides, on Colab's versions.");
} finally {
  await browser.close();
  server.kill();
  if (server.exitCode === null) await once(server, 'exit');
  rmSync(home, {recursive: true, force: true});
}
