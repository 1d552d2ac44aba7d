import {RecordBatchReader, type Schema} from 'apache-arrow';

/** Reads no further than the first message of an IPC stream. */
export function readSchema({buffer, byteOffset, byteLength}: ArrayBufferView): Schema {
  return RecordBatchReader.from(new Uint8Array(buffer, byteOffset, byteLength)).open().schema;
}
