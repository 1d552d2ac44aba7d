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
}

/** One geometry, as the value of a row. */
export interface Shape {
  shapes: Shapes;
  row: number;
}
