import type {Column} from '../columns/column.js';
import {readNumbers} from '../columns/numbers.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import type {Source} from '../data/source.js';
import {type Extent, encodeDegrees, encodePlane, NO_POSITION} from '../layers/fixed-point.js';
import {Selection, wordsFor} from '../selection/selection.js';
import type {PointPosition} from '../spec/positions.js';

/** Two columns, ready to draw. */
export interface Points {
  position: PointPosition;
  columns: readonly Column[];
  fixed: Uint32Array;
  /** On a plot, the values at the edges of the world square, for x and for y. */
  extents: readonly Extent[];
  /** The rows with no position, if there are any. */
  missing?: Selection;
  /** Why nothing can be drawn. */
  problem?: string;
}

function extentOf(column: Column): Extent {
  let least = Infinity;
  let greatest = -Infinity;
  for (let start = 0; start < column.length; start += BLOCK_ROWS) {
    const values = readNumbers(column, start);
    for (let i = 0, count = Math.min(BLOCK_ROWS, column.length - start); i < count; i++) {
      const value = values[i];
      if (value < least && value > -Infinity) least = value;
      if (value > greatest && value < Infinity) greatest = value;
    }
  }
  return [least, greatest];
}

export function nonEmpty([least, greatest]: Extent): Extent {
  if (least > greatest) return [0, 1];
  const margin = least === greatest ? Math.max(1, Math.abs(least) * 1e-9) : 0;
  return [least - margin, greatest + margin];
}

function notDegrees({x, y}: PointPosition, columns: readonly Column[]): string {
  const [across, up] = columns.map(extentOf);
  const within = (extent: Extent, limit: number): boolean => extent.every(value => Math.abs(value) <= limit);
  const range = (extent: Extent): string => extent.map(value => value.toLocaleString('en-US')).join(' to ');
  const remedy =
    within(across, 90) && within(up, 360)
      ? 'They look swapped: exchange lon and lat.'
      : 'If they are projected, convert them to longitude and latitude (EPSG:4326), or pass them as x and y for a plot.';
  return `${x} (${range(across)}) and ${y} (${range(up)}) cannot be degrees of longitude and latitude. ${remedy}`;
}

export function toPoints(position: PointPosition, columns: readonly Column[], source: Source): Points {
  const {length} = columns[0];
  const isMap = position.kind === 'map';
  const known = (column: Column): Extent | undefined =>
    length < source.numRows ? source.extent?.(column.name) : undefined;
  const extents = isMap
    ? []
    : (source.part?.extents ?? columns.map(column => nonEmpty(known(column) ?? extentOf(column))));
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
  const problem = source.part ? source.part.problem : isOffMap ? notDegrees(position, columns) : undefined;
  return {position, columns, fixed, extents, missing: missing.count > 0 ? missing : undefined, problem};
}
