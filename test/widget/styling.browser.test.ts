// A styled map in a real JupyterLab: the camera in both directions, and a PNG with no headless browser.
import {afterAll, beforeAll, expect, test} from 'vitest';
import {startLab} from './lab.js';

const SLOWLY = {timeout: 60_000};
const CELL = `import sys, pandas as pd, wheredeck as wd
sys.modules["playwright.sync_api"] = None
zips = pd.read_csv(${JSON.stringify(`${process.cwd()}/node_modules/vega-datasets/data/zipcodes.csv`)})
m = wd.explore(zips, "latitude > 35", color="longitude", k=4, stroke_width=0.2, context=True, title="Postal codes")
m`;

let lab: Awaited<ReturnType<typeof startLab>>;
let notebook: Awaited<ReturnType<typeof lab.open>>;
beforeAll(async () => {
  lab = await startLab();
  notebook = await lab.open([CELL], {viewport: {width: 1280, height: 1100}});
  await notebook.runCell(0);
  await notebook.page.waitForSelector('.wheredeck[data-state=ready]');
}, 180_000);
afterAll(async () => {
  await notebook?.close();
  await lab?.stop();
});

test('the kernel and the view share the camera, the style and the classes', async () => {
  const view = notebook.page.locator('.wheredeck');
  const classes = await view.evaluate(element => JSON.stringify(element.scale('color')));
  expect(await notebook.python(`import json; print(m.scale("color") == json.loads('${classes}'))`)).toBe('True');
  await notebook.python('m.camera = {"lon": -90, "lat": 40, "zoom": 3}');
  await expect.poll(() => view.evaluate(element => element.camera.lon), SLOWLY).toBe(-90);
  await view.getByRole('button', {name: 'Zoom in'}).click();
  await expect.poll(() => notebook.python('print(m.camera["zoom"])'), SLOWLY).toBe('4');
  await view.getByRole('button', {name: 'Style'}).click();
  await view.getByLabel('Stroke width').fill('0.5');
  await notebook.page.keyboard.press('Enter');
  await expect.poll(() => notebook.python('print(m.stroke_width)'), SLOWLY).toBe('0.5');
  if (process.env.WHEREDECK_SHOTS) await view.screenshot({path: `${process.env.WHEREDECK_SHOTS}/styling.png`});
});

test('the open page draws a PNG', async () => {
  await notebook.python(
    'import pathlib, tempfile; path = pathlib.Path(tempfile.mkdtemp(), "map.png"); m.to_png(path, 1200, 700)'
  );
  const size = 'print(path.exists() and [int.from_bytes(path.read_bytes()[at : at + 4]) for at in (16, 20)])';
  await expect.poll(() => notebook.python(size), SLOWLY).toBe('[1200, 700]');
  expect(notebook.problems).toEqual([]);
});
