import * as arrow from 'apache-arrow';
import {bitAt, wordsOf} from './bits.js';
import {withRoom} from './growth.js';
import {ShortStrings} from './short-strings.js';
import {BLOCK_ROWS} from './storage.js';
import type {Packed} from './variable-width.js';

/** Numbers distinct byte strings in order of arrival, without making a string of any. */
export class Interner {
  size = 0;
  #bytes = new Uint8Array(1024);
  #words = wordsOf(this.#bytes);
  #offsets = new Int32Array(256);
  #hashes = new Int32Array(256);
  #slots = new Int32Array(4096).fill(-1);
  #rows = 0;
  /** Worth its megabyte only past the first block. */
  #cache: ShortStrings | undefined;

  /** Writes the codes of at most a block of strings. Where `valid` has a clear bit, from `bit` on, any code may be. */
  intern(strings: Packed, codes: Uint32Array, valid?: Uint8Array, bit = 0): void {
    const {bytes, offsets} = strings;
    const words = wordsOf(bytes);
    const codeOf = (i: number): number | undefined =>
      valid && !bitAt(valid, bit + i) ? undefined : this.codeOf(bytes, words, offsets[i], offsets[i + 1]);
    this.#rows += codes.length;
    if (this.#rows > BLOCK_ROWS) this.#cache ??= new ShortStrings();
    if (this.#cache) this.#cache.look(strings, codes, codeOf);
    else for (let i = 0; i < codes.length; i++) codes[i] = codeOf(i) ?? 0;
  }

  /** `words` views the same memory as `bytes`. */
  codeOf(bytes: Uint8Array, words: DataView, start: number, end: number): number {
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
