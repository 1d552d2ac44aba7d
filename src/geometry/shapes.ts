/** WKB's codes. */
export const GEOMETRY_TYPES = [
  'NULL',
  'POINT',
  'LINESTRING',
  'POLYGON',
  'MULTIPOINT',
  'MULTILINESTRING',
  'MULTIPOLYGON',
  'GEOMETRYCOLLECTION'
] as const;

export const [POINT, LINE, POLYGON, COLLECTION] = [1, 2, 3, 7];

/**
 * Any mix of geometries in a few flat arrays. A row is a run of parts, a part a run of rings, and a ring a run of
 * vertices; each `…Starts` array has one more entry than it has items. Multi-geometries and collections are
 * flattened to their parts, and empty parts are left out, so an empty or NULL row has none.
 */
export interface Shapes {
  length: number;
  /** For each row, an index into GEOMETRY_TYPES. */
  types: Uint8Array;
  /** For each row, its first part. */
  rowStarts: Uint32Array;
  /** For each part: POINT (one ring of one vertex), LINE (one ring) or POLYGON (its shell, then its holes, each closed). */
  kinds: Uint8Array;
  /** For each part, its first ring. */
  partStarts: Uint32Array;
  /** For each ring, its first vertex. */
  ringStarts: Uint32Array;
  /** x and y of each vertex in turn. */
  xy: Float64Array;
  /** Present if any vertex has one; NaN for those that do not. */
  z?: Float64Array;
  m?: Float64Array;
  /** The same rows in longitude and latitude, if they are of a column that is reprojected. */
  inDegrees?(): Shapes;
}

/** One geometry, as the value of a row. */
export interface Shape {
  shapes: Shapes;
  row: number;
}

/** The row's vertices, as `[first, end)`. */
export function verticesOf({rowStarts, partStarts, ringStarts}: Shapes, row: number): [number, number] {
  return [ringStarts[partStarts[rowStarts[row]]], ringStarts[partStarts[rowStarts[row + 1]]]];
}

export const partsOf = ({shapes: {rowStarts}, row}: Shape): number[] =>
  Array.from({length: rowStarts[row + 1] - rowStarts[row]}, (_, i) => rowStarts[row] + i);

/** The vertices of each of the part's rings, as `[first, end)`. */
export function ringsOf({partStarts, ringStarts}: Shapes, part: number): [number, number][] {
  const rings: [number, number][] = [];
  for (let ring = partStarts[part]; ring < partStarts[part + 1]; ring++)
    rings.push([ringStarts[ring], ringStarts[ring + 1]]);
  return rings;
}

export function isEmptyShape({shapes, row}: Shape): boolean {
  return shapes.rowStarts[row] === shapes.rowStarts[row + 1];
}

export function isPolygonal({shapes, row}: Shape): boolean {
  return shapes.types[row] === POLYGON || shapes.types[row] === POLYGON + 3;
}

/** x (axis 0) or y (axis 1) of a single point. Null for anything else, an empty point included. */
export function coordinateOf({shapes, row}: Shape, axis: number): number | null {
  const part = shapes.rowStarts[row];
  if (shapes.types[row] !== POINT || part === shapes.rowStarts[row + 1]) return null;
  return shapes.xy[2 * shapes.ringStarts[shapes.partStarts[part]] + axis];
}

/** A row of a reprojected column, in longitude and latitude. Null if it is off the Earth. */
export function rowInDegrees({shapes, row}: Shape): Shape | null {
  const inDegrees = shapes.inDegrees?.();
  return inDegrees?.types[row] ? {shapes: inDegrees, row} : null;
}
