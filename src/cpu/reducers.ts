/** Reduces each block of a number to a few values, which have the same aggregate as its rows. */
import {BLOCK_ROWS, blockRoom} from '../columns/storage.js';
import {countBits, type Selection} from '../selection/selection.js';
import {exactFromDouble} from '../types/exact.js';
import {compareFloats} from '../types/order.js';
import type {Type, Value} from '../types/type.js';
import {f64x2, i64x2} from '../wasm/doubles.js';
import {type Code, times, v128} from '../wasm/instructions.js';
import {countUp, kernel, type Local, type Locals, V128} from '../wasm/kernel.js';
import {copyIn, copyOut} from '../wasm/memory.js';
import type {VectorLoop} from './vector/loop.js';

/** Addresses. */
const [PIVOT, RESULTS, VALUES] = [0, 64, 256];
const CHAINS = 4;

/**
 * Splits each value into a multiple of the pivot's last bit and a rest, which it leaves in the value's place. If the
 * pivot is far enough above them all, no step rounds, so the total of the multiples is exact (Rump, Ogita and Oishi).
 * It also finds the size of the greatest rest.
 */
function extract(locals: Locals): Code {
  const [bytes] = locals.parameters;
  const [at, pivot, x, part] = [locals.add(), ...times(3, () => locals.add(V128))];
  const [totals, sizes] = times(2, () => times(CHAINS, () => locals.add(V128)));
  const step = (i: number): Code => [
    x.set(v128.load(VALUES + 16 * i, at)),
    part.set(f64x2.sub(f64x2.add(pivot, x), pivot)),
    totals[i].set(f64x2.add(totals[i], part)),
    x.set(f64x2.sub(x, part)),
    sizes[i].set(f64x2.pmax(sizes[i], f64x2.abs(x))),
    v128.store(VALUES + 16 * i, at, x)
  ];
  return [
    pivot.set(i64x2.load_splat(PIVOT, 0)),
    countUp(at, bytes, 16 * CHAINS, times(CHAINS, step)),
    v128.store(
      RESULTS,
      0,
      (totals as Code[]).reduce((a, b) => f64x2.add(a, b))
    ),
    v128.store(
      RESULTS + 16,
      0,
      (sizes as Code[]).reduce((a, b) => f64x2.pmax(a, b))
    ),
    at
  ];
}

function greatestSize(locals: Locals): Code {
  const [bytes] = locals.parameters;
  const [at, sizes] = [locals.add(), times(CHAINS, () => locals.add(V128))];
  const step = (size: Local, i: number): Code => size.set(f64x2.pmax(size, f64x2.abs(v128.load(VALUES + 16 * i, at))));
  return [
    countUp(at, bytes, 16 * CHAINS, sizes.map(step)),
    v128.store(
      RESULTS + 16,
      0,
      (sizes as Code[]).reduce((a, b) => f64x2.pmax(a, b))
    ),
    at
  ];
}

/** The greatest that is not above `size`, or 0 below the normal doubles. `2 ** n` is not exact in every engine. */
function powerOfTwoBelow(size: number): number {
  const double = Float64Array.of(size);
  new BigInt64Array(double.buffer)[0] &= -1n << 52n;
  return double[0];
}

/** Doubles whose true total is that of the values. Undefined if one is near enough to overflow. */
function exactParts(values: Float64Array): number[] | undefined {
  const [results, parts] = [new Float64Array(4), [0]];
  copyIn(VALUES, values);
  kernel('greatest size', greatestSize)(values.byteLength);
  copyOut(RESULTS, results);
  // Sizes pass over NaN, so there is always one round, whose total shows it.
  let size = Math.max(results[2], results[3], Number.MIN_VALUE);
  if (size > 2 ** 900) return undefined;
  while (size > 0) {
    copyIn(PIVOT, Float64Array.of(powerOfTwoBelow(size * 4 * BLOCK_ROWS)));
    kernel('extract', extract)(values.byteLength);
    copyOut(RESULTS, results);
    parts.push(results[0] + results[1]);
    size = Math.max(results[2], results[3]);
  }
  return parts;
}

function extreme(values: Float64Array, kept: Int32Array, sign: number): Value[] {
  let best: number | undefined;
  for (let w = 0; w < kept.length; w++) {
    for (let bits = kept[w]; bits !== 0; bits &= bits - 1) {
      const value = values[w * 32 + 31 - Math.clz32(bits & -bits)];
      if (best === undefined || (!(value * sign <= best * sign) && compareFloats(value, best) * sign > 0)) best = value;
    }
  }
  return best === undefined ? [] : [best];
}

/** `loop` gives doubles. The result is undefined for a block whose rows must be taken one by one. */
export function blockReducer(
  reduces: string,
  type: Type,
  loop: VectorLoop,
  rows: Selection
): (start: number) => Value[] | undefined {
  const values = new Float64Array(blockRoom(rows.length));
  const kept = new Int32Array(values.length / 32);
  return start => {
    if (!loop(start, values, kept)) return undefined;
    const chosen = rows.words.subarray(start / 32, start / 32 + kept.length);
    for (let w = 0; w < kept.length; w++) kept[w] &= w < chosen.length ? chosen[w] : 0;
    if (reduces === 'min' || reduces === 'max') return extreme(values, kept, reduces === 'min' ? -1 : 1);
    const count = countBits(kept);
    if (reduces === 'count') return [count];
    if (count === 0) return [];
    for (let w = 0; count < values.length && w < kept.length; w++)
      for (let bits = ~kept[w]; bits !== 0; bits &= bits - 1) values[w * 32 + 31 - Math.clz32(bits & -bits)] = 0;
    const parts = exactParts(values);
    return type.kind === 'float' ? parts : parts?.map(exactFromDouble);
  };
}
