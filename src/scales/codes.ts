/** A column as one byte for each row, which picks the row's colour or size. */
import type {Column} from '../columns/column.js';
import {readNumbers} from '../columns/numbers.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import type {Work} from '../cpu/work.js';
import type {Selection} from '../selection/selection.js';
import {type Code, f64, i32, select, times} from '../wasm/instructions.js';
import {countUp, F64, increase, kernel, type Locals} from '../wasm/kernel.js';
import {copyIn, copyOut} from '../wasm/memory.js';
import type {Category, Mapping, OrdinalScale} from './scale.js';

/** The codes of a value that has no place of its own, and of NULL and NaN. */
export const [OTHER, MISSING] = [254, 255];

/**
 * One byte for each row: `scale` from 0 to `top`, and `missing` for NULL and NaN. The scale is run once for each value
 * that the top half of a float32 can hold, measured from the scale's origin, and the rows look that up.
 */
export function quantise(column: Column, scale: Mapping, top: number, missing: number): Uint8Array {
  const {origin} = scale;
  const span = Math.max(scale.invert(1) - origin, origin - scale.invert(0)) || 1;
  const floats = new Float32Array(BLOCK_ROWS);
  const bits = new Uint32Array(floats.buffer);
  const [ONE, NAN, SIGN] = [0x3f80, 0x7f81, 0x8000];
  const table = new Uint8Array(1 << 16).fill(Math.round(scale(origin) * top));
  for (const sign of [0, SIGN]) {
    table.fill(Math.round(scale(origin + (sign ? -span : span)) * top), sign + ONE, sign + NAN);
    table.fill(missing, sign + NAN, sign + SIGN);
    for (let half = sign + ONE - 48 * 128; half < sign + ONE; half++) {
      bits[0] = (half << 16) | 0x8000;
      table[half] = Math.round(scale(origin + floats[0] * span) * top);
    }
  }

  const codes = new Uint8Array(column.length);
  const perUnit = 1 / span;
  for (let start = 0; start < column.length; start += BLOCK_ROWS) {
    const values = readNumbers(column, start);
    const count = Math.min(BLOCK_ROWS, column.length - start);
    for (let i = 0; i < count; i++) floats[i] = (values[i] - origin) * perUnit;
    for (let i = 0; i < count; i++) codes[start + i] = table[bits[i] >>> 16];
  }
  return codes;
}

/** Addresses. The limits come first. */
const [BINS, NUMBERS] = [2048, 2048 + BLOCK_ROWS];

/** A binary search with no branch, unrolled for so many steps. */
function searchLimits(locals: Locals, steps: number): Code {
  const [[rows], row, at, value] = [locals.parameters, locals.add(), locals.add(), locals.add(F64)];
  const halve = (step: number): Code => increase(at, i32.mul(f64.ge(value, f64.load(step - 8, at)), step));
  const perRow = [
    value.set(f64.load(NUMBERS, i32.shl(row, 3))),
    at.set(0),
    times(steps, i => halve(4 << (steps - i))),
    i32.store8(BINS, row, select(MISSING, i32.shr_u(at, 3), f64.ne(value, value)))
  ];
  return [countUp(row, rows, 1, perRow), row];
}

/** For each row, how many of the ascending `given` limits its value has reached. There may be up to 253. */
export function* rangeCodes(column: Column, given: readonly number[]): Work<Uint8Array> {
  const limits = new Float64Array(256).fill(Number.NaN);
  limits.set(given);
  const steps = 32 - Math.clz32(given.length);
  const search = kernel(`limits ${steps}`, locals => searchLimits(locals, steps));
  const codes = new Uint8Array(column.length);
  for (let start = 0; start < column.length; start += BLOCK_ROWS) {
    const values = readNumbers(column, start);
    copyIn(0, limits);
    copyIn(NUMBERS, values);
    search(values.length);
    copyOut(BINS, codes.subarray(start, start + values.length));
    yield;
  }
  return codes;
}

/** The least double that is above a finite one. */
export function justAbove(value: number): number {
  if (value === 0) return Number.MIN_VALUE;
  const double = Float64Array.of(value);
  new BigInt64Array(double.buffer)[0] += value > 0 ? 1n : -1n;
  return double[0];
}

/**
 * Each row's place in `domain`. While there are colours left, values that it lacks are added to it in the order in
 * which they first appear, so rows that are appended never move the earlier ones. Rows outside `only` add none.
 */
export function categoryCodes(
  column: Column,
  {domain, slots}: OrdinalScale,
  only?: Selection
): {codes: Uint8Array; domain: (Category | null)[]} {
  const grown = [...domain];
  const places = new Map(domain.map((value, code) => [value, code]));
  const codeOf = (value: Category | null): number => {
    if (value === null || Number.isNaN(value)) return MISSING;
    if (!places.has(value) && grown.length < slots) places.set(value, grown.push(value) - 1);
    return places.get(value) ?? OTHER;
  };
  const codes = new Uint8Array(column.length);
  const labels = column.layout.dictionary ? column.labels : undefined;
  const known = new Int16Array(labels?.length ?? 0).fill(-1);
  for (let start = 0; start < column.length; start += BLOCK_ROWS) {
    const count = Math.min(BLOCK_ROWS, column.length - start);
    if (!labels) {
      const values = column.values(start, start + count) as (Category | null)[];
      for (let i = 0; i < count; i++) if (!only || only.has(start + i)) codes[start + i] = codeOf(values[i]);
      continue;
    }
    const {values, valid} = column.reader.block(start);
    for (let i = 0; i < count; i++) {
      if (only && !only.has(start + i)) continue;
      const key = Number(values[i]);
      if (valid && !((valid[i >>> 5] >>> i) & 1)) codes[start + i] = MISSING;
      else if (known[key] >= 0) codes[start + i] = known[key];
      else codes[start + i] = known[key] = codeOf(labels.get(key) as Category | null);
    }
  }
  return {codes, domain: grown};
}
