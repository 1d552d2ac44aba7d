/** Finds the messages of an IPC stream or file, and refuses framing from which apache-arrow would read too few rows. */
import type {Block} from 'apache-arrow/fb/block';
import {Footer} from 'apache-arrow/fb/footer';
import {Message} from 'apache-arrow/fb/message';
import {MessageHeader} from 'apache-arrow/fb/message-header';
import {Schema} from 'apache-arrow/fb/schema';
import {ByteBuffer} from 'flatbuffers';

export interface Framed {
  message: Message;
  body: Uint8Array;
  /** Where it starts and ends in the bytes. */
  start: number;
  end: number;
}

export interface Contents {
  schema: Schema;
  /** Of rows and of dictionaries. */
  batches: Framed[];
}

const CONTINUATION = -1;
const MAGIC = 'ARROW1';
const CUT_SHORT = 'it is cut short, or is not Arrow IPC.';

export const times = <T>(count: number, item: (index: number) => T | null): T[] =>
  Array.from({length: count}, (_, index) => item(index) as T);

/** The plain one reads zeros past its end, and believes any length. */
class StrictBuffer extends ByteBuffer {
  override readInt32(at: number): number {
    if (at < 0 || at + 4 > this.capacity()) throw new Error('its metadata is damaged.');
    return super.readInt32(at);
  }

  override __vector_len(at: number): number {
    const length = super.__vector_len(at);
    if (length < 0 || length > this.capacity()) throw new Error('its metadata is damaged.');
    return length;
  }
}

function partOf(bytes: Uint8Array, start: number, size: number): Uint8Array {
  if (start < 0 || size < 0 || start + size > bytes.length) throw new Error(CUT_SHORT);
  return bytes.subarray(start, start + size);
}

const intAt = (bytes: Uint8Array, at: number): number => new ByteBuffer(partOf(bytes, at, 4)).readInt32(0);
const saysAt = (bytes: Uint8Array, at: number, magic: string): boolean =>
  [...magic].every((letter, i) => bytes[at + i] === letter.charCodeAt(0));

/** Undefined at the mark that ends a stream. */
function messageAt(bytes: Uint8Array, start: number): Framed | undefined {
  const at = start + (intAt(bytes, start) === CONTINUATION ? 8 : 4);
  const size = intAt(bytes, at - 4);
  if (size === 0) return undefined;
  const message = Message.getRootAsMessage(new StrictBuffer(partOf(bytes, at, size)));
  const body = partOf(bytes, at + size, Number(message.bodyLength()));
  return {message, body, start, end: at + size + body.length};
}

/** Only padding and the mark that ends a stream may lie outside the messages. */
function checkGap(bytes: Uint8Array, start: number, end: number): void {
  if (partOf(bytes, start, end - start).some((byte, i) => byte !== 0 && (byte !== 0xff || i >= 4))) {
    throw new Error('it holds bytes that belong to no batch. It is damaged, or is several streams joined.');
  }
}

function streamContents(bytes: Uint8Array): Contents {
  const messages: Framed[] = [];
  let at = 0;
  while (at < bytes.length) {
    const framed = messageAt(bytes, at);
    if (!framed) break;
    messages.push(framed);
    at = framed.end;
  }
  // The format lets a writer leave out the closing mark, but none stops before the rows that it has announced.
  if (at === bytes.length && messages.at(-1)?.message.headerType() !== MessageHeader.RecordBatch)
    throw new Error(CUT_SHORT);
  checkGap(bytes, at, bytes.length);
  const [first, ...batches] = messages;
  if (first?.message.headerType() !== MessageHeader.Schema || first.body.length > 0)
    throw new Error('it holds no schema.');
  return {schema: first.message.header(new Schema()), batches};
}

/** Where a file's batches start: after a copy of the schema, if there is one. Unknown if that has no frame. */
function schemaEnd(bytes: Uint8Array): number | undefined {
  let at = 8;
  while (intAt(bytes, at) === 0) at += 8;
  if (intAt(bytes, at) !== CONTINUATION) return undefined;
  const first = messageAt(bytes, at);
  return first?.message.headerType() === MessageHeader.Schema ? first.end : at;
}

function fileContents(bytes: Uint8Array): Contents {
  if (!saysAt(bytes, bytes.length - MAGIC.length, MAGIC)) throw new Error('the file is cut short.');
  const footerEnd = bytes.length - MAGIC.length - 4;
  const footerStart = footerEnd - intAt(bytes, footerEnd);
  const footer = Footer.getRootAsFooter(new StrictBuffer(partOf(bytes, footerStart, footerEnd - footerStart)));
  const listed =
    (type: MessageHeader) =>
    (block: Block): Framed => {
      const framed = messageAt(bytes, Number(block.offset()));
      if (framed?.message.headerType() !== type) throw new Error('its footer points at no batch.');
      return framed;
    };
  const batches = [
    ...times(footer.dictionariesLength(), i => footer.dictionaries(i)).map(listed(MessageHeader.DictionaryBatch)),
    ...times(footer.recordBatchesLength(), i => footer.recordBatches(i)).map(listed(MessageHeader.RecordBatch))
  ].sort((a, b) => a.start - b.start);
  let at = schemaEnd(bytes);
  for (const {start, end} of [...batches, {start: footerStart, end: footerEnd}]) {
    checkGap(bytes, at ?? start, start);
    at = end;
  }
  return {schema: footer.schema() as Schema, batches};
}

export function contentsOf(bytes: Uint8Array): Contents {
  return saysAt(bytes, 0, MAGIC) ? fileContents(bytes) : streamContents(bytes);
}
