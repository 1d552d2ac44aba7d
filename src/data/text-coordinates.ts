/** Longitudes and latitudes that are held as text. */
import type {Column} from '../columns/column.js';
import {readNumbers} from '../columns/numbers.js';
import {Table} from '../columns/table.js';
import {computedColumn} from '../frame/columns.js';
import {degreesIn} from '../spec/degrees.js';

/** The column as numbers. Text that is no number has no position. */
export function asDegrees(column: Column): Column {
  if (column.type.kind !== 'text') return column;
  return computedColumn(column.name, degreesIn(column), new Table([column], column.length));
}

/** Why there is no map, if most of the first values of a text column are not numbers. */
export function notNumbers(column: Column, numbers: Column): string | undefined {
  if (numbers === column || column.length === 0) return undefined;
  const read = readNumbers(numbers, 0);
  const texts = column.values(0, read.length) as (string | null)[];
  const unread = texts.filter((text, row) => text?.trim() && Number.isNaN(read[row]));
  if (unread.length <= read.filter(Number.isFinite).length) return undefined;
  return `There is no map, because ${column.name} holds text that is not a number of degrees, such as "${unread[0]?.slice(0, 40)}".`;
}
