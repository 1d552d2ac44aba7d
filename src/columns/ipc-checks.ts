/** What apache-arrow's reader lets through in silence, or reports without naming the column. */
import type {Data} from 'apache-arrow';
import type {Field} from 'apache-arrow/fb/field';
import {Message} from 'apache-arrow/fb/message';
import {Schema} from 'apache-arrow/fb/schema';
import {Type} from 'apache-arrow/fb/type';
import {ByteBuffer} from 'flatbuffers';
import {ID} from './schema.js';

const CONTINUATION = -1;
const startsWith = (bytes: Uint8Array, magic: string, at = 0): boolean =>
  [...magic].every((letter, i) => bytes[at + i] === letter.charCodeAt(0));

/** The messages of a stream, or of the stream within a file. */
function* messagesOf(bytes: Uint8Array): Generator<Message> {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  let at = startsWith(bytes, 'ARROW1') ? 8 : 0;
  const advance = (size: number): number => {
    if (size < 0 || at + size > bytes.length) throw new Error('it is cut short, or is not Arrow IPC.');
    at += size;
    return at - size;
  };
  do {
    let size = view.getInt32(advance(4), true);
    if (size === CONTINUATION) size = view.getInt32(advance(4), true);
    if (size === 0) return;
    const message = Message.getRootAsMessage(new ByteBuffer(bytes.subarray(advance(size), at)));
    advance(Number(message.bodyLength()));
    yield message;
  } while (at < bytes.length);
}

export function checkFraming(bytes: Uint8Array): void {
  if (startsWith(bytes, 'PAR1')) throw new Error('it is Parquet, not Arrow IPC.');
  if (startsWith(bytes, 'ARROW1')) {
    if (!startsWith(bytes, 'ARROW1', bytes.length - 6) || bytes.length < 18) throw new Error('the file is cut short.');
  } else if ([...messagesOf(bytes)].length === 0) throw new Error('it holds no schema.');
}

const UNREADABLE = [Type.RunEndEncoded, Type.ListView, Type.LargeListView];

function unreadableType(field: Field): Type | undefined {
  if (UNREADABLE.includes(field.typeType())) return field.typeType();
  const children = Array.from({length: field.childrenLength()}, (_, i) => unreadableType(field.children(i) as Field));
  return children.find(type => type !== undefined);
}

/** Names the first column whose type apache-arrow cannot read, if the schema is intact and has one. */
export function unreadableColumn(bytes: Uint8Array): string | undefined {
  try {
    const schema: Schema = messagesOf(bytes).next().value.header(new Schema());
    for (let i = 0; i < schema.fieldsLength(); i++) {
      const field = schema.fields(i) as Field;
      const type = unreadableType(field);
      if (type)
        return `the column ${field.name()} has the type ${Type[type]}. Cast it to a plain type, or leave it out.`;
    }
  } catch {
    // The reader's own error says more about a damaged schema.
  }
  return undefined;
}

/** Buffers too short for their rows would otherwise read as zeros. */
export function checkChunk(chunk: Data, name: string): void {
  const {length, values, valueOffsets, nullBitmap, children, stride} = chunk;
  const typeId: number = chunk.type.typeId;
  if (length === 0 || typeId === ID.null || typeId === ID.union) return;
  const bytes = Math.ceil(length / 8);
  const needed = valueOffsets ? Number(valueOffsets[length]) : typeId === ID.bool ? bytes : length * stride;
  const holders = values ? [values] : children;
  if (!holders.every(holder => holder.length >= needed) || (chunk.nullCount > 0 && nullBitmap.length < bytes)) {
    throw new Error(`the column ${name} has fewer values than rows.`);
  }
  for (const child of children) checkChunk(child, name);
}
