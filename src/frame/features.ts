import {Field, Utf8} from 'apache-arrow';
import {buildVector} from '../columns/build-vector.js';
import {Column} from '../columns/column.js';
import {Table} from '../columns/table.js';
import {type GeoJson, geoJsonToWkt, isGeoJson, MissingCoordinate} from '../predicate/geojson.js';

interface Feature extends GeoJson {
  id?: unknown;
  properties?: object | null;
}

const GEOJSON_METADATA = [
  ['ARROW:extension:name', 'geoarrow.wkt'],
  ['ARROW:extension:metadata', '{"crs":"OGC:CRS84"}']
] as const;

const isFeature = (item: Feature | null): boolean => item?.type === 'Feature' && 'geometry' in item;

function featuresOf(input: unknown): readonly Feature[] | undefined {
  if (Array.isArray(input)) return input.length > 0 && input.every(isFeature) ? input : undefined;
  const json: {type?: unknown} = Object(input);
  if (!isGeoJson(json)) return undefined;
  if (json.type !== 'FeatureCollection') return [json.type === 'Feature' ? json : {type: 'Feature', geometry: json}];
  if (Array.isArray(json.features) && json.features.every(feature => feature?.type === 'Feature')) return json.features;
  throw new TypeError('The GeoJSON is malformed: a FeatureCollection holds a list of features.');
}

/** A geometry with a missing coordinate is NULL, so that its row is counted and not drawn. */
function wktOf({geometry}: Feature, index: number): string | null {
  if (!geometry) return null;
  try {
    return geoJsonToWkt(geometry);
  } catch (error) {
    if (error instanceof MissingCoordinate) return null;
    (error as Error).message += ` See feature ${index}.`;
    throw error;
  }
}

/** A row for each feature, with its id, properties and geometry. Undefined for input that is not GeoJSON. */
export function featureTable(input: unknown): Table | undefined {
  const features = featuresOf(input);
  if (!features) return undefined;
  const {columns} = Table.from(
    features.map(({id, properties}) => ({...(id === undefined ? {} : {id}), ...properties}))
  );
  let name = 'geometry';
  while (columns.some(column => column.name.toLowerCase() === name)) name += '_';
  const field = new Field(name, new Utf8(), true, new Map(GEOJSON_METADATA));
  const texts = features.map(wktOf);
  return new Table([...columns, new Column(field, buildVector(texts, field.type).data)], features.length);
}
