/** Figures as what deck.gl's layers read. All of it indexes the same vertices. */
import earcut from 'earcut';
import {POINT, POLYGON} from '../geometry/shapes.js';
import {type Figures, isDrawn} from './figures.js';

/** Whether a closed ring turns one way, once round. */
function isConvex(xy: Float64Array, first: number, last: number): boolean {
  let dx = xy[last * 2] - xy[last * 2 - 2];
  let dy = xy[last * 2 + 1] - xy[last * 2 - 1];
  let turns = 0;
  let reversals = 0;
  for (let i = first * 2; i < last * 2; i += 2) {
    const nextX = xy[i + 2] - xy[i];
    const nextY = xy[i + 3] - xy[i + 1];
    const cross = dx * nextY - dy * nextX;
    // A repeated vertex or a spike would hide a turn.
    turns |= cross > 0 ? 1 : cross < 0 ? 2 : dx * nextX + dy * nextY > 0 ? 0 : 3;
    if (turns === 3) return false;
    if (nextX > 0 !== dx > 0) reversals++;
    dx = nextX;
    dy = nextY;
  }
  return reversals <= 2;
}

/** A ring of up to so many corners, such as a building's, is cut up here. earcut would make an object of each corner. */
const FEW_CORNERS = 32;
const [xs, ys] = [0, 1].map(() => new Float64Array(FEW_CORNERS));
const following = new Uint8Array(FEW_CORNERS);

const turnOf = (a: number, b: number, c: number): number =>
  (xs[b] - xs[a]) * (ys[c] - ys[a]) - (ys[b] - ys[a]) * (xs[c] - xs[a]);

/** Whether the ring turns left at `b`, and no other corner is in or on the triangle. */
function isEar(a: number, b: number, c: number): boolean {
  if (!(turnOf(a, b, c) > 0)) return false;
  for (let other = following[c]; other !== a; other = following[other])
    if (turnOf(c, a, other) >= 0 && turnOf(a, b, other) >= 0 && turnOf(b, c, other) >= 0) return false;
  return true;
}

/** Writes `corners - 2` triangles from `at` on. False if it runs out of ears, as where the ring touches itself. */
function clipEars(xy: Float64Array, first: number, corners: number, indices: Uint32Array, at: number): boolean {
  let area = 0;
  for (let i = 0; i < corners; i++) {
    xs[i] = xy[(first + i) * 2];
    ys[i] = xy[(first + i) * 2 + 1];
    following[i] = i + 1 < corners ? i + 1 : 0;
    if (i > 1) area += turnOf(0, i - 1, i);
  }
  // A clockwise ring is mirrored.
  if (area < 0) for (let i = 0; i < corners; i++) xs[i] = -xs[i];
  for (let a = 0, left = corners, misses = 0, next = at; left > 2; ) {
    const b = following[a];
    const c = following[b];
    if (isEar(a, b, c)) {
      indices[next++] = first + a;
      indices[next++] = first + b;
      indices[next++] = first + c;
      following[a] = c;
      a = c;
      left--;
      misses = 0;
    } else if (++misses > left) return false;
    else a = b;
  }
  return true;
}

export function trianglesOf(figures: Figures): Uint32Array {
  const {kinds, partStarts, ringStarts, xy} = figures.shapes;
  const indices = new Uint32Array(kinds.includes(POLYGON) ? 3 * (xy.length / 2 + ringStarts.length) : 0);
  let next = 0;
  for (let part = 0; part < kinds.length; part++) {
    if (kinds[part] !== POLYGON || !isDrawn(figures, part)) continue;
    const shell = partStarts[part];
    const rings = partStarts[part + 1] - shell;
    const first = ringStarts[shell];
    const end = ringStarts[shell + rings];
    if (rings === 1 && end - first > 3 && isConvex(xy, first, end - 1)) {
      for (let vertex = first + 1; vertex < end - 2; vertex++) {
        indices[next++] = first;
        indices[next++] = vertex;
        indices[next++] = vertex + 1;
      }
      continue;
    }
    const corners = end - first - 1;
    if (rings === 1 && corners > 2 && corners <= FEW_CORNERS && clipEars(xy, first, corners, indices, next)) {
      next += 3 * (corners - 2);
      continue;
    }
    const holes: number[] = [];
    for (let ring = 1; ring < rings; ring++) holes.push(ringStarts[shell + ring] - first);
    const found = earcut(xy.subarray(first * 2, end * 2), holes);
    for (let i = 0; i < found.length; i++) indices[next++] = first + found[i];
  }
  return indices.subarray(0, next);
}

function eachRing(figures: Figures, visit: (first: number, last: number) => void): void {
  const {kinds, partStarts, ringStarts} = figures.shapes;
  for (let part = 0; part < kinds.length; part++) {
    if (kinds[part] === POINT || !isDrawn(figures, part)) continue;
    for (let ring = partStarts[part]; ring < partStarts[part + 1]; ring++) {
      if (ringStarts[ring + 1] - ringStarts[ring] > 1) visit(ringStarts[ring], ringStarts[ring + 1] - 1);
    }
  }
}

/** Both ends of each edge. */
export function edgesOf(figures: Figures): Uint32Array {
  const indices = new Uint32Array(figures.edges * 2);
  let next = 0;
  eachRing(figures, (first, last) => {
    for (let vertex = first; vertex < last; vertex++) {
      indices[next++] = vertex;
      indices[next++] = vertex + 1;
    }
  });
  return indices;
}

const [START_CAP, END_CAP, NO_SEGMENT] = [1, 2, 4];

/** What PathLayer draws from each vertex to the next. */
export function segmentTypesOf(figures: Figures): Uint8Array {
  const types = new Uint8Array(figures.shapes.xy.length / 2).fill(NO_SEGMENT);
  eachRing(figures, (first, last) => {
    types.fill(0, first, last);
    types[first] += START_CAP;
    types[last - 1] += END_CAP;
  });
  return types;
}

/** The part of `indices` that draws the `wanted` rows, which ascend. `rows` has the row of each vertex. */
export function indicesFor(wanted: Uint32Array, indices: Uint32Array, rows: Float32Array): Uint32Array {
  const found = new Uint32Array(indices.length);
  let next = 0;
  let at = 0;
  for (const row of wanted) {
    let step = 1;
    while (at + step < indices.length && rows[indices[at + step]] < row) step *= 2;
    for (; step > 0; step >>= 1) if (at + step <= indices.length && rows[indices[at + step - 1]] < row) at += step;
    while (at < indices.length && rows[indices[at]] === row) found[next++] = indices[at++];
  }
  return found.subarray(0, next);
}

/** Gives each vertex the value of its part. */
export function perVertex<Values extends Uint32Array | Float32Array>(
  {shapes: {partStarts, ringStarts, xy}, rows}: Figures,
  Values: new (length: number) => Values,
  valueAt: (row: number, part: number) => number
): Values {
  const values = new Values(xy.length / 2);
  for (let part = 0, vertex = 0; part < rows.length; part++) {
    const value = valueAt(rows[part], part);
    for (const end = ringStarts[partStarts[part + 1]]; vertex < end; vertex++) values[vertex] = value;
  }
  return values;
}
