import {type Extent, WORLD} from '../layers/fixed-point.js';
import type {Bounds} from './bounds.js';

/** A centre in the world square, and for each axis the power of two that gives pixels to a unit of it. */
export interface Camera {
  center: readonly number[];
  zoom: readonly number[];
}

const PADDING = 24;
/** A lone point opens at the scale of a town. */
const MAX_FITTED_ZOOM = 12;

/** Without `around`, it shows the whole world square. */
export function fitCamera(around: Bounds | undefined, isMap: boolean, size: readonly number[]): Camera {
  const bounds = around?.extents(isMap) ?? [0, 1].map((): Extent => [0, WORLD]);
  const room = size.map(pixels => Math.max(pixels - 2 * PADDING, pixels / 2));
  const zoom = bounds.map(([from, to], axis) => Math.log2(room[axis] / (to - from || (isMap ? 0 : WORLD))));
  const shared = Math.min(...zoom, zoom.every(level => level === Infinity) ? MAX_FITTED_ZOOM : 18);
  return {center: bounds.map(([from, to]) => (from + to) / 2), zoom: isMap ? [shared, shared] : zoom};
}

/** The place on the world square that is `x` and `y` pixels from the picture's top left. */
export function placeAt({center, zoom}: Camera, [width, height]: readonly number[], x: number, y: number): number[] {
  return [center[0] + (x - width / 2) / 2 ** zoom[0], center[1] - (y - height / 2) / 2 ** zoom[1]];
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
