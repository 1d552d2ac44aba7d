import {type Data, type Field, makeData} from 'apache-arrow';
import {Column} from '../../src/columns/column.js';

/** A column whose chunks come in any order. */
export class ArrivingColumn {
  /** Every row before this has been asked for. */
  asked = 0;
  /** Every row before this is here. */
  rows = 0;
  extent?: [number, number];
  failure?: string;
  readonly #arrays: Data[] = [];
  readonly #early = new Map<number, readonly Data[]>();
  #all?: Column;
  #some?: Column;

  constructor(
    readonly field: Field,
    /** Its values may be rounded. */
    readonly drawn: boolean
  ) {}

  add(start: number, arrays: readonly Data[]): void {
    this.#early.set(start, arrays);
    for (let next = this.#early.get(this.rows); next; next = this.#early.get(this.rows)) {
      this.#early.delete(this.rows);
      for (const array of next) {
        this.#arrays.push(array);
        this.rows += array.length;
      }
    }
  }

  /** All that is here stays one object, so waiting for another column costs this one no upload. */
  first(rows: number): Column {
    if (this.#all?.length === rows) return this.#all;
    if (this.#some?.length === rows) return this.#some;
    const arrays: Data[] = [];
    let left = rows;
    for (const array of this.#arrays) {
      if (left > 0) arrays.push(array.length > left ? array.slice(0, left) : array);
      left -= array.length;
    }
    const column = new Column(this.field, rows > 0 ? arrays : [makeData({type: this.field.type})]);
    this.#some = rows < this.rows ? column : undefined;
    if (rows === this.rows) this.#all = column;
    return column;
  }
}
