import {execFileSync} from 'node:child_process';
import {mkdtempSync, readFileSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {dirname, join} from 'node:path';
import {makeTable, tableToIPC} from 'apache-arrow';
import * as parquet from 'parquet-wasm/esm';
import {afterAll, afterEach, beforeAll, expect, test} from 'vitest';
import {launchChromium} from '../scripts/chromium.js';
import {PYTHON} from '../scripts/commands.js';
import {blobsIn} from './support/page.js';
import {pageFor, startSite} from './support/site.js';

const DOCS = readFileSync('docs/browsers.md', 'utf8');
const [PLAIN_PAGE, LOADING_PAGE] = Array.from(DOCS.matchAll(/```html\n(.*?)```/gs), match => match[1]);
const POLICY = /^Content-Security-Policy: (.*)$/m.exec(DOCS)[1];

const OTHER_DECK = readFileSync('node_modules/@deck.gl/core/dist.min.js', 'utf8').replace(/"10\.0\.\d+"/g, '"9.9.9"');
const TOWNS = makeTable({lon: Float64Array.of(0, 10, 20), lat: Float64Array.of(0, 30, 10), n: Int32Array.of(1, 2, 3)});

let browser: Awaited<ReturnType<typeof launchChromium>>;
let site: Awaited<ReturnType<typeof startSite>>;
beforeAll(async () => {
  browser = await launchChromium();
  site = await startSite(
    {
      '/plain.html': PLAIN_PAGE,
      '/empty.html': pageFor('/empty.js'),
      '/empty.js': '',
      // Playwright's own scripts may generate code whatever the policy, so the page has to make these calls.
      '/refused.html': pageFor('/refused.js'),
      '/refused.js': `
      import {DataFrame} from './wheredeck.js';
      const bytes = new Uint8Array(await (await fetch('towns.arrow')).arrayBuffer());
      const feature = {type: 'Feature', properties: {n: 1}, geometry: {type: 'Point', coordinates: [0, 0]}};
      const cases = [[bytes, 'n > 1'], [bytes, 'n * n > 1'], [[{n: 1}], 'n > 1'], [feature, 'n > 1']];
      const count = async ([data, where]) => DataFrame.from(data).filter(where).count();
      globalThis.messages = await Promise.all(cases.map(each => count(each).catch(error => error.message)));
      document.body.dataset.done = true;`,
      '/other-deck.js': OTHER_DECK,
      '/towns.html': pageFor('/towns.js'),
      '/towns.js': `
      import {explore} from './wheredeck.js';
      const bytes = new Uint8Array(await (await fetch('towns.arrow')).arrayBuffer());
      globalThis.view = document.body.appendChild(explore(bytes, {where: 'n + 1 > 2'}));`,
      '/towns.arrow': tableToIPC(TOWNS)
    },
    path => (path.startsWith('/node_modules/') ? readFileSync(`.${path}`) : undefined)
  );
});
afterEach(() => Promise.all(browser.contexts().map(context => context.close())));
afterAll(async () => {
  await browser.close();
  site.close();
});

async function open(path: string, policy?: string) {
  const page = await browser.newPage({viewport: {width: 800, height: 640}});
  page.setDefaultTimeout(60_000);
  const [errors, requests] = [[], []];
  page.on('pageerror', error => errors.push(error.message));
  page.on('console', message => message.type() === 'error' && errors.push(message.text()));
  page.on('request', request => requests.push(request.url().replace(site.origin, '')));
  await page.goto(site.origin + path + (policy ? `?${new URLSearchParams({policy})}` : ''));
  return {page, errors, requests};
}

async function expectPoints(page, count: number) {
  await page.getByText(`${count} of 3 rows`).waitFor();
  const frame = page.locator('.wheredeck-frame');
  const picture = () => frame.screenshot({style: '.wheredeck-buttons {display: none !important}'});
  await expect.poll(async () => blobsIn(await picture()).length, {timeout: 30_000}).toBe(count);
}

test('the page of the docs that loads CSV, GeoJSON and Parquet counts the rows of each', async () => {
  parquet.initSync({module: readFileSync('node_modules/parquet-wasm/esm/parquet_wasm_bg.wasm')});
  const trips = makeTable({
    lon: Float64Array.of(0, 1, 2, 3),
    lat: Float64Array.of(0, 1, 2, 3),
    fare: Int32Array.of(9, 21, 30, 40)
  });
  const ring = [
    [0, 0],
    [4, 0],
    [4, 4],
    [0, 0]
  ];
  Object.assign(site.files, {
    '/loading.html': LOADING_PAGE,
    '/regions.geojson': JSON.stringify({type: 'Polygon', coordinates: [ring]}),
    '/stores.csv': 'name,lon,lat,sales\nZürich,1,3,250\nBex,3,1,99\n',
    '/trips.parquet': parquet.writeParquet(parquet.Table.fromIPCStream(tableToIPC(trips)))
  });
  const {page, errors} = await open('/loading.html');
  await page.getByText('3 of 4 rows').waitFor();
  const counts = () => page.locator('.wheredeck').evaluate(view => view.layers.map(each => each.count));
  await expect.poll(counts).toEqual([1, 1, 3]);
  expect(errors).toEqual([]);
});

test('H3 ids and projected columns are drawn, and an option that fails as it runs is undone', async () => {
  const {page, errors} = await open('/empty.html');
  const message = await page.evaluate(`(async () => {
    const {explore} = await import('./wheredeck.js');
    const cells = ['831f91fffffffff', '831e80fffffffff', '83194afffffffff'];
    const rows = cells.map((cell, i) => ({cell, x: i * 1e6, y: i * 1e6}));
    globalThis.view = document.body.appendChild(explore(rows, {where: 'x > 0'}));
    await view.update({});
    return view.update({crs: 27700}).catch(error => error.message);
  })()`);
  expect(message).toContain('a PROJ string or WKT');
  await expectPoints(page, 2);
  await page.evaluate(`view.update({crs: 3857, where: 'ST_X(geometry) > 1e6'})`);
  await expectPoints(page, 1);
  expect(errors).toEqual([]);
});

test('the plain page of the docs draws and filters, and asks for no other file', async () => {
  const {page, errors, requests} = await open('/plain.html');
  await expectPoints(page, 2);
  await page
    .locator('.wheredeck-clause')
    .fill(`regexp_matches(name, '^[LP]') AND ST_Intersects(ST_Point(lon, lat), 'POINT (4.84 45.76)')`);
  await expectPoints(page, 1);
  expect(requests).toEqual(['/plain.html', '/wheredeck.js']);
  expect(errors).toEqual([]);
});

test('it has the names of the three entry points, and loads from a blob as an attached file may', async () => {
  const {page, errors} = await open('/empty.html');
  // In a string, as Vitest would rewrite the import.
  const found = await page.evaluate(`(async () => {
    const wd = await import(URL.createObjectURL(await (await fetch('/wheredeck.js')).blob()));
    return [Object.keys(wd), wd.DataFrame.from([{n: 1}, {n: 2}]).filter(wd.where\`n > \${1}\`).count()];
  })()`);
  const entries = [import('../src/index.js'), import('../src/explorer/entry.js'), import('../src/observable/index.js')];
  const names = new Set((await Promise.all(entries)).flatMap(Object.keys));
  expect(found).toEqual([[...names].sort(), 1]);
  expect(errors).toEqual([]);
});

test.each(['before', 'after'])('another version of deck.gl that loads %s it works too', {tags: 'long'}, async order => {
  const {page, errors} = await open('/empty.html');
  const steps = [
    () => page.addScriptTag({url: '/other-deck.js'}),
    () => page.evaluate(`import('/towns.js').then(() => {})`)
  ];
  for (const step of order === 'before' ? steps : steps.reverse()) await step();
  await expectPoints(page, 2);
  const version = await page.evaluate(async () => {
    await new Promise(onLoad => new deck.Deck({width: 9, height: 9, deviceProps: {type: 'webgl'}, onLoad}));
    return deck.VERSION;
  });
  expect([version, errors]).toEqual(['9.9.9', []]);
});

test('the Content-Security-Policy of the docs is enough, for a basemap too', async () => {
  const {page, errors} = await open('/towns.html', POLICY);
  await expectPoints(page, 2);
  const source = {type: 'geojson', data: {type: 'Point', coordinates: [0, 0]}};
  const layer = {id: 'dot', type: 'circle', source: 'dot', paint: {'circle-color': 'red'}};
  const basemap = {version: 8, sources: {dot: source}, layers: [layer]};
  await page.evaluate(basemap => view.update({basemap, where: 'FALSE'}), basemap);
  const frame = page.locator('.wheredeck-frame');
  const isRed = ({color}) => `${color}` === '255,0,0';
  await expect.poll(async () => blobsIn(await frame.screenshot()).some(isRed), {timeout: 30_000}).toBe(true);
  expect(errors).toEqual([]);
});

const NO_EVAL = "script-src 'self' 'unsafe-inline' blob:";
const NEEDS_EVAL = /Content-Security-Policy.*script-src.*'unsafe-eval'/;

test('names the directive where generated code is forbidden', async () => {
  const {page} = await open('/towns.html', NO_EVAL);
  await page.getByText(NEEDS_EVAL).waitFor();
  await page.goto(`${site.origin}/refused.html?${new URLSearchParams({policy: NO_EVAL})}`);
  await page.locator('body[data-done]').waitFor({state: 'attached'});
  expect(await page.evaluate(() => messages)).toEqual(Array(4).fill(expect.stringMatching(NEEDS_EVAL)));
});

test('an exported page names what its policy lacks', async () => {
  const file = join(mkdtempSync(join(tmpdir(), 'wheredeck-policy-')), 'page.html');
  const code = 'import sys, wheredeck; wheredeck.explore({"lon": [0, 9], "lat": [0, 9]}).to_html(sys.argv[1])';
  execFileSync(PYTHON, ['-c', code, file]);
  site.files['/exported.html'] = readFileSync(file);
  rmSync(dirname(file), {recursive: true});
  for (const [policy, text] of [
    ["script-src 'self'", /script-src 'unsafe-inline'/],
    ["script-src 'unsafe-inline' 'unsafe-eval'", /cannot be shown.*script-src directive needs blob:/],
    ["script-src 'unsafe-inline' 'unsafe-eval' blob:", /2 rows/]
  ] as const) {
    const {page} = await open('/exported.html', policy);
    await page.locator('main', {hasText: text}).waitFor();
  }
});
