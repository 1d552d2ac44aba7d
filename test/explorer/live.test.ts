import {makeTable} from 'apache-arrow';
import {expect, test, vi} from 'vitest';
import {Table} from '../../src/columns/table.js';
import {tableSource} from '../../src/data/source.js';
import {GpuUnavailable} from '../../src/gpu/columns.js';
import {custom} from '../../src/index.js';
import {Live} from '../../src/store/layer-store.js';
import {statusText} from '../../src/ui/status.js';

const counting = Float64Array.from({length: 1000}, (_, i) => i);
const arrow = makeTable({a: counting, b: counting, c: counting});

function start(source, options = {}) {
  const painted = [];
  const stage = {
    gpu: () => Promise.reject(new GpuUnavailable('no GPU')),
    async paint(scene, mode) {
      painted.push([scene.rows, scene.selection.count, mode]);
      return mode !== 'preview';
    }
  };
  const live = new Live(source, options, stage, () => {});
  return {live, painted, idle: () => vi.waitFor(() => expect(live.busy).toBe(false), {interval: 1})};
}

function lazySource() {
  const rows = {a: 0, b: 0, c: 0};
  let listener = () => {};
  return {
    fields: Table.from(arrow).fields,
    numRows: 1000,
    stalled: undefined,
    load({exact, drawn}) {
      const names = [...new Set([...exact, ...drawn])];
      const table = Table.from(arrow.select(names).slice(0, Math.min(...names.map(name => rows[name]))));
      return {exact: table, drawn: table};
    },
    subscribe(next) {
      listener = next;
      return () => {};
    },
    arrive(more) {
      Object.assign(rows, more);
      listener();
    }
  };
}

test('refreshes a loading source only as it grows fourfold, and gives no partial count', async () => {
  const source = lazySource();
  const {live, painted, idle} = start(source, {where: 'a >= 5'});
  for (let rows = 10; rows <= 1000; rows += 10) {
    expect([live.count, live.value]).toEqual([undefined, undefined]);
    expect(statusText(live)).toMatch(/^Loading… \d+%$/);
    source.arrive({a: rows, b: rows});
    await idle();
  }
  expect(painted.map(([rows]) => rows)).toEqual([10, 40, 160, 640, 1000]);
  expect(painted.at(-1)).toEqual([1000, 995, 'full']);
  expect(live.value.count()).toBe(995);
});

test('keeps the picture while a clause waits for a column, and says why', async () => {
  const source = lazySource();
  source.arrive({a: 1000, b: 1000});
  const {live, painted, idle} = start(source);
  await idle();
  const done = live.update({where: 'c < 10'});
  source.stalled = 'The kernel is busy.';
  source.arrive({c: 500});
  await idle();
  expect([statusText(live), live.count, painted.length]).toEqual([
    'Waiting for c… 50% · The kernel is busy.',
    undefined,
    1
  ]);
  source.arrive({c: 1000});
  await done;
  expect(live.count).toBe(10);
});

test('runs only the last of a burst of updates, and resolves them all', async () => {
  const {live, painted} = start(tableSource(Table.from(arrow)), {where: 'a < $n', params: {n: 0}});
  await Promise.all([1, 2, 3].map(n => live.update({params: {n}})));
  expect([live.count, painted.length]).toEqual([3, 1]);
});

test('sees a params object that was changed in place', async () => {
  const params = {n: 1};
  const {live} = start(tableSource(Table.from(arrow)), {where: 'a < $n', params});
  await live.update({});
  params.n = 2;
  await live.update({params});
  expect(live.count).toBe(2);
});

test.each([
  [{where: 'a <'}, /clause ends/],
  [{where: 'a < $missing'}, /missing/],
  [{slice: [5, 2]}, /slice is/],
  [{slice: [0.5, 2]}, /slice is/],
  [{colour: 'a'}, /no option colour.*Did you mean color/],
  [{color: 'nothing'}, /nothing/],
  [{size: -1}, /size is/],
  [{height: '3em'}, /height is/],
  [{params: [1]}, /params maps/]
])('refuses %j and changes nothing', async (changes, message) => {
  const {live} = start(tableSource(Table.from(arrow)), {where: 'a < 4'});
  const {settings} = live;
  expect(() => live.update({where: 'a < 9', ...changes})).toThrow(message);
  expect(live.settings).toBe(settings);
});

test('goes back to the last good clause when one fails as it runs', async () => {
  const {live} = start(tableSource(Table.from(arrow)), {where: 'a < 4'});
  await live.update({});
  const broken = custom('a', () => {
    throw new Error('broken');
  });
  await expect(live.update({where: broken})).rejects.toThrow('broken');
  await live.update({});
  expect([live.settings.options.where, live.count, live.failure]).toEqual(['a < 4', 4, undefined]);
});
