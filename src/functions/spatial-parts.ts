/** Shapes that are made from others, and what a shape is made of. */
import {boundsOf, boxesMeet, lengthOf} from '../geometry/measures.js';
import {isEmptyShape, POLYGON, verticesOf} from '../geometry/shapes.js';
import {JSTS} from '../geometry/topology.js';
import {WhereError} from '../predicate/diagnostics.js';
import {geoJsonToWkt} from '../predicate/geojson.js';
import {BIGINT, BOOLEAN, DOUBLE, GEOMETRY, type SpatialType, TEXT} from '../types/type.js';
import {type Bound, constant, type Run, textOf} from './bound.js';
import {cast} from './cast.js';
import {type Operator, type Site, sqlCall} from './operator.js';
import {defined} from './scalar.js';
import {argument, hintAtDegrees, spatial} from './spatial.js';
import {alone, forRelation, withCrs} from './spatial-systems.js';
import {coerce} from './unify.js';

const [USUAL_SEGMENTS, MAX_SEGMENTS] = [8, 1000];

/** The result is in the same coordinate system. */
function madeFrom(name: string, given: Bound, others: Bound[], compile: () => Run, site: Site): Bound {
  const shape = alone(argument(given, 'plane', name, site));
  const {crs, isLonLat, system} = shape.type as SpatialType;
  JSTS.request();
  return site.make({
    type: {kind: 'geometry', crs, isLonLat, system},
    args: [shape, ...others],
    compile,
    sql: sqlCall(name)
  });
}

function bindBuffer([shape, given, segments]: Bound[], site: Site): Bound {
  const count = segments
    ? segments.kind === 'constant' && segments.type.kind === 'int' && Number(segments.value)
    : USUAL_SEGMENTS;
  if (!count || count < 1 || count > MAX_SEGMENTS)
    throw new WhereError('type', `The number of segments is a constant from 1 to ${MAX_SEGMENTS}.`, segments.span);
  const distance = coerce(given, DOUBLE, site);
  hintAtDegrees([shape], distance, site);
  const compile = (): Run => {
    const {orNull, bufferOf} = JSTS.get();
    return (from, width) => (Number.isFinite(width) ? orNull(() => bufferOf(from, width, count)) : null);
  };
  return madeFrom('ST_Buffer', shape, segments ? [distance, segments] : [distance], compile, site);
}

function centroids(): Run {
  const {orNull, centroidOf} = JSTS.get();
  return shape => orNull(() => centroidOf(shape));
}

function bindGeoJson([given]: Bound[]): Bound {
  let wkt: string;
  try {
    wkt = geoJsonToWkt(JSON.parse(textOf(given) ?? ''));
  } catch {
    throw new WhereError('literal', 'This must be constant text that holds a GeoJSON geometry.', given.span);
  }
  return withCrs(cast({...given, ...constant(TEXT, wkt, given.span)}, GEOMETRY), 'EPSG:4326');
}

const withJsts = (shapes: Bound[]): Bound[] => {
  JSTS.request();
  return shapes.map(alone);
};

export const SHAPE_PARTS: Operator[] = [
  defined('ST_GeomFromGeoJSON(text)', 'A geometry from constant GeoJSON, in longitude and latitude.', bindGeoJson),
  defined(
    'ST_Buffer(shape, distance[, segments])',
    "All within that distance, in the column's units, with 8 segments or so many to a quarter circle.",
    bindBuffer
  ),
  defined('ST_Centroid(shape)', 'Its centre of mass on the plane.', ([shape], site) =>
    madeFrom('ST_Centroid', shape, [], centroids, site)
  ),
  spatial(
    'ST_IsValid(shape)',
    'Whether it is valid as GEOS defines that: no ring crosses another, or itself.',
    ['plane'],
    BOOLEAN,
    () => JSTS.get().isValid,
    withJsts
  ),
  spatial('ST_NPoints(shape)', 'The number of its vertices.', ['either'], BIGINT, () => ({shapes, row}) => {
    const [first, end] = verticesOf(shapes, row);
    return end - first;
  }),
  spatial(
    'ST_Perimeter(shape)',
    "Of its polygons' rings, in the column's units.",
    ['plane'],
    DOUBLE,
    () => shape => lengthOf(shape, POLYGON)
  ),
  ...['XMin', 'YMin', 'XMax', 'YMax'].map((side, i) =>
    spatial(
      `ST_${side}(shape)`,
      `The ${i < 2 ? 'least' : 'greatest'} ${'xy'[i % 2]} of its vertices.`,
      ['plane'],
      DOUBLE,
      () => shape => (isEmptyShape(shape) ? null : boundsOf(shape)[i])
    )
  ),
  spatial(
    'ST_Intersects_Extent(a, b)',
    'Whether their bounding boxes meet; also `a && b`.',
    ['plane', 'plane'],
    BOOLEAN,
    () => (a, b) => boxesMeet(boundsOf(a), boundsOf(b)),
    forRelation
  ),
  {
    name: '<->',
    syntax: 'a <-> b',
    doc: '`ST_Distance(a, b)`.',
    arity: [2, 2],
    bind: (args, site) => site.call('st_distance', ...args)
  }
];
