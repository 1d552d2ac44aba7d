// Large tables are drawn by shortcuts. Each picture here must look like the one that WebGL draws of every row.
import {PNG} from 'pngjs';
import {expect, test} from 'vitest';
import {explorerPage} from '../support/explorer.js';
import {counties, zipcodes} from '../support/public-data.js';

const {browser, part} = explorerPage();

const DATA = {
  zipcodes: () => zipcodes(),
  counties,
  /** Two piles, on either side of the antimeridian, and a few strays. */
  piles: () =>
    Array.from({length: 40_000}, (_, i) => {
      const reach = i % 500 === 0 ? 60 : 14 * ((i * 0.618034) % 1) ** 2;
      const lon = (i % 2 ? 172 : 190) + reach * Math.cos(i);
      const css = ['#e4572e40', '#17bebb', '#2e282a90'][i % 3];
      return {lon: i % 97 ? lon - (lon > 180 ? 360 : 0) : null, lat: reach * Math.sin(i), n: i % 101, css};
    })
};

async function show(rendererName, data, options) {
  await browser().page.evaluate(
    async ([rendererName, json, options]) => {
      globalThis.rendererName = rendererName;
      globalThis.view?.dispose();
      globalThis.view = wd.explore(JSON.parse(json), {height: 240, basemap: 'none', legend: false, ...options});
      view.style.width = '402px';
      document.body.replaceChildren(view);
      takeGlCalls();
      await view.update({});
    },
    [rendererName, JSON.stringify(DATA[data]()), options]
  );
}

const STYLE = '.wheredeck-buttons, .wheredeck-corner, .wheredeck text {display: none !important}';
const onScreen = () => part('frame').screenshot({style: STYLE});
const printed = async () =>
  Buffer.from(
    await browser().page.evaluate(async () => {
      const blob = await view.toPNG({width: 400, height: 240, scale: 2});
      return [...new Uint8Array(await blob.arrayBuffer())];
    })
  );

/** Over the pixels that either has ink on: the mean difference out of 255, and the share that differ by a quarter. */
function difference(one, other) {
  const [a, b] = [one, other].map(file => PNG.sync.read(file).data);
  let [inked, total, far] = [0, 0, 0];
  for (let at = 0; at < a.length; at += 4) {
    const gap = Math.max(...[0, 1, 2].map(i => Math.abs(a[at + i] - b[at + i])));
    if (Math.min(a[at], a[at + 2], b[at], b[at + 2]) < 235)
      [inked, total, far] = [inked + 1, total + gap, far + (gap > 64)];
  }
  return {inked, mean: total / inked, far: far / inked};
}

const PACIFIC = {lon: 180, lat: 0, zoom: 2};
const USA = {lon: -96, lat: 38, zoom: 2.2};
const CASES = [
  ['plain points', 'zipcodes', {camera: USA}],
  ['categories, with context', 'zipcodes', {color: 'state', where: 'lon > -100', context: true, camera: USA}],
  ['sizes and outlines', 'piles', {size: 'n', color: 'n', where: 'n % 10 = 0', camera: PACIFIC}],
  ['translucent colours of their own', 'piles', {color: 'css', size: 3, opacity: 1, camera: PACIFIC}],
  ['rings', 'piles', {fill: false, size: 9, slice: [100, 900], camera: PACIFIC}],
  ['a tilted map', 'piles', {color: 'n', camera: {...PACIFIC, pitch: 55, bearing: 40}}],
  ['a plot, printed at twice the resolution', 'piles', {x: 'n', y: 'lat', color: 'css'}, printed],
  ['polygons', 'counties', {color: 'rate', where: 'state <> 48', camera: USA}],
  ['translucent polygons, turned and close up', 'counties', {camera: {lon: -77, lat: 38, zoom: 6, bearing: 30}}],
  ['outlines', 'counties', {fill: false, camera: {...USA, zoom: 4}}]
];

test.each(CASES)('paints %s as WebGL draws them', {tags: 'long'}, async (name, data, options, capture = onScreen) => {
  await show('A GPU', data, options);
  const drawn = await capture();
  await show('llvmpipe', data, options);
  expect(await browser().page.evaluate(() => takeGlCalls())).toMatchObject({points: [], bufferBytes: 0});
  const painted = await capture();
  const {inked, mean, far} = difference(drawn, painted);
  expect(inked).toBeGreaterThan(3000);
  // Renderers differ in which pixel a hairline takes at a corner.
  const [most, farthest] = name === 'outlines' ? [10, 0.06] : [6, 0.01];
  expect(mean).toBeLessThan(most);
  expect(far).toBeLessThan(farthest);
});

test('a GPU is given only the points near the view, and the picture is the same', async () => {
  const camera = {lon: -87.7, lat: 41.9, zoom: 6, pitch: 40};
  await show('A GPU', 'zipcodes', {color: 'state', size: 12, camera});
  const {page} = browser();
  expect(await page.evaluate(() => takeGlCalls().points.at(-1))).toBe(zipcodes().length);
  const whole = await onScreen();
  const {points, bufferBytes} = await page.evaluate(async camera => {
    await view.update({camera: {...camera, lon: -80}});
    takeGlCalls();
    await view.update({camera});
    return takeGlCalls();
  }, camera);
  expect(points.at(-1)).toBeLessThan(zipcodes().length / 10);
  expect(bufferBytes).toBe(0);
  expect(difference(whole, await onScreen()).mean).toBe(0);
});

test('without a GPU, a large table is filtered on the CPU, and nothing is said to have failed', async () => {
  await show('SwiftShader', 'piles', {where: 'n < $most', params: {most: 10}});
  const {page} = browser();
  await page.evaluate(() => view.update({params: {most: 1}}));
  expect(await page.evaluate(() => [view.count, takeGlCalls().columnUploads])).toEqual([397, 0]);
  expect(await part('status').innerText()).not.toMatch(/CPU/);
});
