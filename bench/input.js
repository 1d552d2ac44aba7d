import {tableToIPC} from 'apache-arrow';
import {withPage} from './support/browser.js';
import {fromTests} from './support/from-tests.js';

const BUDGET_MS = 50;
const TYPED = "distance > 500 AND origin <> 'ORD' AND delay > $least";

/** From a trace, since the browser's own long-task reports say nothing below 50 ms. */
async function tasksDuring(browser, page, act) {
  await browser.startTracing(page, {categories: ['disabled-by-default-devtools.timeline', 'blink.user_timing']});
  await page.evaluate(() => performance.mark('main-thread'));
  await act();
  const {traceEvents} = JSON.parse(await browser.stopTracing());
  const {pid, tid} = traceEvents.find(({name}) => name === 'main-thread');
  return traceEvents.filter(event => event.name === 'RunTask' && event.pid === pid && event.tid === tid && event.dur);
}

export default async function run() {
  const {table, count} = await (await fromTests('flights')).flights();
  return withPage('explorer', async ({browser, page, call, serve}) => {
    await call('show', serve(tableToIPC(table)), {x: 'distance', y: 'delay'});
    await page.getByRole('button', {name: 'Columns'}).click();
    await page.waitForSelector('.wheredeck-category');

    const settled = async () => {
      await page.waitForSelector('.wheredeck[data-state=ready] .wheredeck-columns[aria-busy=false]');
      await page.waitForSelector('.wheredeck-partial', {state: 'hidden'});
    };
    const drag = async (locator, from, to) => {
      const {x, y, width, height} = await locator.boundingBox();
      await page.mouse.move(x + from * width, y + height / 2);
      await page.mouse.down();
      await page.mouse.move(x + to * width, y + height / 2, {steps: 25});
      await page.mouse.up();
    };
    const gestures = {
      typing: () => page.locator('.wheredeck-clause').pressSequentially(TYPED, {delay: 80}),
      'dragging a slider': () => drag(page.getByLabel('$least slider'), 0.6, 0.05),
      'brushing a histogram': () => drag(page.getByLabel('Histogram of date'), 0.1, 0.9),
      panning: () => drag(page.locator('.wheredeck-frame'), 0.3, 0.5)
    };
    const rows = [];
    const measure = async (name, mark) => {
      await settled();
      const tasks = await tasksDuring(browser, page, () => gestures[name]().then(settled));
      const longest = key => Math.max(...tasks.map(task => task[key] ?? 0)) / 1000;
      const [where, least, ours] = await page.evaluate(() => [view.where, view.params.least, view.count]);
      const expected = await count(where.replace('$least', least));
      if (ours !== expected) throw new Error(`${where} kept ${ours} rows, and DuckDB keeps ${expected}.`);
      rows.push({
        work: `Longest task while ${name}: 3M flights as ${mark}, column panel open`,
        ours: longest('dur'),
        peer: BUDGET_MS,
        peerName: 'the budget',
        unit: 'ms',
        target: 1,
        note: `at most ${longest('tdur').toFixed(0)} ms of a task on the CPU`
      });
    };
    for (const name of Object.keys(gestures)) await measure(name, 'density');
    await page.evaluate(() => view.update({mark: 'point'}));
    for (const name of ['dragging a slider', 'panning']) await measure(name, 'points');
    return rows;
  });
}
