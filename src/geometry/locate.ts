/** Points against polygons, by counting crossings with an exact test of orientation. */
import {orient2d} from 'robust-predicates';
import {JSTS} from './jsts-loader.js';
import {type Box, boundsOf} from './measures.js';
import {POLYGON, type Shape} from './shapes.js';

/** 1 inside, 0 on the boundary, -1 outside. */
export type Location = 1 | 0 | -1;

const ON_EDGE = -1;

/** Whether a ray going east from the point crosses the edge that starts at `xy[i]`: 1, 0 or ON_EDGE. */
function crossing(xy: Float64Array, i: number, x: number, y: number): number {
  const ay = xy[i + 1];
  const by = xy[i + 3];
  if ((ay > y && by > y) || (ay < y && by < y)) return 0;
  const ax = xy[i];
  const bx = xy[i + 2];
  if (ax < x && bx < x) return 0;
  const straddles = ay > y !== by > y;
  if (ax > x && bx > x) return straddles ? 1 : 0;
  const side = orient2d(ax, ay, bx, by, x, y);
  if (side === 0) return ON_EDGE;
  return straddles && side < 0 === by > ay ? 1 : 0;
}

/** Where each edge of the polygons starts in `xy`. */
function edgesOf({shapes, row}: Shape): number[] {
  const {rowStarts, partStarts, ringStarts, kinds} = shapes;
  const edges: number[] = [];
  for (let part = rowStarts[row]; part < rowStarts[row + 1]; part++) {
    for (let ring = partStarts[part]; kinds[part] === POLYGON && ring < partStarts[part + 1]; ring++) {
      for (let vertex = ringStarts[ring]; vertex < ringStarts[ring + 1] - 1; vertex++) edges.push(2 * vertex);
    }
  }
  return edges;
}

/** The part that holds the edge that starts at `xy[i]`. */
function partAt({shapes, row}: Shape, i: number): number {
  const {rowStarts, partStarts, ringStarts} = shapes;
  let [low, high] = [rowStarts[row], rowStarts[row + 1] - 1];
  while (low < high) {
    const middle = (low + high + 1) >>> 1;
    if (2 * ringStarts[partStarts[middle]] <= i) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Crossings are counted part by part, since a point is inside where parts overlap. A part's edges come together. */
function locateAmong(shape: Shape, edges: Uint32Array, from: number, to: number, x: number, y: number): Location {
  const {xy} = shape.shapes;
  let part = -1;
  let inPart = 0;
  let partsTouched = 0;
  for (let k = from; k < to; k++) {
    const crossed = crossing(xy, edges[k], x, y);
    if (crossed === 0) continue;
    const owner = partAt(shape, edges[k]);
    if (owner !== part) {
      if (inPart === 1) return 1;
      part = owner;
      inPart = 0;
    }
    if (inPart === ON_EDGE) continue;
    if (crossed === ON_EDGE) partsTouched++;
    inPart = crossed === ON_EDGE ? ON_EDGE : inPart ^ 1;
  }
  if (inPart === 1) return 1;
  // An edge that two parts share lies inside their union.
  if (partsTouched > 1 && JSTS.request()) return JSTS.get().isInteriorInJts(shape, x, y) ? 1 : 0;
  return partsTouched > 0 ? 0 : -1;
}

export function locate(shape: Shape, x: number, y: number): Location {
  const edges = Uint32Array.from(edgesOf(shape));
  return locateAmong(shape, edges, 0, edges.length, x, y);
}

/** The most entries that the index holds for each edge, on average. */
const ENTRIES_PER_EDGE = 16;

const MAX_GRID = 512;
const [UNSEEN, CROSSED] = [0, 2];
/** In cells. It is far above any rounding error. */
const MARGIN = 0.01;

/** A square grid over the box, with the cells that an edge comes near marked as CROSSED. */
function gridOf(xy: Float64Array, edges: readonly number[], [west, south, east, north]: Box, size: number): Int8Array {
  const cells = new Int8Array((size + 1) ** 2);
  const clamp = (value: number, low: number, high: number): number => Math.min(Math.max(value, low), high);
  for (const i of edges) {
    const [ax, bx] = [xy[i], xy[i + 2]].map(x => (x - west) * (size / (east - west)));
    const [ay, by] = [xy[i + 1], xy[i + 3]].map(y => (y - south) * (size / (north - south)));
    const xAt = (y: number, otherwise: number): number =>
      ay === by ? otherwise : ax + (bx - ax) * clamp((y - ay) / (by - ay), 0, 1);
    const top = Math.min(Math.max(ay, by) + MARGIN, size);
    for (let row = Math.max(Math.min(ay, by) - MARGIN, 0) | 0; row <= top; row++) {
      const [from, to] = [xAt(row - MARGIN, ax), xAt(row + 1 + MARGIN, bx)];
      const cell = (x: number): number => row * (size + 1) + (clamp(x, 0, size) | 0);
      cells.fill(CROSSED, cell(Math.min(from, to) - MARGIN), cell(Math.max(from, to) + MARGIN) + 1);
    }
  }
  return cells;
}

/**
 * `locate` for many points. A grid cell that no edge crosses has one answer, which its first point finds. Other
 * points meet only the edges in their horizontal band.
 */
export function locator(shape: Shape): (x: number, y: number) => Location {
  const {xy} = shape.shapes;
  const edges = edgesOf(shape);
  const box = boundsOf(shape);
  const [west, south, east, north] = box;
  const climbed = edges.reduce((sum, i) => sum + Math.abs(xy[i + 3] - xy[i + 1]), 0) / (north - south);
  const bands = Math.ceil((edges.length * ENTRIES_PER_EDGE) / Math.max(climbed, 4)) || 1;
  const scale = bands / (north - south);
  const bandOf = (y: number): number => Math.min(bands - 1, ((y - south) * scale) | 0);
  const eachEntry = (visit: (band: number, edge: number) => void): void => {
    for (const i of edges) {
      const last = bandOf(Math.max(xy[i + 1], xy[i + 3]));
      for (let band = bandOf(Math.min(xy[i + 1], xy[i + 3])); band <= last; band++) visit(band, i);
    }
  };
  const starts = new Uint32Array(bands + 1);
  eachEntry(band => starts[band]++);
  for (let band = 1; band <= bands; band++) starts[band] += starts[band - 1];
  const entries = new Uint32Array(starts[bands]);
  eachEntry((band, edge) => {
    entries[--starts[band]] = edge;
  });
  const size = Math.min(MAX_GRID, bands * 8);
  const [perX, perY] = [size / (east - west), size / (north - south)];
  const hasArea = perX * perY > 0 && perX * perY < Infinity;
  const cells = hasArea ? gridOf(xy, edges, box, size) : new Int8Array((size + 1) ** 2).fill(CROSSED);
  return (x, y) => {
    if (!(x >= west && x <= east && y >= south && y <= north)) return -1;
    const cell = (((y - south) * perY) | 0) * (size + 1) + (((x - west) * perX) | 0);
    const known = cells[cell];
    if (known & 1) return known as Location;
    const band = bandOf(y);
    const location = locateAmong(shape, entries, starts[band], starts[band + 1], x, y);
    if (known === UNSEEN) cells[cell] = location;
    return location;
  };
}
