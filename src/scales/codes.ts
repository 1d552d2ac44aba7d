/** A column as one byte for each row, which picks the row's colour or size. */
import type {Column} from '../columns/column.js';
import {readNumbers} from '../columns/numbers.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import type {Selection} from '../selection/selection.js';
import {type Category, MAX_COLORS, type Mapping} from './scale.js';

/** The codes of a value that has no place of its own, and of NULL and NaN. */
export const [OTHER, MISSING] = [254, 255];

/**
 * One byte for each row: `scale` from 0 to `top`, and `missing` for NULL and NaN. The scale is run once for
 * each value that the top half of a float32 can hold, measured from `least`, and the rows look that up.
 */
export function quantise(column: Column, scale: Mapping, top: number, missing: number): Uint8Array {
  const least = scale.invert(0);
  const span = scale.invert(1) - least || 1;
  const floats = new Float32Array(BLOCK_ROWS);
  const bits = new Uint32Array(floats.buffer);
  const ONE = 0x3f80;
  const table = new Uint8Array(1 << 16).fill(Math.round(scale(least) * top));
  table.fill(Math.round(scale(least + span) * top), ONE, 0x7f81);
  for (let half = ONE - 64 * 128; half < ONE; half++) {
    bits[0] = (half << 16) | 0x8000;
    table[half] = Math.round(scale(least + floats[0] * span) * top);
  }
  table.fill(missing, 0x7f81, 0x8000).fill(missing, 0xff81);

  const codes = new Uint8Array(column.length);
  const perUnit = 1 / span;
  for (let start = 0; start < column.length; start += BLOCK_ROWS) {
    const values = readNumbers(column, start);
    const count = Math.min(BLOCK_ROWS, column.length - start);
    for (let i = 0; i < count; i++) floats[i] = (values[i] - least) * perUnit;
    for (let i = 0; i < count; i++) codes[start + i] = table[bits[i] >>> 16];
  }
  return codes;
}

/**
 * Each row's place in `domain`. While there are colours left, values that it lacks are added to it in the order in
 * which they first appear, so rows that are appended never move the earlier ones. Rows outside `only` add none.
 */
export function categoryCodes(
  column: Column,
  domain: readonly (Category | null)[],
  only?: Selection
): {codes: Uint8Array; domain: (Category | null)[]} {
  const grown = [...domain];
  const places = new Map(domain.map((value, code) => [value, code]));
  const codeOf = (value: Category | null): number => {
    if (value === null) return MISSING;
    if (!places.has(value) && grown.length < MAX_COLORS) places.set(value, grown.push(value) - 1);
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
