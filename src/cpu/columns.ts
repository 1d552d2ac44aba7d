import type {Column} from '../columns/column.js';
import {coordinateColumn} from '../geometry/read.js';
import {isSpatial} from '../types/type.js';

export interface Columns {
  readonly numRows: number;
  column(path: readonly string[]): Column;
}

/** As `table.column`, but a column of points has its coordinates as fields, however it is encoded. */
export function columnAt(table: Columns, path: readonly string[]): Column {
  const parent = path.length > 1 ? table.column(path.slice(0, -1)) : undefined;
  return parent && isSpatial(parent.type) ? coordinateColumn(parent, path[path.length - 1]) : table.column(path);
}
