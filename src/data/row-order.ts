/** Sorts the matching rows by a column, but only as far as they are looked at: a screenful costs about one pass. */
import type {Column} from '../columns/column.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import type {Work} from '../cpu/work.js';
import {rowValues} from '../geometry/read.js';
import type {Selection} from '../selection/selection.js';
import {type Order, orderOf} from '../types/order.js';
import {isSpatial, type Type, type Value} from '../types/type.js';
import {exactText} from './value-text.js';

export interface Sort {
  column: string;
  descending: boolean;
}

/** A range of ranks this short is sorted outright. */
const SHORT = 1024;
const BETWEEN_PAUSES = 1 << 15;

/** What is compared in place of a value, and how. Shapes, structs and intervals go by their text. */
function sortKeys(type: Type): [keyOf: (value: Value) => Value, order: Order] {
  if (type.categories) {
    const ranks = new Map<unknown, number>(type.categories.map((label, rank) => [label, rank]));
    return [value => ranks.get(value) ?? ranks.size, orderOf({kind: 'float', bits: 64})];
  }
  if (isSpatial(type) || type.kind === 'struct' || type.kind === 'interval')
    return [value => exactText(value, type), orderOf({kind: 'text'})];
  return [value => value, orderOf(type)];
}

/** NULLs come last in either direction, and rows that tie stay in the table's order. */
export class RowOrder {
  /** Places in `rows` and `keys`, by rank. Only the ranges in `#unsorted` have yet to be put in order. */
  readonly #ranked: Uint32Array;
  readonly #unsorted: [start: number, end: number][];

  /** `rows` has the row of each key, and then those that are NULL. */
  private constructor(
    private readonly rows: Uint32Array,
    count: number,
    private readonly compare: (a: number, b: number) => number
  ) {
    this.#ranked = new Uint32Array(count);
    for (let i = 0; i < count; i++) this.#ranked[i] = i;
    this.#unsorted = [[0, count]];
  }

  static *of(column: Column, kept: Selection, descending: boolean): Work<RowOrder> {
    const [keyOf, order] = sortKeys(column.type);
    const rows = new Uint32Array(kept.count);
    const keys: Value[] = [];
    let nulls = rows.length;
    for (let start = 0; start < column.length; start += BLOCK_ROWS) {
      const values = rowValues(column, start, Math.min(column.length, start + BLOCK_ROWS));
      for (let i = 0; i < values.length; i++) {
        if (kept.has(start + i)) rows[values[i] === null ? --nulls : keys.push(keyOf(values[i])) - 1] = start + i;
      }
      yield;
    }
    rows.subarray(nulls).reverse();
    const sign = descending ? -1 : 1;
    return new RowOrder(rows, keys.length, (a, b) => sign * order(keys[a], keys[b]) || a - b);
  }

  /** The rows whose ranks are in `[from, to)`. One call must end before the next starts. */
  *between(from: number, to: number): Work<number[]> {
    const ranked = this.#ranked;
    for (;;) {
      const at = this.#unsorted.findIndex(([start, end]) => start < to && from < end);
      if (at < 0) break;
      const [start, end] = this.#unsorted[at];
      const rest: [number, number][] = [];
      if (end - start <= SHORT) ranked.subarray(start, end).sort(this.compare);
      else {
        const pivot = yield* this.#partition(start, end);
        rest.push([start, pivot], [pivot + 1, end]);
      }
      this.#unsorted.splice(at, 1, ...rest);
    }
    return Array.from(this.rows.subarray(from, to), (row, i) =>
      from + i < ranked.length ? this.rows[ranked[from + i]] : row
    );
  }

  /** Quicksort's step, about a random pivot, whose rank it gives. */
  *#partition(start: number, end: number): Work<number> {
    const ranked = this.#ranked;
    const chosen = start + Math.floor(Math.random() * (end - start));
    const pivot = ranked[chosen];
    ranked[chosen] = ranked[end - 1];
    let below = start;
    for (let from = start; from < end - 1; from += BETWEEN_PAUSES) {
      below = this.#moveBelow(pivot, below, from, Math.min(end - 1, from + BETWEEN_PAUSES));
      yield;
    }
    ranked[end - 1] = ranked[below];
    ranked[below] = pivot;
    return below;
  }

  /** Moves the entries in `[from, to)` that come before `pivot` down to `next` and on. Gives the next free rank. */
  #moveBelow(pivot: number, next: number, from: number, to: number): number {
    const ranked = this.#ranked;
    let free = next;
    for (let i = from; i < to; i++) {
      const entry = ranked[i];
      if (this.compare(entry, pivot) > 0) continue;
      ranked[i] = ranked[free];
      ranked[free++] = entry;
    }
    return free;
  }
}
