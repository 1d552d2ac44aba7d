import type {Column} from '../columns/column.js';
import {readNumbers} from '../columns/numbers.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import type {Work} from '../cpu/work.js';
import type {Selection} from '../selection/selection.js';

/** The least, the mean and the greatest of some numbers or times, as they are drawn. Empty if there are none. */
export type Stats = readonly number[];

/** NULL and NaN are left out. */
export function* statsOf(column: Column, kept: Selection): Work<Stats> {
  let [least, greatest, sum, count] = [Infinity, -Infinity, 0, 0];
  for (let start = 0; start < column.length; start += BLOCK_ROWS) {
    const values = readNumbers(column, start);
    for (let i = 0; i < values.length; i++) {
      const value = values[i];
      if (!kept.has(start + i) || Number.isNaN(value)) continue;
      if (value < least) least = value;
      if (value > greatest) greatest = value;
      sum += value;
      count++;
    }
    yield;
  }
  return count > 0 ? [least, sum / count, greatest] : [];
}
