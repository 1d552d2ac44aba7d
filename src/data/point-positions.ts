import type {Column} from '../columns/column.js';
import {readNumbers} from '../columns/numbers.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import {inOneGo} from '../cpu/work.js';
import {type Extent, encodeDegrees, encodePlane, NO_POSITION} from '../layers/fixed-point.js';
import {Selection, wordsFor} from '../selection/selection.js';
import type {Rows} from './rows.js';
import {extentOf} from './summary.js';

/** Two columns, ready to draw. */
export interface Points {
  columns: readonly Column[];
  /** x and y of each row, in fixed point across the world square. */
  fixed: Uint32Array;
  /** On a plot, the values at the edges of the world square, for x and for y. On a map, none. */
  extents: readonly Extent[];
  /** The rows with no position, if there are any. */
  missing?: Selection;
  /** Why nothing can be drawn. */
  problem?: string;
}

/** An extent that an axis can span: one value gets a margin, and none gets 0 to 1. */
export function nonEmpty([least, greatest]: Extent): Extent {
  if (least > greatest) return [0, 1];
  const margin = least === greatest ? Math.max(1, Math.abs(least) * 1e-9) : 0;
  return [least - margin, greatest + margin];
}

function notDegrees(columns: readonly Column[]): string {
  const [across, up] = columns.map(column => inOneGo(extentOf(column)));
  const within = (extent: Extent, limit: number): boolean => extent.every(value => Math.abs(value) <= limit);
  const range = (extent: Extent): string => extent.map(value => value.toLocaleString('en-US')).join(' to ');
  const remedy =
    within(across, 90) && within(up, 360)
      ? 'They look swapped: exchange lon and lat.'
      : 'If they are projected, convert them to longitude and latitude (EPSG:4326), or pass them as x and y for a plot.';
  const [x, y] = columns.map(({name}) => name);
  return `${x} (${range(across)}) and ${y} (${range(up)}) cannot be degrees of longitude and latitude. ${remedy}`;
}

/** While a column loads, its source may already know the extent of all of it, so that the axes need not move. */
function axisOf(column: Column, {source, isComplete}: Rows): Extent {
  return nonEmpty((isComplete ? undefined : source.extent?.(column.name)) ?? inOneGo(extentOf(column)));
}

export function toPoints(isMap: boolean, columns: readonly Column[], rows: Rows): Points {
  const {length} = columns[0];
  const extents = isMap ? [] : (rows.whole?.axes ?? columns.map(column => axisOf(column, rows)));
  const fixed = new Uint32Array(length * 2);
  const words = new Int32Array(wordsFor(length));
  let outOfRange = 0;
  for (let start = 0; start < length; start += BLOCK_ROWS) {
    const count = Math.min(BLOCK_ROWS, length - start);
    const [xs, ys] = columns.map(column => readNumbers(column, start));
    if (isMap) encodeDegrees(xs, ys, count, fixed, start);
    else encodePlane([xs, ys], extents, count, fixed, start);
    for (let row = start; row < start + count; row++) {
      if (fixed[row * 2] !== NO_POSITION) continue;
      words[row >>> 5] |= 1 << row;
      if (Number.isFinite(xs[row - start] + ys[row - start])) outOfRange++;
    }
  }
  const missing = new Selection(words, length);
  // A few such rows are bad data, and only lack a position. Most of them means the wrong units.
  const isOffMap = outOfRange > length - missing.count;
  const problem = rows.whole ? rows.whole.problem : isOffMap ? notDegrees(columns) : undefined;
  return {columns, fixed, extents, missing: missing.count > 0 ? missing : undefined, problem};
}
