/** Recognises geometry columns by their GeoArrow and GeoParquet metadata. */
import type {Type} from '../types/type.js';
import {type ArrowType, typeOf} from './schema.js';

const NAME = 'ARROW:extension:name';
const DETAILS = 'ARROW:extension:metadata';

/** What is read of an apache-arrow `Field`. */
export interface ArrowField {
  name: string;
  type: ArrowType;
  metadata?: ReadonlyMap<string, string> | null;
}

/** `wkb`, `wkt`, `box`, or the GeoArrow type such as `multipolygon`. Undefined for a column of anything else. */
export function encodingOf({metadata, type}: ArrowField): string | undefined {
  return type.dictionary ? undefined : /^(?:geoarrow|ogc)\.(\w+)$/.exec(metadata?.get(NAME) ?? '')?.[1];
}

function parseObject(json: string | undefined, what: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(json || '{}'));
  } catch (cause) {
    throw new Error(`${what} is not JSON.`, {cause});
  }
}

/** The name of a coordinate system that is not longitude and latitude. It may come as PROJJSON, WKT or a code. */
function projectedName(crs: unknown): string | undefined {
  if (crs === undefined || crs === null) return undefined;
  if (typeof crs === 'object') {
    const {type, name = 'an unnamed system'} = crs as {type?: string; name?: string};
    return type === 'GeographicCRS' ? undefined : name;
  }
  const text = String(crs).trim();
  if (text.startsWith('{')) return projectedName(parseObject(text, 'A coordinate system'));
  return /^$|^GEOG(CRS|CS)\b|(^|:)(CRS84|4326|4269)$/i.test(text) ? undefined : (/"([^"]+)"/.exec(text)?.[1] ?? text);
}

export function typeOfField(field: ArrowField): Type {
  if (!encodingOf(field)) return typeOf(field.type);
  const {edges = 'planar', crs} = parseObject(field.metadata?.get(DETAILS), `The GeoArrow metadata of ${field.name}`);
  const kind = edges === 'planar' || edges === null ? 'geometry' : 'geography';
  const projected = projectedName(crs);
  return projected === undefined ? {kind} : {kind, crs: projected};
}

/** A field's metadata, with GeoArrow's keys added if the table's GeoParquet metadata describes the column. */
export function withGeoParquet(field: ArrowField, table?: ReadonlyMap<string, string> | null): Map<string, string> {
  const metadata = new Map(field.metadata ?? []);
  const columns = Object(parseObject(table?.get('geo'), "The table's GeoParquet metadata").columns);
  if (metadata.has(NAME) || !Object.hasOwn(columns, field.name)) return metadata;
  const {encoding, crs, edges} = columns[field.name];
  return metadata.set(NAME, `geoarrow.${String(encoding).toLowerCase()}`).set(DETAILS, JSON.stringify({crs, edges}));
}
