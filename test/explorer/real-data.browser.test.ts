// Public data that lies across the antimeridian, and what must hold still while the data and the clause change.
import {PNG} from 'pngjs';
import {expect, test} from 'vitest';
import {explorerPage} from '../support/explorer.js';
import {blobsIn} from '../support/page.js';
import {countries, earthquakes, zipcodes} from '../support/public-data.js';

const {browser, part, button, drag, ready, poll} = explorerPage();
const BARE = '.wheredeck-frame > :not(canvas), .wheredeck-notices {display: none !important}';

async function show(data, options = {}) {
  await browser().page.evaluate(
    async json => {
      globalThis.view = document.body.appendChild(wd.explore(...JSON.parse(json)));
      await view.update({});
    },
    JSON.stringify([data, {height: 300, ...options}])
  );
  return browser().page;
}

const setData = data => browser().page.evaluate(json => view.setData(JSON.parse(json)), JSON.stringify(data));
const blobs = async () => blobsIn(await part('frame').screenshot({style: BARE}));
const ink = async () => (await blobs()).reduce((total, {area}) => total + area, 0);
const someZipcodes = () => zipcodes().filter(({state}, row) => row % 10 === 0 || state === 'GU');

test('the United States is drawn with Guam, as density, after new data, and under a lasso', async () => {
  const rows = someZipcodes();
  const page = await show(rows, {mark: 'density'});
  expect(await ink()).toBeGreaterThan(3000);
  await page.evaluate(() => view.update({mark: 'point'}));
  const all = await ink();
  await setData([...rows, {lon: 2.35, lat: 48.86, state: 'FR'}]);
  expect(await ink()).toBeGreaterThan(all * 0.95);
  await setData(rows.filter(({state}) => state === 'TX'));
  const [texas] = (await blobs()).sort((a, b) => b.area - a.area);
  expect(texas.area).toBeGreaterThan(200);

  const {width, height} = await part('frame').boundingBox();
  const [x, y] = [texas.x / width, texas.y / height];
  await button('Select with a lasso').click();
  await drag(part('frame'), [x - 0.1, y + 0.2], [x + 0.1, y + 0.2], [x, y - 0.3]);
  await ready();
  expect(await page.evaluate(() => view.count)).toBeGreaterThan(100);
  const outline = await page
    .locator('.wheredeck-sketch path')
    .evaluate(path => path.getBBox().x + path.getBBox().width / 2);
  expect(Math.abs(outline - texas.x)).toBeLessThan(3);
});

test('"Zoom to the matches" keeps matches on both sides of the antimeridian', async () => {
  const rows = earthquakes().map((row, id) => ({...row, id}));
  const far = [rows.find(({lon}) => lon > 130 && lon < 150), rows.find(({lon}) => lon > -125 && lon < -110)];
  await show(rows, {where: `id IN (${far.map(({id}) => id)})`});
  await button('Zoom to the matches').click();
  await ready();
  expect(await blobs()).toHaveLength(2);
});

test('Russia and Fiji, whose rings cross the antimeridian uncut, are not smeared round the world', async () => {
  const page = await show(countries(), {where: "name IN ('Russia', 'Fiji')", color: 'red'});
  const {width, height, data} = PNG.sync.read(await part('frame').screenshot({style: BARE}));
  const isRed = (x, y) => data[(y * width + x) * 4 + 1] < 150;
  const widest = Math.max(
    ...Array.from({length: height}, (_, y) => Array.from({length: width}, (_, x) => isRed(x, y)).filter(Boolean).length)
  );
  const world = await page
    .locator('.wheredeck-outline g g')
    .first()
    .evaluate(land => land.getBoundingClientRect().width);
  expect(widest / world).toBeGreaterThan(0.3);
  expect(widest / world).toBeLessThan(0.5);
});

test('"Fit to the data" shows a lone outlier among millions of rows', async () => {
  await browser().page.evaluate(async () => {
    const [lon, lat] = [0, 0].map(() => new Float32Array(2_500_000).fill(10));
    [lon[1], lat[1]] = [60, 40];
    const options = {where: 'lon > 20', mark: 'point', height: 300};
    globalThis.view = document.body.appendChild(wd.explore(wd.arrow.makeTable({lon, lat}), options));
    await view.update({});
  });
  expect(await blobs()).toHaveLength(1);
});

test('a density is drawn in its turn, over an earlier layer and under a later one', async () => {
  const rows = [{lon: 0, lat: 0}];
  const colorOf = async order => {
    await browser().page.evaluate(() => globalThis.view?.remove());
    await show(order.map(options => ({data: rows, options})));
    const {width, height, data} = PNG.sync.read(await part('frame').screenshot({style: BARE}));
    const near = [-2, 2].flatMap(x => [-2, 2].map(y => (((height >> 1) + y) * width + (width >> 1) + x) * 4));
    await browser().page.evaluate(() => view.dispose());
    return near.every(at => data[at] === 255 && data[at + 2] === 0) ? 'red' : 'density';
  };
  const [dot, density] = [{color: 'red', size: 30}, {mark: 'density'}];
  expect([await colorOf([dot, density]), await colorOf([density, dot])]).toEqual(['density', 'red']);
});

test('rows that are appended recolour none of the earlier ones', async () => {
  const {page} = browser();
  const colorsBy = color =>
    page.evaluate(async color => {
      const rows = [
        ['bus', 1],
        ['van', 2],
        ['ambulance', 500]
      ].map(([kind, fare], i) => ({kind, fare, lon: [0, 20, 10][i], lat: 0}));
      let [table, listener] = [wd.DataFrame.from(rows.slice(0, 2)).table];
      const source = {
        fields: table.fields,
        numRows: 2,
        load: () => ({exact: table, drawn: table}),
        subscribe(given) {
          listener = given;
          return () => {};
        }
      };
      globalThis.view?.dispose();
      globalThis.view = wd.explore(source, {color, size: 12, height: 200});
      document.body.replaceChildren(view);
      globalThis.append = () => {
        [table, source.numRows] = [wd.DataFrame.from(rows).table, 3];
        listener();
        return view.update({});
      };
      await view.update({});
    }, color);
  for (const color of ['kind', 'fare']) {
    await colorsBy(color);
    const before = (await blobs()).map(blob => blob.color);
    await page.evaluate(() => append());
    const after = (await blobs()).map(blob => blob.color);
    expect([before.length, after.length, after[0], after[2]]).toEqual([2, 3, ...before]);
  }
});

test('the status never shows a count that `count` and `value` do not have', async () => {
  const page = await show(earthquakes());
  const seen = await page.evaluate(async () => {
    const status = view.querySelector('.wheredeck-status');
    const seen = [];
    const note = () =>
      seen.push([Number(status.textContent.split(' ')[0].replace(',', '')), view.count, view.value.count()]);
    new MutationObserver(note).observe(status, {childList: true, subtree: true});
    // Clauses of new shapes, some of which overtake the one before.
    for (const where of ['mag > 1', 'mag > 2 OR depth < 1', "net = 'ak'", 'mag > 3 AND depth > 5', 'mag IS NULL']) {
      view.update({where});
      await new Promise(resolve => setTimeout(resolve, where.length));
    }
    await view.update({});
    return seen;
  });
  expect(seen.length).toBeGreaterThan(0);
  expect(seen).toEqual(seen.map(([count]) => [count, count, count]));
});

test("a saved picture's legend names no category that the clause leaves out", async () => {
  const page = await show(earthquakes(), {color: 'net', where: "net IN ('ak', 'hv')"});
  expect(await part('swatch').count()).toBeGreaterThan(8);
  const written = await page.evaluate(async () => {
    const {fillText} = CanvasRenderingContext2D.prototype;
    const written = [];
    CanvasRenderingContext2D.prototype.fillText = text => written.push(text);
    await view.toPNG();
    CanvasRenderingContext2D.prototype.fillText = fillText;
    return written;
  });
  expect(written.slice(-3)).toEqual(['net', 'ak', 'hv']);
});

test('coordinates held as text are drawn and lassoed as numbers, or the view says why there is no map', async () => {
  const rows = [
    ['2.3', '48.8'],
    [' 012.5', '41,9'],
    ['', 'n/a']
  ].map(([longitude, latitude], id) => ({id, depth: id, longitude, latitude}));
  const page = await show(rows);
  expect([await part('status').textContent(), (await blobs()).length]).toEqual(['3 of 3 rows · 1 has no position', 2]);
  await button('Select with a box').click();
  await drag(part('frame'), [0.5, 0.5], [0.99, 0.99]);
  await poll(() => page.evaluate(() => [...view.value.indices()])).toEqual([1]);
  await page.evaluate(() => view.setData([{depth: 1, id: 1, longitude: '2°21′E', latitude: '48°51′N'}], {where: ''}));
  expect(await part('error').textContent()).toMatch(/no map, because longitude holds text .* such as "2°21′E"/);
});

test('in a sandbox that blocks downloads, the panel does not say "Saved"', async () => {
  const {page} = browser();
  await page.evaluate(() =>
    document.body.insertAdjacentHTML(
      'beforeend',
      '<iframe src="/" width=700 height=600 sandbox="allow-scripts allow-same-origin">'
    )
  );
  const frame = await (await page.waitForSelector('iframe')).contentFrame();
  await frame.waitForFunction(() => globalThis.wd && document.body);
  await frame.evaluate(() => document.body.appendChild(wd.explore([{a: 1}])).update({}));
  for (const name of ['Export', 'Download rows as CSV']) await frame.getByRole('button', {name}).click();
  await poll(() => frame.textContent('.wheredeck-form .wheredeck-note')).toMatch(
    /^rows.csv cannot be saved.*allow-downloads/
  );
  browser().excuse(/sandbox/);
});
