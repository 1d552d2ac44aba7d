/** Brings a column's chunks to one list of labels, so that a test on it runs once for each label. */
import * as arrow from 'apache-arrow';
import type {Value} from '../types/type.js';
import {bitAt, validityOf} from './bits.js';
import {decodeChunk} from './decode.js';
import {valuesOf} from './fixed-width.js';
import {withRoom} from './growth.js';
import {layoutOf} from './layout.js';
import {BLOCK_ROWS} from './storage.js';
import {take} from './take.js';
import {type Packed, packed} from './variable-width.js';

type Codes = Uint8Array | Uint16Array | Uint32Array;

const codesFor = (labels: number, length: number): Codes =>
  new (labels <= 2 ** 8 ? Uint8Array : labels <= 2 ** 16 ? Uint16Array : Uint32Array)(length);

/** The chunk's rows and NULLs, with these codes for its values. */
function coded(chunk: arrow.Data, codes: Codes, labels: arrow.Vector): arrow.Data {
  const type = new arrow.Dictionary(
    labels.type,
    new arrow.Int(false, (codes.BYTES_PER_ELEMENT * 8) as 8) as arrow.Uint8
  );
  return new arrow.Data(
    type,
    chunk.offset,
    chunk.length,
    chunk.nullCount,
    [undefined, codes as Uint8Array, chunk.nullBitmap],
    [],
    labels
  );
}

/** Numbers distinct byte strings in order of arrival, without making a string of any. */
class Interner {
  size = 0;
  #bytes = new Uint8Array(1024);
  #offsets = new Int32Array(256);
  #hashes = new Int32Array(256);
  #slots = new Int32Array(4096).fill(-1);

  codeOf(source: Uint8Array, start: number, end: number): number {
    let hash = end - start;
    for (let at = start; at < end; at++) hash = Math.imul(hash ^ source[at], 0x01000193);
    hash ^= hash >>> 15;
    const slots = this.#slots;
    const bytes = this.#bytes;
    const offsets = this.#offsets;
    for (let slot = hash & (slots.length - 1); ; slot = (slot + 1) & (slots.length - 1)) {
      const code = slots[slot];
      if (code < 0) return this.#add(source.subarray(start, end), hash, slot);
      const shift = offsets[code] - start;
      if (offsets[code + 1] - shift !== end) continue;
      let at = start;
      while (at < end && source[at] === bytes[at + shift]) at++;
      if (at === end) return code;
    }
  }

  #add(label: Uint8Array, hash: number, slot: number): number {
    const code = this.size++;
    const start = this.#offsets[code];
    this.#bytes = withRoom(this.#bytes, start + label.length);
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

const SAMPLES = 4096;

/** Whether plain text is worth coding, judged by how often a spread-out sample meets a value twice. */
export function repeats(chunks: readonly arrow.Data[], length: number): boolean {
  if (length <= SAMPLES) return true;
  const interner = new Interner();
  const step = length / SAMPLES;
  let [next, sampled] = [0, 0];
  for (const chunk of chunks) {
    for (; next < chunk.length; next += step) {
      if (!chunk.getValid(Math.floor(next))) continue;
      const {bytes, offsets} = packed(chunk, Math.floor(next), Math.floor(next) + 1);
      interner.codeOf(bytes, offsets[0], offsets[1]);
      sampled++;
    }
    next -= chunk.length;
  }
  return interner.size <= sampled * 0.75;
}

function internBlock(
  interner: Interner,
  {bytes, offsets}: Packed,
  valid: Uint8Array | undefined,
  bit: number,
  codes: Uint32Array
): void {
  for (let i = 0; i < codes.length; i++) {
    codes[i] = valid && !bitAt(valid, bit + i) ? 0 : interner.codeOf(bytes, offsets[i], offsets[i + 1]);
  }
}

function codeText(chunks: readonly arrow.Data[]): arrow.Data[] {
  const interner = new Interner();
  const scratch = new Uint32Array(BLOCK_ROWS);
  let codes = codesFor(
    0,
    chunks.reduce((rows, chunk) => rows + chunk.length, 0)
  );
  let next = 0;
  const starts = chunks.map(chunk => {
    for (let from = 0; from < chunk.length; from += BLOCK_ROWS) {
      const block = scratch.subarray(0, chunk.length - from);
      internBlock(interner, packed(chunk, from, from + block.length), validityOf(chunk), chunk.offset + from, block);
      if (interner.size > 2 ** (8 * codes.BYTES_PER_ELEMENT)) {
        const narrow = codes.subarray(0, next);
        codes = codesFor(interner.size, codes.length);
        codes.set(narrow);
      }
      codes.set(block, next);
      next += block.length;
    }
    return next - chunk.length;
  });
  const labels = interner.labels();
  return chunks.map((chunk, i) => coded(chunk, codes.subarray(starts[i], starts[i] + chunk.length), labels));
}

/** Equal for equal values, as the key of a Map. */
export function groupKey(value: Value): unknown {
  if (typeof value !== 'object' || value === null) return value;
  return JSON.stringify(value, (_, part) => (typeof part === 'bigint' || typeof part === 'number' ? `#${part}` : part));
}

function mergeDictionaries(chunks: readonly arrow.Data[]): arrow.Data[] {
  const codeOf = new Map<unknown, number>();
  const parts: arrow.Data[] = [];
  const recodings = new Map<arrow.Data, number[]>();
  const labelChunks = (chunk: arrow.Data): readonly arrow.Data[] => (chunk.dictionary as arrow.Vector).data;
  for (const part of new Set(chunks.flatMap(labelChunks))) {
    const fresh: number[] = [];
    const recode = (label: Value, i: number): number => {
      const key = Object.is(label, -0) ? '-0' : groupKey(label);
      if (!codeOf.has(key)) {
        codeOf.set(key, codeOf.size);
        fresh.push(i);
      }
      return codeOf.get(key) as number;
    };
    recodings.set(part, decodeChunk(part).map(recode));
    if (fresh.length > 0 || parts.length === 0) parts.push(take(part, Uint32Array.from(fresh)));
  }
  const labels = new arrow.Vector(parts);
  const flattened = new Map<unknown, number[]>();
  return chunks.map(chunk => {
    const recoding =
      flattened.get(chunk.dictionary) ?? labelChunks(chunk).flatMap(part => recodings.get(part) as number[]);
    flattened.set(chunk.dictionary, recoding);
    const old = valuesOf(chunk);
    const codes = codesFor(codeOf.size, chunk.length);
    for (let i = 0; i < codes.length; i++) codes[i] = recoding[old[i] as number] ?? 0;
    return coded(chunk, codes, labels);
  });
}

/** The same rows, as codes of one width into one list of labels. Chunks that already are so stay as they are. */
export function withSharedLabels(given: readonly arrow.Data[]): {
  chunks: readonly arrow.Data[];
  labels: readonly arrow.Data[];
} {
  const plain = codeText(given.filter(chunk => !chunk.dictionary)).reverse();
  let chunks = given.map(chunk => (chunk.dictionary ? chunk : (plain.pop() as arrow.Data)));
  const last = (): readonly arrow.Data[] => chunks[chunks.length - 1]?.dictionary?.data ?? [];
  // A dictionary that grew by deltas starts with all the earlier ones.
  const fits = (chunk: arrow.Data): boolean =>
    layoutOf(chunk.type).storage === layoutOf(chunks[0].type).storage &&
    (chunk.dictionary as arrow.Vector).data.every((part, i) => part === last()[i]);
  if (!chunks.every(fits)) chunks = mergeDictionaries(chunks);
  return {chunks, labels: last()};
}
