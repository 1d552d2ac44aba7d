import * as arrow from 'apache-arrow';
import {bitAt, wordsOf} from './bits.js';
import {withRoom} from './growth.js';
import {BLOCK_ROWS} from './storage.js';
import type {Packed} from './variable-width.js';

/** Each entry of the cache holds four words, a length and a code. */
const CACHE_BITS = 13;
const cache = new Int32Array(8 << CACHE_BITS);
let cacheOwner: object | undefined;
const misses = new Int32Array(BLOCK_ROWS + 1);

/**
 * Looks strings of 1 to 16 bytes up in the cache, and lists the rest in `misses`. Four overlapping words cover such
 * a string, so this loop has no loop, call or doubtful branch within it. With `remember`, it writes entries instead.
 */
function consult(
  words: DataView,
  offsets: Int32Array,
  codes: Uint32Array,
  from: number,
  to: number,
  remember: boolean
): number {
  let missed = 0;
  for (let i = from; i < to; i++) {
    const start = offsets[i];
    const length = (offsets[i + 1] - start) | 0;
    const last = (start + length - 4) | 0;
    const inner = (length >> 1) & 12 & ((length - 17) >> 31);
    const spare = ((4 - length) & ((length - 4) >> 31)) << 3;
    const a = words.getInt32(start, true) << spare;
    const b = words.getInt32((start + inner) | 0, true) << spare;
    const c = words.getInt32((last - inner) | 0, true) >> spare;
    const d = words.getInt32(last, true) >> spare;
    const hash = Math.imul(a ^ (c >>> 5), 0x9e3779b1) + Math.imul(d ^ (b >>> 3) ^ length, 0x85ebca6b);
    const at = (hash >>> (32 - CACHE_BITS)) << 3;
    if (remember) {
      cache[at] = a;
      cache[at | 1] = b;
      cache[at | 2] = c;
      cache[at | 3] = d;
      cache[at | 4] = length;
      cache[at | 5] = codes[i];
    }
    const differs =
      (cache[at] ^ a) | (cache[at | 1] ^ b) | (cache[at | 2] ^ c) | (cache[at | 3] ^ d) | (cache[at | 4] ^ length);
    codes[i] = cache[at | 5];
    if ((differs | ((length - 1) >> 31)) !== 0) misses[missed++] = i;
  }
  return missed;
}

/** Numbers distinct byte strings in order of arrival, without making a string of any. */
export class Interner {
  size = 0;
  #bytes = new Uint8Array(1024);
  #words = wordsOf(this.#bytes);
  #offsets = new Int32Array(256);
  #hashes = new Int32Array(256);
  #slots = new Int32Array(4096).fill(-1);
  readonly #token = {};

  /** Writes the codes of at most a block of strings. Where `valid` has a clear bit, from `bit` on, any code may be. */
  intern({bytes, offsets}: Packed, codes: Uint32Array, valid?: Uint8Array, bit = 0): void {
    if (cacheOwner !== this.#token) cache.fill(0);
    cacheOwner = this.#token;
    const words = wordsOf(bytes);
    // Whole words are read, which a string at either end of the buffer has no room for.
    let [from, to] = [0, codes.length];
    while (from < to && offsets[from] < 4) from++;
    while (from < to && offsets[to] + 4 > bytes.length) to--;
    const find = (i: number): void => {
      const isNull = valid && !bitAt(valid, bit + i);
      codes[i] = isNull ? 0 : this.#codeOf(bytes, words, offsets[i], offsets[i + 1]);
      const length = offsets[i + 1] - offsets[i];
      if (!isNull && i >= from && i < to && length > 0 && length <= 16) consult(words, offsets, codes, i, i + 1, true);
    };
    for (let i = 0; i < from; i++) find(i);
    for (let i = 0, missed = consult(words, offsets, codes, from, to, false); i < missed; i++) find(misses[i]);
    for (let i = to; i < codes.length; i++) find(i);
  }

  #codeOf(bytes: Uint8Array, words: DataView, start: number, end: number): number {
    let hash = end - start;
    let at = start;
    for (; at + 4 <= end; at += 4) hash = Math.imul((hash >>> 15) ^ hash ^ words.getInt32(at, true), 0x9e3779b1);
    for (; at < end; at++) hash = Math.imul(hash ^ bytes[at], 0x01000193);
    hash ^= hash >>> 15;
    const slots = this.#slots;
    for (let slot = hash & (slots.length - 1); ; slot = (slot + 1) & (slots.length - 1)) {
      const code = slots[slot];
      if (code < 0) return this.#add(bytes.subarray(start, end), hash, slot);
      const shift = this.#offsets[code] - start;
      if (this.#offsets[code + 1] - shift !== end) continue;
      for (at = start; at + 4 <= end && words.getInt32(at, true) === this.#words.getInt32(at + shift, true); ) at += 4;
      while (at < end && bytes[at] === this.#bytes[at + shift]) at++;
      if (at === end) return code;
    }
  }

  #add(label: Uint8Array, hash: number, slot: number): number {
    const code = this.size++;
    const start = this.#offsets[code];
    this.#bytes = withRoom(this.#bytes, start + label.length);
    if (this.#words.buffer !== this.#bytes.buffer) this.#words = wordsOf(this.#bytes);
    this.#offsets = withRoom(this.#offsets, this.size + 1);
    this.#hashes = withRoom(this.#hashes, this.size);
    this.#bytes.set(label, start);
    this.#offsets[code + 1] = start + label.length;
    this.#hashes[code] = hash;
    this.#slots[slot] = code;
    if (this.size * 4 > this.#slots.length) this.#rehash();
    return code;
  }

  #rehash(): void {
    const slots = new Int32Array(this.#slots.length * 2).fill(-1);
    for (let code = 0; code < this.size; code++) {
      let slot = this.#hashes[code] & (slots.length - 1);
      while (slots[slot] >= 0) slot = (slot + 1) & (slots.length - 1);
      slots[slot] = code;
    }
    this.#slots = slots;
  }

  labels(): arrow.Vector {
    const valueOffsets = this.#offsets.subarray(0, this.size + 1);
    return new arrow.Vector([
      arrow.makeData({type: new arrow.Utf8(), length: this.size, valueOffsets, data: this.#bytes})
    ]);
  }
}
