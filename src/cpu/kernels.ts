/**
 * The leaves' inner loops, in WebAssembly SIMD. Each is assembled once for a storage and a kind of test, and takes its
 * constants from memory, so it stays compiled from one clause to the next.
 */
import {ARRAY_OF, BLOCK_ROWS, bitsOf, isFloat, type Storage, type Values} from '../columns/storage.js';
import type {Range} from '../plan/bounds.js';
import type {Exact} from '../types/exact.js';
import {type Code, floats, i8x16, i32, integers, times, v128, ZEROS} from '../wasm/instructions.js';
import {countUp, increase, kernel, type Local, V128} from '../wasm/kernel.js';
import {copyIn} from '../wasm/memory.js';
import type {Bitmap} from './bitmaps.js';

/** Addresses. The widest block is of 256-bit decimals. */
const [CONSTANTS, LEFT] = [0, 64];
const RIGHT = LEFT + 32 * BLOCK_ROWS;

/** Clears the bits of `live` whose rows fail, or pass if `flip` is -1. */
export type Sieve = (live: Bitmap, flip: number, values: Values, others?: Values) => void;

export function storedArray(storage: Storage, values: readonly Exact[]): Values {
  return storage === 'i64' || storage === 'u64'
    ? new ARRAY_OF[storage](values.map(BigInt))
    : new ARRAY_OF[storage](values as number[]);
}

/** What the test of 16 rows is written with. */
export interface Writer {
  /** The rows' values, in as many vectors as lanes of `bits` call for. */
  load(storage: Storage, bits?: number, stride?: number, address?: number): Code[];
  /** A variable that is set for each 16 rows. */
  define(vector: Code): Local;
  /** A variable that is set once. */
  hoist(vector: Code): Local;
  /** One of the sieve's constants, in every lane. */
  constant(index: number, bits: number): Local;
  /** The address of the sieve's table. */
  table: Local;
}

/** Halves the lanes, which are 0 or -1 or else small, until there are 16 in one vector. */
export const narrowed = (vectors: Code[]): Code =>
  vectors.length === 1
    ? vectors[0]
    : narrowed(times(vectors.length / 2, i => i8x16.narrow_s(vectors[2 * i], vectors[2 * i + 1])));

/** `test` gives the lanes of 16 rows, in order: -1 where the row passes or, if `inverted`, where it fails. */
export function sieve(
  key: string,
  constants: ArrayBufferView,
  inverted: boolean,
  test: (writer: Writer) => Code[],
  tableAddress = (): number => 0
): Sieve {
  const run = kernel(key, locals => {
    const [live, flip, table] = locals.parameters;
    const [row, setup, body] = [locals.add(), [] as Code[], [] as Code[]];
    const variable = (where: Code[], value: Code): Local => {
      const local = locals.add(V128);
      where.push(local.set(value));
      return local;
    };
    const lanes = test({
      table,
      define: vector => variable(body, vector),
      hoist: vector => variable(setup, vector),
      constant: (index, bits) => variable(setup, integers(bits).load_splat(CONSTANTS + (index * bits) / 8, 0)),
      load(storage, bits = bitsOf(storage), stride = 1, address = LEFT) {
        const [own, count] = [bitsOf(storage), 128 / bits];
        const size = (own / 8) * stride;
        const at = i32.mul(row, size);
        return times(bits / 8, i => {
          const first = address + i * count * size;
          let vector = v128.load(first, at);
          for (let lane = 1; stride > 1 && lane < count; lane++)
            vector = integers(own).load_lane(first + lane * size, at, vector, lane);
          for (let width = 2 * own; width <= bits; width *= 2)
            vector = integers(width)[storage[0] === 'i' ? 'extend_low_s' : 'extend_low_u'](vector);
          return vector;
        });
      }
    });
    const passing = i32.xor(i8x16.bitmask(narrowed(lanes)), flip);
    const store = i32.store16(0, live, i32.and(i32.load16_u(0, live), passing));
    return [setup, countUp(row, BLOCK_ROWS, 16, body, store, increase(live, 2)), row];
  });
  return (live, flip, values, others) => {
    copyIn(CONSTANTS, constants);
    copyIn(LEFT, values);
    if (others) copyIn(RIGHT, others);
    run(live, inverted ? ~flip : flip, tableAddress());
  };
}

const signBit = (storage: Storage): bigint => 1n << BigInt(bitsOf(storage) - 1);
const wrapped = (storage: Storage, values: bigint[]): Values =>
  storedArray(storage, bitsOf(storage) === 64 ? values : values.map(Number));

/** The range is not empty. */
export function rangeSieve(storage: Storage, [low, high]: Range, stride = 1): Sieve {
  const bits = bitsOf(storage);
  if (!isFloat(storage)) {
    // With the range moved to start at the least signed value, one comparison finds the rows outside it.
    const shift = signBit(storage) - BigInt(low);
    const {add, gt_s} = integers(bits);
    return sieve(`range ${bits} ${stride}`, wrapped(storage, [shift, BigInt(high) + shift]), true, writer => {
      const [by, top] = [writer.constant(0, bits), writer.constant(1, bits)];
      return writer.load(storage, bits, stride).map(x => gt_s(add(x, by), top));
    });
  }
  // NaN is above everything, so a range that reaches it is found by the rows that fail.
  const form = Number.isNaN(low) ? 'NaN' : Number.isNaN(high) ? 'from' : 'between';
  const {eq, lt, le} = floats(bits);
  return sieve(`${form} ${storage}`, storedArray(storage, [low, high]), form !== 'between', writer => {
    const [from, to] = [writer.constant(0, bits), writer.constant(1, bits)];
    return writer
      .load(storage)
      .map(x => (form === 'NaN' ? eq(x, x) : form === 'from' ? lt(x, from) : v128.and(le(from, x), le(x, to))));
  });
}

export type Order = '=' | '<' | '<=';

/** NaN equals itself and is above everything. */
export function compareFloatLanes(op: Order, x: Code, y: Code, bits: number): Code {
  const {eq, ne, le} = floats(bits);
  if (op === '=') return v128.or(eq(x, y), v128.and(ne(x, x), ne(y, y)));
  return op === '<' ? v128.andnot(eq(x, x), le(y, x)) : v128.or(le(x, y), ne(y, y));
}

export function compareSieve(op: Order, left: Storage, right: Storage): Sieve {
  const widest = Math.max(bitsOf(left), bitsOf(right));
  const bits = left[0] === right[0] ? widest : Math.min(64, 2 * widest);
  const {eq, gt_s, shl} = integers(bits);
  return sieve(`${left} ${op} ${right}`, new Int32Array(), op === '<=' && !isFloat(left), writer => {
    // Lanes compare as signed, which unsigned ones do once their top bits are flipped.
    const top = writer.hoist(shl(v128.not(ZEROS), bits - 1));
    const signed = (x: Code): Code => (left[0] + right[0] === 'uu' ? v128.xor(x, top) : x);
    const ys = writer.load(right, bits, 1, RIGHT).map(signed);
    return writer.load(left, bits).map((lanes, i) => {
      const [x, y] = [signed(lanes), ys[i]];
      if (isFloat(left)) return compareFloatLanes(op, x, y, bits);
      return op === '=' ? eq(x, y) : op === '<' ? gt_s(y, x) : gt_s(x, y);
    });
  });
}
