import type {Column} from '../columns/column.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import {toJs} from '../functions/to-js.js';
import {rowValues} from '../geometry/read.js';
import type {Value} from '../types/type.js';

/** Rows that are further apart than this are decoded apart, so that those between them cost nothing. */
const GAP_ROWS = 16;

/** Reads some rows in order. A column is decoded only if it is asked for, a run of rows at a time. */
export class RowCursor {
  row = -1;
  #next = 0;
  #start = 0;
  #end = 0;
  readonly #runs = new Map<string, {column: Column; start: number; values: Value[]}>();

  constructor(
    private readonly rows: Uint32Array,
    private readonly find: (name: string) => Column
  ) {}

  /** Moves to the next row. False if there is none. */
  next(): boolean {
    const {rows} = this;
    if (this.#next === rows.length) return false;
    let last = this.#next++;
    this.row = rows[last];
    if (this.row >= this.#end) {
      // Past the last row the gap is NaN, which ends the run.
      while (rows[last + 1] - rows[last] <= GAP_ROWS && rows[last + 1] < this.row + BLOCK_ROWS) last++;
      [this.#start, this.#end] = [this.row, rows[last] + 1];
    }
    return true;
  }

  readonly get = (name: string): unknown => {
    let run = this.#runs.get(name);
    if (run?.start !== this.#start) {
      const column = run?.column ?? this.find(name);
      run = {column, start: this.#start, values: rowValues(column, this.#start, this.#end)};
      this.#runs.set(name, run);
    }
    return toJs(run.values[this.row - run.start], run.column.type);
  };
}
