/** What rows are grouped by. It is plain data, so that the page, the kernel and an engine all use the same. */
import type {Box} from '../../geometry/measures.js';
import {WORLD} from '../../layers/fixed-point.js';
import {degreesAt, meterAt, placeOfDegrees} from '../../layers/mercator.js';
import type {CellSize} from '../../spec/options/groups.js';
import type {OptionValues} from '../../spec/options.js';

/** Cells that tile the world square. A group's key is a cell's column and row. */
export interface Lattice {
  kind: 'squares' | 'hexagons';
  /** Across and up. Hexagons stand on a corner, and this is the distance between the middles of two in a row. */
  side: number[];
  /** On a map, how many cells go round the world. */
  around?: number;
  /** Only rows in here are grouped. It is given for cells that shrink as the user zooms in. */
  area?: Box;
}

/** The key of `h3` is a cell's id, of `ends` the degrees of an arc's two ends, and of `regions` a polygon's row. */
export type GroupKeys = Lattice | {kind: 'h3'; resolution: number} | {kind: 'ends'} | {kind: 'regions'; layer: number};

/** More groups than this are refused. */
export const MAX_GROUPS = 1_000_000;
export const TOO_MANY = `The rows fall in more than ${MAX_GROUPS.toLocaleString('en-US')} groups. Give a larger cell, or fewer rows.`;

/** Moves the cells' sides off the equator and the meridians, where real rows lie and rounding would decide. In cells. */
export const NUDGE = 1.4142e-6;
export const ROOT_3 = Math.sqrt(3);

/** Where there is no picture, cells in pixels are those of one of this size. */
export const UNSEEN_SIZE = [900, 460];

const [DENSITY_PX, CELL_PX] = [4, 16];
/** The width of H3's cells at resolution 0, on average. Each next one is the root of 7 times narrower. */
const H3_METERS = 2_220_000;
const H3_ACROSS = 60;

/** What the cells depend on. */
export interface Setting {
  isMap: boolean;
  /** Around all the table's rows, across and up. */
  extents: readonly (readonly number[])[];
  zoom: readonly number[];
  /** What is in view. Without it, cells in pixels cover every row. */
  area?: Box;
}

/** The latitude at which a cell's meters are true: that of the middle of the data, in whole degrees. */
export const latitudeFor = ({extents: [, [bottom, top]]}: Pick<Setting, 'extents'>): number =>
  Math.round(degreesAt([0, (bottom + top) / 2])[1]) + 0;

/** The view with a margin, out to the lines of a coarse grid, so that a small pan needs no new groups. */
function roomAround(area: Box, side: readonly number[]): Box {
  return area.map((edge, i) => {
    const axis = i % 2;
    const step = 2 ** Math.ceil(Math.log2((area[axis + 2] - area[axis]) / 4));
    return i < 2 ? Math.floor((edge - 2 * side[axis]) / step) * step : Math.ceil((edge + 2 * side[axis]) / step) * step;
  }) as Box;
}

function latticeFor(kind: Lattice['kind'], cell: CellSize, setting: Setting): Lattice {
  const {isMap, zoom, area} = setting;
  const side = zoom.map(level =>
    'meters' in cell
      ? cell.meters * meterAt(placeOfDegrees([0, cell.latitude ?? latitudeFor(setting)])[1])
      : (cell as {pixels: number}).pixels / 2 ** level
  );
  const room = 'pixels' in cell && area ? {area: roomAround(area, side)} : {};
  if (!isMap) return {kind, side, ...room};
  // A whole number of cells goes round the world, so that none is cut at the antimeridian.
  const around = Math.max(1, Math.round(WORLD / side[0]));
  return {kind, side: [WORLD / around, WORLD / around], around, ...room};
}

/** For a mark that aggregates, apart from `region`. */
export function keysFor({mark, cell}: Pick<OptionValues, 'mark' | 'cell'>, setting: Setting): GroupKeys {
  if (mark === 'flow') return {kind: 'ends'};
  if (mark !== 'h3')
    return latticeFor(
      mark === 'hexagon' ? 'hexagons' : 'squares',
      cell ?? {pixels: mark === 'density' ? DENSITY_PX : CELL_PX},
      setting
    );
  const [[left, right], [bottom, top]] = setting.extents;
  const width = Math.max(right - left, top - bottom) / meterAt((bottom + top) / 2) / H3_ACROSS;
  const fitted = Math.max(0, Math.min(12, Math.round((2 * Math.log(H3_METERS / width)) / Math.log(7))));
  return {kind: 'h3', resolution: cell && 'resolution' in cell ? cell.resolution : fitted};
}

/** A hexagon's column and row count in halves, and are both even or both odd. `u` and `v` are in sides. */
export function cellAt({kind, around = Infinity}: Lattice, u: number, v: number, cell: Float64Array): void {
  if (kind === 'squares') {
    cell[0] = Math.floor(u + NUDGE) % around;
    cell[1] = Math.floor(v + NUDGE);
    return;
  }
  const x = u + NUDGE;
  const y = v / ROOT_3 + NUDGE;
  const i = Math.floor(x + 0.5);
  const j = Math.floor(y + 0.5);
  // The line between a middle of each of the two kinds.
  const isEven = Math.abs(x - i) + 3 * Math.abs(y - j) < 1;
  cell[0] = (isEven ? 2 * i : 2 * Math.floor(x) + 1) % (2 * around);
  cell[1] = isEven ? 2 * j : 2 * Math.floor(y) + 1;
}

const SQUARE = [
  [-0.5, -0.5],
  [0.5, -0.5],
  [0.5, 0.5],
  [-0.5, 0.5]
];
const HEXAGON = [
  [0, -2],
  [1, -1],
  [1, 1],
  [0, 2],
  [-1, 1],
  [-1, -1]
].map(([x, y]) => [x / 2, y / (2 * ROOT_3)]);

/** A cell's corners on the world square, anticlockwise. `share` shrinks it about its middle. */
export function cornersOf({kind, side}: Lattice, column: number, row: number, share = 1): number[][] {
  const [u, v] =
    kind === 'squares' ? [column + 0.5 - NUDGE, row + 0.5 - NUDGE] : [column / 2 - NUDGE, (row / 2 - NUDGE) * ROOT_3];
  return (kind === 'squares' ? SQUARE : HEXAGON).map(([x, y]) => [
    (u + x * share) * side[0],
    (v + y * share) * side[1]
  ]);
}
