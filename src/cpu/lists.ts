/** Calls on a column of lists that are answered from its offsets and its items, without making an array of any row. */
import type {Data} from 'apache-arrow';
import {readValidity} from '../columns/chunked.js';
import {Column} from '../columns/column.js';
import {ID} from '../columns/schema.js';
import {BLOCK_ROWS, type Block, blockRoom, type Reader} from '../columns/storage.js';
import {offsetsOf} from '../columns/variable-width.js';
import {type Bound, type BoundCall, type Constant, isCall} from '../functions/bound.js';
import {cast, widening} from '../functions/cast.js';
import {isEmpty, storedRange} from '../plan/bounds.js';
import {storageFor, viewOf} from '../plan/inputs.js';
import type {Exact} from '../types/exact.js';
import {sameType} from '../types/type.js';
import {type Columns, columnAt} from './columns.js';
import {rangeSieve} from './kernels.js';
import {sift} from './sift.js';
import {countReader, textReader} from './text/readers.js';

/** Sets bit `at + row` of `rows` for each list that has an item among `hits`, whose first bit is item `first`. */
function markLists(hits: Block, first: number, offsets: Int32Array, rows: Int32Array, at: number): void {
  const [begin, end] = [offsets[0], offsets[offsets.length - 1]];
  const [found, known] = [hits.values as Int32Array, hits.valid];
  let row = 0;
  for (let w = 0; w < found.length; w++) {
    for (let bits = found[w] & (known ? known[w] : -1); bits !== 0; bits &= (bits - 1) | 0) {
      const item = first + w * 32 + 31 - Math.clz32(bits & ~(bits - 1));
      if (item < begin || item >= end) continue;
      while (row + 16 < offsets.length && offsets[row + 16] <= item) row += 16;
      while (offsets[row + 1] <= item) row++;
      rows[(at + row) >>> 5] |= 1 << (at + row);
    }
  }
}

/** Reads a block of items, and gives a bit for each that is equal to `wanted`. */
function itemTest(items: Column, node: BoundCall, wanted: Constant): Reader['block'] | undefined {
  const item: Bound = {kind: 'column', type: items.type, path: ['item']};
  if (items.type.kind === 'text' && wanted.type.kind === 'text') {
    const equal: BoundCall = {...node, op: '=', args: [item, wanted], compile: () => (a, b) => a === b};
    return textReader(equal, {numRows: items.length, column: () => items})?.block;
  }
  const isWidened = sameType(items.type, wanted.type) || widening(items.type, wanted.type);
  if (!isWidened || (storageFor(wanted.type) ?? 'bit') === 'bit') return undefined;
  const [view, limit] = [viewOf(cast(item, wanted.type), () => items.layout), {value: wanted.value as Exact}];
  const range = view.input.kind === 'scan' && storedRange(view, limit, limit);
  if (!range) return undefined;
  const bits = new Int32Array(BLOCK_ROWS / 32);
  if (isEmpty(range)) return () => ({values: bits});
  const sieve = rangeSieve(view.input.storage, range);
  return start => {
    const {values, valid} = items.reader.block(start);
    sift(sieve, 0, values, bits);
    return {values: bits, valid};
  };
}

function containsReader(column: Column, node: BoundCall): Reader | undefined {
  const wanted = node.args[1];
  const parts = column.chunks.map(chunk => chunk.children[0]);
  if (wanted.kind !== 'constant' || wanted.value === null || parts.some(part => part.dictionary)) return undefined;
  // As labels, plain text is not coded, which would cost memory for every item.
  const test = itemTest(new Column(column.field.type.children[0], parts, true), node, wanted);
  if (!test) return undefined;

  const firstItems = new Map<Data, number>();
  column.chunks.reduce((first, chunk) => {
    firstItems.set(chunk, first);
    return first + chunk.children[0].length;
  }, 0);
  const [values, valid] = [0, 0].map(() => new Int32Array(blockRoom(column.length) / 32));
  let tested: (Block & {start: number}) | undefined;

  const visit = (chunk: Data, from: number, to: number, at: number): void => {
    const [offsets, first] = [offsetsOf(chunk, from, to), firstItems.get(chunk) as number];
    const [begin, end] = [first + offsets[0], first + offsets[to - from]];
    for (let start = begin - (begin % BLOCK_ROWS); begin < end && start < end; start += BLOCK_ROWS) {
      if (tested?.start !== start) tested = {...test(start), start};
      markLists(tested, start - first, offsets, values, at);
    }
  };

  return {
    storage: 'bit',
    length: column.length,
    nullable: true,
    block(start) {
      const end = Math.min(start + BLOCK_ROWS, column.length);
      values.fill(0);
      column.rows.each(start, end, visit);
      return {values, valid: readValidity(column.rows, start, end, valid)};
    }
  };
}

function lengths(chunk: Data, from: number, out: Int32Array): void {
  const offsets = offsetsOf(chunk, from, from + out.length);
  for (let i = 0; i < out.length; i++) out[i] = offsets[i + 1] - offsets[i];
}

/** Undefined unless the call is of such a kind. Each block is overwritten by the next. */
export function listReader(node: BoundCall, table: Columns): Reader | undefined {
  if (node.op !== 'list_contains' && node.op !== 'array_length') return undefined;
  const [given] = node.args;
  const list = node.op === 'list_contains' && isCall(given, 'cast') ? given.args[0] : given;
  const column = list.kind === 'column' && list.type.kind === 'list' && columnAt(table, list.path);
  const hasOffsets = ({dictionary, type}: Data): boolean => !dictionary && type.typeId !== ID.fixedList;
  if (!column || column.length === 0 || !column.chunks.every(hasOffsets)) return undefined;
  return node.op === 'array_length' ? countReader(column, lengths) : containsReader(column, node);
}
