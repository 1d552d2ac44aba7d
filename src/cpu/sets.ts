import {viewAs} from '../columns/bits.js';
import {elementReader} from '../columns/fixed-width.js';
import {ARRAY_OF, bitsOf, isFloat, type Storage, type Values} from '../columns/storage.js';
import {type Exact, subtract} from '../types/exact.js';
import {kernel, rangeKernel} from './kernels.js';

/** Clears the bits of `live` whose rows are not in the set. */
export type Sieve = (live: Int32Array, words: number, values: Values) => void;

const MAX_DIRECT_SPAN = 2 ** 20;
const MIX = 0x9e3779b1 | 0;

export function storedArray(storage: Storage, values: readonly Exact[]): Values {
  return storage === 'i64' || storage === 'u64'
    ? new ARRAY_OF[storage](values.map(BigInt))
    : new ARRAY_OF[storage](values as number[]);
}

/** Integers that lie close together: a table indexed by their distance from just below the least. */
function directSieve(storage: Storage, members: readonly Exact[], span: number): Sieve {
  const low = (member: Exact): number => Number(BigInt.asIntN(32, BigInt(member)));
  if (bitsOf(storage) <= 16) {
    const table = new Uint8Array(2 ** bitsOf(storage));
    for (const member of members) table[low(member) & (table.length - 1)] = 1;
    const listed = kernel(storage, '', `b[a[#] & ${table.length - 1}]`);
    return (live, words, values) => listed(live, words, 0, values, table);
  }
  const base = (low(members[0]) - 1) | 0;
  const table = new Uint8Array(span + 2);
  for (const member of members) table[(low(member) - base) | 0] = 1;
  const long = bitsOf(storage) === 64;
  const listed = kernel(
    'direct',
    'const {table} = b, base = b.base | 0, size = table.length | 0',
    `x = (a[${long ? '2 * #' : '#'}] - base) | 0, table[x & (((x - size) | 0) >> 31) & ~(x >> 31)]`
  );
  const inRange = rangeKernel(storage, false, false, false);
  const ends = storedArray(storage, [members[0], members[members.length - 1]]);
  const lookup = {base, table};
  return (live, words, values) => {
    if (long) inRange(live, words, 0, values, ends);
    listed(live, words, 0, viewAs(Int32Array, values), lookup);
  };
}

/** Anything else: a sparse table of hashes turns most rows away, and the rest are looked up one by one. */
function hashedSieve(storage: Storage, members: readonly Exact[]): Sieve {
  const long = bitsOf(storage) === 64;
  const bits = Math.min(22, Math.ceil(Math.log2(members.length)) + 7);
  const table = new Uint8Array(2 ** bits);
  const stored = viewAs(Int32Array, storedArray(storage, members));
  // The sign bit is left out, so that -0 hashes as 0 does.
  for (let i = 0; i < members.length; i++) {
    table[Math.imul(long ? stored[2 * i] ^ (stored[2 * i + 1] << 1) : stored[i] << 1, MIX) >>> (32 - bits)] = 1;
  }
  // NaN has many bit patterns.
  if (members.some(Number.isNaN)) table.fill(1);
  const word = long ? 'a[2 * #] ^ (a[2 * # + 1] << 1)' : 'a[#] << 1';
  const hashed = kernel('hash', 'const shift = Math.clz32(b.length) + 1', `b[Math.imul(${word}, ${MIX}) >>> shift]`);
  const set = new Set(members);
  return (live, words, values) => {
    hashed(live, words, 0, viewAs(Int32Array, values), table);
    const read = elementReader(values, storage);
    for (let w = 0; w < words; w++) {
      for (let rest = live[w]; rest !== 0; rest &= rest - 1) {
        if (!set.has(read(w * 32 + 31 - Math.clz32(rest & -rest)))) live[w] ^= rest & -rest;
      }
    }
  };
}

/** `members` ascend. */
export function sieveFor(storage: Storage, members: readonly Exact[]): Sieve {
  if (members.length === 0) return live => live.fill(0);
  const span = isFloat(storage) ? Infinity : Number(subtract(members[members.length - 1], members[0]));
  return span < MAX_DIRECT_SPAN ? directSieve(storage, members, span) : hashedSieve(storage, members);
}
