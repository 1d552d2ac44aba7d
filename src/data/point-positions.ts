import type {Column} from '../columns/column.js';
import {readNumbers} from '../columns/numbers.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import {inOneGo} from '../cpu/work.js';
import {type Extent, encodeDegrees, encodePlane, NO_POSITION} from '../layers/fixed-point.js';
import {nonEmpty, type PlotAxis, toDrawn, withBands} from '../scales/axis.js';
import {Selection, wordsFor} from '../selection/selection.js';
import {isPlainColumn} from '../spec/channels.js';
import type {Axis} from '../spec/positions.js';
import type {Rows} from './rows.js';
import {extentOf, keysOf, rankedValues} from './summary.js';

/** Two columns, ready to draw. */
export interface Points {
  columns: readonly Column[];
  /** x and y of each row, in fixed point across the world square. */
  fixed: Uint32Array;
  /** A map has none. */
  axes?: readonly PlotAxis[];
  /** The rows with no position, if there are any. */
  missing?: Selection;
  /** Why nothing can be drawn. */
  problem?: string;
}

function notDegrees(columns: readonly Column[]): string {
  const [across, up] = columns.map(column => inOneGo(extentOf(column)));
  const within = (extent: Extent, limit: number): boolean => extent.every(value => Math.abs(value) <= limit);
  const range = (extent: Extent): string => extent.map(value => value.toLocaleString('en-US')).join(' to ');
  const remedy =
    within(across, 90) && within(up, 360)
      ? 'They look swapped: exchange lon and lat.'
      : 'If they are projected, give their system as crs, convert them to longitude and latitude (EPSG:4326), or pass them as x and y for a plot.';
  const [x, y] = columns.map(({name}) => name);
  return `${x} (${range(across)}) and ${y} (${range(up)}) cannot be degrees of longitude and latitude. ${remedy}`;
}

/** Gives the drawn numbers of a block of rows. They hold until the next call. */
function readerOf(column: Column, axis?: Axis & Pick<PlotAxis, 'bands'>): (start: number) => Float64Array {
  if (!axis || axis.scale === 'linear') return start => readNumbers(column, start);
  if (!axis.bands) return start => readNumbers(column, start).map(value => toDrawn(axis, value));
  const places = new Map(axis.bands.map((label, place) => [label, place]));
  const {read, values} = keysOf(column);
  return start => Float64Array.from(read(start), key => places.get(values[key] as string) ?? Number.NaN);
}

/** While a column loads, its source may already know the extent of all of it, so that the axes need not move. */
function measured(axis: Axis, column: Column, {source, isComplete}: Rows): PlotAxis {
  if (axis.scale === 'band') return withBands(axis, inOneGo(rankedValues(column)));
  const known = !isComplete && axis.scale === 'linear' && isPlainColumn(axis) ? source.extent?.(axis.name) : undefined;
  return {...axis, extent: nonEmpty(known ?? inOneGo(extentOf(column, readerOf(column, axis))))};
}

/** With no `plot` axes, the columns are degrees. */
export function toPoints(columns: readonly Column[], rows: Rows, plot?: readonly Axis[]): Points {
  const {length} = columns[0];
  const axes = plot && (rows.whole?.axes ?? plot.map((axis, i) => measured(axis, columns[i], rows)));
  const extents = axes?.map(({extent}) => extent);
  const readers = columns.map((column, i) => readerOf(column, axes?.[i]));
  const fixed = new Uint32Array(length * 2);
  const words = new Int32Array(wordsFor(length));
  let outOfRange = 0;
  for (let start = 0; start < length; start += BLOCK_ROWS) {
    const count = Math.min(BLOCK_ROWS, length - start);
    const [xs, ys] = readers.map(read => read(start));
    if (extents) encodePlane([xs, ys], extents, count, fixed, start);
    else encodeDegrees(xs, ys, count, fixed, start);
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
  return {columns, fixed, axes, missing: missing.count > 0 ? missing : undefined, problem};
}
