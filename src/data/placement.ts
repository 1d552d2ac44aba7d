/** Where a table's rows are drawn on the world square. */
import {Bounds} from '../camera/bounds.js';
import type {Column} from '../columns/column.js';
import {readNumbers} from '../columns/numbers.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import type {Table} from '../columns/table.js';
import {computedColumn} from '../frame/columns.js';
import {densify} from '../geometry/great-circles.js';
import {pointsOf, readShapes} from '../geometry/read.js';
import {LINE, POINT, POLYGON, type Shapes} from '../geometry/shapes.js';
import {type Figures, isDegrees, isDrawn, toFigures} from '../layers/figures.js';
import {LAST_STEP, NO_POSITION, STEPS, WORLD} from '../layers/fixed-point.js';
import {MAX_INDEXED_ROWS} from '../layers/selection-extension.js';
import {Selection, wordsFor} from '../selection/selection.js';
import {type Channel, isPlainColumn} from '../spec/channels.js';
import type {GeometryKind} from '../spec/marks.js';
import {columnsOf, mayBeRounded, type Position} from '../spec/positions.js';
import {type Points, toPoints} from './point-positions.js';
import type {Rows} from './rows.js';
import type {Loaded} from './source.js';
import {asDegrees, notNumbers} from './text-coordinates.js';

/** It has `points`, `figures` or a `problem`. */
export interface Placement {
  /** One for each row. */
  points?: Points;
  figures?: Figures;
  /** The parts of `figures` that are points, with the row of each. */
  dots?: {fixed: Uint32Array; rows: Uint32Array};
  /** The rows with no position, if there are any. */
  missing?: Selection;
  /** Why nothing can be drawn. */
  problem?: string;
}

const REMEDY = 'Convert it to longitude and latitude (EPSG:4326), or in Python give it its CRS and it is converted.';

function dotsOf(figures: Figures): Placement['dots'] {
  const {kinds} = figures.shapes;
  if (!kinds.includes(POINT)) return undefined;
  const parts = figures.rows.map((_, part) => part).filter(part => kinds[part] === POINT && isDrawn(figures, part));
  const fixed = new Uint32Array(parts.length * 2);
  parts.forEach((part, i) => {
    const x = figures.boxes[part * 4] / WORLD;
    fixed[i * 2] = Math.min((x === 1 ? x : x - Math.floor(x)) * STEPS, LAST_STEP);
    fixed[i * 2 + 1] = (figures.boxes[part * 4 + 2] / WORLD) * STEPS;
  });
  return {fixed, rows: parts.map(part => figures.rows[part])};
}

/** As with points, a few wild coordinates are bad data, and most of them are the wrong units. */
function mostlyDegrees({xy}: Shapes): boolean {
  const step = Math.ceil(xy.length / 20_000) * 2;
  let balance = 0;
  for (let i = 0; i < xy.length; i += step) {
    if (Number.isFinite(xy[i] + xy[i + 1])) balance += isDegrees(xy[i], xy[i + 1]) ? 1 : -1;
  }
  return balance >= 0;
}

function placeShapes(shapes: Shapes): Placement {
  if (shapes.length > MAX_INDEXED_ROWS) {
    return {problem: `Lines and polygons are drawn for up to ${MAX_INDEXED_ROWS.toLocaleString('en-US')} rows.`};
  }
  const figures = toFigures(shapes);
  const words = new Int32Array(wordsFor(shapes.length)).fill(-1);
  figures.rows.forEach((row, part) => {
    if (isDrawn(figures, part)) words[row >>> 5] &= ~(1 << row);
  });
  const missing = new Selection(words, shapes.length);
  return {figures, dots: dotsOf(figures), missing: missing.count > 0 ? missing : undefined};
}

function placePoints(points: Points): Placement {
  return points.problem ? {problem: points.problem} : {points, missing: points.missing};
}

function placeGeometry(column: Column, rows: Rows): Placement {
  const {name, type} = column;
  if ('crs' in type && type.crs) return {problem: `${name} is in ${type.crs.slice(0, 80)}. ${REMEDY}`};
  const problem = `${name} has coordinates that cannot be degrees, and no CRS. Give its system as crs, or convert it to longitude and latitude (EPSG:4326).`;
  const lone = pointsOf(column);
  if (lone) {
    const points = toPoints([lone.x, lone.y], rows);
    return points.problem ? {problem} : placePoints(points);
  }
  const shapes = readShapes(column);
  if (!mostlyDegrees(shapes)) return {problem};
  return placeShapes(type.kind === 'geography' ? densify(shapes) : shapes);
}

/** A line of one edge for each row that has both ends. */
function placeArcs(columns: readonly Column[], rows: Rows): Placement {
  const {length} = columns[0];
  const ends = [columns.slice(0, 2), columns.slice(2)].map(pair => toPoints(pair, rows));
  const problem = ends[0].problem ?? ends[1].problem;
  if (problem) return {problem};
  const rowStarts = new Uint32Array(length + 1);
  const xy = new Float64Array(length * 4);
  let parts = 0;
  for (let start = 0; start < length; start += BLOCK_ROWS) {
    const blocks = columns.map(column => readNumbers(column, start));
    for (let row = start; row < Math.min(length, start + BLOCK_ROWS); row++) {
      for (let i = 0; i < 4; i++) xy[parts * 4 + i] = blocks[i][row - start];
      if (!ends[0].missing?.has(row) && !ends[1].missing?.has(row)) parts++;
      rowStarts[row + 1] = parts;
    }
  }
  const partStarts = new Uint32Array(parts + 1).map((_, part) => part);
  return placeShapes(
    densify({
      length,
      types: new Uint8Array(length).fill(LINE),
      rowStarts,
      kinds: new Uint8Array(parts).fill(LINE),
      partStarts,
      ringStarts: partStarts.map(part => part * 2),
      xy: xy.subarray(0, parts * 4)
    })
  );
}

/** The column of a channel's values. An expression is computed when it is first read. */
export function channelColumn(channel: Channel, table: Table): Column {
  const {name, expr, params} = channel;
  return isPlainColumn(channel) ? table.column(channel.columns[0]) : computedColumn(name, expr, table, params);
}

/** Coordinates that are grouped come with every digit, and have no rounded copy. */
export function placingColumn(name: string, {exact, drawn}: Loaded): Column {
  const own = exact.columns.find(column => column.name === name);
  const isDrawn = drawn.columns.some(column => column.name === name);
  return own && !isDrawn ? own : drawn.column(name);
}

/** The columns that say where rows are: one for each coordinate, or one of geometry. */
export function positionColumns(position: Position, {exact, drawn}: Loaded): Column[] {
  if (position.kind !== 'plot') return columnsOf(position).map(name => placingColumn(name, {exact, drawn}));
  return position.axes.map(axis => channelColumn(axis, mayBeRounded(axis) ? drawn : exact));
}

/** What the rows are. Undefined if they have no position. */
export function kindsOf({points, figures}: Placement = {}): GeometryKind[] | undefined {
  const present = ([POINT, LINE, POLYGON] as const).map(kind => figures?.shapes.kinds.includes(kind));
  return points ? ['point'] : figures && (['point', 'line', 'polygon'] as const).filter((_, i) => present[i]);
}

/** The starts of some flows. Their columns also have the ends, and a row that lacks either has no position. */
export function toFlowPlacement(given: readonly Column[], rows: Rows): Placement & {ends?: Points} {
  const columns = given.map(asDegrees);
  const [starts, ends] = [0, 2].map(first => toPoints(columns.slice(first, first + 2), rows));
  const problem = starts.problem ?? ends.problem;
  if (problem) return {problem};
  const words = starts.missing?.words.map((word, i) => word | (ends.missing?.words[i] ?? 0));
  return {points: {...starts, columns}, ends, missing: words ? new Selection(words, columns[0].length) : ends.missing};
}

/** `given` are from `positionColumns`. */
export function toPlacement(position: Position, given: readonly Column[], rows: Rows): Placement {
  if (position.kind === 'plot') return placePoints(toPoints(given, rows, position.axes));
  // An engine's density is of one point for each row, whatever its shape.
  if (rows.areWithheld) return placePoints(toPoints(given, rows));
  if (position.kind === 'geometry') {
    try {
      return placeGeometry(given[0], rows);
    } catch (error) {
      // Malformed geometry spoils the picture, but not a count on other columns.
      return {problem: (error as Error).message};
    }
  }
  const columns = given.map(asDegrees);
  const problem = given.map((column, i) => notNumbers(column, columns[i])).find(Boolean);
  if (problem) return {problem};
  return position.kind === 'arc' ? placeArcs(columns, rows) : placePoints(toPoints(columns, rows));
}

/** Every point is looked at, since a sample would miss an outlier. The loop is in 32-bit integers, for speed. */
function includePoints(bounds: Bounds, fixed: Uint32Array, kept?: Selection): void {
  // In halved steps, which fit a signed integer: least x, least y, greatest x and greatest y of each hemisphere.
  const sides = Int32Array.of(...[0, 1].flatMap(() => [2 ** 31 - 1, 2 ** 31 - 1, -1, -1]));
  for (let row = 0; row * 2 < fixed.length; row++) {
    if (fixed[row * 2] === NO_POSITION || (kept && !kept.has(row))) continue;
    const x = fixed[row * 2] >>> 1;
    const y = fixed[row * 2 + 1] >>> 1;
    const at = (x >>> 30) << 2;
    if (x < sides[at]) sides[at] = x;
    if (y < sides[at + 1]) sides[at + 1] = y;
    if (x > sides[at + 2]) sides[at + 2] = x;
    if (y > sides[at + 3]) sides[at + 3] = y;
  }
  for (const at of [0, 4]) {
    const [left, bottom, right, top] = Array.from(
      sides.subarray(at, at + 4),
      side => ((side * 2 + 0.5) * WORLD) / STEPS
    );
    if (sides[at + 2] >= 0) bounds.include(left, bottom, right, top);
  }
}

/** Around the marks of the `kept` rows, or of every row. */
export function boundsOf({points, figures}: Placement, kept?: Selection): Bounds {
  const bounds = new Bounds();
  if (points) includePoints(bounds, points.fixed, kept);
  figures?.rows.forEach((row, part) => {
    const {boxes} = figures;
    const at = part * 4;
    if (kept?.has(row) !== false) bounds.include(boxes[at], boxes[at + 2], boxes[at + 1], boxes[at + 3]);
  });
  return bounds;
}
