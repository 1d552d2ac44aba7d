import {makeTable} from 'apache-arrow';
import {afterEach, expect, test, vi} from 'vitest';
import {Table} from '../../src/columns/table.js';
import {tableSource} from '../../src/data/source.js';
import {changeDraft} from '../../src/dialect/draft.js';
import {setCondition} from '../../src/dialect/edit.js';
import {format} from '../../src/dialect/format.js';
import {GpuUnavailable} from '../../src/gpu/columns.js';
import {sliderStops} from '../../src/scales/stops.js';
import {History} from '../../src/store/history.js';
import {LayerEditor} from '../../src/store/layer-editor.js';
import {ViewStore} from '../../src/store/view-store.js';
import {valueFrom} from '../../src/ui/controls/param-text.js';

const setK = clause => setCondition(clause, term => format(term).startsWith('k '), 'k = 2');

test.each([
  ['n >', 'k = 2 AND n >'],
  ['WHERE n >', 'WHERE k = 2 AND n >'],
  ['n>1 and ', 'n>1 AND k = 2 AND '],
  ["k = 1 and name = 'a AND b", "k = 2 AND name = 'a AND b"],
  ['n > and k = 1', 'n > and k = 2'],
  ['n > AND m = 1', 'n > AND m = 1 AND k = 2'],
  ['n between 1 and', 'k = 2 AND n between 1 and'],
  ['n between 1 and 2 and (m and', 'n between 1 and 2 AND k = 2 AND (m and'],
  ['n = 1 or m < -- why', 'k = 2 AND (n = 1 or m <) -- why'],
  ['n = 1 -- why\nAND m <', 'n = 1 AND k = 2 AND -- why\nm <'],
  ['unfinished0 = 1 AND $', 'unfinished0 = 1 AND k = 2 AND $'],
  ['k = 2 and  n >', 'k = 2 and  n >']
])('a gesture keeps the draft %j', (draft, after) => {
  expect(changeDraft(draft, setK)).toBe(after);
});

test.each([
  ['1,000,000', 1e6],
  ['-12 345.5', -12345.5],
  ['1\u202f000', 1000],
  ['+5', 5],
  ['1_000', {type: 'NUMBER', value: '1_000'}],
  ['1,5', undefined],
  ['0,125', undefined],
  ['1,000 000', undefined],
  ['1.000,5', undefined]
])('a number box reads %j as %j', (text, value) => {
  expect(valueFrom(text, 0)).toEqual(value);
});

test.each([1, -1])('a slider reaches a far value by ratio, with sign %i', sign => {
  const sample = Float64Array.from({length: 1000}, (_, i) => sign * (1000 + i)).sort();
  const extent = [sign * 1000, sign * 3e7].sort((a, b) => a - b);
  const stops = sliderStops({type: {kind: 'int', bits: 32, signed: true}, extent, sample}).map(stop => stop * sign);
  const far = stops.filter(stop => stop >= 1000).sort((a, b) => a - b);
  expect(far.at(-1)).toBeGreaterThanOrEqual(3e7);
  expect(Math.max(...far.slice(1).map((stop, i) => stop / far[i]))).toBeLessThan(2);
});

let store;
afterEach(() => store?.dispose());

function start(params = {}) {
  const counting = Float64Array.from({length: 100}, (_, i) => i);
  const source = tableSource(Table.from(makeTable({lon: counting, lat: counting.map(i => i / 2)})));
  const display = {gpu: () => Promise.reject(new GpuUnavailable('no GPU'))};
  store = new ViewStore(
    [
      {source, options: {}},
      {source, options: {}}
    ],
    {params},
    display
  );
  const history = new History(store);
  const editors = [0, 1].map(i => new LayerEditor(store, i, history, {onChange() {}, onGesture() {}}));
  const state = () => [...editors.map(editor => editor.clause.value), store.shared.params];
  const write = async text => {
    editors[0].type(text, false);
    await vi.waitFor(() => expect(editors[0].state.value).not.toBe('busy'), {interval: 1});
  };
  return {history, editors, state, write};
}

test('one gesture over two layers is one undo, which leaves what code has set since', async () => {
  const {history, editors, state} = start({mine: 1});
  for (const editor of editors) editor.rewrite(() => 'lon > $edge', {edge: 5});
  await editors[0].update({params: {mine: 2, edge: 5}});
  history.undo();
  expect(state()).toEqual(['', '', {mine: 2}]);
  history.redo();
  expect(state()).toEqual(['lon > $edge', 'lon > $edge', {mine: 2, edge: 5}]);
});

test('a value comes back for its own column, and goes to no other', async () => {
  const {history, editors, state, write} = start();
  await write('lon > $x');
  await editors[0].setParams({x: 90});
  await write('');
  await write('lat > $x');
  expect(state()[2]).toEqual({x: 25});
  await write('lon < $x');
  expect(state()[2]).toEqual({x: 90});
  await write('lat < $x');
  expect(state()[2]).toEqual({x: 25});
  history.undo();
  await write('lon <= $x');
  expect(state()).toEqual(['lon <= $x', '', {x: 90}]);
});
