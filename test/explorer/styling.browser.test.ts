// What the styling options draw, by the pixels.
import {createServer} from 'node:http';
import {PNG} from 'pngjs';
import {expect, test} from 'vitest';
import {explorerPage} from '../support/explorer.js';
import {blobsIn} from '../support/page.js';
import {counties, earthquakes, zipcodes} from '../support/public-data.js';

const {browser, part, button, ready, poll, state, drag} = explorerPage();

/** At zoom 6 on the equator, a degree is this many pixels. */
const DEGREE = (512 * 64) / 360;
const CAMERA = {lon: 0, lat: 0, zoom: 6};
const HIDDEN = '.wheredeck-buttons, .wheredeck-corner {display: none !important}';

async function show(data, options = {}) {
  await browser().page.evaluate(
    async json => {
      globalThis.view = wd.explore(...JSON.parse(json));
      view.style.width = '602px';
      await document.body.appendChild(view).update({});
    },
    JSON.stringify([data, {height: 400, basemap: 'none', ...options}])
  );
}
const update = changes => browser().page.evaluate(given => view.update(given), changes);
const shot = () => part('frame').screenshot({style: HIDDEN});

/** Gives the colour at so many pixels east and north of the middle. */
async function pixels() {
  const {width, height, data} = PNG.sync.read(await shot());
  return (east, north = 0) => {
    const at = (Math.floor(height / 2 - north) * width + Math.floor(width / 2 + east)) * 4;
    return [...data.subarray(at, at + 3)];
  };
}

const feature = (type, coordinates, properties = {}) => ({type: 'Feature', geometry: {type, coordinates}, properties});
const square = (x, y, side, properties?) =>
  feature(
    'Polygon',
    [
      [
        [x, y],
        [x + side, y],
        [x + side, y + side],
        [x, y + side],
        [x, y]
      ]
    ],
    properties
  );
const collection = features => ({type: 'FeatureCollection', features});
const [WHITE, RED, BLUE] = [
  [255, 255, 255],
  [255, 0, 0],
  [0, 0, 255]
];

test("large and small polygons have the legend's colour", async () => {
  const small = Array.from({length: 900}, (_, i) =>
    square(0.5 + (i % 30) / 30, Math.floor(i / 30) / 30, 1 / 30, {v: 1})
  );
  await show(collection([square(-2, -1, 2, {v: 1}), ...small, square(2, 0, 1, {v: 9})]), {
    color: 'v',
    bins: [5],
    camera: CAMERA
  });
  const chip = await part('chip')
    .first()
    .evaluate(element => getComputedStyle(element).backgroundColor);
  const at = await pixels();
  const crowd = Array.from({length: 40}, (_, i) => at(DEGREE * 0.7 + i, DEGREE * 0.3 + i));
  expect(new Set([at(-DEGREE), ...crowd].map(color => `rgb(${color.join(', ')})`))).toEqual(new Set([chip]));
});

test.each([
  ['polygons', () => collection([square(-20 / DEGREE, -20 / DEGREE, 40 / DEGREE)]), {}, 19],
  ['points', () => [{lon: 0, lat: 0}], {size: 46}, 19]
])('fill, stroke and opacity on %s', async (_, data, options, edge) => {
  await show(data(), {...options, camera: CAMERA, fill: 'red', stroke: 'blue', strokeWidth: 6});
  const middleAndEdge = async () => [0, edge].map(await pixels().then(at => east => at(east)));
  expect(await middleAndEdge()).toEqual([RED, BLUE]);
  await update({fill: false, stroke: null, color: 'red'});
  expect(await middleAndEdge()).toEqual([WHITE, RED]);
  await update({fill: 'blue'});
  expect(await middleAndEdge()).toEqual([BLUE, RED]);
  await update({fill: null, stroke: false, strokeWidth: null, opacity: 0.5});
  expect((await middleAndEdge())[0].map(level => Math.round(level / 128))).toEqual([2, 1, 1]);
});

test('a line takes a stroke, and refuses a fill', async () => {
  await show(
    collection([
      feature('LineString', [
        [-1, 0],
        [1, 0]
      ])
    ]),
    {camera: CAMERA, stroke: 'red', strokeWidth: 10}
  );
  expect([3, 8].map(await pixels().then(at => north => at(0, north)))).toEqual([RED, WHITE]);
  await expect(update({fill: 'blue'})).rejects.toThrow('these rows are lines');
  await ready();
  expect(await browser().page.evaluate(() => view.options.fill)).toBeUndefined();
});

test('meters are on the ground, at any latitude and past the size of a sprite', async () => {
  const camera = {lon: 0, lat: 60, zoom: 10};
  const perMeter = (512 * 1024 * 2) / 40_075_017;
  await show([{lon: 0, lat: 60, m: 300 / perMeter}], {size: 'm', units: 'meters', color: 'red', opacity: 1, camera});
  expect([147, 153].map(await pixels().then(at => east => at(east)))).toEqual([RED, WHITE]);
  expect(await browser().page.evaluate(() => [view.pick(445, 200), view.pick(460, 200)])).toEqual([
    {layer: 0, row: 0},
    undefined
  ]);
  const road = collection([
    feature('LineString', [
      [-1, 60],
      [1, 60]
    ])
  ]);
  await browser().page.evaluate(([data, size]) => view.setData(data, {size}), [road, 80 / perMeter]);
  expect([37, 43].map(await pixels().then(at => north => at(0, north)))).toEqual([RED, WHITE]);
});

test("a circle's area goes with its value, as its legend says, and the smaller is on top", async () => {
  const rows = [
    {lon: -1, lat: 0, v: 25, c: '#f00'},
    {lon: 1, lat: 0, v: 4, c: '#00f'},
    {lon: 1, lat: 0, v: 100, c: '#f00'}
  ];
  await show(rows, {size: 'v', color: 'c', opacity: 1, camera: CAMERA});
  const [quarter, whole] = blobsIn(await shot());
  expect([whole.area / quarter.area, whole.color]).toEqual([expect.closeTo(4, 0), BLUE]);
  expect(await browser().page.evaluate(x => view.pick(x, 200).row, 300 + DEGREE)).toBe(1);
  const key = part('sized').locator('span:has(svg)').last();
  const diameter = (await key.locator('path').boundingBox()).width - 1;
  expect((diameter ** 2 * Math.PI) / 4 / Number(await key.textContent()) / (whole.area / 100)).toBeCloseTo(1, 0);
});

test('points grow as fewer are in view', async () => {
  await show(zipcodes());
  const typical = async () =>
    blobsIn(await shot())
      .map(({area}) => area)
      .sort((a, b) => a - b)
      .at(5);
  expect(await typical()).toBeLessThan(8);
  await update({camera: {lon: -105, lat: 39.7, zoom: 9}});
  expect(await typical()).toBeGreaterThan(35);
});

test('a click on a class keeps its rows, and another lets go', async () => {
  const data = counties();
  await show(data, {color: 'rate', scheme: 'quantiles', legend: 'Unemployment'});
  const {domain} = await browser().page.evaluate(() => view.scale('color'));
  expect(await part('legend').locator('.wheredeck-title').textContent()).toBe('Unemployment');
  await part('swatch').nth(1).click();
  const {where, rows} = await state();
  expect(where).toBe(`rate > ${domain[0]} AND rate <= ${domain[1]}`);
  expect(rows.length).toBe(
    data.features.filter(({properties: {rate}}) => rate > domain[0] && rate <= domain[1]).length
  );
  await part('swatch').nth(1).click();
  expect((await state()).where).toBe('');
  await update({legend: false});
  expect(await part('legend').isVisible()).toBe(false);
});

test.each(['point', 'density'])('the context of a %s mark is faint and grey', async mark => {
  await show(
    [
      {lon: -1, lat: 0},
      {lon: 1, lat: 0}
    ],
    {where: 'lon > 0', mark, camera: {...CAMERA, lon: -0.01, lat: -0.01}}
  );
  const darkest = async () => {
    const at = await pixels();
    return [-2, 0, 2, 4].flatMap(x => [-2, 0, 2, 4].map(y => at(x - DEGREE, y))).sort((a, b) => a[0] - b[0])[0];
  };
  expect(await darkest()).toEqual(WHITE);
  await update({context: true});
  const faint = await darkest();
  expect([Math.min(...faint) > 150, Math.max(...faint) < 245, blobsIn(await shot()).length]).toEqual([true, true, 1]);
});

test('labels are text, follow the clause and never overlap', async () => {
  await show(
    earthquakes().map((row, i) => ({...row, place: `<b>${i}</b>`})),
    {label: 'place', size: 'mag', where: 'mag > 4'}
  );
  const labels = await part('labels')
    .locator('text')
    .evaluateAll(all => all.map(each => [each.textContent, each.getBoundingClientRect().toJSON()]));
  const meets = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  expect(labels.length).toBeGreaterThan(15);
  expect(labels.filter(([, a], i) => labels.some(([, b], j) => i < j && meets(a, b)))).toEqual([]);
  expect(labels.filter(([text]) => !(earthquakes()[/^<b>(\d+)<\/b>$/.exec(text)[1]].mag > 4))).toEqual([]);
});

test('a plot has expressions, categories and log axes, and a box writes their conditions', async () => {
  const rows = [0, 1, 10, 100, 1000].flatMap(n => ['ant', 'bee', 'cow'].map(kind => ({n, kind})));
  await show(rows, {x: 'n * 2', xScale: 'log', y: 'kind'});
  const xs = [...new Set(blobsIn(await shot()).map(({x}) => Math.round(x)))];
  expect(Math.abs(xs[1] - xs[0] - (xs.at(-1) - xs.at(-2)))).toBeLessThan(3);
  expect(await part('status').textContent()).toMatch('3 have no position');
  expect(await part('axes').textContent()).toMatch(/100.*n \* 2 →antbeecow/);
  await button('Select with a box').click();
  await drag(part('frame'), [0.2, 0.02], [0.8, 0.6]);
  expect(await state()).toMatchObject({
    where: expect.stringMatching(/kind IN \('bee', 'cow'\)$/),
    rows: [7, 8, 10, 11]
  });
});

test('the first view leaves out far rows, and says so', async () => {
  const town = Array.from({length: 200}, (_, i) => ({lon: 10 + (i % 20) / 100, lat: 50 + Math.floor(i / 20) / 100}));
  await show([...town, {lon: 0, lat: 0}]);
  const zoom = () => browser().page.evaluate(() => view.camera.zoom);
  expect([await zoom(), await part('corner').innerText()]).toEqual([
    expect.closeTo(10.5, 0),
    expect.stringMatching('1 far row is outside')
  ]);
  await button('Show all').click();
  await ready();
  expect([(await zoom()) < 3, await button('Show all').isVisible()]).toEqual([true, false]);
});

test('the camera follows a pan, and two views can be linked', async () => {
  const {page} = browser();
  await show([{lon: 0, lat: 0}], {camera: CAMERA});
  await page.evaluate(() => {
    globalThis.other = wd.explore([{lon: 5, lat: 5}]);
    for (const [from, to] of [
      [view, other],
      [other, view]
    ])
      from.addEventListener('camera', () => to.update({camera: from.options.camera}));
  });
  await drag(part('frame'), [0.5, 0.5], [0.5 - DEGREE / 600, 0.5]);
  await poll(() => page.evaluate(() => other.options.camera)).toMatchObject({
    lon: expect.closeTo(0.8, 0),
    lat: 0,
    zoom: 6
  });
  expect(await part('scale').innerText()).toMatch(/^100 km\s+0\.00° N, 0\.\d\d° [EW]$/);
  await button('Export').click();
  await button('Copy as Python').click();
  await poll(() => part('code').textContent()).toMatch(/camera=\{"lon": [01]/);
  await page.evaluate(() => other.dispose());
});

test('a PNG has any size, shows the same ground, and leaves the view alone', async () => {
  await show(
    [
      {lon: -1, lat: 0},
      {lon: 1, lat: 0}
    ],
    {camera: CAMERA, color: 'red', title: 'Two'}
  );
  const print = options =>
    browser().page.evaluate(async given => [...new Uint8Array(await (await view.toPNG(given)).arrayBuffer())], options);
  const picture = Buffer.from(await print({width: 1500, height: 1400}));
  const [west, east] = blobsIn(picture);
  expect(PNG.sync.read(picture)).toMatchObject({width: 1500, height: 1400});
  expect((east.x - west.x) / 1500).toBeCloseTo((2 * DEGREE) / 600, 2);
  expect(
    await browser().page.evaluate(() => [view.camera, liveGl().contexts, document.body.children.length])
  ).toMatchObject([CAMERA, 1, 1]);
  await expect(print({width: 5000})).rejects.toThrow('4,096');
});

test('the outline gains borders, lakes and towns, and then offers streets', async () => {
  await show([{lon: -87.6, lat: 41.9}], {basemap: null, camera: {zoom: 1}});
  const counts = () =>
    Promise.all([part('borders'), part('lakes'), part('places').locator('text')].map(each => each.count()));
  expect(await counts()).toEqual([0, 0, 0]);
  await update({camera: {zoom: 5}});
  expect([(await counts()).includes(0), await button('Show streets').isVisible()]).toEqual([false, false]);
  expect(await part('places').textContent()).toMatch(/Chicago.*Detroit/);
  await update({camera: {zoom: 10}});
  expect(await button('Show streets').isVisible()).toBe(true);
});

test('XYZ tiles are drawn with their credit', async () => {
  const tile = new PNG({width: 256, height: 256});
  tile.data.fill(Buffer.from([0, 0, 255, 255]));
  const server = createServer((_, response) =>
    response.writeHead(200, {'access-control-allow-origin': '*'}).end(PNG.sync.write(tile))
  );
  await new Promise(resolve => server.listen(0, '127.0.0.1', resolve));
  const url = `http://127.0.0.1:${server.address().port}/{z}/{x}/{y}.png`;
  await show([{lon: 0, lat: 0}], {camera: CAMERA, basemap: {url, attribution: '© <img src=x>Blue Survey'}});
  await poll(async () => (await pixels())(50, 50)).toEqual(BLUE);
  expect(await part('credit').innerHTML()).toBe('© Blue Survey');
  browser().excuse(/127\.0\.0\.1|blob:/);
  server.close();
});

test('the Style panel offers what the layer can use, and drops what a change leaves unused', async () => {
  const {page} = browser();
  await show(earthquakes(), {color: 'mag'});
  await button('Style').click();
  await page.getByLabel('Scheme').selectOption('quantiles');
  await page.getByLabel('Colour map').fill('Reds');
  await page.keyboard.press('Enter');
  await poll(() => page.evaluate(() => view.scale('color').range.at(-1))).toBe('#67000d');
  await page.getByLabel('Colour by column').selectOption('net');
  await poll(() => page.evaluate(() => view.options)).toMatchObject({color: 'net', scheme: null, cmap: 'Reds'});
  expect(await page.getByLabel('Scheme').count()).toBe(0);
  await page.getByLabel('Opacity').fill('7');
  await page.keyboard.press('Enter');
  await poll(() => part('mistake').textContent()).toBe('opacity is a number from 0 to 1.');
});

test('a mistake in the Style panel stays when an earlier change has been drawn', async () => {
  const {page} = browser();
  await show(earthquakes(), {color: 'mag'});
  await button('Style').click();
  await page.getByLabel('Opacity').waitFor();
  await page.evaluate(async () => {
    for (const [label, text] of Object.entries({'Colour map': 'Reds', Opacity: '7'})) {
      const input = view.querySelector(`[aria-label="${label}"]`);
      input.value = text;
      input.dispatchEvent(new Event('change', {bubbles: true}));
    }
    await view.update({});
    await new Promise(resolve => setTimeout(resolve, 200));
  });
  expect(await part('mistake').allTextContents()).toEqual(['opacity is a number from 0 to 1.']);
});
