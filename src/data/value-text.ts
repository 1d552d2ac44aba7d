import type {Column} from '../columns/column.js';
import {JS_NUMBERS} from '../columns/objects.js';
import {rowValues} from '../geometry/read.js';
import {valueText} from '../geometry/text.js';
import type {Type, Value} from '../types/type.js';

/** Only a geometry or a long text reaches this. An export has them whole. */
const MAX_SHOWN = 400;

/** With every digit, a time in its column's zone, and a struct's fields named. */
export function exactText(value: Value, type: Type): string {
  const parts = value as readonly Value[];
  if (value !== null && type.kind === 'list' && type.isMap && type.item.kind === 'struct') {
    const {fields} = type.item;
    return `{${(parts as Value[][]).map(entry => fields.map((field, i) => exactText(entry[i], field.type)).join(': ')).join(', ')}}`;
  }
  if (value !== null && type.kind === 'list') return `[${parts.map(item => exactText(item, type.item)).join(', ')}]`;
  if (value === null || type.kind !== 'struct') return valueText(value, type);
  return `{${type.fields.map((field, i) => `${field.name}: ${exactText(parts[i], field.type)}`).join(', ')}}`;
}

/** As `exactText`, but a number that came from JavaScript is written as JavaScript writes it. */
export function columnText(value: Value, {type, field}: Column): string {
  const isPlain = type.kind === 'float' && Number.isFinite(value) && field.metadata.has(JS_NUMBERS);
  return isPlain ? String(value) : exactText(value, type);
}

/** Null for NULL. A value that cannot be read, such as malformed geometry, gives the reason. */
export function shownValue(column: Column, row: number): string | null {
  try {
    const [value] = rowValues(column, row, row + 1);
    const text = value === null ? null : columnText(value, column);
    return text && text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text;
  } catch (error) {
    return (error as Error).message;
  }
}
