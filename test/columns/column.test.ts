import * as arrow from 'apache-arrow';
import * as olderArrow from 'apache-arrow-17';
import {describe, expect, test} from 'vitest';
import {Column} from '../../src/columns/column.js';
import {readNumbers} from '../../src/columns/numbers.js';
import {Table} from '../../src/columns/table.js';
import {DataFrame} from '../../src/index.js';
import {Selection} from '../../src/selection/selection.js';
import {generator} from '../support/random.js';
import {chunkOf, tableOf, tableOfChunks} from '../support/tables.js';

const rows = (frame, where) => [...frame.filter(where).indices()];

function narrowed(declared, ...chunks) {
  const column = new Column(new arrow.Field('x', declared, true), chunks);
  return DataFrame.selected(new Table([column], column.length), Selection.all(column.length));
}

describe('narrowed storage keeps the declared meaning', () => {
  test('float64 stored as float32 compares as float64', () => {
    const frame = narrowed(new arrow.Float64(), chunkOf(new arrow.Float32(), [0.1, 0.5]));
    expect(rows(frame, 'x = 0.1')).toEqual([]);
    expect(rows(frame, 'x > 0.1')).toEqual([0, 1]);
    expect(rows(frame, 'x * 3 = 0.30000000447034836e0')).toEqual([0]);
    expect(frame.filter('x > 0.1').explain()).toContain('scan x: float64, stored as f32');
    expect(`${frame.toArrow().schema.fields[0].type}`).toBe('Float64');
  });

  test('nanoseconds stored as seconds', () => {
    const frame = narrowed(new arrow.TimestampNanosecond(), chunkOf(new arrow.TimestampSecond(), [0, 1, 2, null]));
    expect(rows(frame, "x > '1970-01-01 00:00:00.999999999'")).toEqual([1, 2]);
    expect(rows(frame, "x = '1970-01-01 00:00:01.000000001'")).toEqual([]);
    expect(rows(frame, 'second(x) = 2')).toEqual([2]);
    expect([...readNumbers(frame.table.columns[0], 0)]).toEqual([0, 1000, 2000, Number.NaN]);
  });

  test('chunks of different widths', () => {
    const frame = narrowed(
      new arrow.Int64(),
      chunkOf(new arrow.Int8(), [1, null]),
      chunkOf(new arrow.Int32(), [70_000])
    );
    expect(rows(frame, 'x > 0')).toEqual([0, 2]);
    expect([...frame.toArrow().getChild('x')]).toEqual([1n, null, 70_000n]);
  });

  test('text that is coded in one chunk and plain in the next', () => {
    const coded = new arrow.Dictionary(new arrow.Utf8(), new arrow.Int8());
    const frame = narrowed(new arrow.Utf8(), chunkOf(coded, ['a', 'b']), chunkOf(new arrow.Utf8(), ['b', null, 'c']));
    expect(rows(frame, "x >= 'b'")).toEqual([1, 2, 4]);
    expect(frame.table.columns[0].labels.values(0, 3)).toEqual(['a', 'b', 'c']);
  });
});

describe('types that the random tables lack', () => {
  test.each([
    [new arrow.Float16(), [1.5, null, -2], 'x < 0.1', [2]],
    [new arrow.DateMillisecond(), [-86_400_000, 86_400_000], "x = '1969-12-31'", [0]],
    [new arrow.TimeSecond(), [59, 60], "x > '00:00:59.5'", [1]],
    [new arrow.TimeNanosecond(), [1, 2], "x > '00:00:00.000000001'", [1]],
    [new arrow.DurationNanosecond(), [1000, 1001, 1002], "x > INTERVAL '1001 nanoseconds'", [2]],
    [new arrow.DurationNanosecond(), [1000, 1001], 'x > INTERVAL 1 MICROSECOND', [1]],
    [new arrow.TimestampNanosecond('+05:30'), [0, 1], "x > TIMESTAMP '1970-01-01 05:30:00' AND minute(x) = 30", [1]],
    [
      new arrow.TimestampNanosecond(),
      [-1, 0],
      "year(x) = 1969 AND x::DATE < '1970-01-01' AND x + INTERVAL 1 MONTH < '1970-02-01'",
      [0]
    ],
    [
      new arrow.TimestampNanosecond('Asia/Tokyo'),
      [2n ** 63n - 2n, -1001],
      'microsecond(x) IN (16854775, 59999998)',
      [0, 1]
    ],
    [new arrow.Utf8View(), ['short', 'far longer than twelve bytes', null], "x LIKE '%twelve%'", [1]],
    [new arrow.Binary(), [Uint8Array.of(0, 255), Uint8Array.of(97)], "x = 'a' OR x < '\\x00\\xFF'::BLOB", [1]],
    [new arrow.Dictionary(new arrow.Float64(), new arrow.Int32()), [1.5, null, 3], 'coalesce(x, 9) > 2', [1, 2]],
    [new arrow.Null(), [null, null], 'x = 1 OR NOT x = 1', []],
    [new arrow.Null(), [null, null], 'x IS NULL', [0, 1]]
  ])('%s', (type, values, where, expected) => {
    expect(rows(DataFrame.from(tableOf({x: [type, values]})), where)).toEqual(expected);
  });

  test('a table with no rows', () => {
    const frame = DataFrame.from(tableOf({x: [new arrow.Utf8(), []], y: [new arrow.Int64(), []]}));
    const kept = frame.filter("x = 'a' OR y + 1 > 2");
    expect([kept.count(), kept.toArrow().numRows, kept.toArrow().numCols]).toEqual([0, 0, 2]);
  });
});

test('text is coded only if it repeats, and either way gives the same rows', () => {
  const texts = Array.from({length: 20_000}, (_, i) => (i % 7 ? `${i % 2 ? 'é🙂' : '\ufeff'}${i}` : null));
  const few = texts.map(text => text?.slice(0, 4) ?? null);
  const frame = DataFrame.from(tableOf({many: [new arrow.Utf8(), texts], few: [new arrow.Utf8(), few]}));
  expect(frame.table.columns.map(column => column.layout.dictionary)).toEqual([undefined, true]);
  const expected = texts.flatMap((text, i) => (text?.startsWith('é🙂1') ? [i] : []));
  expect(rows(frame, "many LIKE 'é_1%'")).toEqual(expected);
  expect(rows(frame, "few = 'é🙂1'")).toEqual(expected);
  expect(frame.table.columns[0].values(0, texts.length)).toEqual(texts);
});

test('10,000 chunks, with blocks that span them', () => {
  const values = Array.from({length: 30_000}, (_, i) => (i % 11 ? i : null));
  const whole = [
    chunkOf(new arrow.Int32(), values),
    chunkOf(
      new arrow.Bool(),
      values.map(value => value % 3 === 0)
    )
  ];
  const batches = Array.from({length: 10_000}, (_, i) => whole.map(chunk => chunk.slice(3 * i, 3)));
  const expected = values.filter(value => value >= 8000 && value % 3 === 0);
  expect(rows(DataFrame.from(tableOfChunks(['x', 'flag'], batches)), 'x >= 8000 AND flag')).toEqual(expected);
});

test('a table from another copy of apache-arrow', () => {
  const table = olderArrow.tableFromJSON([
    {n: 1, s: 'a', inner: {k: 1}},
    {n: 2, s: 'b', inner: {k: 5}},
    {n: 3, s: 'a', inner: {k: 5}}
  ]);
  const kept = DataFrame.from(table).filter("s = 'a' AND inner.k = 5");
  expect(DataFrame.from(arrow.tableToIPC(kept.toArrow())).toArray()).toEqual([{n: 3, s: 'a', inner: {k: 5}}]);
});

describe('damaged IPC', () => {
  const table = tableOf({x: [new arrow.Int32(), [1, 2, 3, 4]]});

  test.each(['stream', 'file'])('a %s that is cut short is refused', format => {
    const bytes = arrow.tableToIPC(table, format);
    for (const lost of [3, 12, 30, bytes.length - 20, bytes.length]) {
      expect(() => DataFrame.from(bytes.subarray(0, bytes.length - lost))).toThrow(/cannot be read/);
    }
  });

  test('other things are named', () => {
    expect(() => DataFrame.from(new TextEncoder().encode('PAR1 and so on'))).toThrow(/Parquet/);
    expect(() => DataFrame.from(new TextEncoder().encode('a,b\n1,2\n'))).toThrow(/not Arrow IPC/);
    expect(() => DataFrame.from(5)).toThrow(/Expected an apache-arrow Table/);
  });

  test('bytes at an odd offset are fine', () => {
    const bytes = arrow.tableToIPC(table);
    expect(rows(DataFrame.from(Uint8Array.of(0, ...bytes).subarray(1)), 'x > 2')).toEqual([2, 3]);
  });
});

test('searching the bytes of distinct text finds what JavaScript finds, and nothing across two rows', () => {
  const {below, pick} = generator(4);
  const word = length => Array.from({length}, () => pick([...'abcdeé🙂'])).join('');
  const texts = Array.from({length: 20_000}, () => (below(20) ? word(below(16)) : null));
  const frame = DataFrame.from(
    tableOfChunks(
      ['s'],
      [9000, 11_000].map((n, i) => [chunkOf(new arrow.Utf8(), texts).slice(i * 9000, n)])
    )
  );
  expect(frame.table.columns[0].layout.dictionary).toBeUndefined();
  for (let i = 0; i < 24; i++) {
    const part = word(1 + (i % 6));
    const where = test => texts.flatMap((text, row) => (text !== null && test(text) ? [row] : []));
    expect(rows(frame, `s NOT LIKE '%${part}%'`)).toEqual(where(text => !text.includes(part)));
    expect(rows(frame, `ends_with(s, '${part}')`)).toEqual(where(text => text.endsWith(part)));
    expect(rows(frame, `s = '${part}'`)).toEqual(where(text => text === part));
  }
});
