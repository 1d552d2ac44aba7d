import type {Column} from '../columns/column.js';
import {rowValues} from '../geometry/read.js';
import {valueText} from '../geometry/text.js';

/** Only a geometry or a long text reaches this. An export has them whole. */
const MAX_SHOWN = 400;

/** With every digit, and a time in its column's zone. Null for NULL. */
export function shownValue(column: Column, row: number): string | null {
  const value = rowValues(column, row, row + 1)[0];
  const text = value === null ? null : valueText(value, column.type);
  return text && text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text;
}
