/** The shape of a group, in degrees or in a plot's values. */
import {valueAt} from '../../camera/camera.js';
import {H3} from '../../geometry/h3.js';
import {degreesAt} from '../../layers/mercator.js';
import {fromDrawn, type PlotAxis} from '../../scales/axis.js';
import type {Groups} from './groups.js';
import {cornersOf, type Lattice} from './keys.js';

/** An H3 cell's corners, with no jump at the antimeridian. One that has a pole in it is closed along the map's edge. */
function h3Corners(cell: string): number[][] {
  const corners = H3.get()
    .cellToBoundary(cell, true)
    .map(([lon, lat]) => [lon, lat]);
  for (let i = 1; i < corners.length; i++) corners[i][0] += 360 * Math.round((corners[i - 1][0] - corners[i][0]) / 360);
  const [first, last] = [corners[0], corners.pop() as number[]];
  const pole = Math.sign(first[1]) * 90;
  return Math.abs(last[0] - first[0]) < 180 ? corners : [...corners, last, [last[0], pole], [first[0], pole]];
}

/** A closed ring. A cell at the antimeridian runs past 180. A sloping side of a hexagon is cut into so many `pieces`. */
export function ringOf(
  {keys, ids}: Pick<Groups, 'keys' | 'ids'>,
  group: number,
  axes?: readonly PlotAxis[],
  pieces = 1
): number[][] {
  let corners: number[][];
  if (keys.kind === 'h3') corners = h3Corners(ids[0][group] as string);
  else {
    const places = cornersOf(keys as Lattice, ids[0][group] as number, ids[1][group] as number).flatMap(
      (from, i, all) => {
        const to = all[(i + 1) % all.length];
        const steps = from[0] === to[0] || from[1] === to[1] ? 1 : pieces;
        return Array.from({length: steps}, (_, step) => from.map((at, axis) => at + ((to[axis] - at) * step) / steps));
      }
    );
    corners = places.map(
      place => axes?.map((axis, i) => fromDrawn(axis, valueAt(axis.extent, place[i]))) ?? degreesAt(place)
    );
  }
  return [...corners, corners[0]];
}

/** Of a flow: its start and its end. -0 and 0 are one place, and adding 0 gives the same one whichever came first. */
export const endsOf = ({ids}: Pick<Groups, 'ids'>, group: number): number[][] =>
  [0, 2].map(end => [end, end + 1].map(part => (ids[part][group] as number) + 0));
