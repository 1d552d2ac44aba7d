import type {Data} from 'apache-arrow';
import {bitAt, validityOf, viewAs} from './bits.js';
import {ID} from './schema.js';

/** Byte strings that lie end to end: string `i` is `bytes[offsets[i], offsets[i + 1])`. */
export interface Packed {
  bytes: Uint8Array;
  offsets: Int32Array;
}

export const VIEW_BYTES = 16;
export const INLINE_BYTES = 12;

/** A view, or a copy where the chunk's offsets are 64 bits wide. Entry `to` is included. */
export function offsetsOf(chunk: Data, from: number, to: number): Int32Array {
  const offsets = chunk.valueOffsets as Int32Array | BigInt64Array;
  if (offsets.BYTES_PER_ELEMENT === 4) return (offsets as Int32Array).subarray(from, to + 1);
  const words = viewAs(Int32Array, offsets);
  const narrow = new Int32Array(to - from + 1);
  for (let i = from; i <= to; i++) narrow[i - from] = words[2 * i];
  if (words[2 * to + 1] !== 0 || words[2 * to] < 0) throw new RangeError('A chunk of a column may hold at most 2 GiB.');
  return narrow;
}

function packViews(chunk: Data, from: number, to: number): Packed {
  const views = viewAs(Uint8Array, chunk.values);
  const fields = new DataView(views.buffer, views.byteOffset, views.byteLength);
  const valid = validityOf(chunk);
  const offsets = new Int32Array(to - from + 1);
  for (let i = from; i < to; i++) {
    offsets[i - from + 1] =
      offsets[i - from] + (valid && !bitAt(valid, chunk.offset + i) ? 0 : fields.getInt32(i * VIEW_BYTES, true));
  }
  const bytes = new Uint8Array(offsets[to - from]);
  for (let i = from; i < to; i++) {
    const [start, end] = [offsets[i - from], offsets[i - from + 1]];
    const inline = end - start <= INLINE_BYTES;
    const source = inline ? views : chunk.variadicBuffers[fields.getInt32(i * VIEW_BYTES + 8, true)];
    const shift = (inline ? i * VIEW_BYTES + 4 : fields.getInt32(i * VIEW_BYTES + 12, true)) - start;
    for (let at = start; at < end; at++) bytes[at] = source[at + shift];
  }
  return {bytes, offsets};
}

/** Rows `[from, to)` of a text or binary chunk. Only the view types are copied. */
export function packed(chunk: Data, from: number, to: number): Packed {
  const {typeId} = chunk.type;
  if (typeId === ID.utf8View || typeId === ID.binaryView) return packViews(chunk, from, to);
  if (typeId !== ID.fixedBinary) return {bytes: chunk.values, offsets: offsetsOf(chunk, from, to)};
  return {bytes: chunk.values, offsets: new Int32Array(to - from + 1).map((_, i) => (from + i) * chunk.stride)};
}

const decoder = new TextDecoder('utf-8', {ignoreBOM: true});

/** Decodes all the strings in one call and cuts the result up, which is many times faster than a call for each. */
export function decodeAll({bytes, offsets}: Packed): string[] {
  const count = offsets.length - 1;
  const base = offsets[0];
  const all = decoder.decode(bytes.subarray(base, offsets[count]));
  const texts = new Array<string>(count);
  const ascii = all.length === offsets[count] - base;
  if (all.includes('\ufffd')) {
    // Invalid bytes, as may lie under a NULL, would throw the count of characters off.
    for (let i = 0; i < count; i++) texts[i] = decoder.decode(bytes.subarray(offsets[i], offsets[i + 1]));
    return texts;
  }
  for (let i = 0, start = 0; i < count; i++) {
    let end = start + offsets[i + 1] - offsets[i];
    if (!ascii) {
      for (let at = offsets[i]; at < offsets[i + 1]; at++)
        end += Number(bytes[at] >= 0xf0) - Number(bytes[at] >>> 6 === 2);
    }
    texts[i] = all.slice(start, end);
    start = end;
  }
  return texts;
}
