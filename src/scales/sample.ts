/** The values that a scale is fitted to. They are chosen by position, so the page and the kernel take the same ones. */
import {BLOCK_ROWS} from '../columns/storage.js';
import type {Extent} from '../layers/fixed-point.js';
import {isContinuous} from '../spec/positions.js';
import type {Type} from '../types/type.js';

export type Category = string | boolean | number;

/** Finite numbers in ascending order, or categories with the commonest first. Times are in milliseconds. */
export type Sample = Float64Array | Category[];

export const SAMPLE_ROWS = 8192;
const SAMPLE_BLOCKS = 64;

/** Positions from all along a table of `rows` rows, ascending, in few enough blocks to be read quickly. */
export function sampleRows(rows: number): number[] {
  const blocks = Math.ceil(rows / BLOCK_ROWS);
  const every = Math.ceil(blocks / SAMPLE_BLOCKS);
  const step = Math.ceil(((blocks / every) * BLOCK_ROWS) / SAMPLE_ROWS) | 1;
  const positions: number[] = [];
  for (let start = 0; start < rows; start += every * BLOCK_ROWS) {
    for (let row = start; row < Math.min(start + BLOCK_ROWS, rows); row += step) positions.push(row);
  }
  return positions;
}

export function toSample(values: readonly unknown[], type: Type): Sample {
  if (isContinuous(type)) return Float64Array.from(values.filter(Number.isFinite) as number[]).sort();
  const counts = new Map<unknown, number>();
  for (const value of values) if (value !== null) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a).map(([value]) => value as Category);
}

/** In their own order if they are ordered categories, and otherwise as they are. */
export function inOwnOrder<Item>(
  items: readonly Item[],
  {categories}: Type,
  labelOf: (item: Item) => unknown = String
): Item[] {
  if (!categories) return [...items];
  const ranks = new Map(categories.map((label, rank) => [label, rank]));
  const rankOf = (item: Item): number => ranks.get(String(labelOf(item))) ?? ranks.size;
  return items.toSorted((a, b) => rankOf(a) - rankOf(b));
}

/** Numbers that are all the same cannot give a scale. */
export const isFlat = (sample: Sample): boolean => !Array.isArray(sample) && !(sample[0] < sample[sample.length - 1]);

/** Leaves out a `share` at each end, so that wild values do not take up the scale. */
export function bulkOf(sample: Float64Array, share: number): Extent {
  const cut = Math.floor(sample.length * share);
  const skip = sample[cut] < sample[sample.length - 1 - cut] ? cut : 0;
  return [sample[skip] ?? 0, sample[sample.length - 1 - skip] ?? 0];
}
