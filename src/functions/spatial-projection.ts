/** Moves one fixed shape between longitude and latitude and a column's system, with proj4js. */

import {buildShape} from '../geometry/builder.js';
import {ringsOf, type Shape} from '../geometry/shapes.js';
import {WhereError} from '../predicate/diagnostics.js';
import {OnDemand} from '../types/on-demand.js';
import type {SpatialType} from '../types/type.js';

export const PROJ4 = new OnDemand('coordinate systems', async () => (await import('proj4')).default);

type Move = (position: number[]) => number[];

/** How far proj4js may be from PROJ, in the system's unit. */
const TOLERANCE = 0.05;
/** An edge that is straight in degrees bends once projected, so it is cut into pieces this long, or this many. */
const [PIECE_DEGREES, MAX_PIECES] = [0.01, 256];

/** Undefined unless proj4js gives for this system what PROJ gives. */
function converterOf({system}: SpatialType): {forward: Move; inverse: Move} | undefined {
  const proj4 = PROJ4.get();
  if (!system?.definition) return undefined;
  const {proj, check} = system.definition;
  try {
    const converter = proj4(proj);
    if (!check) return converter;
    const [x, y] = converter.forward(check.slice(0, 2));
    return Math.hypot(x - check[2], y - check[3]) <= TOLERANCE ? converter : undefined;
  } catch {
    return undefined;
  }
}

function moved({shapes, row}: Shape, move: Move, pieceLength: number): Shape {
  const {xy, kinds, rowStarts, types} = shapes;
  return buildShape(builder => {
    const add = (position: number[]): void => {
      const [x, y] = move(position);
      if (!Number.isFinite(x + y)) throw new RangeError();
      builder.add(x, y);
    };
    for (let part = rowStarts[row]; part < rowStarts[row + 1]; part++) {
      for (const [first, end] of ringsOf(shapes, part)) {
        for (let i = 2 * first; i < 2 * end - 2; i += 2) {
          const [dx, dy] = [xy[i + 2] - xy[i], xy[i + 3] - xy[i + 1]];
          const pieces = Math.min(MAX_PIECES, Math.ceil(Math.hypot(dx, dy) / pieceLength)) || 1;
          for (let k = 0; k < pieces; k++) add([xy[i] + (dx * k) / pieces, xy[i + 1] + (dy * k) / pieces]);
        }
        add([xy[2 * end - 2], xy[2 * end - 1]]);
        builder.endRing(kinds[part]);
      }
      builder.endPart(kinds[part]);
    }
    return types[row];
  });
}

/** `forward` goes from longitude and latitude into the system of `type`, and `inverse` goes back. */
export function project(shape: Shape, type: SpatialType, direction: 'forward' | 'inverse'): Shape {
  const converter = converterOf(type);
  if (!converter) {
    const message = `A shape cannot be moved exactly between longitude and latitude and ${type.crs} here.`;
    throw new WhereError('unsupported', `${message} Convert it first, as with GeoSeries.to_crs.`);
  }
  try {
    return moved(shape, converter[direction], direction === 'forward' ? PIECE_DEGREES : Infinity);
  } catch {
    throw new WhereError('literal', `The shape reaches outside the part of the Earth that ${type.crs} covers.`);
  }
}
