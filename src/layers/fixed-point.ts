/** Positions as two unsigned 32-bit words across deck.gl's world square: on a map, steps of under a centimetre. */

/** The side of that square, in deck.gl's common space. */
export const WORLD = 512;
export const STEPS = 2 ** 32;
/** In `x`, marks a row that is not drawn. */
export const NO_POSITION = STEPS - 1;
export const LAST_STEP = STEPS - 2;

const RADIANS = Math.PI / 180;
const MAX_LATITUDE = 85.051128;
const NODES_PER_DEGREE = 64;
const STEPS_PER_RADIAN = STEPS / (2 * Math.PI);

let series: Float64Array | undefined;

/** Mercator's y about each node to the second order, which is good to a step and far cheaper than log and tan. */
export function mercatorSeries(): Float64Array {
  if (series) return series;
  const terms = new Float64Array(3 * (86 * NODES_PER_DEGREE));
  const gap = RADIANS / NODES_PER_DEGREE;
  for (let node = 0; node * 3 < terms.length; node++) {
    const tangent = Math.tan(node * gap);
    const slope = (STEPS_PER_RADIAN * gap) / Math.cos(node * gap);
    terms.set([STEPS_PER_RADIAN * Math.asinh(tangent), slope, (slope * tangent * gap) / 2], node * 3);
  }
  series = terms;
  return terms;
}

/** Steps north of the equator. */
export function northing(terms: Float64Array, latitude: number): number {
  const place = Math.min(Math.abs(latitude), MAX_LATITUDE) * NODES_PER_DEGREE;
  const node = (place + 0.5) | 0;
  const rest = place - node;
  return (2 * Number(latitude > 0) - 1) * (terms[node * 3] + rest * (terms[node * 3 + 1] + rest * terms[node * 3 + 2]));
}

/** Writes `count` rows into `out` from row `at`. Longitudes may run from 0 to 360; the poles go to the map's edge. */
export function encodeDegrees(lon: Float64Array, lat: Float64Array, count: number, out: Uint32Array, at = 0): void {
  const terms = mercatorSeries();
  for (let i = 0, next = at * 2; i < count; i++, next += 2) {
    const east = lon[i];
    const north = lat[i];
    if (!(Math.abs(east) <= 360 && Math.abs(north) <= 90)) {
      out[next] = NO_POSITION;
      continue;
    }
    const x = (east + (east > 180 ? -180 : east < -180 ? 540 : 180)) * (STEPS / 360) + 0.5;
    out[next] = Math.min(x, LAST_STEP);
    out[next + 1] = STEPS / 2 + 0.5 + northing(terms, north);
  }
}

export type Extent = readonly [number, number];

/** Like `encodeDegrees`, for a plot whose extents, which are not empty, span the world square. */
export function encodePlane(
  [xs, ys]: readonly Float64Array[],
  [[left, right], [bottom, top]]: readonly Extent[],
  count: number,
  out: Uint32Array,
  at = 0
): void {
  // Halved, so that the span of the largest doubles is finite.
  const perX = LAST_STEP / (right / 2 - left / 2);
  const perY = LAST_STEP / (top / 2 - bottom / 2);
  for (let i = 0, next = at * 2; i < count; i++, next += 2) {
    const x = (xs[i] / 2 - left / 2) * perX;
    const y = (ys[i] / 2 - bottom / 2) * perY;
    const finite = x - x === y - y;
    out[next] = finite ? (x < 0 ? 0 : x < LAST_STEP ? x + 0.5 : LAST_STEP) : NO_POSITION;
    out[next + 1] = y < 0 ? 0 : y < LAST_STEP ? y + 0.5 : LAST_STEP;
  }
}
