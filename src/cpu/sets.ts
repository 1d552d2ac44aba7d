/** Tests of membership. Each finds a row's bit in a bitmap. */
import {viewAs} from '../columns/bits.js';
import {elementReader} from '../columns/fixed-width.js';
import {bitsOf, isFloat, type Storage} from '../columns/storage.js';
import {type Exact, subtract} from '../types/exact.js';
import {type Code, i8x16, i32x4, times, v128, ZEROS} from '../wasm/instructions.js';
import {resident} from '../wasm/memory.js';
import {intersect, withCopy, wordsAt} from './bitmaps.js';
import {narrowed, rangeSieve, type Sieve, sieve, storedArray, type Writer} from './kernels.js';

const MAX_DIRECT_SPAN = 2 ** 20;
const MIX = 0x9e3779b1 | 0;

/** `bytes` has each row's byte of the bitmap, and `places` its bit there. Gives -1 where that bit is clear. */
function isClear({hoist}: Writer, bytes: Code, places: Code): Code {
  const powers = hoist(i32x4.shuffle(i32x4.splat(0x08040201), i32x4.splat(0x80402010 | 0), [0, 4, 0, 4]));
  return i8x16.eq(v128.and(bytes, i8x16.swizzle(powers, places)), ZEROS);
}

/** The same from 32-bit indices. There is no instruction to gather, so the bytes are loaded one by one. */
function gather(writer: Writer, given: Code[]): Code[] {
  const indices = given.map(writer.define);
  const [table, seven] = [writer.hoist(i32x4.splat(writer.table)), writer.hoist(i32x4.splat(7))];
  const quarters = indices.map((index, i) => {
    const addresses = writer.define(i32x4.add(i32x4.shr_u(index, 3), table));
    let bytes = ZEROS;
    for (let lane = 0; lane < 4; lane++)
      bytes = i8x16.load_lane(0, i32x4.extract_lane(addresses, lane), bytes, 4 * i + lane);
    return bytes;
  });
  const places = narrowed(indices.map(index => v128.and(index, seven)));
  return [
    isClear(
      writer,
      quarters.reduce((a, b) => v128.or(a, b)),
      places
    )
  ];
}

/** The low or the high 32 bits of each row. */
function wordsOf({load}: Writer, storage: Storage, high = 0): Code[] {
  if (bitsOf(storage) < 64) return load(storage, 32);
  const pairs = load(storage);
  return times(4, i => i32x4.shuffle(pairs[2 * i], pairs[2 * i + 1], [high, high + 2, high + 4, high + 6]));
}

/** Passes the rows for which `bits` has bit `value - base`, where a value is taken as its low 32 bits. */
export function bitmapSieve(storage: Storage, bits: Int32Array, base = 0): Sieve {
  // Rows out of range read the zeros at the end.
  const table = new Int32Array(bits.length + 8);
  table.set(bits);
  const test = (writer: Writer): Code[] => {
    const {hoist, define, constant} = writer;
    if (bitsOf(storage) > 8) {
      const [first, size] = [constant(0, 32), constant(1, 32)];
      return gather(
        writer,
        wordsOf(writer, storage).map(x => i32x4.min_u(i32x4.sub(x, first), size))
      );
    }
    // All 256 bits fit in two vectors.
    const index = define(i8x16.sub(writer.load(storage)[0], constant(0, 8)));
    const byte = define(i8x16.shr_u(index, 3));
    const half = (at: number): Code =>
      i8x16.swizzle(hoist(v128.load(at, writer.table)), i8x16.sub(byte, hoist(i8x16.splat(at))));
    return [isClear(writer, v128.or(half(0), half(16)), v128.and(index, hoist(i8x16.splat(7))))];
  };
  return sieve(`bitmap ${storage}`, Int32Array.of(base, bits.length * 32), true, test, () => resident(table));
}

function setBit(bits: Int32Array, index: number): void {
  bits[index >>> 5] |= 1 << index;
}

/** Makes a sieve of two steps, each of which clears the rows that fail it. */
const inSteps =
  (first: Sieve, second: Sieve): Sieve =>
  (live, flip, values) =>
    withCopy(live, found => {
      first(found, 0, values);
      second(found, 0, values);
      intersect(live, found, flip);
    });

/** Integers that lie close together: a bit for each distance from the least. */
function directSieve(storage: Storage, members: readonly Exact[], span: number): Sieve {
  const bits = new Int32Array((span >> 5) + 1);
  for (const member of members) setBit(bits, Number(subtract(member, members[0])));
  const listed = bitmapSieve(storage, bits, Number(BigInt.asIntN(32, BigInt(members[0]))));
  return bitsOf(storage) < 64 ? listed : inSteps(rangeSieve(storage, [members[0], members.at(-1) as Exact]), listed);
}

/** Anything else: a sparse bitmap of hashes turns most rows away, and the rest are looked up one by one. */
function hashedSieve(storage: Storage, members: readonly Exact[]): Sieve {
  const long = bitsOf(storage) === 64;
  const shift = 32 - Math.min(24, Math.ceil(Math.log2(members.length)) + 9);
  const table = new Int32Array(2 ** (27 - shift));
  const stored = viewAs(Int32Array, storedArray(storage, members));
  // The sign bit is left out, so that -0 hashes as 0 does.
  for (let i = 0; i < members.length; i++)
    setBit(table, Math.imul(long ? stored[2 * i] ^ (stored[2 * i + 1] << 1) : stored[i] << 1, MIX) >>> shift);
  // NaN has many bit patterns.
  if (members.some(Number.isNaN)) table.fill(-1);
  const test = (writer: Writer): Code[] => {
    const [mix, by] = [writer.hoist(i32x4.splat(MIX)), i32x4.extract_lane(writer.constant(0, 32), 0)];
    const lows = wordsOf(writer, storage);
    const words = wordsOf(writer, storage, 1).map((high, i) => v128.xor(i32x4.shl(high, 1), long ? lows[i] : ZEROS));
    return gather(
      writer,
      words.map(word => i32x4.shr_u(i32x4.mul(word, mix), by))
    );
  };
  const set = new Set(members);
  const hashed = sieve(`hash ${long}`, Int32Array.of(shift), true, test, () => resident(table));
  return inSteps(hashed, (found, _, values) => {
    const [live, read] = [wordsAt(found), elementReader(values, storage)];
    for (let w = 0; w < live.length; w++) {
      for (let rest = live[w]; rest !== 0; rest &= rest - 1) {
        if (!set.has(read(w * 32 + 31 - Math.clz32(rest & -rest)))) live[w] ^= rest & -rest;
      }
    }
  });
}

/** There is at least one member, and they ascend. */
export function setSieve(storage: Storage, members: readonly Exact[]): Sieve {
  const span = isFloat(storage) ? Infinity : Number(subtract(members.at(-1) as Exact, members[0]));
  return span < Math.max(MAX_DIRECT_SPAN, 128 * members.length)
    ? directSieve(storage, members, span)
    : hashedSieve(storage, members);
}
