import {type Data, type Table, tableFromIPC} from 'apache-arrow';
import {checkContents} from './ipc-checks.js';
import {checkRows, checkSizes} from './ipc-chunks.js';
import {registerCodecs} from './ipc-codecs.js';
import {contentsOf} from './ipc-messages.js';

function eachColumn({schema, batches}: Table, check: (chunks: Data[], name: string) => void): void {
  for (const [i, {name}] of schema.fields.entries()) {
    check(
      batches.map(batch => batch.data.children[i]),
      name
    );
  }
}

/** As `readIpc`, with no pass over the rows. The caller gives a column to `checkRows` before it reads it. */
export function openIpc(bytes: Uint8Array): Table {
  registerCodecs();
  let table: Table;
  try {
    checkContents(contentsOf(bytes));
    table = tableFromIPC(bytes.byteOffset % 8 === 0 ? bytes : new Uint8Array(bytes));
  } catch (cause) {
    const {message} = cause as Error;
    // apache-arrow trips over what no check here foresaw.
    const reason = cause instanceof TypeError || cause instanceof RangeError ? `it is damaged (${message}).` : message;
    throw new Error(`The Arrow data cannot be read: ${reason}`, {cause});
  }
  eachColumn(table, checkSizes);
  return table;
}

/** Reads an IPC stream or file, compressed or not. Uncompressed buffers are views of `bytes` if it is aligned. */
export function readIpc(bytes: Uint8Array): Table {
  const table = openIpc(bytes);
  eachColumn(table, checkRows);
  return table;
}
