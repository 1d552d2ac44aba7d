/** A column is binned once into byte codes, and each selection is then counted over those. */
import type {Column} from '../columns/column.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import type {Work} from '../cpu/work.js';
import {MISSING, OTHER, rangeCodes} from '../scales/codes.js';
import type {Category} from '../scales/sample.js';
import type {Selection} from '../selection/selection.js';
import {type Code, i32, times} from '../wasm/instructions.js';
import {countUp, eachBit, kernel, type Locals} from '../wasm/kernel.js';
import {copyIn, copyOut} from '../wasm/memory.js';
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

/** The counts are copied in and out for each slice, so it is long enough to make that cheap. */
const SLICE_ROWS = 1 << 19;
/** Addresses. The counts come first. */
const [WORDS, CODES] = [1 << 18, 1 << 19];

function countSelected(locals: Locals, size: number): Code {
  const [[rows], row, bits, at] = [locals.parameters, ...times(3, () => locals.add())];
  const code = (size === 1 ? i32.load8_u : i32.load16_u)(CODES, i32.mul(i32.add(row, i32.ctz(bits)), size));
  const count = [at.set(i32.shl(code, 2)), i32.store(0, at, i32.add(i32.load(0, at), 1))];
  return [countUp(row, rows, 32, bits.set(i32.load(WORDS, i32.shr_u(row, 3))), eachBit(bits, count)), row];
}

/** How many selected rows have each code. */
export function* countCodes(codes: Uint8Array | Uint16Array, {words, length}: Selection): Work<Uint32Array> {
  const size = codes.BYTES_PER_ELEMENT;
  const counts = new Uint32Array(256 ** size);
  const count = kernel(`count ${size}`, locals => countSelected(locals, size));
  for (let start = 0; start < length; start += SLICE_ROWS) {
    copyIn(0, counts);
    copyIn(WORDS, words.subarray(start / 32, (start + SLICE_ROWS) / 32));
    copyIn(CODES, codes.subarray(start, start + SLICE_ROWS));
    count(Math.min(SLICE_ROWS, length - start));
    copyOut(0, counts);
    yield;
  }
  return counts;
}
