/** A map's world repeats to the east and the west. An area's sides may lie on different copies of it. */
import type {Box} from '../geometry/measures.js';
import {WORLD} from '../layers/fixed-point.js';

export const WHOLE_WORLD: Box = [0, 0, WORLD, WORLD];

/** The same place, on the world square itself. */
export const wrapped = (x: number): number => x - Math.floor(x / WORLD) * WORLD;

/** The distances east, each a whole number of worlds, by which `box` can be moved so that it overlaps `area`. */
export function shiftsInto(area: Box, box: Box): number[] {
  const [first, last] = [Math.ceil((area[0] - box[2]) / WORLD), Math.floor((area[2] - box[0]) / WORLD)];
  return Array.from({length: Math.max(0, last - first + 1)}, (_, i) => (first + i) * WORLD + 0);
}

/** The area as one box on the world square, or as two if it crosses the antimeridian: the western one first. */
export function piecesOf([left, bottom, right, top]: Box): Box[] {
  if (right - left >= WORLD) return [[0, bottom, WORLD, top]];
  const from = wrapped(left);
  const to = from + (right - left);
  const first: Box = [from, bottom, Math.min(to, WORLD), top];
  return to > WORLD ? [first, [0, bottom, to - WORLD, top]] : [first];
}

/** Whether `outer` has every place that `inner` has. */
export function covers(outer: Box, inner: Box, repeats: boolean): boolean {
  const holds = (a: Box, b: Box): boolean => a.every((side, i) => (i < 2 ? side <= b[i] : side >= b[i]));
  return repeats
    ? piecesOf(inner).every(piece => piecesOf(outer).some(each => holds(each, piece)))
    : holds(outer, inner);
}
