/** From the key that completes a clause of new shape until its finished frame, on 100,000 points. */
import {tableToIPC} from 'apache-arrow';
import {DataFrame} from '../dist/index.js';
import {withPage} from './support/browser.js';
import {generate} from './support/columns.js';
import {checkEqual, median} from './support/timing.js';

const BUDGET_MS = 150;

/** Each becomes valid only with its closing bracket. */
const CLAUSES = [
  '(f1 > 0.2)',
  '(u IN (1, 2, 3) OR i < 60000)',
  "(few LIKE '%a%' AND f2 < 0.9)",
  '(f1 + f2 > 0.7 AND l > 1000000000)',
  '(hour(ts) BETWEEN 6 AND 20 OR holed IS NULL)',
  '(price > 2000.50 AND NOT f1 < f2 OR u = 7)',
  "(many ILIKE '%road%' OR i IN (5, 50, 500) OR l < 500000000)"
];

export default function run() {
  const {table} = generate(['f1', 'f2', 'i', 'l', 'u', 'ts', 'price', 'holed', 'few', 'many'], 100_000);
  return withPage('explorer', async ({page, call, serve}) => {
    await call('show', serve(tableToIPC(table)), {x: 'f1', y: 'f2'});
    const times = [];
    for (const clause of CLAUSES) {
      await page.locator('.wheredeck-clause').fill(clause.slice(0, -1));
      await page.waitForTimeout(600);
      await call('timeNextKey');
      await page.keyboard.press(')');
      times.push(await page.evaluate(() => keyTimed));
      await page.evaluate(() => view.update({}));
      checkEqual(
        `Counts of ${clause}`,
        await page.evaluate(() => view.count),
        DataFrame.from(table).filter(clause).count()
      );
    }
    const work = 'A clause of new shape, keystroke to frame, 100,000 points';
    const shared = {peerName: 'the budget', peer: BUDGET_MS, unit: 'ms', target: 1};
    return [
      {work, ours: median(times), ...shared, note: times.map(Math.round).join(', ')},
      {work: `${work}, the slowest of ${times.length}`, ours: Math.max(...times), ...shared}
    ];
  });
}
