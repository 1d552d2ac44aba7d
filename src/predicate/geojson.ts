import {WhereError} from './diagnostics.js';
import {checkLimit} from './limits.js';

/** A GeoJSON geometry, feature or feature collection. */
export interface GeoJson {
  type: string;
  coordinates?: unknown;
  geometries?: readonly GeoJson[];
  geometry?: GeoJson | null;
  features?: readonly GeoJson[];
  /** As in GeoJSON of 2008: it names another system than longitude and latitude, or is null to state none. */
  crs?: {properties?: {name?: string}} | null;
  /** The same shape in the coordinate system that it came from. */
  original?: {crs: string; geometry: GeoJson};
}

/** How many lists lie around a position in each type. */
const DEPTHS = new Map(
  Object.entries({Point: 0, LineString: 1, MultiPoint: 1, Polygon: 2, MultiLineString: 2, MultiPolygon: 3})
);

export function isGeoJson(value: {type?: unknown}): value is GeoJson {
  return (
    DEPTHS.has(value.type as string) || /^(GeometryCollection|Feature|FeatureCollection)$/.test(value.type as string)
  );
}

/** Null or NaN stands where a coordinate, or a list of them, should be. */
export class MissingCoordinate extends WhereError {}

function malformed(rule: string, found: readonly unknown[]): WhereError {
  const Kind = found.some(value => value == null || Number.isNaN(value)) ? MissingCoordinate : WhereError;
  return new Kind('literal', `The GeoJSON is malformed: ${rule}.`);
}

function listOf(value: unknown): readonly unknown[] {
  if (!Array.isArray(value)) throw malformed('a list was expected', [value]);
  return value;
}

const bracketed = (items: string[]): string => (items.length > 0 ? `(${items.join(', ')})` : 'EMPTY');

function positions(value: unknown, depth: number): string {
  if (depth > 0) return bracketed(listOf(value).map(item => positions(item, depth - 1)));
  const [x, y] = listOf(value);
  if (!Number.isFinite(x) || !Number.isFinite(y))
    throw malformed('a position is two numbers', listOf(value).slice(0, 2));
  return `${x} ${y}`;
}

export function geoJsonToWkt(json: GeoJson | null | undefined, nesting = 0): string {
  checkLimit('collections', nesting);
  if (!json) return 'GEOMETRYCOLLECTION EMPTY';
  if (json.type === 'Feature') return geoJsonToWkt(json.geometry, nesting + Number(json.geometry?.type === 'Feature'));
  const depth = DEPTHS.get(json.type);
  if (depth === undefined) {
    const parts = listOf(json.geometries ?? json.features).map(part => geoJsonToWkt(part as GeoJson, nesting + 1));
    return parts.length === 1 && json.features ? parts[0] : `GEOMETRYCOLLECTION ${bracketed(parts)}`;
  }
  const wrapped = depth === 0 && listOf(json.coordinates).length > 0 ? [json.coordinates] : json.coordinates;
  return `${json.type.toUpperCase()} ${positions(wrapped, Math.max(depth, 1))}`;
}
