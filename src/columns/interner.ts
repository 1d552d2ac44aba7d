import * as arrow from 'apache-arrow';
import {bitAt} from './bits.js';
import {withRoom} from './growth.js';
import type {Packed} from './variable-width.js';

/** A string's first bytes are compared as four words, with no loop whose end could be mispredicted. */
const HEAD_BYTES = 16;

/** For each length up to HEAD_BYTES, the bits of those words that belong to the string. */
const MASKS = new Int32Array(
  Uint8Array.from({length: (HEAD_BYTES + 1) * HEAD_BYTES}, (_, i) => (i % HEAD_BYTES < i >> 4 ? 255 : 0)).buffer
);

/** Each label's entry holds its four words, its length, its hash, and where its bytes start. */
const ENTRY = 8;

const wordsOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** Numbers distinct byte strings in order of arrival, without making a string of any. */
export class Interner {
  size = 0;
  #used = 0;
  #bytes = new Uint8Array(1024);
  #words = wordsOf(this.#bytes);
  #entries = new Int32Array(256 * ENTRY);
  #slots = new Int32Array(8192).fill(-1);

  /** Writes each string's code. Where `valid` has a clear bit, counting from `bit`, the code is 0. */
  intern({bytes, offsets}: Packed, codes: Uint32Array, valid?: Uint8Array, bit = 0): void {
    // Whole words are read, so the last few strings of a buffer are first copied to where there is room.
    let roomy = codes.length;
    while (roomy > 0 && offsets[roomy - 1] + HEAD_BYTES > bytes.length) roomy--;
    this.#scan(bytes, offsets, codes.subarray(0, roomy), valid, bit);
    if (roomy === codes.length) return;
    const padded = new Uint8Array(2 * HEAD_BYTES);
    padded.set(bytes.subarray(offsets[roomy], offsets[codes.length]));
    const moved = offsets.slice(roomy).map(offset => offset - offsets[roomy]);
    this.#scan(padded, moved, codes.subarray(roomy), valid, bit + roomy);
  }

  #scan(bytes: Uint8Array, offsets: Int32Array, codes: Uint32Array, valid: Uint8Array | undefined, bit: number): void {
    const words = wordsOf(bytes);
    const masks = MASKS;
    let slots = this.#slots;
    let entries = this.#entries;
    for (let i = 0; i < codes.length; i++) {
      if (valid && !bitAt(valid, bit + i)) {
        codes[i] = 0;
        continue;
      }
      const start = offsets[i];
      const length = (offsets[i + 1] - start) | 0;
      const over = (length - HEAD_BYTES) | 0;
      const mask = (HEAD_BYTES + (over & (over >> 31))) << 2;
      const a = words.getInt32(start, true) & masks[mask];
      const b = words.getInt32(start + 4, true) & masks[mask | 1];
      const c = words.getInt32(start + 8, true) & masks[mask | 2];
      const d = words.getInt32(start + 12, true) & masks[mask | 3];
      let hash = Math.imul(a, 0x9e3779b1) ^ Math.imul((b >>> 13) ^ b, 0x85ebca6b);
      hash ^= Math.imul((c >>> 15) ^ c, 0xc2b2ae35) ^ Math.imul((d >>> 17) ^ d, 0x27d4eb2f);
      for (let at = length; at > HEAD_BYTES; at -= 4)
        hash = Math.imul((hash >>> 15) ^ hash ^ words.getInt32(start + at - 4, true), 0x9e3779b1);
      hash = Math.imul((hash >>> 16) ^ hash ^ length, 0x21f0aaad);
      hash ^= hash >>> 15;
      let slot = hash & (slots.length - 1);
      let code = slots[slot];
      for (; code >= 0; code = slots[slot]) {
        const at = code << 3;
        const differs = (entries[at] ^ a) | (entries[at | 1] ^ b) | (entries[at | 2] ^ c) | (entries[at | 3] ^ d);
        if ((differs | (entries[at | 4] ^ length)) === 0 && (over <= 0 || this.#sameRest(at, words, start))) break;
        slot = (slot + 1) & (slots.length - 1);
      }
      if (code < 0) {
        code = this.#add(bytes.subarray(start, start + length), [a, b, c, d, length, hash, this.#used], slot);
        slots = this.#slots;
        entries = this.#entries;
      }
      codes[i] = code;
    }
  }

  #sameRest(entry: number, words: DataView, start: number): boolean {
    const own = this.#entries[entry + 6];
    for (let at = this.#entries[entry + 4]; at > HEAD_BYTES; at -= 4)
      if (words.getInt32(start + at - 4, true) !== this.#words.getInt32(own + at - 4, true)) return false;
    return true;
  }

  #add(label: Uint8Array, entry: number[], slot: number): number {
    const code = this.size++;
    const bytes = withRoom(this.#bytes, this.#used + label.length);
    if (bytes !== this.#bytes) [this.#bytes, this.#words] = [bytes, wordsOf(bytes)];
    bytes.set(label, this.#used);
    this.#used += label.length;
    this.#entries = withRoom(this.#entries, this.size * ENTRY);
    this.#entries.set(entry, code * ENTRY);
    this.#slots[slot] = code;
    if (this.size * 4 > this.#slots.length) this.#rehash();
    return code;
  }

  #rehash(): void {
    const slots = new Int32Array(this.#slots.length * 2).fill(-1);
    for (let code = 0; code < this.size; code++) {
      let slot = this.#entries[code * ENTRY + 5] & (slots.length - 1);
      while (slots[slot] >= 0) slot = (slot + 1) & (slots.length - 1);
      slots[slot] = code;
    }
    this.#slots = slots;
  }

  labels(): arrow.Vector {
    const valueOffsets = new Int32Array(this.size + 1).map((_, code) =>
      code < this.size ? this.#entries[code * ENTRY + 6] : this.#used
    );
    return new arrow.Vector([
      arrow.makeData({type: new arrow.Utf8(), length: this.size, valueOffsets, data: this.#bytes})
    ]);
  }
}
