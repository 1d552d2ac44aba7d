/** Moves a constant to a column's stored values: which of them compare with it in a given way. */
import {bitsOf, isFloat, type Storage} from '../columns/storage.js';
import {add, ceilDivide, type Exact, exactFromDouble, floorDivide, multiply, subtract} from '../types/exact.js';
import {compareFloats} from '../types/order.js';
import {type IntType, int, rangeOf} from '../types/type.js';
import {saturates, type View} from './inputs.js';

/** Both ends included. */
export type Range = [low: Exact, high: Exact];

export const EMPTY: Range = [1, 0];

/** Every value of the storage. */
export function fullRange(storage: Storage): Range {
  return isFloat(storage)
    ? [-Infinity, Number.NaN]
    : rangeOf(int(bitsOf(storage) as IntType['bits'], storage[0] === 'i'));
}

export function isEmpty([low, high]: Range): boolean {
  return typeof low === 'number' && typeof high === 'number' ? compareFloats(low, high) > 0 : low > high;
}

const scratch = new DataView(new ArrayBuffer(8));

/** The next float above or below a finite or infinite one, where NaN follows infinity. */
function adjacent(value: number, storage: Storage, step: 1 | -1): number {
  if (value === 0) return step * (storage === 'f32' ? 2 ** -149 : Number.MIN_VALUE);
  const outward = value > 0 ? step : -step;
  if (storage === 'f32') {
    scratch.setFloat32(0, value);
    scratch.setInt32(0, scratch.getInt32(0) + outward);
    return scratch.getFloat32(0) + 0;
  }
  scratch.setFloat64(0, value);
  scratch.setBigInt64(0, scratch.getBigInt64(0) + BigInt(outward));
  return scratch.getFloat64(0) + 0;
}

/** The least stored float that is at least (or above) `limit`. */
function floatThreshold(storage: Storage, limit: number, strict: boolean): number | undefined {
  if (Number.isNaN(limit)) return strict ? undefined : limit;
  const nearest = (storage === 'f32' ? Math.fround(limit) : limit) + 0;
  return nearest > limit || (nearest === limit && !strict) ? nearest : adjacent(nearest, storage, 1);
}

/** The same for integers that are rounded to floats: found by bisection, with the casts themselves. */
function roundedThreshold({input, factor, roundings}: View, limit: number, strict: boolean): Exact {
  const seen = (stored: Exact): number =>
    roundings.reduce<number>((x, run) => run(x) as number, multiply(stored, factor) as number);
  const passes = (stored: Exact): boolean => compareFloats(seen(stored), limit) >= Number(strict);
  const [min, max] = fullRange(input.storage);
  let [below, above] = [subtract(min, 1), add(max, 1)];
  const guess = Math.round(limit / seen(1));
  const probes = Number.isFinite(guess) ? [guess - 2, guess + 2].map(exactFromDouble) : [];
  while (subtract(above, below) > 1) {
    const probe = probes.pop() ?? floorDivide(add(below, above), 2);
    if (probe <= below || probe >= above) continue;
    if (passes(probe)) above = probe;
    else below = probe;
  }
  return above;
}

/** The least stored integer that is at least (or above) `limit`. It may lie outside the storage's range. */
function integerThreshold(view: View, limit: Exact, strict: boolean): Exact {
  if (view.roundings.length > 0) return roundedThreshold(view, limit as number, strict);
  return strict ? add(floorDivide(limit, view.factor), 1) : ceilDivide(limit, view.factor);
}

export interface Limit {
  value: Exact;
  strict?: boolean;
}

/** The stored values between two limits. Undefined if that depends on values that saturation has lost. */
export function storedRange(view: View, from: Limit | undefined, to: Limit | undefined): Range | undefined {
  const {storage} = view.input;
  const [min, max] = fullRange(storage);
  let range: Range;
  if (isFloat(storage)) {
    const low = from ? floatThreshold(storage, from.value as number, from.strict === true) : min;
    const past = to && floatThreshold(storage, to.value as number, !to.strict);
    if (low === undefined || past === -Infinity) return EMPTY;
    range = [low, past === undefined ? max : Number.isNaN(past) ? Infinity : adjacent(past, storage, -1)];
  } else {
    const low = from && integerThreshold(view, from.value, from.strict === true);
    const past = to && integerThreshold(view, to.value, !to.strict);
    if (saturates(view.type) && [low, past].some(edge => edge !== undefined && (edge <= min || edge > max)))
      return undefined;
    range = [low !== undefined && low > min ? low : min, past !== undefined && past <= max ? subtract(past, 1) : max];
  }
  return isEmpty(range) ? EMPTY : range;
}
