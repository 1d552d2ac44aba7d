import type {Column} from '../columns/column.js';
import {type Points, pointsOf} from '../geometry/read.js';
import {isSpatial} from '../types/type.js';

export interface Columns {
  readonly numRows: number;
  column(path: readonly string[]): Column;
}

/** As `table.column`, but a column of points has the fields `x` and `y`, however it is encoded. */
export function columnAt(table: Columns, path: readonly string[]): Column {
  const parent = path.length > 1 ? table.column(path.slice(0, -1)) : undefined;
  return parent && isSpatial(parent.type)
    ? (pointsOf(parent) as Points)[path[path.length - 1] as 'x' | 'y']
    : table.column(path);
}
