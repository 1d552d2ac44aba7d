import {
  AsyncByteQueue,
  type Data,
  DataType,
  RecordBatchFileWriter,
  RecordBatchStreamWriter,
  type RecordBatchWriter,
  Vector,
  vectorFromArray
} from 'apache-arrow';
import type {Table} from '../columns/table.js';
import type {Selection} from '../selection/selection.js';

/** apache-arrow's own sink merges writes that overlap in memory, which spoils a file whose columns share a buffer. */
class Parts extends AsyncByteQueue {
  readonly written: BlobPart[] = [];

  override write(bytes: Uint8Array): void {
    this.written.push(bytes as Uint8Array<ArrayBuffer>);
  }
}

/** Views share their bytes with rows that were left out, and apache-arrow writes a slice of them wrongly. */
function copyViews({children}: Data): void {
  for (const [i, child] of children.entries()) {
    if (DataType.isStruct(child.type)) copyViews(child);
    if (child.length > 0 && (DataType.isUtf8View(child.type) || DataType.isBinaryView(child.type))) {
      [children[i]] = vectorFromArray([...new Vector([child])], child.type as DataType).data;
    }
  }
}

/** An IPC file, which more tools open, unless a column's dictionary changes between batches: only a stream allows it. */
export function arrowFile(table: Table, selection: Selection): File {
  const rows = table.toArrow(selection.indices());
  for (const batch of rows.batches) copyViews(batch.data);
  const file = (writer: RecordBatchWriter, format: string, name: string): File => {
    const parts = new Parts();
    writer.reset(parts).writeAll(rows);
    return new File(parts.written, name, {type: `application/vnd.apache.arrow.${format}`});
  };
  try {
    return file(new RecordBatchFileWriter(), 'file', 'rows.arrow');
  } catch {
    return file(new RecordBatchStreamWriter(), 'stream', 'rows.arrows');
  }
}
