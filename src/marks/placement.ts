import type {Column} from '../columns/column.js';
import {readNumbers} from '../columns/numbers.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import type {Source} from '../data/source.js';
import {densify} from '../geometry/great-circles.js';
import {pointsOf, readShapes} from '../geometry/read.js';
import {LINE, POINT, type Shapes} from '../geometry/shapes.js';
import {type Figures, isDegrees, isDrawn, toFigures} from '../layers/figures.js';
import {LAST_STEP, STEPS, WORLD} from '../layers/fixed-point.js';
import {MAX_INDEXED_ROWS} from '../layers/selection-extension.js';
import {Selection, wordsFor} from '../selection/selection.js';
import type {Position} from '../spec/positions.js';
import {type Points, toPoints} from './points.js';

/** Where a table's rows are drawn. It has `points`, `figures` or a `problem`. */
export interface Marks {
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

function dotsOf(figures: Figures): Marks['dots'] {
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

function figureMarks(shapes: Shapes): Marks {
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

function pointMarks(points: Points): Marks {
  return points.problem ? {problem: points.problem} : {points, missing: points.missing};
}

function geometryMarks(column: Column, source: Source): Marks {
  const {name, type} = column;
  if ('crs' in type && type.crs) return {problem: `${name} is in ${type.crs.slice(0, 80)}. ${REMEDY}`};
  const problem = `${name} has coordinates that cannot be degrees, and no CRS. ${REMEDY}`;
  const lone = pointsOf(column);
  if (lone) {
    const points = toPoints({kind: 'map', x: name, y: name}, [lone.x, lone.y], source);
    return points.problem ? {problem} : pointMarks(points);
  }
  const shapes = readShapes(column);
  if (!mostlyDegrees(shapes)) return {problem};
  return figureMarks(type.kind === 'geography' ? densify(shapes) : shapes);
}

/** A line of one edge for each row that has both ends. */
function arcMarks(columns: readonly Column[], source: Source): Marks {
  const {length} = columns[0];
  const ends = [columns.slice(0, 2), columns.slice(2)].map(pair =>
    toPoints({kind: 'map', x: pair[0].name, y: pair[1].name}, pair, source)
  );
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
  return figureMarks(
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

/** `columns` are those of `columnsOf(position)`. */
export function toMarks(position: Position, columns: readonly Column[], source: Source): Marks {
  // An engine's density is of one point for each row, whatever its shape.
  if (source.part?.isOverview && position.kind !== 'plot') {
    return pointMarks(toPoints({kind: 'map', x: '', y: ''}, columns, source));
  }
  if (position.kind === 'arc') return arcMarks(columns, source);
  if (position.kind !== 'geometry') return pointMarks(toPoints(position, columns, source));
  try {
    return geometryMarks(columns[0], source);
  } catch (error) {
    // Malformed geometry spoils the picture, but not a count on other columns.
    return {problem: (error as Error).message};
  }
}
