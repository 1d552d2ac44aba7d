/** The few rows that lie far from the rest. A map's first view leaves them out, and says so. */
import type {Bounds} from '../camera/bounds.js';
import type {Box} from '../geometry/measures.js';
import {NO_POSITION, STEPS, WORLD} from '../layers/fixed-point.js';
import {Selection} from '../selection/selection.js';
import {boundsOf, type Placement} from './placement.js';

export interface Bulk {
  /** Around all but the far rows. */
  bounds: Bounds;
  /** The middle of each far row. */
  far: number[][];
}

const SAMPLE = 4096;
/** The most that may be left out on one side, and in all. */
const [SIDE_SHARE, WHOLE_SHARE] = [0.02, 0.05];
/** Rows are far if an empty stretch of this share of the bulk's size lies before them. */
const GAP = 0.08;
/** Nothing is left out unless the rest can then be drawn this many times larger. */
const GAIN = 1.6;
const ASPECT = 1.8;

/** Gives the middle of a row, or of its first part. NaN if it has no position. */
function middles({points, figures}: Placement): {rows: number; at(row: number, axis: number): number} {
  if (points) {
    const {fixed} = points;
    return {
      rows: fixed.length / 2,
      at: (row, axis) => (fixed[row * 2] === NO_POSITION ? Number.NaN : (fixed[row * 2 + axis] / STEPS) * WORLD)
    };
  }
  const {
    shapes: {rowStarts, length},
    boxes
  } = figures as NonNullable<typeof figures>;
  return {
    rows: length,
    at(row, axis) {
      const side = rowStarts[row] * 4 + axis * 2;
      return rowStarts[row] < rowStarts[row + 1] ? (boxes[side] + boxes[side + 1]) / 2 : Number.NaN;
    }
  };
}

/** How far a view must reach, as a width. */
const reachOf = ([across, up]: readonly (readonly number[])[]): number =>
  Math.max(across[1] - across[0], (up[1] - up[0]) * ASPECT);

/** The box outside which places are far. Undefined if most of them are in one spot. */
function fenceAround(given: number[][]): Box | undefined {
  const spare = Math.floor(given.length * SIDE_SHARE);
  const sortedOn = (places: number[][], axis: number): number[] =>
    places.map(place => place[axis]).sort((a, b) => a - b);
  const cores = [0, 1]
    .map(axis => sortedOn(given, axis))
    .map(sorted => sorted[sorted.length - 1 - spare] - sorted[spare]);
  const gap = Math.max(...cores) * GAP;
  if (spare === 0 || !(gap > 0)) return undefined;
  const fence: Box = [0, 0, 0, 0];
  // A group that is cut off on one axis may have been bridging a gap on the other.
  let places = given;
  for (const axis of [1, 0, 1]) {
    const sorted = sortedOn(places, axis);
    let [first, last] = [spare, sorted.length - 1 - spare];
    while (sorted[first] - sorted[first - 1] < gap) first--;
    while (sorted[last + 1] - sorted[last] < gap) last++;
    [fence[axis], fence[axis + 2]] = [sorted[first] - gap / 2, sorted[last] + gap / 2];
    places = places.filter(place => place[axis] >= fence[axis] && place[axis] <= fence[axis + 2]);
  }
  return fence;
}

/** Undefined if the first view should hold every row. `all` is around them all. */
export function bulkOf(placement: Placement, all: Bounds, only?: Selection): Bulk | undefined {
  if (!all.box) return undefined;
  const {rows, at} = middles(placement);
  const sample: number[][] = [];
  for (let row = 0, step = Math.ceil(rows / SAMPLE) | 1; row < rows; row += step) {
    if (only?.has(row) !== false && !Number.isNaN(at(row, 0))) sample.push([at(row, 0), at(row, 1)]);
  }
  // Longitudes are measured from their mean direction, so that rows on both sides of the antimeridian are near.
  const total = (part: (angle: number) => number): number =>
    sample.reduce((sum, [x]) => sum + part((x / WORLD) * 2 * Math.PI), 0);
  const middle = (Math.atan2(total(Math.sin), total(Math.cos)) / (2 * Math.PI)) * WORLD;
  const near = (x: number): number => x - Math.round((x - middle) / WORLD) * WORLD;
  const fence = fenceAround(sample.map(([x, y]) => [near(x), y]));
  const whole = reachOf(all.extents(true));
  if (!fence || reachOf([0, 1].map(axis => [fence[axis], fence[axis + 2]])) * GAIN > whole * (1 + 2 * GAP))
    return undefined;

  const words = (only ?? Selection.all(rows)).words.slice();
  const far: number[][] = [];
  for (let row = 0; row < rows; row++) {
    const x = near(at(row, 0));
    const y = at(row, 1);
    if (!(x < fence[0] || x > fence[2] || y < fence[1] || y > fence[3]) || only?.has(row) === false) continue;
    words[row >>> 5] &= ~(1 << row);
    if (far.push([x, y]) > (only?.count ?? rows) * WHOLE_SHARE) return undefined;
  }
  const bounds = boundsOf(placement, new Selection(words, rows));
  return far.length > 0 && reachOf(bounds.extents(true)) * GAIN <= whole ? {bounds, far} : undefined;
}
