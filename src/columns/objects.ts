/** Columns from arrays of objects, and from what can give one: Arquero and DuckDB for Node. */
import * as arrow from 'apache-arrow';
import {buildVector} from './build-vector.js';
import {Column} from './column.js';
import {encodeChunk} from './encode.js';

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

/** The values of one property, as they are now. Dates are copied, since they can be changed in place. */
interface Property {
  name: string;
  kinds: Set<string>;
  /** The `typeof` of the last value, unless that leaves its kind open. */
  lastType: string;
  values: unknown[];
}

function propertiesOf(objects: readonly unknown[], names: readonly string[]): Map<string, Property> {
  const properties = new Map<string, Property>();
  const add = (name: string): Property => {
    const property = {name, kinds: new Set<string>(), lastType: '', values: new Array(objects.length).fill(null)};
    properties.set(name, property);
    return property;
  };
  for (const name of names) add(name);
  // Most objects have the keys of the one before, in the same order, and values of the same types.
  const lastKeys: Property[] = [];
  for (let row = 0; row < objects.length; row++) {
    const object = objects[row] as Record<string, unknown>;
    let place = 0;
    for (const name in object) {
      if (lastKeys[place]?.name !== name) lastKeys[place] = properties.get(name) ?? add(name);
      const property = lastKeys[place++];
      const value = object[name];
      if (value == null) continue;
      property.values[row] = value;
      if (typeof value === property.lastType) continue;
      property.kinds.add(kindOf(value));
      if (value instanceof Date) property.values[row] = Number.isNaN(value.getTime()) ? null : new Date(value);
      else if (typeof value !== 'object' && typeof value !== 'bigint') property.lastType = typeof value;
    }
  }
  return properties;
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
  return Array.from(propertiesOf(objects, names), ([name, {kinds, values}]) => {
    const [kind = 'null', ...more] = kinds;
    const plain = more.length === 0 ? TYPES[kind]?.() : undefined;
    const type = plain ?? new arrow.Utf8();
    const chunks = (): readonly arrow.Data[] =>
      plain && kind === 'number'
        ? [encodeChunk(type, values as number[])]
        : buildVector(plain ? values : values.map(asText), type).data;
    const metadata = new Map(plain && kind === 'number' ? [[JS_NUMBERS, 'true']] : []);
    const column = new Column(new arrow.Field(name, type, true, metadata), chunks);
    return {column, odd: plain ? undefined : [kind, ...more].join(' and ')};
  });
}

interface Rows {
  columns: Column[];
  numRows: number;
}

function fromObjects(objects: readonly unknown[], names?: readonly string[]): Rows {
  const stray = objects.findIndex(object => object != null && typeof object !== 'object');
  if (stray >= 0) throw new TypeError(`Rows are objects, but item ${stray} is a ${typeof objects[stray]}.`);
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
