/** As in the explorer, which has no accelerators until it has fetched them. */
import {tableFromArrays} from 'apache-arrow';
import {expect, test, vi} from 'vitest';

test('a scan that began without the accelerators takes them up, and keeps the same rows', async () => {
  vi.resetModules();
  const {bindClause} = await import('../../src/binder/clause.js');
  const {Table} = await import('../../src/columns/table.js');
  const {acceleratorsFor} = await import('../../src/cpu/rows.js');
  const {scanPlan} = await import('../../src/cpu/run.js');
  const {inOneGo} = await import('../../src/cpu/work.js');
  const {makePlan} = await import('../../src/plan/planner.js');
  const x = Int32Array.from({length: 30_000}, (_, i) => i);
  const table = Table.from(tableFromArrays({x}));
  const scan = scanPlan(makePlan(bindClause('(x + 1) % 7 = 3', table.fields).root, table.layoutOf, 'cpu'), table);
  scan.next();
  const small = {numRows: 1, column: table.column};
  expect(acceleratorsFor(small)).toBeUndefined();
  await vi.waitUntil(() => acceleratorsFor(small), {timeout: 20_000});
  expect([...inOneGo(scan).indices()]).toEqual([...x.filter(value => (value + 1) % 7 === 3)]);
});
