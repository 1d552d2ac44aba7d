import {Data, DataType, type Field, type Float, type Int, makeData} from 'apache-arrow';
import type {Path} from '../../../src/binder/paths.js';
import {Column} from '../../../src/columns/column.js';
import {FixedPoint} from '../../../src/columns/fixed-point.js';

const isNumber = (type: DataType): type is Int | Float =>
  (DataType.isInt(type) && !(type instanceof FixedPoint)) || DataType.isFloat(type);

/** Larger for the type that the kernel moves to when a value does not fit. It tries unsigned after signed. */
const roomIn = (type: Int | Float): number => type.ArrayType.BYTES_PER_ELEMENT + ((type as Int).isSigned ? 0 : 0.5);

function widened(array: Data, type: DataType): Data {
  if (!isNumber(array.type) || !isNumber(type) || roomIn(array.type) >= roomIn(type)) return array;
  const isBig = DataType.isInt(type) && type.bitWidth === 64;
  const values = (type as DataType).ArrayType.from(array.values, isBig ? BigInt : undefined);
  const {offset, length, nullCount, nullBitmap} = array;
  return new Data(type, offset, length, nullCount, [undefined, values, nullBitmap]);
}

/** A column whose chunks come in any order. */
export class ArrivingColumn {
  /** Every row before this has been asked for. */
  asked = 0;
  /** Every row before this is here. */
  rows = 0;
  extent?: [number, number];
  failure?: string;
  #arrays: Data[] = [];
  readonly #early = new Map<number, readonly Data[]>();
  #all?: Column;
  #some?: Column;

  constructor(
    readonly field: Field,
    /** Its values may be rounded. */
    readonly drawn: boolean,
    /** The only parts of it that come, if it is nested. */
    readonly paths?: readonly Path[]
  ) {}

  add(start: number, arrays: readonly Data[]): void {
    this.#early.set(start, arrays);
    for (let next = this.#early.get(this.rows); next; next = this.#early.get(this.rows)) {
      this.#early.delete(this.rows);
      for (const array of next) {
        // Done once here, or else a column of mixed widths would be widened anew after every append.
        const last = this.#arrays.at(-1) ?? array;
        if (String(last.type) !== String(array.type)) this.#arrays = this.#arrays.map(old => widened(old, array.type));
        this.#arrays.push(widened(array, last.type));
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
