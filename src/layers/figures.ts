import {POINT, type Shapes} from '../geometry/shapes.js';
import {unwrapped} from './antimeridian.js';
import {mercatorSeries, northing, STEPS, WORLD} from './fixed-point.js';

/** Shapes on the world square, where their edges are straight on screen. x may run past the square's sides. */
export interface Figures {
  shapes: Shapes;
  /** Left, right, bottom and top of each part. NaN for one that is not drawn, as its coordinates are not degrees. */
  boxes: Float64Array;
  /** The source row of each part. */
  rows: Uint32Array;
  /** How many edges its lines and polygons have. */
  edges: number;
}

/** Rounding puts real data a little past the poles. */
const MAX_NORTH = 90.001;
/** An unwrapped line may go round more than once. */
const MAX_EAST = 1080;

export const isDegrees = (east: number, north: number): boolean =>
  Math.abs(east) <= MAX_EAST && Math.abs(north) <= MAX_NORTH;

export function toFigures(shapes: Shapes): Figures {
  const {rowStarts, kinds, partStarts, ringStarts} = shapes;
  let degrees = shapes.xy;
  const terms = mercatorSeries();
  const xy = new Float64Array(degrees.length);
  const boxes = new Float64Array(kinds.length * 4);
  const rows = new Uint32Array(kinds.length);
  let edges = 0;
  let lastMended = -1;
  for (let part = 0, row = 0; part < kinds.length; part++) {
    while (rowStarts[row + 1] <= part) row++;
    rows[part] = row;
    const end = ringStarts[partStarts[part + 1]] * 2;
    const start = ringStarts[partStarts[part]] * 2;
    let left = Infinity;
    let right = -Infinity;
    let bottom = Infinity;
    let top = -Infinity;
    let i = start;
    for (; i < end && isDegrees(degrees[i], degrees[i + 1]); i += 2) {
      const x = (degrees[i] + 180) * (WORLD / 360);
      const y = WORLD / 2 + northing(terms, degrees[i + 1]) * (WORLD / STEPS);
      xy[i] = x;
      xy[i + 1] = y;
      if (x < left) left = x;
      if (x > right) right = x;
      if (y < bottom) bottom = y;
      if (y > top) top = y;
    }
    if (i < end) {
      boxes.fill(Number.NaN, part * 4, part * 4 + 4);
      continue;
    }
    // Only a part as wide as this can cross the antimeridian uncut. It is projected again, with its jumps taken out.
    const mended = right - left > WORLD * 0.75 && part !== lastMended && unwrapped(shapes, part);
    if (mended) {
      if (degrees === shapes.xy) degrees = degrees.slice();
      degrees.set(mended, start);
      lastMended = part--;
      continue;
    }
    // Each part goes to the copy of the world that has its middle on the square.
    const middle = (left + right) / 2;
    const shift = middle > WORLD || middle < 0 ? Math.floor(middle / WORLD) * WORLD : 0;
    if (shift) for (i = start; i < end; i += 2) xy[i] -= shift;
    boxes[part * 4] = left - shift;
    boxes[part * 4 + 1] = right - shift;
    boxes[part * 4 + 2] = bottom;
    boxes[part * 4 + 3] = top;
    if (kinds[part] !== POINT) edges += (end - start) / 2 - (partStarts[part + 1] - partStarts[part]);
  }
  return {shapes: {...shapes, xy}, boxes, rows, edges};
}

export const isDrawn = ({boxes}: Figures, part: number): boolean => !Number.isNaN(boxes[part * 4]);
