/** Stored values as unsigned keys that order as the values do: here for constants, and in GLSL for rows. */
import {bitsOf, isFloat, type Storage} from '../columns/storage.js';
import type {Exact} from '../types/exact.js';

/** The high word, which is 0 up to 32 bits, and the low word. */
export type Key = [number, number];

const SIGN = 0x80000000;
const scratch = new DataView(new ArrayBuffer(8));

export const isSigned = (storage: Storage): boolean => storage[0] === 'i';

export function keyOf(value: Exact, storage: Storage): Key {
  const wide = bitsOf(storage) === 64;
  if (!isFloat(storage)) {
    scratch.setBigUint64(0, BigInt(value) + (isSigned(storage) ? 1n << (wide ? 63n : 31n) : 0n));
    return [scratch.getUint32(0), scratch.getUint32(4)];
  }
  const number = Number(value) + 0;
  if (Number.isNaN(number)) return [wide ? ~0 >>> 0 : 0, ~0 >>> 0];
  const flip = number < 0 ? ~0 : 0;
  if (wide) scratch.setFloat64(0, number);
  else scratch.setFloat32(0, number);
  const top = (scratch.getUint32(0) ^ (flip | SIGN)) >>> 0;
  return wide ? [top, (scratch.getUint32(4) ^ flip) >>> 0] : [0, top];
}

/** `low` and `high` as keys, with an integer range cut to what the storage holds. */
export function rangeKeys(low: Exact, high: Exact, storage: Storage): [...Key, ...Key] {
  if (isFloat(storage)) return [...keyOf(low, storage), ...keyOf(high, storage)];
  const size = 1n << BigInt(bitsOf(storage));
  const least = isSigned(storage) ? -size / 2n : 0n;
  const from = low < least ? least : low;
  const to = high >= least + size ? least + size - 1n : high;
  return from > to ? [0, 1, 0, 0] : [...keyOf(from, storage), ...keyOf(to, storage)];
}

/** Everything works on four rows at once, and a comparison gives 1 or 0 for each. */
export const KEYS_GLSL = `const uint SIGN = 0x80000000u;
struct Keys { uvec4 high; uvec4 low; };
uvec4 signOf(uvec4 bits) { return uvec4(ivec4(bits) >> 31); }
uvec4 below(uvec4 a, uvec4 b) { return uvec4(lessThan(a, b)); }
uvec4 same(uvec4 a, uvec4 b) { return uvec4(equal(a, b)); }
uvec4 below(Keys a, Keys b) { return below(a.high, b.high) | same(a.high, b.high) & below(a.low, b.low); }
uvec4 same(Keys a, Keys b) { return same(a.high, b.high) & same(a.low, b.low); }
uvec4 floatKeys(uvec4 bits) {
  uvec4 size = bits & ~SIGN;
  uvec4 negative = signOf(bits) & -below(uvec4(0), size);
  return (size | SIGN) ^ negative | -below(uvec4(0x7f800000u), size);
}
Keys doubleKeys(uvec4 high, uvec4 low) {
  uvec4 size = high & ~SIGN;
  uvec4 sticky = size | below(uvec4(0), low);
  uvec4 negative = signOf(high) & -below(uvec4(0), sticky);
  uvec4 nan = -below(uvec4(0x7ff00000u), sticky);
  return Keys((size | SIGN) ^ negative | nan, low ^ negative | nan);
}`;
