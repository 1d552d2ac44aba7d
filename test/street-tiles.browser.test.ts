import {readFileSync} from 'node:fs';
import {PNG} from 'pngjs';
import {afterAll, afterEach, beforeAll, expect, test} from 'vitest';
import {launchChromium} from '../scripts/chromium.js';
import {blobsIn} from './support/page.js';
import {pageFor, startSite} from './support/site.js';

/** Two rows a few streets apart. The tiles have a junction at the first. */
const ROWS = [
  {lon: -73.98, lat: 40.75},
  {lon: -73.975, lat: 40.747}
];
const CREDIT = '<a href="/about">Test tiles</a> © <a href="/copyright">Their makers</a>';
const GREY = 200;
const EXTENT = 4096;

const varint = (n: number): number[] => (n < 128 ? [n] : [(n % 128) + 128, ...varint(n >>> 7)]);
const number = (field: number, n: number) => [field << 3, ...varint(n)];
const bytes = (field: number, content: number[]) => [(field << 3) | 2, ...varint(content.length), ...content];

/** A Mapbox vector tile with one layer, `streets`, which has a point if the junction is in the tile. */
function vectorTile(zoom: number, column: number, row: number): Uint8Array {
  const [{lon, lat}] = ROWS;
  const across = lon / 360 + 0.5;
  const down = 0.5 - Math.asinh(Math.tan((lat * Math.PI) / 180)) / (2 * Math.PI);
  const place = [across * 2 ** zoom - column, down * 2 ** zoom - row].map(share => Math.round(share * EXTENT));
  if (place.some(at => at < 0 || at >= EXTENT)) return new Uint8Array();
  const MOVE_TO_ONE = 9;
  const point = [...number(3, 1), ...bytes(4, [MOVE_TO_ONE, ...place.flatMap(at => varint(at * 2))])];
  const layer = [...number(15, 2), ...bytes(1, [...Buffer.from('streets')]), ...bytes(2, point), ...number(5, EXTENT)];
  return Uint8Array.from(bytes(3, layer));
}

const RASTER = PNG.sync.write(
  Object.assign(new PNG({width: 256, height: 256}), {
    data: Buffer.alloc(256 * 256 * 4, Buffer.of(GREY, GREY, GREY, 255))
  })
);

let browser: Awaited<ReturnType<typeof launchChromium>>;
let site: Awaited<ReturnType<typeof startSite>>;
let page;
const errors = [];

beforeAll(async () => {
  const script = `import * as wd from './wheredeck.js'; globalThis.wd = wd;`;
  site = await startSite({'/page.html': pageFor('/page.js'), '/page.js': script}, path => {
    const [, kind, ...tile] = /^\/(\w+)\/(\d+)\/(\d+)\/(\d+)/.exec(path) ?? [];
    if (kind === 'stalled') return new Promise(() => {});
    return kind === 'vector' ? vectorTile(...tile.map(Number)) : kind === 'raster' ? RASTER : undefined;
  });
  const tiles = kind => [`${site.origin}/${kind}/{z}/{x}/{y}`];
  // As in OpenFreeMap's styles, the credit is not in the style but in the TileJSON that it names.
  site.files['/streets.json'] = JSON.stringify({tiles: tiles('vector'), maxzoom: 14, attribution: CREDIT});
  const styleWith = relief => ({
    version: 8,
    sources: {
      relief: {type: 'raster', tiles: tiles(relief), tileSize: 512},
      streets: {type: 'vector', url: `${site.origin}/streets.json`}
    },
    layers: [
      {id: 'relief', type: 'raster', source: 'relief', paint: {'raster-fade-duration': 0}},
      {id: 'junction', type: 'circle', source: 'streets', 'source-layer': 'streets', paint: {'circle-color': 'red'}}
    ]
  });
  site.files['/style.json'] = JSON.stringify(styleWith('raster'));
  site.files['/slow-style.json'] = JSON.stringify(styleWith('stalled'));
  browser = await launchChromium();
  page = await browser.newPage({viewport: {width: 800, height: 640}});
  page.setDefaultTimeout(60_000);
  page.on('pageerror', error => errors.push(error.stack));
  await page.goto(`${site.origin}/page.html`);
});
afterEach(async () => {
  await page.evaluate(() => {
    view.dispose();
    view.remove();
  });
  expect(errors.splice(0)).toEqual([]);
});
afterAll(async () => {
  await browser.close();
  site.close();
});

const poll = read => expect.poll(read, {timeout: 30_000});
const part = (name: string) => page.locator(`.wheredeck-${name}`);
const picture = () => part('frame').screenshot({style: '.wheredeck-buttons {display: none !important}'});
const isRed = ({color}) => `${color}` === '255,0,0';

async function show(options) {
  await page.evaluate(
    ([rows, options]) => {
      globalThis.view = document.body.appendChild(wd.explore(rows, options));
      return view.update({});
    },
    [ROWS, options]
  );
}

test('street tiles are asked for only when wanted, and line up with the rows', async () => {
  await show({where: 'lat = 40.75'});
  await poll(async () => blobsIn(await picture()).length).toBe(1);
  const [row] = blobsIn(await picture());
  expect(site.requests.filter(path => !/^\/(page|wheredeck)\./.test(path))).toEqual([]);

  await page.evaluate(() => view.update({basemap: '/style.json', where: 'FALSE'}));
  await poll(async () => blobsIn(await picture()).filter(isRed).length).toBe(1);
  const [junction] = blobsIn(await picture()).filter(isRed);
  expect(Math.hypot(junction.x - row.x, junction.y - row.y)).toBeLessThan(2);
  await poll(() => part('credit').textContent()).toBe('Test tiles © Their makers');
});

test('a saved picture has the tiles, the rows over them, and the credit', async () => {
  await show({where: 'lat < 40.75', basemap: '/style.json'});
  await poll(() => part('credit').textContent()).toBe('Test tiles © Their makers');
  await poll(async () => blobsIn(await picture()).filter(isRed).length).toBe(1);
  const [frame, credit] = [await part('frame').boundingBox(), await part('credit').boundingBox()];
  await page.getByRole('button', {name: 'Export', exact: true}).click();
  await page.evaluate(() => {
    const {fillText} = CanvasRenderingContext2D.prototype;
    globalThis.written = '';
    CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
      written += text;
      fillText.call(this, text, ...rest);
    };
  });
  const saving = page.waitForEvent('download');
  await page.getByRole('button', {name: 'Save picture as PNG'}).click();
  const saved = readFileSync(await (await saving).path());

  expect(blobsIn(saved).map(isRed).slice(0, 2)).toEqual([true, false]);
  const {width, data} = PNG.sync.read(saved);
  const redAt = (x: number, y: number) => data[(Math.round(y) * width + Math.round(x)) * 4];
  expect(redAt(width / 2, 20)).toBe(GREY);
  expect(await page.evaluate(() => written)).toContain('Test tiles © Their makers');
  // The tiles are a plain grey, so whatever is much darker along the credit's line is its letters.
  const line = Array.from({length: width}, (_, x) => redAt(x, credit.y - frame.y + credit.height / 2));
  expect(line.filter(red => red < GREY - 60).length).toBeGreaterThan(15);
});

test('tiles that have come are credited while others are awaited', async () => {
  await show({where: 'FALSE', basemap: '/slow-style.json'});
  await poll(async () => blobsIn(await picture()).filter(isRed).length).toBe(1);
  await poll(() => part('credit').textContent()).toBe('Test tiles © Their makers');
});

test('says so when the style cannot be had, and still draws the rows', async () => {
  await show({basemap: '/missing.json'});
  await page.getByText('The basemap could not be loaded').waitFor();
  await poll(async () => blobsIn(await picture()).length).toBe(2);
});
