import type {Data} from 'apache-arrow';
import {bitAt, validityOf} from './bits.js';
import type {Column} from './column.js';
import {decodeRows} from './decode.js';
import {decodeAll, type Packed, packed} from './variable-width.js';

/** Past this share of hits, decoding every row at once is cheaper than picking them out. */
const MAX_SHARE = 1 / 4;

/** The strings in which the needle starts, by one search through all their bytes at once. */
function hitsOf({bytes, offsets}: Packed, needle: Uint8Array): number[] | undefined {
  const count = offsets.length - 1;
  const last = needle.length - 1;
  const end = offsets[count];
  const heads = Math.imul(needle[0], 0x01010101);
  const tails = Math.imul(needle[last], 0x01010101);
  const words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const hits: number[] = [];
  let row = 0;
  for (let at = offsets[0] + last; at < end; ) {
    // Four places at a time, while none has both the needle's first byte and its last.
    for (; at + 4 <= end; at += 4) {
      const differences = (words.getInt32(at, true) ^ tails) | (words.getInt32(at - last, true) ^ heads);
      if ((((differences - 0x01010101) | 0) & ~differences & 0x80808080) !== 0) break;
    }
    let matched = 0;
    while (matched <= last && bytes[at - last + matched] === needle[matched]) matched++;
    if (matched <= last || at >= end) {
      at++;
      continue;
    }
    while (offsets[row + 1] <= at - last) row++;
    if (hits.push(row) > count * MAX_SHARE) return undefined;
    at = offsets[row + 1] + last;
  }
  return hits;
}

function decodeHits({bytes, offsets}: Packed, hits: readonly number[]): string[] {
  const ends = new Int32Array(hits.length + 1);
  for (const [i, row] of hits.entries()) ends[i + 1] = ends[i] + offsets[row + 1] - offsets[row];
  const gathered = new Uint8Array(ends[hits.length]);
  for (const [i, row] of hits.entries()) {
    for (let to = ends[i], from = offsets[row]; to < ends[i + 1]; to++) gathered[to] = bytes[from++];
  }
  return decodeAll({bytes: gathered, offsets: ends});
}

/**
 * Reads plain text for a test that fails wherever `part` does not occur. Most such rows come back as the
 * empty string, and are never decoded. The result is reused by the next call.
 */
export function searcher(column: Column, part: string): (start: number, end: number) => (string | null)[] {
  const needle = new TextEncoder().encode(part);
  let texts: (string | null)[] = [];
  const visit = (chunk: Data, from: number, to: number, at: number): void => {
    const strings = packed(chunk, from, to);
    const hits = hitsOf(strings, needle);
    const found = hits ? decodeHits(strings, hits) : decodeRows(chunk, from, to);
    for (let i = 0; i < found.length; i++) texts[at + (hits ? hits[i] : i)] = found[i] as string;
    const valid = validityOf(chunk);
    if (valid) for (let i = from; i < to; i++) if (!bitAt(valid, chunk.offset + i)) texts[at + i - from] = null;
  };
  return (start, end) => {
    if (texts.length < end - start) texts = new Array(end - start);
    texts.fill('');
    column.rows.each(start, end, visit);
    return texts;
  };
}
