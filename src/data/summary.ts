/** What scales, controls and charts need to know of a whole column in the page. */
import type {Column} from '../columns/column.js';
import {readNumbers} from '../columns/numbers.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import {onceEach, type Work} from '../cpu/work.js';
import type {Extent} from '../layers/fixed-point.js';
import {wallClock} from '../scales/clock.js';
import {type Category, type Sample, sampleRows, toSample} from '../scales/sample.js';
import type {Spread} from '../scales/stops.js';
import type {Selection} from '../selection/selection.js';
import {isContinuous} from '../spec/positions.js';

/** From the first `rows` of a column, leaving out any that are not in `only`. */
export function sampleOf(column: Column, rows = column.length, only?: Selection): Sample {
  const positions = sampleRows(rows);
  if (!isContinuous(column.type)) {
    return toSample(
      positions.map(row => (only?.has(row) === false ? null : column.get(row))),
      column.type
    );
  }
  let [start, block]: [number, Float64Array?] = [0];
  const values = positions.map(row => {
    if (!block || row >= start + BLOCK_ROWS) {
      start = row - (row % BLOCK_ROWS);
      block = readNumbers(column, start);
    }
    return block[row - start];
  });
  return toSample(values, column.type);
}

/** The finite values among the first `rows` of a column, leaving out any that are not in `only`. */
export function finiteValues(column: Column, rows = column.length, only?: Selection): Float64Array {
  const found = new Float64Array(rows);
  let count = 0;
  for (let start = 0; start < rows; start += BLOCK_ROWS) {
    const values = readNumbers(column, start);
    for (let i = 0, end = Math.min(values.length, rows - start); i < end; i++) {
      if (Number.isFinite(values[i]) && (!only || only.has(start + i))) found[count++] = values[i];
    }
  }
  return found.subarray(0, count);
}

/** The least and the greatest finite value. They are in the wrong order if there is none. */
export function* extentOf(column: Column, read = (start: number) => readNumbers(column, start)): Work<Extent> {
  let [least, greatest] = [Infinity, -Infinity];
  for (let start = 0; start < column.length; start += BLOCK_ROWS) {
    const values = read(start);
    for (let i = 0; i < values.length; i++) {
      const value = values[i];
      if (value < least && value > -Infinity) least = value;
      if (value > greatest && value < Infinity) greatest = value;
    }
    yield;
  }
  return [least, greatest];
}

/** Past this many, further values of a column with no dictionary are not told apart. */
const MAX_CATEGORIES = 10_000;

export const spreadOf = onceEach(function* (column: Column) {
  const {type} = column;
  const [least, greatest] = yield* extentOf(column);
  const found = least <= greatest;
  const some = sampleOf(column) as Float64Array;
  const sample = some.length > 0 || !found ? some : Float64Array.of(least, greatest);
  const extent: Extent = found ? [wallClock(least, type), wallClock(greatest, type)] : [0, 1];
  return {type, extent, sample: sample.map(value => wallClock(value, type))} as Spread;
});

/** Gives each row of a block a key, and each key its value. NULL's key is -1, and that of any value past the limit is -2. */
export function keysOf(
  column: Column,
  limit = MAX_CATEGORIES
): {read(start: number): Int32Array; values: (Category | null)[]} {
  const keys = new Int32Array(BLOCK_ROWS);
  const rowsAt = (start: number): number => Math.min(BLOCK_ROWS, column.length - start);
  const {labels} = column;
  if (labels) {
    const read = (start: number): Int32Array => {
      const {values, valid} = column.reader.block(start);
      const rows = rowsAt(start);
      for (let i = 0; i < rows; i++) keys[i] = valid && !((valid[i >>> 5] >>> i) & 1) ? -1 : Number(values[i]);
      return keys.subarray(0, rows);
    };
    return {read, values: labels.values(0, labels.length) as Category[]};
  }
  const known = new Map<Category, number>();
  const values: Category[] = [];
  const keyOf = (value: Category): number => {
    if (!known.has(value) && values.length < limit) known.set(value, values.push(value) - 1);
    return known.get(value) ?? -2;
  };
  const read = (start: number): Int32Array => {
    const block = column.values(start, start + rowsAt(start)) as (Category | null)[];
    for (let i = 0; i < block.length; i++) keys[i] = block[i] === null ? -1 : keyOf(block[i] as Category);
    return keys.subarray(0, block.length);
  };
  return {read, values};
}

/** A column's values, the commonest first. */
export function* rankedValues(column: Column): Work<Category[]> {
  const {read, values} = keysOf(column);
  const counts = new Float64Array(Math.max(values.length, MAX_CATEGORIES));
  for (let start = 0; start < column.length; start += BLOCK_ROWS) {
    const keys = read(start);
    for (let i = 0; i < keys.length; i++) if (keys[i] >= 0) counts[keys[i]]++;
    yield;
  }
  const used = [...values.keys()].filter(key => counts[key] > 0 && values[key] !== null);
  return [...new Set(used.sort((a, b) => counts[b] - counts[a]).map(key => values[key] as Category))];
}

export const categoriesOf = onceEach(rankedValues);
