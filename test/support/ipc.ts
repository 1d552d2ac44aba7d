import {MessageHeader} from 'apache-arrow';
import {RecordBatch} from 'apache-arrow/fb/record-batch';
import {contentsOf} from '../../src/columns/ipc-messages.js';

/** Views of the buffers of the first batch of rows, to damage them through. */
export function buffersOf(bytes) {
  const {message, body} = contentsOf(bytes).batches.find(
    ({message}) => message.headerType() === MessageHeader.RecordBatch
  );
  const batch = message.header(new RecordBatch());
  return Array.from({length: batch.buffersLength()}, (_, i) => batch.buffers(i)).map(
    buffer => new DataView(body.buffer, body.byteOffset + Number(buffer.offset()), Number(buffer.length()))
  );
}
