/** An aggregate groups the matching rows by some keys, and counts each group. Density and charts are both that. */
import type {Box} from '../geometry/measures.js';
import {instant} from '../scales/clock.js';
import {type Category, inOwnOrder} from '../scales/sample.js';
import {type Spread, stopsOf} from '../scales/stops.js';
import type {Type} from '../types/type.js';

/** Cells on the world square. They are numbered by rows, from the bottom left. */
export interface Grid {
  kind: 'cells';
  /** For each axis: a cell's side, the number of the first cell from the square's corner, and how many there are. */
  side: number[];
  first: number[];
  cells: number[];
  /** It is on a map, so a row in any copy of the world is in it. It is then at most one world wide. */
  repeats: boolean;
}

/** A histogram's bins. Bin `i` is `[edges[i - 1], edges[i])`, so the first and the last are open. */
export interface Ranges {
  kind: 'ranges';
  column: string;
  spread: Spread;
  edges: number[];
}

/** A key for each of some values of a column, and one more for the rest. */
export interface Values {
  kind: 'values';
  column: string;
  values: Category[];
}

/** These also have the keys OTHER and MISSING of src/scales/codes.ts. */
export type ColumnKeys = Ranges | Values;
export type Keys = Grid | ColumnKeys;

/** How many rows have each key. */
export type Counts = Uint32Array | Float64Array;

export interface Aggregate<Of extends Keys = Keys> {
  keys: Of;
  counts: Counts;
}

const BINS = 28;
const TOP_VALUES = 6;

export function rangesFor(column: string, spread: Spread): Ranges {
  const [least, greatest] = spread.extent;
  const edges = stopsOf(spread, BINS).filter(edge => edge > least && edge <= greatest);
  return {kind: 'ranges', column, spread, edges};
}

/** A single value is never left as "other". */
export function valuesFor(column: string, ranked: Category[], type: Type): Values {
  const top = ranked.slice(0, ranked.length === TOP_VALUES + 1 ? undefined : TOP_VALUES);
  return {kind: 'values', column, values: inOwnOrder(top, type)};
}

/** The edges, as a clause would compare them. */
export const limitsOf = ({edges, spread: {type}}: Ranges): number[] =>
  edges.map(edge => (type.kind === 'float' && type.bits === 32 ? Math.fround(edge) : instant(edge, type)));

/** The box that a grid covers, with a `margin` of so many of its own widths on every side. */
export function areaOf({side, first, cells}: Grid, margin = 0): Box {
  const corner = (end: number): number[] => side.map((length, axis) => (first[axis] + cells[axis] * end) * length);
  return [...corner(-margin), ...corner(1 + margin)] as Box;
}
