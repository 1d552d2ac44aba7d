import {readFileSync} from 'node:fs';
import {afterAll, afterEach, beforeAll, expect, test} from 'vitest';
import {blobsIn, openPage} from './support/page.js';

const MODULES = ['wheredeck/explorer', 'wheredeck/deck', 'wheredeck/observable', '@deck.gl/core', '@deck.gl/layers'];
const ENTRY = `${MODULES.map((name, i) => `import * as module${i} from '${name}';`).join('\n')}
import {Runtime} from '@observablehq/runtime';
globalThis.Runtime = Runtime;
globalThis.modules = {${MODULES.map((name, i) => `'${name}': module${i}`)}};`;

/** Runs an example with what it takes for granted, and gives `outcome` as evaluated after it. */
async function runExample([code, outcome]) {
  const table = ['San José', 'Ayr', 'Lima'].map((name, i) => ({
    name,
    lon: i * 20,
    lat: i * 5,
    population: [3e5, 4e4, 9e6][i],
    country: name[0],
    delay: i * 50,
    origin: ['SFO', 'ORD', 'JFK'][i],
    island: i ? 'Dream' : 'Biscoe',
    income: i,
    sales: i * 900
  }));
  const main = new Runtime().module();
  main.define('table', [], () => table);
  main.define('least', [], () => 10);
  const display = element => document.body.appendChild(element);
  const given = {
    ...modules['wheredeck/observable'],
    ...Object.fromEntries(['table', 'cities', 'counties', 'stores'].map(name => [name, table])),
    initialViewState: {longitude: 0, latitude: 0, zoom: 2},
    least: 10,
    airports: ['SFO', 'ORD'],
    invalidation: new Promise(() => {}),
    display,
    view: element =>
      display(element)
        .update({})
        .then(() => element.value),
    modules: {...modules, '@observablehq/notebook-kit/runtime': {main}}
  };
  const body = code.replace(/^import (\{.*\}) from '(.*)';$/gm, "const $1 = modules['$2'];");
  return new Function(...Object.keys(given), `return (async () => {${body}; return ${outcome};})()`)(
    ...Object.values(given)
  );
}

/** For each example of a page, in order: what to ask after it, and the answer. */
const OUTCOMES = {
  explorer: [
    ['view.count', 1],
    ['view.layers.map(each => each.count)', [3, 2]]
  ],
  observable: [
    ['(await rows).count()', 1],
    ['(await rows).count()', 1],
    ["(await main.value('rows')).count()", 2],
    ['(await rows).count()', 2]
  ]
};

let browser: Awaited<ReturnType<typeof openPage>>;
beforeAll(async () => {
  browser = await openPage(ENTRY);
});
afterEach(() => expect(browser.complaints.splice(0)).toEqual([]));
afterAll(() => browser.close());

const examplesOf = (page: string) =>
  [...readFileSync(`docs/${page}.md`, 'utf8').matchAll(/```js\n(.*?)```/gs)].map(match => match[1]);

test.each(['explorer', 'observable'])('the examples of the %s page give their rows', async page => {
  const examples = examplesOf(page);
  expect(examples).toHaveLength(OUTCOMES[page].length);
  for (const [i, [outcome, expected]] of OUTCOMES[page].entries()) {
    expect(await browser.page.evaluate(runExample, [examples[i], outcome]), examples[i]).toEqual(expected);
  }
});

test('the example of the deck page draws its one matching city', async () => {
  const {page} = browser;
  await page.reload();
  const [example] = examplesOf('deck');
  // Its points are black and a metre wide.
  const visible = example.replace('data: cities,', 'data: cities, radiusMinPixels: 6, getFillColor: [255, 0, 0],');
  await page.evaluate(runExample, [visible, 'null']);
  await expect.poll(async () => blobsIn(await page.screenshot()), {timeout: 30_000}).toHaveLength(1);
});
