import * as arrow from 'apache-arrow';
import {describe, expect, test} from 'vitest';
import {col, custom, DataFrame, glsl, not, or, param, WhereError} from '../../src/index.js';
import {judge} from '../support/duckdb.js';
import {randomTable} from '../support/random-table.js';
import {tableOf} from '../support/tables.js';

const table = tableOf({
  n: [new arrow.Int32(), [5, 1, null, 4, 2, 3]],
  name: [new arrow.Utf8(), ['a', 'b', 'a', null, 'a', 'b']],
  id: [new arrow.Int64(), [1n, 2n, 3n, 4n, 5n, 2n ** 53n + 1n]]
});
const frame = DataFrame.from(table);
const rows = kept => [...kept.indices()];

test('steps compose in order', () => {
  expect(rows(frame.filter('n > 1').slice(1, 3))).toEqual([3, 4]);
  expect(rows(frame.slice(1, 4).filter('n > 1'))).toEqual([3]);
  expect(rows(frame.filter('n > 1').slice(-2))).toEqual([4, 5]);
  expect(rows(frame.slice(4, 2))).toEqual([]);
  expect(rows(frame.filter(col('n').gt(param('min')), {min: 3}).filter(''))).toEqual([0, 3]);
  expect(() => frame.slice(0.5)).toThrow(/whole numbers/);
});

test('select and drop keep the filter, even on a column that they remove', () => {
  expect(frame.filter('n > 3').select('NAME').toArray()).toEqual([{name: 'a'}, {name: null}]);
  expect(frame.filter('n > 3').drop('n', 'name').toArray()).toEqual([{id: 1n}, {id: 4n}]);
  expect(() => frame.drop('n').filter('n > 3')).toThrow(WhereError);
  expect(() => frame.select('nmae')).toThrow(/Did you mean name/);
});

describe('assign', () => {
  test('takes expressions, each of which sees those before it', () => {
    const wider = frame.assign({half: 'n / 2', big: col('half').gt(param('h')), n: 'upper(name)'}, {h: 1.5});
    expect(wider.columns).toEqual(['n', 'name', 'id', 'half', 'big']);
    expect(wider.filter('big').drop('id', 'name').toArray()).toEqual([
      {n: 'A', half: 2.5, big: true},
      {n: null, half: 2, big: true}
    ]);
  });

  test('takes a vector for all the rows or for the kept ones', () => {
    const vector = values => arrow.vectorFromArray(values, new arrow.Int8());
    const kept = frame.filter('n > 3');
    expect([
      ...kept
        .assign({v: vector([1, 2, 3, 4, 5, 6])})
        .toArrow()
        .getChild('v')
    ]).toEqual([1, 4]);
    expect(rows(kept.assign({v: vector([7, 8])}).filter('v = 8'))).toEqual([3]);
    expect(() => kept.assign({v: vector([1])})).toThrow(/has 1 values, but there are 2 rows/);
  });

  test.each([
    'i64 + 1',
    'u64 * 2',
    'wide * 2',
    'zoned + INTERVAL 1 DAY',
    'ts_ns - ts',
    'day + 1',
    '[small, 1]',
    'pair.s',
    'clock'
  ])('stores %s exactly', expr => {
    const kept = DataFrame.from(randomTable(1)).assign({made: expr});
    expect(DataFrame.from(kept.toArrow()).filter(`made IS DISTINCT FROM (${expr})`).count()).toBe(0);
    expect(kept.filter('made IS NOT NULL').count()).toBeGreaterThan(50);
  });
});

test('countBy and scan honour the filter', () => {
  expect(frame.filter('id < 6').countBy('name').toArray()).toEqual([
    {name: 'a', count: 3},
    {name: 'b', count: 1},
    {name: null, count: 1}
  ]);
  expect(frame.slice(1).countBy('n % 2').toArray().map(Object.values)).toEqual([
    [0n, 2],
    [1n, 2],
    [null, 1]
  ]);
  const seen = [];
  frame.filter("name = 'b'").scan((index, get) => seen.push([index, get('id')]));
  expect(seen).toEqual([
    [1, 2n],
    [5, 2n ** 53n + 1n]
  ]);
});

test('nothing is computed or copied until it is asked for', () => {
  let calls = 0;
  const lazy = frame
    .assign({odd: custom('n', n => ++calls && n % 2 === 1)})
    .filter('odd')
    .select('id');
  expect(calls).toBe(0);
  expect([lazy.count(), lazy.count(), calls]).toEqual([3, 3, 5]);
  const source = table.getChild('id').data[0].values.buffer;
  expect(frame.slice(1, 4).toArrow().getChild('id').data[0].values.buffer).toBe(source);
});

test('toArrow keeps every type through ragged chunks', async () => {
  const source = randomTable(2);
  const kept = DataFrame.from(source).filter('small > 1');
  const copy = DataFrame.from(kept.toArrow());
  for (const [i, column] of kept.table.columns.entries()) {
    expect(copy.table.columns[i].values(0, copy.count())).toEqual(Array.from(kept.indices(), row => column.get(row)));
  }
  const duckdb = await judge(kept.toArrow());
  expect(await duckdb.rows('small > 1')).toHaveLength(kept.count());
  duckdb.close();
});

describe('predicates in code', () => {
  const small = custom('n', n => n < 3);

  test('custom combines with the rest, and NULL matches neither it nor its negation', () => {
    expect(rows(frame.filter(or(small, col('name').isNull())))).toEqual([1, 3, 4]);
    expect(rows(frame.filter(not(small)))).toEqual([0, 3, 5]);
    expect(rows(frame.filter(custom(['name', 'id'], (name, id) => name === 'b' && id > 2n)))).toEqual([5]);
    expect(frame.filter(small).explain()).toContain('[cpu: it is JavaScript');
  });

  test('glsl runs its twin, and without one says why it cannot', () => {
    expect(rows(frame.filter(glsl('n', 'n < 3.0', n => n < 3)))).toEqual([1, 4]);
    expect(() => frame.filter(glsl('n', 'n < 3.0')).count()).toThrow(/only on a GPU/);
    expect(() => frame.filter(glsl('name', 'true'))).toThrow(/name is text/);
  });

  test.each(["custom('n', 'true')", "glsl('n', 'true')"])('%s is not reachable from text', where => {
    expect(() => frame.filter(where)).toThrow(/no function called/);
  });
});

test('consecutive rows of string views survive being written as IPC', () => {
  const texts = ['a', 'more than twelve bytes', null, 'also more than twelve bytes', 'b'];
  const frame = DataFrame.from(new arrow.Table({s: arrow.vectorFromArray(texts, new arrow.Utf8View())}));
  const written = arrow.tableToIPC(frame.slice(1, 4).toArrow());
  expect(DataFrame.from(written).toArray()).toEqual(texts.slice(1, 4).map(s => ({s})));
});

test.each([
  'n * 2',
  "s || '!'",
  'n > 500',
  'nullif(n % 3, 0) / 2',
  "DATE '2024-01-01' + n::INTEGER",
  '[n]',
  'n::BIGINT + 9007199254740993',
  'to_timestamp(n)',
  '7',
  'NULL',
  'n::DECIMAL(20, 2)'
])('assigning %s after a filter gives what assigning it before does', expression => {
  const frame = DataFrame.from(Array.from({length: 20_000}, (_, n) => ({n, s: n % 14 ? `s${n % 5}` : null})));
  const [before, after] = [
    frame.assign({y: expression}).filter('n % 7 = 0'),
    frame.filter('n % 7 = 0').assign({y: expression})
  ];
  const uses = (each: DataFrame) => [
    each.toArray(),
    DataFrame.from(each.toArrow()).toArray(),
    each.countBy('y').toArray(),
    each.filter('y IS NULL').count(),
    each.filter('n < 999').assign({z: 'coalesce(y, y)'}).toArray()
  ];
  expect(uses(after)).toEqual(uses(before));
});
