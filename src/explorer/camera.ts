import {type Extent, NO_POSITION, STEPS, WORLD} from '../layers/fixed-point.js';
import type {Points} from './points.js';
import type {Scene} from './scene.js';

/** A centre in the world square, and for each axis the power of two that gives pixels to a unit of it. */
export interface Camera {
  center: readonly number[];
  zoom: readonly number[];
}

const PADDING = 24;
/** A lone point opens at the scale of a town. */
const MAX_FITTED_ZOOM = 12;
const FIT_SAMPLE = 1 << 20;

function boundsOf({fixed}: Points, {only}: Scene['source']): Extent[] {
  let [left, right, bottom, top] = [Infinity, -1, Infinity, -1];
  const rows = fixed.length / 2;
  const step = only ? 1 : Math.ceil(rows / FIT_SAMPLE);
  for (let row = 0; row < rows; row += step) {
    const x = fixed[row * 2];
    const y = fixed[row * 2 + 1];
    if (x === NO_POSITION || only?.has(row) === false) continue;
    if (x < left) left = x;
    if (x > right) right = x;
    if (y < bottom) bottom = y;
    if (y > top) top = y;
  }
  const bounds = right < 0 ? [0, STEPS, STEPS * 0.3, STEPS * 0.8] : [left, right, bottom, top];
  const [x0, x1, y0, y1] = bounds.map(steps => (steps / STEPS) * WORLD);
  return [
    [x0, x1],
    [y0, y1]
  ];
}

export function fitCamera(points: Points, source: Scene['source'], size: readonly number[]): Camera {
  const isMap = points.position.kind === 'map';
  const bounds = isMap || source.only ? boundsOf(points, source) : [0, 1].map((): Extent => [0, WORLD]);
  const room = size.map(pixels => Math.max(pixels - 2 * PADDING, pixels / 2));
  const zoom = bounds.map(([from, to], axis) => Math.log2(room[axis] / (to - from || (isMap ? 0 : WORLD))));
  const shared = Math.min(...zoom, zoom.every(level => level === Infinity) ? MAX_FITTED_ZOOM : 18);
  return {center: bounds.map(([from, to]) => (from + to) / 2), zoom: isMap ? [shared, shared] : zoom};
}

/** The value on a plot's axis at a place in the world square. */
export const valueAt = ([from, to]: Extent, place: number): number => from * (1 - place / WORLD) + to * (place / WORLD);

/** The camera that shows the same values once a plot's extents have changed. */
export function carryOver({center, zoom}: Camera, before: readonly Extent[], after: readonly Extent[]): Camera {
  const span = ([from, to]: Extent): number => to - from;
  return {
    center: center.map((place, axis) => ((valueAt(before[axis], place) - after[axis][0]) / span(after[axis])) * WORLD),
    zoom: zoom.map((level, axis) => level + Math.log2(span(after[axis]) / span(before[axis])))
  };
}
