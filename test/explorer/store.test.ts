import {makeTable} from 'apache-arrow';
import {expect, test, vi} from 'vitest';
import {Table} from '../../src/columns/table.js';
import {tableSource} from '../../src/data/source.js';
import {GpuUnavailable} from '../../src/gpu/columns.js';
import {custom} from '../../src/index.js';
import {watch} from '../../src/signals/waiting.js';
import {inScope} from '../../src/spec/options.js';
import {ViewStore} from '../../src/store/view-store.js';

const counting = Float64Array.from({length: 1000}, (_, i) => i);
const arrow = makeTable({a: counting, b: counting, c: counting});

const NO_GPU = {gpu: () => Promise.reject(new GpuUnavailable('no GPU'))};

/** `painted` has the rows and the count of each scene. */
function start(source, options = {}) {
  const store = new ViewStore([{source, options: inScope('layer', options)}], inScope('view', options), NO_GPU);
  const [layer] = store.layers;
  const painted = [];
  watch(
    store.lifetime,
    () => layer.scene.value && painted.push([layer.scene.value.kept.length, layer.scene.value.kept.count])
  );
  const idle = () => vi.waitFor(() => expect(layer.isFiltering.value).toBe(false), {interval: 1});
  return {store, layer, painted, idle};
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
  const {layer, painted, idle} = start(source, {where: 'a >= 5'});
  for (let rows = 10; rows <= 1000; rows += 10) {
    expect([layer.status.value.count, layer.value.value]).toEqual([undefined, undefined]);
    expect(layer.status.value.text).toMatch(/^Loading… \d+%$/);
    source.arrive({a: rows, b: rows});
    await idle();
  }
  expect(painted.map(([rows]) => rows)).toEqual([10, 40, 160, 640, 1000]);
  expect(painted.at(-1)).toEqual([1000, 995]);
  expect(layer.value.value.count()).toBe(995);
});

test('keeps the picture while a clause waits for a column, and says why', async () => {
  const source = lazySource();
  source.arrive({a: 1000, b: 1000});
  const {store, layer, painted, idle} = start(source);
  await idle();
  const done = store.update(0, {where: 'c < 10'});
  source.stalled = 'The kernel is busy.';
  source.arrive({c: 500});
  await idle();
  expect([layer.status.value.text, layer.status.value.count, painted.length]).toEqual([
    'Waiting for c… 50% · The kernel is busy.',
    undefined,
    1
  ]);
  source.arrive({c: 1000});
  await done;
  expect(layer.status.value.count).toBe(10);
});

test('runs only the last of a burst of updates, and resolves them all', async () => {
  const {store, layer, painted} = start(tableSource(Table.from(arrow)), {where: 'a < $n', params: {n: 0}});
  await Promise.all([1, 2, 3].map(n => store.update(0, {params: {n}})));
  expect([layer.status.value.count, painted.length]).toEqual([3, 1]);
});

test('sees a params object that was changed in place', async () => {
  const params = {n: 1};
  const {store, layer} = start(tableSource(Table.from(arrow)), {where: 'a < $n', params});
  await store.update(0, {});
  params.n = 2;
  await store.update(0, {params});
  expect(layer.status.value.count).toBe(2);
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
  const {store} = start(tableSource(Table.from(arrow)), {where: 'a < 4'});
  const spec = store.spec.value;
  expect(() => store.update(0, {where: 'a < 9', ...changes})).toThrow(message);
  expect(store.spec.value).toBe(spec);
});

test('goes back to the last good clause when one fails as it runs', async () => {
  const {store, layer} = start(tableSource(Table.from(arrow)), {where: 'a < 4'});
  await store.update(0, {});
  const broken = custom('a', () => {
    throw new Error('broken');
  });
  await expect(store.update(0, {where: broken})).rejects.toThrow('broken');
  await store.update(0, {});
  expect([layer.layer.options.where, layer.status.value.count, layer.failure.value]).toEqual(['a < 4', 4, undefined]);
});
