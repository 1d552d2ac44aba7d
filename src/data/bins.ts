/** A column is binned once into byte codes, and each selection is then counted over those. */
import type {Column} from '../columns/column.js';
import {readNumbers} from '../columns/numbers.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import {inSlices, type Work} from '../cpu/work.js';
import {instant} from '../scales/clock.js';
import {stopsOf} from '../scales/stops.js';
import type {Selection} from '../selection/selection.js';
import {isContinuous} from '../spec/positions.js';
import {type Category, categoriesOf, keysOf, type Spread, spreadOf} from './summary.js';

export const OTHER = 254;
export const MISSING = 255;
const BINS = 28;
const TOP = 6;

export interface Histogram {
  codes: Uint8Array;
  spread: Spread;
  /** Bin `i` is `[edges[i - 1], edges[i])`, so the first and the last are open. */
  edges: number[];
}

export interface TopCategories {
  codes: Uint8Array;
  values: Category[];
}

export type Bins = Histogram | TopCategories;

export const canBin = ({type}: {type: Column['type']}): boolean =>
  isContinuous(type) || type.kind === 'text' || type.kind === 'boolean';

export function edgesOf(spread: Spread): number[] {
  const [least, greatest] = spread.extent;
  return stopsOf(spread, BINS).filter(edge => edge > least && edge <= greatest);
}

/** The edges, as a clause would compare them. */
export const limitsOf = (edges: readonly number[], type: Column['type']): number[] =>
  edges.map(edge => (type.kind === 'float' && type.bits === 32 ? Math.fround(edge) : instant(edge, type)));

export const topOf = (ranked: Category[]): Category[] => ranked.slice(0, ranked.length === TOP + 1 ? undefined : TOP);

export function* histogram(column: Column, spread: Spread): Work<Histogram> {
  const edges = edgesOf(spread);
  const limits = new Float64Array(128).fill(Number.NaN);
  limits.set(limitsOf(edges, column.type));
  const codes = new Uint8Array(column.length);
  for (let start = 0; start < column.length; start += BLOCK_ROWS) {
    const values = readNumbers(column, start);
    for (let i = 0; i < values.length; i++) {
      const value = values[i];
      let bin = 0;
      for (let step = 64; step > 0; step >>= 1) bin += step * Number(value >= limits[bin + step - 1]);
      codes[start + i] = Number.isNaN(value) ? MISSING : bin;
    }
    yield;
  }
  return {codes, spread, edges};
}

export function* topCategories(column: Column, ranked: Category[]): Work<TopCategories> {
  const top = topOf(ranked);
  const {read, values} = keysOf(column);
  const codeOfKey = [OTHER, MISSING];
  const codes = new Uint8Array(column.length);
  for (let start = 0; start < column.length; start += BLOCK_ROWS) {
    const keys = read(start);
    for (const value of values.slice(codeOfKey.length - 2))
      codeOfKey.push(value === null ? MISSING : top.includes(value) ? top.indexOf(value) : OTHER);
    for (let i = 0; i < keys.length; i++) codes[start + i] = codeOfKey[keys[i] + 2];
    yield;
  }
  return {codes, values: top};
}

const binned = new WeakMap<Column, Promise<Bins>>();

export function binsOf(column: Column): Promise<Bins> {
  const bins =
    binned.get(column) ??
    (isContinuous(column.type)
      ? spreadOf(column).then(spread => inSlices(histogram(column, spread)))
      : categoriesOf(column).then(ranked => inSlices(topCategories(column, ranked))));
  binned.set(column, bins);
  return bins;
}

function countWords(
  codes: Uint8Array | Uint16Array,
  words: Int32Array,
  from: number,
  to: number,
  counts: Uint32Array
): void {
  for (let word = from; word < to; word++) {
    const last = word * 32 + 31;
    for (let bits = words[word]; bits !== 0; bits &= (bits - 1) | 0)
      counts[codes[last - Math.clz32(bits & ~(bits - 1))]]++;
  }
}

/** How many selected rows have each code. */
export function* countCodes(codes: Uint8Array | Uint16Array, {words}: Selection): Work<Uint32Array> {
  const counts = new Uint32Array(256 ** codes.BYTES_PER_ELEMENT);
  for (let from = 0; from < words.length; from += 2048) {
    countWords(codes, words, from, Math.min(from + 2048, words.length), counts);
    yield;
  }
  return counts;
}
