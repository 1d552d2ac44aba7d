/** Brings a column's chunks to one list of labels, so that a test on it runs once for each label. */
import * as arrow from 'apache-arrow';
import type {Value} from '../types/type.js';
import {validityOf, wordsOf} from './bits.js';
import {decodeChunk} from './decode.js';
import {valuesOf} from './fixed-width.js';
import {Interner} from './interner.js';
import {layoutOf} from './layout.js';
import {BLOCK_ROWS} from './storage.js';
import {take} from './take.js';
import {packed} from './variable-width.js';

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
      interner.codeOf(bytes, wordsOf(bytes), offsets[0], offsets[1]);
      sampled++;
    }
    next -= chunk.length;
  }
  return interner.size <= sampled * 0.75;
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
      interner.intern(packed(chunk, from, from + block.length), block, validityOf(chunk), chunk.offset + from);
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
