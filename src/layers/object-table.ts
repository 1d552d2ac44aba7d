import * as arrow from 'apache-arrow';
import {Column} from '../columns/column.js';
import {Table} from '../columns/table.js';
import type {Field} from '../types/type.js';

const TYPES: Record<string, (() => arrow.DataType) | undefined> = {
  null: () => new arrow.Null(),
  number: () => new arrow.Float64(),
  bigint: () => new arrow.Int64(),
  string: () => new arrow.Utf8(),
  boolean: () => new arrow.Bool(),
  date: () => new arrow.TimestampMillisecond('UTC')
};

function kindOf(value: unknown): string {
  if (value == null) return 'null';
  if (typeof value === 'bigint' && BigInt.asIntN(64, value) !== value) return 'bigint beyond 64 bits';
  return value instanceof Date ? 'date' : typeof value;
}

function kindsOf(objects: readonly unknown[]): Map<string, Set<string>> {
  const kinds = new Map<string, Set<string>>();
  for (const object of objects as Record<string, unknown>[]) {
    for (const name in object) {
      if (!kinds.has(name)) kinds.set(name, new Set());
      if (object[name] != null) kinds.get(name)?.add(kindOf(object[name]));
    }
  }
  return kinds;
}

/** A column for each property of plain values, copied only when first read. `fields` also names the other properties. */
export function objectTable(objects: readonly unknown[]): {table: Table; fields: Field[]} {
  const columns: Column[] = [];
  const others: Field[] = [];
  for (const [name, [kind = 'null', ...more]] of kindsOf(objects)) {
    const type = more.length === 0 ? TYPES[kind]?.() : undefined;
    if (!type) {
      const reason = `its values are of type ${[kind, ...more].join(' and ')}; give plain columns as whereData`;
      others.push({name, type: {kind: 'unsupported', reason}});
      continue;
    }
    const valueIn = (object: unknown): unknown => {
      const value = (object as Record<string, unknown> | null)?.[name] ?? null;
      return value instanceof Date && Number.isNaN(value.getTime()) ? null : value;
    };
    const chunks = (): readonly arrow.Data[] => arrow.vectorFromArray(objects.map(valueIn), type).data;
    columns.push(new Column(new arrow.Field(name, type, true), chunks));
  }
  const table = new Table(columns, objects.length);
  return {table, fields: [...table.fields, ...others]};
}
