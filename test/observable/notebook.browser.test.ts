import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {readFileSync} from 'node:fs';
import {afterAll, afterEach, beforeAll, expect, test} from 'vitest';
import {launchChromium} from '../../scripts/chromium.js';
import {countGlCalls} from '../support/page.js';

const dataset = name => JSON.parse(readFileSync(`node_modules/vega-datasets/data/${name}.json`, 'utf8'));
const QUAKES = dataset('earthquakes').features.map(feature => feature.properties);
const quakes = keep => QUAKES.filter(keep).length;

let server, browser, page;
const complaints: string[] = [];
const poll = read => expect.poll(read, {timeout: 20_000});
const cell = (id: number, part: string) => page.locator(`#cell-${id} ${part}`);
/** The count of each value that a cell has had since `record`, or its error. */
const seen = name => page.evaluate(name => seen[name], name);
const record = name =>
  page.evaluate(name => {
    seen[name] = [];
    const observer = {fulfilled: count => seen[name].push(count), rejected: error => seen[name].push(error.message)};
    main.variable(observer).define([name], frame => frame.count());
  }, name);

async function retype(id: number, text: string) {
  await cell(id, '.wheredeck-clause').click();
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.type(text);
}

beforeAll(async () => {
  server = spawn(process.execPath, ['scripts/observable.js', '--port', '0'], {stdio: ['ignore', 'pipe', 'inherit']});
  const [output] = await Promise.race([once(server.stdout, 'data'), once(server, 'exit')]);
  const url = new URL(/http\S+/.exec(String(output))[0]);
  expect(url.hostname).toBe('127.0.0.1');
  browser = await launchChromium();
  page = await browser.newPage({viewport: {width: 1000, height: 2200}});
  page.setDefaultTimeout(30_000);
  page.on('pageerror', error => complaints.push(error.stack));
  await page.route(
    ({origin}) => origin !== url.origin,
    route => complaints.push(route.request().url()) && route.abort()
  );
  await page.addInitScript(countGlCalls);
  await page.addInitScript(() => {
    globalThis.firstErrors = [];
    new MutationObserver(() => {
      firstErrors.push(...Array.from(document.querySelectorAll('.observablehq--error'), cell => cell.textContent));
    }).observe(document, {subtree: true, childList: true});
  });
  await page.goto(url.origin);
  await page.locator('.wheredeck[data-state=ready]').nth(2).waitFor();
  await page.evaluate(async () => {
    Object.assign(globalThis, {main: notebook, seen: {}});
    for (const name of ['defineExplorer', 'explore', 'clauseInput', 'where']) globalThis[name] = await main.value(name);
  });
});
afterEach(async () => {
  expect(complaints.splice(0)).toEqual([]);
  expect(await page.locator('.observablehq--error').allInnerTexts()).toEqual([]);
});
afterAll(async () => {
  server?.kill();
  await browser?.close();
});

test('the root of the server opens the notebook, and no cell shows an error meanwhile', async () => {
  expect(await page.evaluate(() => firstErrors)).toEqual([]);
});

test("a cell's slider refilters the same explorer, with no compile or upload, and the chart follows", async () => {
  await record('quakes');
  const view = await cell(4, '.wheredeck').elementHandle();
  const bars = cell(5, '[aria-label=rect] rect');
  const outline = () => cell(4, '.wheredeck-outline').evaluate(svg => svg.outerHTML);
  const [barsBefore, fitted] = [await bars.count(), await outline()];
  await cell(4, 'canvas')
    .first()
    .dblclick({position: {x: 200, y: 150}});
  await poll(outline).not.toBe(fitted);
  let zoomed = fitted;
  const atRest = async () => {
    const before = zoomed;
    zoomed = await outline();
    return zoomed === before;
  };
  await expect.poll(atRest, {interval: 600, timeout: 20_000}).toBe(true);
  await page.evaluate(() => takeGlCalls());

  await cell(2, 'input[type=number]').fill('4.5');
  await poll(bars.count.bind(bars)).toBeLessThan(barsBefore);
  await cell(4, '[data-state=ready]').waitFor();
  expect(await seen('quakes')).toEqual([quakes(({mag}) => mag >= 2.5), quakes(({mag}) => mag >= 4.5)]);
  expect(await page.evaluate(() => takeGlCalls())).toMatchObject({compiles: 0, columnUploads: 0});
  expect(await view.evaluate(element => element.isConnected)).toBe(true);
  expect((await outline()) === zoomed).toBe(true);
});

test('a name that is typed finds its cell, and new data keeps the clause', async () => {
  await page.evaluate(() => void main.define('network', [], () => 'ak'));
  await retype(4, 'net = $network');
  const last = async () => (await seen('quakes')).at(-1);
  await poll(last).toBe(quakes(({net}) => net === 'ak'));
  await page.evaluate(() => void main.redefine('network', [], () => ({})));
  await poll(last).toContain('$network');
  await page.evaluate(() => void main.redefine('network', [], () => 'ci'));
  await poll(last).toBe(quakes(({net}) => net === 'ci'));
  await page.evaluate(async () => {
    const {features} = await main.value('earthquakes');
    main.redefine('earthquakes', [], () => features.slice(0, 50));
  });
  await poll(last).toBe(quakes(({net}, i) => net === 'ci' && i < 50));
});

test('the clause box reruns its dependents once for a burst of typing', async () => {
  await record('chosen');
  await poll(() => seen('chosen')).toHaveLength(1);
  // Timers are held, so that a slow machine cannot turn one burst into two.
  await page.evaluate(() => {
    const real = setTimeout;
    globalThis.release = () => Object.assign(globalThis, {setTimeout: real});
    globalThis.setTimeout = (work, ms) => real(work, ms >= 400 ? 60_000 : ms);
  });
  await retype(10, '"Body Mass (g)" > 600');
  await page.evaluate(() => void release());
  await page.keyboard.type('0');
  const heavy = dataset('penguins').filter(row => row['Body Mass (g)'] > 6000).length;
  await poll(() => seen('chosen')).toEqual([124, heavy]);
  await poll(() => cell(11, 'tbody tr').count()).toBe(heavy);
  expect(await cell(10, 'canvas').count()).toBe(0);
});

test('a tagged clause stays editable, and rerunning its cell frees the context', async () => {
  expect(await cell(7, '.wheredeck-clause').innerText()).toBe('delay > $1');
  await record('late');
  await retype(7, 'delay > $1 AND distance > 2000');
  const expected = dataset('flights-200k').filter(({delay, distance}) => delay > 120 && distance > 2000).length;
  await poll(async () => (await seen('late')).at(-1)).toBe(expected);
  const gl = await cell(7, 'canvas').evaluateHandle(canvas => canvas.getContext('webgl2'));
  expect(await gl.evaluate(gl => gl.isContextLost())).toBe(false);
  await page.evaluate(() => void main.redefine('where', [], () => where));
  await poll(() => gl.evaluate(gl => gl.isContextLost())).toBe(true);
});

test('a promise that fails shows why', async () => {
  await page.evaluate(() => {
    const views = [
      explore(Promise.reject(new Error('No such file.'))),
      clauseInput(Promise.resolve([{a: 1}]), {where: 'b > 1'})
    ];
    document.body.appendChild(Object.assign(document.createElement('div'), {id: 'cell-99'})).append(...views);
  });
  await poll(() => cell(99, '.wheredeck-error').allTextContents()).toEqual([
    'No such file.',
    expect.stringMatching(/column.* b/)
  ]);
  expect(await cell(99, '.wheredeck-status').allTextContents()).toEqual(['No count', 'No count']);
  await cell(99, '.wheredeck-clause').nth(1).fill('a > 0');
  await poll(() => cell(99, '.wheredeck-status').nth(1).textContent()).toBe('1 of 1 rows');
});

test('changes made before promised data arrives are kept', async () => {
  await page.evaluate(() => {
    const data = new Promise(resolve => {
      globalThis.arrive = () => resolve([1, 2, 3, 4, 5].map(n => ({lon: n, lat: n, n})));
    });
    const options = {where: 'n > $least', params: {least: 1}, height: 60};
    globalThis.early = [
      explore(data, {...options, color: 'n'}),
      clauseInput(data, options),
      clauseInput(data, options)
    ];
    for (const [i, view] of early.entries())
      document.body.appendChild(Object.assign(document.createElement('div'), {id: `cell-9${i}`})).append(view);
    globalThis.updated = early[0].update({params: {least: 3}}).then(() => early[0].count);
  });
  for (const [id, text] of [
    [91, 'n = $least'],
    [92, 'm = 1']
  ]) {
    await cell(id, '.wheredeck-where').hover();
    await cell(id, '.wheredeck-clause').fill(text);
  }
  expect(await page.evaluate(() => arrive() ?? updated)).toBe(2);
  await poll(() => page.evaluate(() => early.map(view => view.count))).toEqual([2, 1, 4]);
  expect(await cell(92, '.wheredeck-clause').innerText()).toBe('m = 1');
  expect(await cell(92, '.wheredeck-error').textContent()).toMatch(/column.* m/);
  await page.evaluate(() => early.map(view => view.dispose()));
});

test('an empty table keeps the clause and the changes to its cells, and a typed name must fit its cell', async () => {
  await page.evaluate(async () => {
    main.define('rows', [], () => []);
    main.define('floor', [], () => 1);
    main.define('word', [], () => 'many');
    defineExplorer(main, 'kept', {data: 'rows', where: 'n > $floor', color: 'n', height: 60});
    const holder = document.body.appendChild(Object.assign(document.createElement('div'), {id: 'cell-80'}));
    holder.append(await main.value('viewof kept'));
  });
  await record('kept');
  const last = async () => (await seen('kept')).at(-1);
  const define = (name, value) =>
    page.evaluate(([name, value]) => void main.redefine(name, [], () => value), [name, value]);
  const rows = [1, 2, 3, 4, 5].map(n => ({lon: n, lat: n, n}));
  await poll(last).toBe(0);
  for (const [empty, floor] of [
    [[], 2],
    [{type: 'FeatureCollection', features: []}, 3]
  ]) {
    await define('rows', empty);
    await poll(() => cell(80, '.wheredeck-status').textContent()).toBe('0 of 0 rows');
    await define('floor', floor);
    await define('rows', rows);
    await poll(last).toBe(5 - floor);
  }
  await cell(80, '.wheredeck-clause').fill('n > $word');
  await poll(last).toContain('many');
  expect(await cell(80, '.wheredeck-error').textContent()).toContain('many');
  await define('word', 4);
  await poll(last).toBe(1);
});

test('defined cells wait for a missing cell, take no global for one, and go on invalidation', async () => {
  await page.evaluate(() => {
    main.define('few', [], () => [{s: 'a'}, {s: 'b'}]);
    const invalidation = new Promise(resolve => Object.assign(globalThis, {invalidate: resolve}));
    defineExplorer(main, 'some', {data: 'few', where: 's = $name', invalidation});
  });
  await record('some');
  const last = async () => (await seen('some')).at(-1);
  await poll(last).toContain('$name has no value');
  await page.evaluate(() => void main.define('name', [], () => 'a'));
  await poll(last).toBe(1);
  await page.evaluate(() => invalidate());
  await poll(last).not.toBe(1);
});

test("layers' tagged values do not collide, at the start or in an update", async () => {
  const counts = await page.evaluate(async () => {
    const data = [1, 2, 3, 4].map(n => ({lon: n, lat: n, n}));
    const view = explore([1, 3].map(least => ({data, options: {where: where`n > ${least}`}})));
    document.body.append(view);
    await view.update();
    const first = view.layers.map(layer => layer.count);
    await view.layers[1].update({where: where`n > ${2}`});
    const second = view.layers.map(layer => layer.count);
    view.dispose();
    return [...first, ...second];
  });
  expect(counts).toEqual([3, 1, 3, 2]);
});
