import {type Data, Float64, makeData} from 'apache-arrow';
import {readIpc} from '../../src/columns/ipc.js';
import type {ChunkHeader, Pull} from './protocol.js';
import type {Wire} from './wire.js';

/** Turns an IPC stream of one column into that column's arrays. */
export type Decode = (bytes: Uint8Array) => Promise<readonly Data[]>;

const NO_VALUE = 2 ** 32 - 1;

export const decodeHere: Decode = async bytes => readIpc(bytes).getChildAt(0)?.data ?? [];

function fromFixed({values, length}: Data, {offset, step}: {offset: number; step: number}): Data {
  const steps = values as Uint32Array;
  const data = new Float64Array(length);
  for (let row = 0; row < length; row++) data[row] = steps[row] === NO_VALUE ? Number.NaN : offset + steps[row] * step;
  return makeData({type: new Float64(), length, data});
}

function joined(parts: readonly Uint8Array[]): Uint8Array {
  if (parts.length === 1) return parts[0];
  const bytes = new Uint8Array(parts.reduce((total, part) => total + part.length, 0));
  let at = 0;
  for (const part of parts) {
    bytes.set(part, at);
    at += part.length;
  }
  return bytes;
}

/** Fetches a chunk's parts in turn. Only a compressed chunk goes to `decompress`. */
export async function fetchChunk(
  wire: Wire,
  chunk: Omit<Pull, 'type' | 'part'>,
  decompress: Decode
): Promise<{header: ChunkHeader; arrays: readonly Data[]}> {
  const {header, bytes} = await wire.pull({type: 'pull', ...chunk, part: 0});
  const parts = [bytes];
  while (parts.length < header.parts) parts.push((await wire.pull({type: 'pull', ...chunk, part: parts.length})).bytes);
  const arrays = await (header.compressed ? decompress : decodeHere)(joined(parts));
  const rows = arrays.reduce((total, {length}) => total + length, 0);
  if (rows !== chunk.end - chunk.start) throw new Error(`A chunk has ${rows} rows, not ${chunk.end - chunk.start}.`);
  const {fixed} = header;
  return {header, arrays: fixed ? arrays.map(array => fromFixed(array, fixed)) : arrays};
}
