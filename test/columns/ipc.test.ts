import {readFileSync} from 'node:fs';
import * as arrow from 'apache-arrow';
import fc from 'fast-check';
import {describe, expect, test} from 'vitest';
import {contentsOf} from '../../src/columns/ipc-messages.js';
import {DataFrame} from '../../src/index.js';
import {decodeHere} from '../../widget/src/wire/chunks.js';
import {fuzzing} from '../support/fuzzing.js';
import {buffersOf} from '../support/ipc.js';
import {randomTable} from '../support/random-table.js';
import {chunkOf, tableOf, tableOfChunks} from '../support/tables.js';

/** The same 120 rows, as pyarrow compresses them, and as Polars does, with a checksum on each block. */
const compressed = codec => new Uint8Array(readFileSync(new URL(`compressed/${codec}.arrows`, import.meta.url)));
const read = bytes => DataFrame.from(bytes).toArray();
const UNREADABLE = /^The Arrow data cannot be read: /;
const ints = values => chunkOf(new arrow.Int32(), values);
const twoBatches = tableOfChunks(['x'], [[ints([1, 2])], [ints([3])]]);
const item = new arrow.Field('item', new arrow.Int32(), true);
const labels = new arrow.Dictionary(new arrow.Utf8(), new arrow.Int32());
const LONG = 'too long to lie within its view';

describe('cut short', () => {
  test('a file is refused, wherever the cut', () => {
    const bytes = arrow.tableToIPC(twoBatches, 'file');
    expect(read(bytes)).toHaveLength(3);
    for (let end = 0; end < bytes.length; end++) expect(() => read(bytes.subarray(0, end))).toThrow(UNREADABLE);
  });

  test('so is a stream, but after a batch of rows, where the format lets it end', () => {
    for (const table of [twoBatches, tableOf({x: [labels, ['a']]})]) {
      const bytes = arrow.tableToIPC(table);
      const whole = contentsOf(bytes).batches.filter(
        ({message}) => message.headerType() === arrow.MessageHeader.RecordBatch
      );
      for (let end = 0; end < bytes.length; end++) {
        const batches = whole.findIndex(batch => batch.end === end) + 1;
        if (batches)
          expect(read(bytes.subarray(0, end))).toEqual(read(new arrow.Table(table.batches.slice(0, batches))));
        else expect(() => read(bytes.subarray(0, end))).toThrow(UNREADABLE);
      }
    }
  });

  test('a stream does not end early at a zeroed length, or at the end of the first of two', () => {
    const bytes = arrow.tableToIPC(twoBatches);
    expect(() => read(Uint8Array.of(...bytes, ...bytes))).toThrow(/several streams/);
    const {start} = contentsOf(bytes).batches[1];
    expect(() => read(bytes.fill(0, start + 4, start + 8))).toThrow(/belong to no batch/);
  });
});

test.each([
  // The type, its values, then which buffer gets what number at which byte.
  ['offsets out of order', new arrow.Utf8(), ['ab', 'c', 'de'], [1, 4, 4]],
  ['offsets out of order', new arrow.Utf8(), ['ab', 'c', 'de'], [1, 0, -1]],
  ['offsets out of order', new arrow.LargeUtf8(), ['ab', 'c', 'de'], [1, 12, 1]],
  ['offsets out of order', new arrow.List(item), [[1], [2], [3]], [1, 4, 900]],
  ['fewer values than rows', new arrow.Utf8(), ['ab', 'c', 'de'], [1, 12, 900]],
  ['a code that is not in its dictionary', labels, ['a', 'b', 'a'], [1, 4, 2]],
  ['a code that is not in its dictionary', labels, ['a', 'b', 'a'], [1, 4, -1]],
  ['a view that points outside its buffer', new arrow.Utf8View(), [LONG], [1, 0, 900]],
  ['a view that points outside its buffer', new arrow.Utf8View(), [LONG], [1, 8, 1]],
  ['a view that points outside its buffer', new arrow.Utf8View(), [LONG], [1, 12, -4]],
  ['another number of NULLs', new arrow.Int32(), [1, null, 3], [0, 0, 1]]
])('%s (%s)', async (problem, type, values, [buffer, at, number]) => {
  const bytes = arrow.tableToIPC(tableOf({x: [type, values]}));
  expect(read(bytes)).toHaveLength(values.length);
  buffersOf(bytes)[buffer].setInt32(at, number, true);
  expect(() => DataFrame.from(bytes).filter('x IS NULL').count()).toThrow(`the column x has ${problem}`);
  await expect(decodeHere(bytes)).rejects.toThrow(problem);
});

test('damage to the rows of one column leaves the others usable', () => {
  const bytes = arrow.tableToIPC(tableOf({x: [labels, ['a']], y: [new arrow.Int32(), [1]]}));
  buffersOf(bytes)[1].setInt32(0, 77, true);
  expect(DataFrame.from(bytes).filter('y = 1').count()).toBe(1);
  expect(() => read(bytes)).toThrow(/the column x has a code/);
});

test('any code may lie under a NULL', () => {
  const bytes = arrow.tableToIPC(tableOf({x: [labels, ['a', null]]}));
  buffersOf(bytes)[1].setInt32(4, 77, true);
  expect(read(bytes)).toEqual([{x: 'a'}, {x: null}]);
});

test('a stream with no batch is an empty table', () => {
  const empty = new arrow.RecordBatchStreamWriter().reset(undefined, randomTable(0, 1).schema).finish();
  expect(read(empty.toUint8Array(true))).toEqual([]);
});

describe.each(['lz4', 'lz4-polars', 'zstd'])('%s', codec => {
  test('is read', () => {
    const frame = DataFrame.from(compressed(codec));
    expect(frame.filter("text = view AND view = label AND text LIKE 'word number _ of the text'").count()).toBe(95);
  });

  test.each([
    [-8n, /longer than it says|out of bounds/],
    [8n, /shorter than it says/],
    [2n ** 32n, /the limit is 4 GiB decompressed/]
  ])('a size that is false by %d is refused', async (error, message) => {
    const bytes = compressed(codec);
    const values = buffersOf(bytes)[1];
    values.setBigInt64(0, values.getBigInt64(0, true) + error, true);
    expect(() => read(bytes)).toThrow(message);
    await expect(decodeHere(bytes)).rejects.toThrow(message);
  });
});

test.each([
  ['stream', arrow.tableToIPC(randomTable(5, 9))],
  ['file', arrow.tableToIPC(twoBatches, 'file')],
  ['lz4', compressed('lz4')],
  ['zstd', compressed('zstd')]
])('damaged bytes of a %s give every row, or a clear error', (_, sound) => {
  const rows = DataFrame.from(sound).count();
  const damage = fc.tuple(fc.noBias(fc.nat(sound.length - 1)), fc.oneof(fc.nat(255), fc.constantFrom(0, 0x7f, 0xff)));
  const survives = fc.property(fc.array(damage, {minLength: 1, maxLength: 2}), changes => {
    const bytes = sound.slice();
    for (const [at, byte] of changes) bytes[at] = byte;
    try {
      const {table} = DataFrame.from(bytes);
      for (const column of table.columns) {
        const values = column.values(0, table.numRows);
        expect(values.filter(value => value !== undefined)).toHaveLength(rows);
      }
      expect(table.numRows).toBe(rows);
    } catch (error) {
      if (!UNREADABLE.test(error.message)) throw error;
    }
  });
  fc.assert(survives, fuzzing(100));
});
