/** Columns from arrays of objects, and from what can give one: Arquero and DuckDB for Node. */
import * as arrow from 'apache-arrow';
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

function kindsOf(objects: readonly unknown[], names: readonly string[]): Map<string, Set<string>> {
  const kinds = new Map(names.map(name => [name, new Set<string>()]));
  for (const object of objects as Record<string, unknown>[]) {
    for (const name in object) {
      if (!kinds.has(name)) kinds.set(name, new Set());
      if (object[name] != null) kinds.get(name)?.add(kindOf(object[name]));
    }
  }
  return kinds;
}

function asText(value: unknown): string | null {
  if (value === null) return null;
  if (value instanceof Date) return value.toISOString();
  if (typeof value !== 'object') return String(value);
  return JSON.stringify(value, (_, part) => (typeof part === 'bigint' ? String(part) : part));
}

/** A column for each property, copied when first read. One of mixed or nested values is text, and `odd` says of what. */
export function objectColumns(
  objects: readonly unknown[],
  names: readonly string[] = []
): {column: Column; odd?: string}[] {
  return Array.from(kindsOf(objects, names), ([name, [kind = 'null', ...more]]) => {
    const plain = more.length === 0 ? TYPES[kind]?.() : undefined;
    const type = plain ?? new arrow.Utf8();
    const valueIn = (object: unknown): unknown => {
      const given = (object as Record<string, unknown> | null)?.[name] ?? null;
      const value = given instanceof Date && Number.isNaN(given.getTime()) ? null : given;
      return plain ? value : asText(value);
    };
    const chunks = (): readonly arrow.Data[] => arrow.vectorFromArray(objects.map(valueIn), type).data;
    const column = new Column(new arrow.Field(name, type, true), chunks);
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
  // Copied, since the columns are read later and the caller may sort its array meanwhile.
  return {columns: objectColumns([...objects], names).map(({column}) => column), numRows: objects.length};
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
