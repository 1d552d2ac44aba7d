/** Positions are on the world square: Web Mercator for a map, or the extents of the two axes for a plot. */
import {type Extent, WORLD} from '../layers/fixed-point.js';

export interface Camera {
  center: readonly number[];
  /** For each axis, the power of two that gives the pixels in one unit of the world square. */
  zoom: readonly number[];
  /** Of a map, in degrees. */
  pitch?: number;
  bearing?: number;
}

const PADDING = 24;
/** A lone point opens at the scale of a town, and a tight group at that of a street. */
const [LONE_ZOOM, CLOSEST_ZOOM] = [12, 18];

/** The camera that shows `extents`, across and up, in a picture of `size` pixels. */
export function fitCamera(
  extents: readonly Extent[],
  isMap: boolean,
  size: readonly number[],
  padding = PADDING
): Camera {
  const room = size.map(pixels => Math.max(pixels - 2 * padding, pixels / 2));
  const zoom = extents.map(([from, to], axis) => Math.log2(room[axis] / (to - from || (isMap ? 0 : WORLD))));
  const shared = Math.min(...zoom, zoom.every(level => level === Infinity) ? LONE_ZOOM : CLOSEST_ZOOM);
  return {center: extents.map(([from, to]) => (from + to) / 2), zoom: isMap ? [shared, shared] : zoom};
}

/** The value on a plot's axis at a place on the world square. */
export const valueAt = ([from, to]: Extent, place: number): number => from * (1 - place / WORLD) + to * (place / WORLD);

export const placeOfValue = ([from, to]: Extent, value: number): number => ((value - from) / (to - from)) * WORLD;

/** The camera that shows the same values once a plot's extents have changed. */
export function carryOver({center, zoom}: Camera, before: readonly Extent[], after: readonly Extent[]): Camera {
  const span = ([from, to]: Extent): number => to - from;
  return {
    center: center.map((place, axis) => placeOfValue(after[axis], valueAt(before[axis], place))),
    zoom: zoom.map((level, axis) => level + Math.log2(span(after[axis]) / span(before[axis])))
  };
}
