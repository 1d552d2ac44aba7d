import {CompressionType, compressionRegistry, type Table, tableFromIPC} from 'apache-arrow';
import {decompress as decodeZstandard} from 'fzstd';
import lz4 from 'lz4js';
import {checkChunk, checkFraming, unreadableColumn} from './ipc-checks.js';

const DECODERS = [
  [CompressionType.LZ4_FRAME, lz4.decompress],
  [CompressionType.ZSTD, decodeZstandard]
] as const;

const aligned = (bytes: Uint8Array): Uint8Array => (bytes.byteOffset % 8 === 0 ? bytes : new Uint8Array(bytes));

/** Reads an IPC stream or file, compressed or not. Uncompressed buffers are views of `bytes` if it is aligned. */
export function readIpc(bytes: Uint8Array): Table {
  for (const [type, decode] of DECODERS) {
    if (!compressionRegistry.get(type)?.decode)
      compressionRegistry.set(type, {decode: frame => aligned(decode(frame))});
  }
  let table: Table;
  try {
    checkFraming(bytes);
    table = tableFromIPC(aligned(bytes));
    for (const batch of table.batches) {
      for (const [i, chunk] of batch.data.children.entries()) checkChunk(chunk, table.schema.fields[i].name);
    }
  } catch (cause) {
    throw new Error(`The Arrow data cannot be read: ${unreadableColumn(bytes) ?? (cause as Error).message}`, {cause});
  }
  return table;
}
