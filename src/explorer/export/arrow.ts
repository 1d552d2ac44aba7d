import {tableToIPC} from 'apache-arrow';
import type {Table} from '../../columns/table.js';
import type {Selection} from '../../selection/selection.js';

/** An IPC file, which more tools open, unless a column's dictionary changes between batches: only a stream allows it. */
export function arrowFile(table: Table, selection: Selection): File {
  const rows = table.toArrow(selection.indices());
  const file = (format: 'file' | 'stream', name: string): File =>
    new File([tableToIPC(rows, format) as Uint8Array<ArrayBuffer>], name, {
      type: `application/vnd.apache.arrow.${format}`
    });
  try {
    return file('file', 'rows.arrow');
  } catch {
    return file('stream', 'rows.arrows');
  }
}
