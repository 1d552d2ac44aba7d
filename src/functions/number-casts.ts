/** Casts among integers, decimals and floats, with DuckDB's rounding. */
import {type Exact, exactFromDouble, multiply, powerOfTen, quotient, remainder, roundDivide} from '../types/exact.js';
import {rangeOf, scaleOf, type Type} from '../types/type.js';
import type {Run} from './bound.js';

export const roundHalfAway = (x: number): number => (x < 0 ? -Math.round(-x) : Math.round(x));

function roundHalfEven(x: number): number {
  const rounded = Math.round(x);
  return rounded - x === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

/** Gives null for what the type cannot hold. */
export function checked(type: Type): (value: Exact | null) => Exact | null {
  const [min, max] = rangeOf(type);
  if (min <= Number.MIN_SAFE_INTEGER) {
    return value => (typeof value === 'bigint' && (value < min || value > max) ? null : value);
  }
  return value => (value === null || value < min || value > max ? null : value);
}

/** DuckDB adds up the two halves of a 128-bit integer as doubles, which can round twice. */
function wideToDouble(value: Exact): number {
  if (typeof value === 'number' || value >> 64n === -1n) {
    return typeof value === 'number' ? value : -Number(-value - 1n) - 1;
  }
  return Number(BigInt.asUintN(64, value)) + Number(value >> 64n) * 2 ** 64;
}

/** Folding the low bits into one keeps the rounding to a double from disturbing the rounding to a float. */
function longToFloat(value: Exact): number {
  if (typeof value === 'number') return Math.fround(value);
  return Math.fround(Number(value & 0xfffn ? (value & ~0xfffn) | 0x800n : value));
}

function exactToFloat(from: Type, bits: 32 | 64): Run {
  const wide = from.kind === 'decimal' ? from.precision > 18 : from.kind === 'int' && from.bits === 128;
  const round = bits === 32 ? Math.fround : (x: number) => x;
  const convert = wide ? (value: Exact) => round(wideToDouble(value)) : bits === 32 ? longToFloat : Number;
  const scale = scaleOf(from);
  if (scale === 0) return convert;
  const unit = powerOfTen(scale);
  const divisor = round(Number(unit));
  const limit = bits === 32 ? 2 ** 24 : 2 ** 53;
  return (value: Exact) =>
    value >= -limit && value <= limit
      ? round(convert(value) / divisor)
      : round(convert(quotient(value, unit)) + round(convert(remainder(value, unit)) / divisor));
}

/** What an integer or decimal is multiplied by to become the other type, if it can never fail. */
export function wideningFactor(from: Type, to: Type): Exact | undefined {
  const shift = scaleOf(to) - scaleOf(from);
  if (shift < 0) return undefined;
  const factor = powerOfTen(shift);
  const [[low, high], [min, max]] = [rangeOf(from), rangeOf(to)];
  return multiply(low, factor) >= min && multiply(high, factor) <= max ? factor : undefined;
}

export function numberCast(from: Type, to: Type): {run: Run; fails?: boolean} {
  if (to.kind === 'float') {
    if (from.kind !== 'float') return {run: exactToFloat(from, to.bits)};
    if (to.bits === 64) return {run: x => x};
    return {run: x => (Number.isFinite(x) && !Number.isFinite(Math.fround(x)) ? null : Math.fround(x)), fails: true};
  }
  const check = checked(to);
  if (from.kind === 'float') {
    const unit = Number(powerOfTen(scaleOf(to)));
    const narrow = from.bits === 32 ? Math.fround : (x: number) => x;
    const round = to.kind === 'int' ? roundHalfEven : (x: number) => narrow(roundHalfAway(x * unit));
    return {run: x => (Number.isFinite(round(x)) ? check(exactFromDouble(round(x))) : null), fails: true};
  }
  const shift = scaleOf(to) - scaleOf(from);
  const factor = powerOfTen(Math.abs(shift));
  if (shift < 0) return {run: x => check(roundDivide(x, factor)), fails: true};
  if (wideningFactor(from, to) === undefined) return {run: x => check(multiply(x, factor)), fails: true};
  return {run: shift === 0 ? x => x : x => multiply(x, factor)};
}
