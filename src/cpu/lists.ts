/** Calls on a column of lists that are answered from its offsets and its items, without making an array of any row. */
import type {Data} from 'apache-arrow';
import {readValidity} from '../columns/chunked.js';
import {Column} from '../columns/column.js';
import {ID} from '../columns/schema.js';
import {BLOCK_ROWS, blockRoom, type Reader} from '../columns/storage.js';
import {offsetsOf} from '../columns/variable-width.js';
import {type Bound, type BoundCall, isCall} from '../functions/bound.js';
import {cast, widening} from '../functions/cast.js';
import {storageFor} from '../plan/inputs.js';
import {orderOf} from '../types/order.js';
import {sameType} from '../types/type.js';
import {type Columns, columnAt} from './columns.js';
import type {RowLoop} from './scalar-loop.js';
import {countReader} from './text/readers.js';

/** Compiles a test of the items, as a table of their own, to a loop that writes bits. */
export type ItemCompiler = (test: Bound, items: Columns) => RowLoop;

/** Sets bit `at + row` of `rows` for each list that has an item among `hits`, whose first bit is item `first`. */
function markLists(hits: Int32Array, first: number, offsets: Int32Array, rows: Int32Array, at: number): void {
  const [begin, end] = [offsets[0], offsets[offsets.length - 1]];
  let row = 0;
  for (let w = 0; w < hits.length; w++) {
    for (let bits = hits[w]; bits !== 0; bits &= bits - 1) {
      const item = first + w * 32 + 31 - Math.clz32(bits & -bits);
      if (item < begin || item >= end) continue;
      while (row + 16 < offsets.length && offsets[row + 16] <= item) row += 16;
      while (offsets[row + 1] <= item) row++;
      rows[(at + row) >>> 5] |= 1 << (at + row);
    }
  }
}

function containsReader(column: Column, node: BoundCall, compile: ItemCompiler): Reader | undefined {
  const wanted = node.args[1];
  const parts = column.chunks.map(chunk => chunk.children[0]);
  if (wanted.kind !== 'constant' || wanted.value === null || parts.some(part => part.dictionary)) return undefined;
  // As labels, plain text is not coded, which would cost memory for every item.
  const items = new Column(column.field.type.children[0], parts, true);
  const isFlat = wanted.type.kind === 'text' || storageFor(wanted.type);
  if (!isFlat || !(sameType(items.type, wanted.type) || widening(items.type, wanted.type))) return undefined;
  const order = orderOf(wanted.type);
  const item = cast({kind: 'column', type: items.type, path: ['item']}, wanted.type);
  const equal: BoundCall = {...node, op: '=', args: [item, wanted], compile: () => (a, b) => order(a, b) === 0};
  const test = compile(equal, {numRows: items.length, column: () => items});

  const firstItems = new Map<Data, number>();
  column.chunks.reduce((first, chunk) => {
    firstItems.set(chunk, first);
    return first + chunk.children[0].length;
  }, 0);
  const [hits, known] = [0, 0].map(() => new Int32Array(blockRoom(items.length) / 32));
  const [values, valid] = [0, 0].map(() => new Int32Array(blockRoom(column.length) / 32));
  let tested = -1;

  function visit(chunk: Data, from: number, to: number, at: number): void {
    const [offsets, first] = [offsetsOf(chunk, from, to), firstItems.get(chunk) as number];
    const [begin, end] = [first + offsets[0], first + offsets[to - from]];
    for (let start = begin - (begin % BLOCK_ROWS); start < end; start += BLOCK_ROWS) {
      if (tested !== start) {
        test(start, hits, known);
        for (let w = 0; w < hits.length; w++) hits[w] &= known[w];
        tested = start;
      }
      markLists(hits, start - first, offsets, values, at);
    }
  }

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
export function listReader(node: BoundCall, table: Columns, compile: ItemCompiler): Reader | undefined {
  if (node.op !== 'list_contains' && node.op !== 'array_length') return undefined;
  const [given] = node.args;
  const list = node.op === 'list_contains' && isCall(given, 'cast') ? given.args[0] : given;
  const column = list.kind === 'column' && list.type.kind === 'list' && columnAt(table, list.path);
  const hasOffsets = ({dictionary, type}: Data): boolean => !dictionary && type.typeId !== ID.fixedList;
  if (!column || column.length === 0 || !column.chunks.every(hasOffsets)) return undefined;
  return node.op === 'array_length' ? countReader(column, lengths) : containsReader(column, node, compile);
}
