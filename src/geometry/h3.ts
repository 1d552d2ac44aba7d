/**
 * H3 cells, by h3-js. It takes microseconds for a point, so it is asked once for each cell.
 *
 * H3 projects the sphere from its centre onto the faces of an icosahedron, where its cells are a regular lattice of
 * hexagons. Points that share a face and a nearest lattice point therefore share a cell.
 */
import {OnDemand} from '../types/on-demand.js';

export const H3 = new OnDemand<typeof import('h3-js')>('H3 cells', () => import('h3-js'));
export const MAX_RESOLUTION = 15;

type Vector = [number, number, number];

/** The middle of a face, and two axes on it whose unit is half of the way to a corner. */
type Face = [middle: Vector, right: Vector, up: Vector];

const RADIANS = Math.PI / 180;
/** The lattice of each odd resolution is turned by this angle. */
const TURN = Math.asin(Math.sqrt(3 / 28));
/** H3 itself decides a point that is this near a cell's edge, in cell widths, or a face's edge, in cosines. */
const [CELL_MARGIN, FACE_MARGIN] = [1e-4, 1e-12];
/** A point this near a face's middle is nearer to it than to any other. */
const WITHIN_FACE = Math.cos(20 * RADIANS);
/** H3 loses digits this near a face's middle. */
const AT_MIDDLE = 1 - 1e-6;
const LATTICE_SIDE = 2 ** 24;
const MAX_REMEMBERED = 2 ** 20;

const dot = (a: Vector, b: Vector): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const mix = (a: Vector, p: number, b: Vector, q: number): Vector => a.map((x, i) => x * p + b[i] * q) as Vector;
const cross = ([a, b, c]: Vector, [x, y, z]: Vector): Vector => [b * z - c * y, c * x - a * z, a * y - b * x];

function faceOf(a: Vector, b: Vector, c: Vector): Face {
  const sum = mix(mix(a, 1, b, 1), 1, c, 1);
  const middle = mix(sum, 1 / Math.hypot(...sum), sum, 0);
  const toCorner = mix(a, 1 / dot(a, middle), middle, -1);
  const right = mix(toCorner, 2 / dot(toCorner, toCorner), toCorner, 0);
  return [middle, right, cross(middle, right)];
}

/** The corners of the icosahedron are the middles of H3's twelve pentagons. */
function icosahedron(): Face[] {
  const {getPentagons, cellToLatLng} = H3.get();
  const corners = getPentagons(0).map((cell): Vector => {
    const [lat, lng] = cellToLatLng(cell).map(degrees => degrees * RADIANS);
    return [Math.cos(lat) * Math.cos(lng), Math.cos(lat) * Math.sin(lng), Math.sin(lat)];
  });
  const neighbours = (of: Vector, among: Vector[]): Vector[] =>
    among.slice(among.indexOf(of) + 1).filter(corner => dot(corner, of) > 0);
  return corners.flatMap(a => {
    const near = neighbours(a, corners);
    return near.flatMap(b => neighbours(b, near).map(c => faceOf(a, b, c)));
  });
}

/** Gives the cell of a point, or null if it is not finite. */
export type CellFinder = (lat: number, lng: number) => string | null;

/** It remembers the cells that it has found, so keep it for as long as points come. `H3` must have loaded. */
export function cellFinder(resolution: number): CellFinder {
  const {latLngToCell} = H3.get();
  const [scale, angle] = [Math.sqrt(7) ** resolution, resolution % 2 ? TURN : 0];
  const [cos, sin] = [scale * Math.cos(angle), scale * Math.sin(angle)];
  const faces = icosahedron().map(([middle, right, up]): Face => {
    const [x, y] = [mix(right, cos, up, sin), mix(up, cos, right, -sin)];
    // The lattice's own axes are 60 degrees apart.
    return [middle, mix(x, 1, y, -1 / Math.sqrt(3)), mix(y, 2 / Math.sqrt(3), y, 0)];
  });
  const cells = new Map<number, string>();
  const point: Vector = [0.5, 0.5, 0.5];
  let face = 0;

  /** Sets `face`. False if the point is too near the edge of one to tell. */
  function findFace(): boolean {
    if (dot(point, faces[face][0]) > WITHIN_FACE) return true;
    let [best, second] = [-1, -1];
    for (let i = 0; i < faces.length; i++) {
      const nearness = dot(point, faces[i][0]);
      second = Math.max(second, Math.min(best, nearness));
      if (nearness > best) face = i;
      best = Math.max(best, nearness);
    }
    return best - second > FACE_MARGIN;
  }

  return (lat, lng) => {
    if (!Number.isFinite(lat) || !Number.isFinite(lng)) return null;
    const across = Math.cos(lat * RADIANS);
    point[0] = across * Math.cos(lng * RADIANS);
    point[1] = across * Math.sin(lng * RADIANS);
    point[2] = Math.sin(lat * RADIANS);
    if (Math.abs(lat) > 90 || Math.abs(lng) > 360 || !findFace()) return latLngToCell(lat, lng, resolution);
    const axes = faces[face];
    const depth = dot(point, axes[0]);
    const u = dot(point, axes[1]) / depth;
    const v = dot(point, axes[2]) / depth;
    let i = Math.round(u);
    let j = Math.round(v);
    if (Math.abs(u - i) >= Math.abs(v - j)) i += Math.round(u - i + (v - j) / 2);
    else j += Math.round(v - j + (u - i) / 2);
    const du = u - i;
    const dv = v - j;
    // It is 1 on the hexagon's edge.
    const reach = Math.max(Math.abs(2 * du + dv), Math.abs(du + 2 * dv), Math.abs(du - dv));
    if (reach > 1 - CELL_MARGIN || depth > AT_MIDDLE) return latLngToCell(lat, lng, resolution);
    const key = (face * LATTICE_SIDE + i) * LATTICE_SIDE + j;
    let cell = cells.get(key);
    if (cell === undefined) {
      if (cells.size === MAX_REMEMBERED) cells.clear();
      cell = latLngToCell(lat, lng, resolution);
      cells.set(key, cell);
    }
    return cell;
  };
}
