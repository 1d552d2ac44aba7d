/** A column is binned once into byte codes, and each selection is then counted over those. */
import type {Column} from '../columns/column.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import type {Work} from '../cpu/work.js';
import {MISSING, OTHER, rangeCodes} from '../scales/codes.js';
import type {Category} from '../scales/sample.js';
import type {Selection} from '../selection/selection.js';
import {type ColumnKeys, limitsOf} from './aggregate.js';
import {keysOf} from './summary.js';

function* valueCodes(column: Column, listed: readonly Category[]): Work<Uint8Array> {
  const {read, values} = keysOf(column);
  const codeOfKey = [OTHER, MISSING];
  const codes = new Uint8Array(column.length);
  for (let start = 0; start < column.length; start += BLOCK_ROWS) {
    const keys = read(start);
    for (const value of values.slice(codeOfKey.length - 2))
      codeOfKey.push(value === null ? MISSING : listed.includes(value) ? listed.indexOf(value) : OTHER);
    for (let i = 0; i < keys.length; i++) codes[start + i] = codeOfKey[keys[i] + 2];
    yield;
  }
  return codes;
}

/** The key of each row. */
export const codesOf = (column: Column, keys: ColumnKeys): Work<Uint8Array> =>
  keys.kind === 'ranges' ? rangeCodes(column, limitsOf(keys)) : valueCodes(column, keys.values);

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
