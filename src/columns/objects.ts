/** Columns from arrays of objects, and from what can give one: Arquero and DuckDB for Node. */
import * as arrow from 'apache-arrow';
import {bitmapOf} from './bits.js';
import {buildVector} from './build-vector.js';
import {Column} from './column.js';

interface ArqueroTable {
  columnNames(): string[];
  objects(): object[];
}

interface DuckDbReader {
  readonly done: boolean;
  deduplicatedColumnNames(): string[];
  getRowObjectsJS(): object[];
}

export type ObjectInput = readonly (object | null)[] | ArqueroTable | DuckDbReader;

/** In a field's metadata: its doubles were JavaScript numbers, so whole ones are written with no `.0`. */
export const JS_NUMBERS = 'wheredeck:js-numbers';

const TYPES: Record<string, (() => arrow.DataType) | undefined> = {
  null: () => new arrow.Null(),
  number: () => new arrow.Float64(),
  bigint: () => new arrow.Int64(),
  string: () => new arrow.Utf8(),
  boolean: () => new arrow.Bool(),
  date: () => new arrow.TimestampMillisecond('UTC')
};

function kindOf(value: unknown): string {
  if (typeof value === 'bigint' && BigInt.asIntN(64, value) !== value) return 'bigint beyond 64 bits';
  return value instanceof Date ? 'date' : typeof value;
}

/** The values of one property, as they are now. */
class Property {
  readonly kinds = new Set<string>();
  /** The `typeof` of the last value that was no number, unless that leaves its kind open. */
  #lastType = '';
  #others?: unknown[];
  /** Of the dates, which could be changed in place. NaN where there is none. */
  #times?: Float64Array;
  /** Numbers are kept apart, as Arrow has them, since an array of any values would make an object of each. */
  #numbers?: {data: Float64Array; nullBitmap: Uint8Array};

  constructor(
    readonly name: string,
    private readonly length: number
  ) {}

  setNumber(row: number, value: number): void {
    const {data, nullBitmap} = this.#numbers ?? this.#startNumbers();
    data[row] = value;
    nullBitmap[row >>> 3] |= 1 << (row & 7);
  }

  setOther(row: number, value: unknown): void {
    if (typeof value !== this.#lastType) {
      this.kinds.add(kindOf(value));
      if (typeof value !== 'object' && typeof value !== 'bigint') this.#lastType = typeof value;
    }
    if (value instanceof Date) {
      this.#times ??= new Float64Array(this.length).fill(Number.NaN);
      this.#times[row] = value.getTime();
    } else {
      this.#others ??= new Array(this.length);
      this.#others[row] = value;
    }
  }

  /** `type` is that of all its values. */
  chunks(type: arrow.DataType): readonly arrow.Data[] {
    const [{length}, times] = [this, this.#times];
    if (arrow.DataType.isFloat(type)) return [arrow.makeData({type, length, nullCount: -1, ...this.#numbers})];
    if (!times || !arrow.DataType.isTimestamp(type)) return buildVector(this.values(), type).data;
    const data = new BigInt64Array(length);
    for (let row = 0; row < length; row++) data[row] = BigInt(times[row] || 0);
    const nullBitmap = bitmapOf(length, row => !Number.isNaN(times[row]));
    return [arrow.makeData({type, length, nullCount: -1, data, nullBitmap})];
  }

  values(): unknown[] {
    const [values, numbers] = [this.#others ?? new Array(this.length), this.#numbers];
    this.#times?.forEach((time, row) => {
      if (!Number.isNaN(time)) values[row] = new Date(time);
    });
    for (let row = 0; row < values.length; row++)
      values[row] ??= numbers && (numbers.nullBitmap[row >>> 3] >>> (row & 7)) & 1 ? numbers.data[row] : null;
    return values;
  }

  #startNumbers(): {data: Float64Array; nullBitmap: Uint8Array} {
    this.kinds.add('number');
    this.#numbers = {data: new Float64Array(this.length), nullBitmap: new Uint8Array(Math.ceil(this.length / 64) * 8)};
    return this.#numbers;
  }
}

function propertiesOf(objects: readonly unknown[], names: readonly string[]): Property[] {
  const properties = new Map(names.map(name => [name, new Property(name, objects.length)]));
  const find = (name: string): Property => {
    if (!properties.has(name)) properties.set(name, new Property(name, objects.length));
    return properties.get(name) as Property;
  };
  // Most objects have the keys of the one before, in the same order, and values of the same types.
  const lastKeys: Property[] = [];
  for (let row = 0; row < objects.length; row++) {
    const object = objects[row] as Record<string, unknown>;
    if (object != null && typeof object !== 'object')
      throw new TypeError(`Rows are objects, but item ${row} is a ${typeof object}.`);
    let place = 0;
    for (const name in object) {
      if (lastKeys[place]?.name !== name) lastKeys[place] = find(name);
      const property = lastKeys[place++];
      const value = object[name];
      if (typeof value === 'number') property.setNumber(row, value);
      else if (value != null) property.setOther(row, value);
    }
  }
  return [...properties.values()];
}

function asText(value: unknown): string | null {
  if (value === null) return null;
  if (value instanceof Date) return value.toISOString();
  if (typeof value !== 'object') return String(value);
  return JSON.stringify(value, (_, part) => (typeof part === 'bigint' ? String(part) : part));
}

/**
 * A column for each property, which later changes to the objects do not reach. One of mixed or nested values is
 * text, and `odd` says of what.
 */
export function objectColumns(
  objects: readonly unknown[],
  names: readonly string[] = []
): {column: Column; odd?: string}[] {
  return propertiesOf(objects, names).map(property => {
    const [kind = 'null', ...more] = property.kinds;
    const plain = more.length === 0 ? TYPES[kind]?.() : undefined;
    const type = plain ?? new arrow.Utf8();
    const chunks = (): readonly arrow.Data[] =>
      plain ? property.chunks(plain) : buildVector(property.values().map(asText), type).data;
    const metadata = new Map(plain && kind === 'number' ? [[JS_NUMBERS, 'true']] : []);
    const column = new Column(new arrow.Field(property.name, type, true, metadata), chunks);
    return {column, odd: plain ? undefined : [kind, ...more].join(' and ')};
  });
}

interface Rows {
  columns: Column[];
  numRows: number;
}

function fromObjects(objects: readonly unknown[], names?: readonly string[]): Rows {
  return {columns: objectColumns(objects, names).map(({column}) => column), numRows: objects.length};
}

/** Undefined for input of any other kind. */
export function readObjects(input: unknown): Rows | undefined {
  if (Array.isArray(input)) {
    // A parsed CSV file names its columns, which matters when it has no rows.
    const {columns} = input as {columns?: string[]};
    return fromObjects(input, columns);
  }
  const given: Partial<ArqueroTable & DuckDbReader> = Object(input);
  if (given.objects && given.columnNames) return fromObjects(given.objects(), given.columnNames());
  if (given.getRowObjectsJS && given.deduplicatedColumnNames) {
    if (!given.done) throw new TypeError('This DuckDB result has not been read to its end. Use runAndReadAll.');
    return fromObjects(given.getRowObjectsJS(), given.deduplicatedColumnNames());
  }
  return undefined;
}
