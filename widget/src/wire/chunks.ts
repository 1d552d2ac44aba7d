import type {Data} from 'apache-arrow';
import {FixedPoint} from '../../../src/columns/fixed-point.js';
import {readIpc} from '../../../src/columns/ipc.js';
import type {ChunkHeader, Pull} from './protocol.js';
import type {Part, Wire} from './wire.js';

/** Turns an IPC stream of one column into that column's arrays. */
export type Decode = (bytes: Uint8Array) => Promise<readonly Data[]>;

const MAX_TRIES = 3;

export const decodeHere: Decode = async bytes => readIpc(bytes).getChildAt(0)?.data ?? [];

/** Aligned, as Arrow's buffers must be. */
function joined(parts: readonly Uint8Array[]): Uint8Array {
  if (parts.length === 1 && parts[0].byteOffset % 8 === 0) return parts[0];
  const bytes = new Uint8Array(parts.reduce((total, part) => total + part.length, 0));
  let at = 0;
  for (const part of parts) {
    bytes.set(part, at);
    at += part.length;
  }
  return bytes;
}

function checksumOf({buffer, byteOffset, length}: Uint8Array): number {
  const words = new Int32Array(buffer, byteOffset, length >>> 2);
  let sum = length;
  for (let i = 0; i < words.length; i++) sum = (sum + words[i]) | 0;
  return sum >>> 0;
}

/**
 * Joins an answer's parts, of which the first may be `known`, and checks them. A changed value would decode like any
 * other. So might parts from before and after an append, which can differ.
 */
export async function fetchIntact(pull: (part: number) => Promise<Part>, known?: Part): Promise<Part> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const {header, bytes: first} = (tries === 0 && known) || (await pull(0));
    const parts = [first];
    while (parts.length < header.parts) parts.push((await pull(parts.length)).bytes);
    const bytes = joined(parts);
    if (header.checksum === undefined || header.checksum === checksumOf(bytes)) return {header, bytes};
  }
  throw new Error(`Its bytes were changed or cut short between the kernel and the page, ${MAX_TRIES} times running.`);
}

/** Only a compressed chunk goes to `decompress`. */
export async function fetchChunk(
  wire: Wire,
  chunk: Omit<Pull, 'type' | 'part'>,
  decompress: Decode
): Promise<{header: ChunkHeader; arrays: readonly Data[]}> {
  const {header, bytes} = await fetchIntact(part => wire.pull({type: 'pull', ...chunk, part}));
  const arrays = await (header.compressed ? decompress : decodeHere)(bytes);
  const rows = arrays.reduce((total, {length}) => total + length, 0);
  if (rows !== chunk.end - chunk.start) throw new Error(`A chunk has ${rows} rows, not ${chunk.end - chunk.start}.`);
  const {fixed} = header;
  return {header, arrays: fixed ? arrays.map(array => array.clone(new FixedPoint(fixed.offset, fixed.step))) : arrays};
}
