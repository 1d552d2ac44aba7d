/** Checks of IPC metadata, made before apache-arrow allocates for what it claims. None reads a row. */
import {DictionaryBatch} from 'apache-arrow/fb/dictionary-batch';
import {Endianness} from 'apache-arrow/fb/endianness';
import type {Field} from 'apache-arrow/fb/field';
import type {KeyValue} from 'apache-arrow/fb/key-value';
import {MessageHeader} from 'apache-arrow/fb/message-header';
import {RecordBatch} from 'apache-arrow/fb/record-batch';
import type {Schema} from 'apache-arrow/fb/schema';
import {Type} from 'apache-arrow/fb/type';
import {Union} from 'apache-arrow/fb/union';
import {declaredSize} from './ipc-codecs.js';
import {type Contents, type Framed, times} from './ipc-messages.js';

const IPC_LIMITS = {decompressed: 4 * 2 ** 30, rows: 2 ** 31 - 1, depth: 64} as const;

const UNREADABLE = [Type.RunEndEncoded, Type.ListView, Type.LargeListView];

function checkThat(sound: boolean, part: string): void {
  if (!sound) throw new Error(`${part} is damaged.`);
}

/** Reading it is the check, because the buffer under it is strict. */
function readMetadata(owner: {customMetadataLength(): number; customMetadata(i: number): KeyValue | null}): void {
  for (const entry of times(owner.customMetadataLength(), i => owner.customMetadata(i))) entry.key();
}

/** Gives each column's name, and how many nodes it has in a batch. */
function checkSchema(schema: Schema): {name: string; nodes: number}[] {
  if (schema.endianness() !== Endianness.Little) throw new Error('it is big-endian.');
  readMetadata(schema);
  // Damaged offsets can make fields share their children, so that there are more of them than bytes.
  let room = schema.bb?.capacity() as number;
  const nodesOf = (field: Field, column: string, depth: number): number => {
    checkThat(--room > 0, 'its schema');
    if (depth > IPC_LIMITS.depth) throw new Error(`the limit is ${IPC_LIMITS.depth} levels of nesting in a column.`);
    const type = field.typeType();
    if (UNREADABLE.includes(type)) {
      throw new Error(`the column ${column} has the type ${Type[type]}. Cast it to a plain type, or leave it out.`);
    }
    if (type === Type.Union) field.type(new Union()).typeIdsLength();
    readMetadata(field);
    const inner = times(field.childrenLength(), i => nodesOf(field.children(i) as Field, column, depth + 1));
    return field.dictionary() ? 1 : inner.reduce((sum, nodes) => sum + nodes, 1);
  };
  return times(schema.fieldsLength(), i => schema.fields(i)).map(field => {
    const name = field.name() ?? '';
    return {name, nodes: nodesOf(field, name, 0)};
  });
}

/** Gives the size that the batch's buffers say they decompress to. */
function checkBatch(batch: RecordBatch, {message, body}: Framed): number {
  readMetadata(message);
  for (const node of times(batch.nodesLength(), i => batch.nodes(i))) {
    const [rows, nulls] = [Number(node.length()), Number(node.nullCount())];
    checkThat(nulls >= 0 && nulls <= rows && rows <= IPC_LIMITS.rows, 'the number of rows in a batch');
  }
  const buffers = times(batch.buffersLength(), i => batch.buffers(i));
  const variadic = times(batch.variadicBufferCountsLength(), i => Number(batch.variadicBufferCounts(i)));
  checkThat(
    variadic.every(count => count >= 0 && count <= buffers.length),
    'the list of buffers'
  );
  const compressed = batch.compression() !== null;
  let [end, decompressed] = [0, 0];
  for (const buffer of buffers) {
    const [start, size] = [Number(buffer.offset()), Number(buffer.length())];
    if (size === 0) continue;
    checkThat(start >= end && size > 0 && start + size <= body.length, 'the place of a buffer');
    checkThat(compressed ? size >= 8 : start % 8 === 0, 'the place of a buffer');
    end = start + size;
    if (compressed) decompressed += Math.max(0, declaredSize(body.subarray(start + 8, end)));
  }
  return decompressed;
}

export function checkContents({schema, batches}: Contents): void {
  const columns = checkSchema(schema);
  let [rows, decompressed] = [0, 0];
  for (const framed of batches) {
    const type = framed.message.headerType();
    if (type === MessageHeader.DictionaryBatch) {
      decompressed += checkBatch(framed.message.header(new DictionaryBatch()).data(), framed);
      continue;
    }
    checkThat(type === MessageHeader.RecordBatch, 'the header of a batch');
    const batch: RecordBatch = framed.message.header(new RecordBatch());
    decompressed += checkBatch(batch, framed);
    // apache-arrow would pad a short column with NULLs.
    let node = 0;
    for (const {name, nodes} of columns) {
      checkThat(batch.nodes(node)?.length() === batch.length(), `the number of rows in the column ${name}`);
      node += nodes;
    }
    checkThat(node === batch.nodesLength(), 'the number of columns');
    rows += Number(batch.length());
  }
  if (rows > IPC_LIMITS.rows) throw new Error(`the limit is ${IPC_LIMITS.rows} rows.`);
  if (decompressed > IPC_LIMITS.decompressed) {
    throw new Error(
      `the limit is ${IPC_LIMITS.decompressed / 2 ** 30} GiB decompressed, and it claims ${decompressed} bytes.`
    );
  }
}
