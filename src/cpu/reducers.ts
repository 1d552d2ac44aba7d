/** Reduces each block of a number to a few values, which have the same aggregate as its rows. */
import {BLOCK_ROWS, blockRoom} from '../columns/storage.js';
import {countBits, type Selection} from '../selection/selection.js';
import {exactFromDouble} from '../types/exact.js';
import {compareFloats} from '../types/order.js';
import type {Type, Value} from '../types/type.js';
import {f64x2, i64x2} from '../wasm/doubles.js';
import {type Code, times, v128} from '../wasm/instructions.js';
import {countUp, kernel, type Local, type Locals, V128} from '../wasm/kernel.js';
import {copyIn, heap} from '../wasm/memory.js';
import {countSet, intersectWords, withRows} from './bitmaps.js';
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
    // With its fraction cleared it is a power of two, or 0 below the normal doubles, whose totals are all exact.
    pivot.set(i64x2.shl(i64x2.shr_u(i64x2.load_splat(PIVOT, 0), 52), 52)),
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

/** Doubles whose true total is that of the values. Undefined if one is near enough to overflow. */
function exactParts(values: Float64Array): number[] | undefined {
  const [doubles, parts] = [new Float64Array(heap().bytes.buffer, 0, VALUES / 8), [0]];
  const results = doubles.subarray(RESULTS / 8);
  copyIn(VALUES, values);
  kernel('greatest size', greatestSize)(values.byteLength);
  // Sizes pass over NaN, so there is always one round, whose total shows it.
  let size = Math.max(results[2], results[3], Number.MIN_VALUE);
  if (size > 2 ** 900) return undefined;
  while (size > 0) {
    doubles[PIVOT / 8] = size * 4 * BLOCK_ROWS;
    kernel('extract', extract)(values.byteLength);
    parts.push(results[0] + results[1]);
    size = Math.max(results[2], results[3]);
  }
  return parts;
}

function zeroOthers(values: Float64Array, kept: Int32Array): void {
  for (let w = 0; w < kept.length; w++)
    for (let bits = ~kept[w]; bits !== 0; bits &= bits - 1) values[w * 32 + 31 - Math.clz32(bits & -bits)] = 0;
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
  const isAll = rows.count === rows.length;
  return start => {
    const chosen = rows.words.subarray(start / 32, start / 32 + kept.length);
    if (reduces === 'count' && loop.isTotal)
      return [isAll ? Math.min(BLOCK_ROWS, rows.length - start) : countBits(chosen)];
    if (!loop(start, values, kept)) return undefined;
    const count = withRows(0, (bitmap, words) => {
      words.set(chosen);
      intersectWords(bitmap, kept);
      kept.set(words.subarray(0, kept.length));
      return countSet(bitmap);
    });
    if (reduces === 'count') return [count];
    if (count === 0) return [];
    if (reduces !== 'sum') return extreme(values, kept, reduces === 'min' ? -1 : 1);
    if (count < values.length) zeroOthers(values, kept);
    const parts = exactParts(values);
    return type.kind === 'float' ? parts : parts?.map(exactFromDouble);
  };
}
