import {COLLECTION, POINT, POLYGON, ringsOf, type Shapes} from './shapes.js';

const TYPE_NAMES = ['', 'Point', 'LineString', 'Polygon', 'MultiPoint', 'MultiLineString', 'MultiPolygon'];

/** A row as a GeoJSON geometry. */
export function geometryOf(shapes: Shapes, row: number): object | null {
  const {types, rowStarts, kinds, xy, z} = shapes;
  const position = (i: number): number[] => [xy[2 * i], xy[2 * i + 1], ...(z && !Number.isNaN(z[i]) ? [z[i]] : [])];
  const parts = [];
  for (let part = rowStarts[row]; part < rowStarts[row + 1]; part++) {
    const rings = ringsOf(shapes, part).map(([from, to]) =>
      Array.from({length: to - from}, (_, i) => position(from + i))
    );
    const coordinates = kinds[part] === POLYGON ? rings : kinds[part] === POINT ? rings[0][0] : rings[0];
    parts.push({type: TYPE_NAMES[kinds[part]], coordinates});
  }
  if (types[row] === 0) return null;
  if (types[row] === COLLECTION) return {type: 'GeometryCollection', geometries: parts};
  const all = parts.map(({coordinates}) => coordinates);
  return {type: TYPE_NAMES[types[row]], coordinates: types[row] > POLYGON ? all : (all[0] ?? [])};
}
