/** Recognises geometry columns by their GeoArrow and GeoParquet metadata. */
import type {SpatialType, Type} from '../types/type.js';
import {annotated} from './annotations.js';
import {type ArrowType, typeOf} from './schema.js';

const NAME = 'ARROW:extension:name';
const DETAILS = 'ARROW:extension:metadata';
/** Parts of a `SpatialType` that GeoArrow has no place for. widget/wheredeck/geometry/geo_fields.py writes it too. */
const EXTRAS = 'wheredeck:geometry';

const LON_LAT = 'OGC:CRS84';
const NEVER_POINTS = /^(linestring|polygon|multi\w+|box)$/;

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

/** What a `crs` says of a type. It may come as PROJJSON, WKT, a code or an SRID, of which 0 states nothing. */
export function readCrs(crs: unknown): Pick<SpatialType, 'crs' | 'isLonLat'> {
  if (crs === undefined || crs === null) return {};
  if (typeof crs === 'object') {
    const {type, name = 'an unnamed system', id} = crs as {type?: string; name?: string; id?: Record<string, unknown>};
    return type === 'GeographicCRS' ? {isLonLat: true} : {crs: id ? `${id.authority}:${id.code}` : name};
  }
  const text = String(crs).trim();
  if (text.startsWith('{')) return readCrs(parseObject(text, 'A coordinate system'));
  const [, authority = 'EPSG', code] = /^(?:urn:ogc:def:crs:)?(?:(\w+):(?:[\d.]*:)?)?(\d+)$/i.exec(text) ?? [];
  if (text === '' || code === '0') return {};
  if (/^GEOG(CRS|CS)\b|(^|:)(CRS84|4326|4269)$/i.test(text)) return {isLonLat: true};
  if (code) return {crs: `${authority.toUpperCase().replace('SRID', 'EPSG')}:${code}`};
  return {crs: /"([^"]+)"/.exec(text)?.[1] ?? text};
}

export function typeOfField(field: ArrowField): Type {
  const encoding = encodingOf(field);
  if (!encoding) return annotated(typeOf(field.type), field.metadata);
  const read = (key: string): Record<string, unknown> =>
    parseObject(field.metadata?.get(key), `The GeoArrow metadata of ${field.name}`);
  const [{edges, crs}, extras] = [read(DETAILS), read(EXTRAS)];
  return {
    ...(extras.system ? {} : readCrs(crs)),
    ...extras,
    ...(NEVER_POINTS.test(encoding) ? {hasNoPoints: true} : {}),
    kind: (edges ?? 'planar') === 'planar' ? 'geometry' : 'geography'
  };
}

/** A field's metadata, with whatever the table's own metadata adds about its geometry. */
export function withGeoParquet(field: ArrowField, table?: ReadonlyMap<string, string> | null): Map<string, string> {
  const metadata = new Map(field.metadata ?? []);
  const geo = parseObject(table?.get('geo'), "The table's GeoParquet metadata");
  const listed = Object.hasOwn(Object(geo.columns), field.name) ? Object(geo.columns)[field.name] : undefined;
  if (listed && !metadata.has(NAME)) metadata.set(NAME, `geoarrow.${String(listed.encoding).toLowerCase()}`);
  if (!encodingOf({name: field.name, type: field.type, metadata})) return metadata;
  const own = parseObject(metadata.get(DETAILS), `The GeoArrow metadata of ${field.name}`);
  const stored = typeof own.crs === 'string' ? table?.get(/^projjson:(.+)/.exec(own.crs)?.[1] ?? '') : undefined;
  if (stored) own.crs = parseObject(stored, 'A coordinate system');
  if (!listed) return stored ? metadata.set(DETAILS, JSON.stringify(own)) : metadata;
  const isStated = Object.keys(readCrs(own.crs)).length > 0;
  // In GeoParquet a null crs is unstated, and a missing one is longitude and latitude.
  const crs = isStated ? {} : {crs: 'crs' in listed ? listed.crs : LON_LAT, crs_type: undefined};
  metadata.set(DETAILS, JSON.stringify({...own, ...crs, edges: own.edges ?? listed.edges}));
  const types: unknown[] = Array.isArray(listed.geometry_types) ? listed.geometry_types : [];
  const hasNoPoints = types.length > 0 && !types.some(type => /^Point/.test(String(type)));
  return metadata.set(EXTRAS, JSON.stringify({isPrimary: geo.primary_column === field.name, hasNoPoints}));
}

/** The metadata of a column's WKB in longitude and latitude. */
export function metadataInDegrees({kind}: Type): Map<string, string> {
  const details = {crs: LON_LAT, edges: kind === 'geography' ? 'spherical' : undefined};
  return new Map([
    [NAME, 'geoarrow.wkb'],
    [DETAILS, JSON.stringify(details)]
  ]);
}
