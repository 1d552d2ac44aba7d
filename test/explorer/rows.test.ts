// Sorting, and the conditions that inspecting a row writes.
import {expect, test} from 'vitest';
import {inOneGo} from '../../src/cpu/work.js';
import {statsOf} from '../../src/data/column-stats.js';
import {RowOrder} from '../../src/data/row-order.js';
import {DataFrame} from '../../src/index.js';
import {Selection} from '../../src/selection/selection.js';
import {choosePosition} from '../../src/spec/positions.js';
import {including, unplacedCondition, valueConditions} from '../../src/store/row-conditions.js';
import {orderOf} from '../../src/types/order.js';
import {generator} from '../support/random.js';
import {randomTable} from '../support/random-table.js';

const indices = async (frame, clause) => [...(await frame.filter(clause)).indices()];
const everyThird = rows => {
  const words = new Int32Array(Math.ceil(rows / 32));
  for (let row = 0; row < rows; row += 3) words[row >>> 5] |= 1 << row;
  return new Selection(words, rows);
};

test('any screenful of a sorted column is that of a whole stable sort, with NULLs last', () => {
  const {below} = generator(1);
  const {table} = DataFrame.from(randomTable(1, 9000));
  const kept = everyThird(table.numRows);
  const columns = table.columns.filter(({type}) => type.kind !== 'struct');
  expect(columns.length).toBeGreaterThan(15);
  for (const [i, column] of columns.entries()) {
    const [values, compare, sign] = [column.values(0, column.length), orderOf(column.type), i % 2 ? -1 : 1];
    const whole = [...kept.indices()].sort((a, b) => {
      const [x, y] = [values[a], values[b]];
      return x === null || y === null ? Number(x === null) - Number(y === null) : sign * compare(x, y);
    });
    const order = inOneGo(RowOrder.of(column, kept, sign < 0));
    for (const from of [below(2992), 0, below(2992), 2992])
      expect(inOneGo(order.between(from, from + 8)), column.name).toEqual(whole.slice(from, from + 8));
  }
});

test('"keep" gives the rows with the very same value, and "drop" all the others', async () => {
  const frame = DataFrame.from(randomTable(2, 200));
  let checked = 0;
  for (const column of frame.table.columns) {
    const values = column.values(0, column.length);
    for (const value of new Set(values.slice(0, 14))) {
      const conditions = valueConditions(column, value);
      if (!conditions) continue;
      const isSame = other =>
        value === null || other === null ? value === other : orderOf(column.type)(value, other) === 0;
      const rowsWhere = wanted => [...values.keys()].filter(row => isSame(values[row]) === wanted);
      expect(await indices(frame, conditions.keep), conditions.keep).toEqual(rowsWhere(true));
      expect(await indices(frame, conditions.drop), conditions.drop).toEqual(rowsWhere(false));
      checked++;
    }
  }
  expect(checked).toBeGreaterThan(150);
});

test('a condition is written once, and brackets an OR', () => {
  expect(including(including('a OR b', 'n = 1'), 'n = 1')).toBe('(a OR b) AND n = 1');
});

test('the rows with no position are those that are NULL, NaN, empty or off the Earth', async () => {
  const unplaced = (data, position) => {
    const frame = DataFrame.from(data);
    return indices(frame, unplacedCondition(position, frame.table.fields));
  };
  const rows = [
    [1, 2],
    [null, 2],
    [1, Number.NaN],
    [1, 91],
    [359, -90],
    [-361, 0]
  ].map(([x, y]) => ({x, y, text: x === null ? 'n/a' : `${x},0`}));
  const plot = scales => choosePosition(DataFrame.from(rows).table.fields, {x: 'x', y: 'y', ...scales});
  expect(await unplaced(rows, {kind: 'map', x: 'x', y: 'y'})).toEqual([1, 2, 3, 5]);
  expect(await unplaced(rows, {kind: 'map', x: 'text', y: 'y'})).toEqual([1, 2, 3, 5]);
  expect(await unplaced(rows, plot({}))).toEqual([1, 2]);
  expect(await unplaced(rows, plot({yScale: 'log'}))).toEqual([1, 2, 4, 5]);
  const shapes = [
    {type: 'Point', coordinates: [1, 2]},
    null,
    {type: 'MultiPoint', coordinates: []},
    {type: 'Point', coordinates: [1, 200]}
  ];
  const features = shapes.map(geometry => ({type: 'Feature', properties: {}, geometry}));
  expect(await unplaced({type: 'FeatureCollection', features}, {kind: 'geometry', column: 'geometry'})).toEqual([
    1, 2, 3
  ]);
});

test("a column's figures are of the kept rows that have a value", () => {
  const [column] = DataFrame.from([1, 100, 100, null, 100, 100, 4].map(n => ({n}))).table.columns;
  expect(inOneGo(statsOf(column, everyThird(7)))).toEqual([1, 2.5, 4]);
  expect(inOneGo(statsOf(column, new Selection(Int32Array.of(8), 7)))).toEqual([]);
});
