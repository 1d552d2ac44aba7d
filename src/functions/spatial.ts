import {buildShape} from '../geometry/builder.js';
import {sphereDistance} from '../geometry/great-circles.js';
import {areaOf, boxesMeet, lengthOf} from '../geometry/measures.js';
import {coordinateOf, GEOMETRY_TYPES, isEmptyShape, POINT, POLYGON, type Shape} from '../geometry/shapes.js';
import {JSTS, measurer, type Relation, relater, type Side, sideOf} from '../geometry/topology.js';
import {WhereError} from '../predicate/diagnostics.js';
import {BOOLEAN, DOUBLE, GEOMETRY, isSpatial, TEXT, type Type} from '../types/type.js';
import type {Bound, Run, Variant} from './bound.js';
import {cast} from './cast.js';
import {type Operator, type Site, sqlCall} from './operator.js';
import {coerce} from './unify.js';

/** `plane` takes geometry alone; `either` also takes geography, because its answer is the same or is spherical. */
type Takes = 'plane' | 'either' | 'number';

function argument(arg: Bound, takes: Takes, name: string, site: Site): Bound {
  if (!isSpatial(arg.type) || takes === 'number') return coerce(arg, takes === 'number' ? DOUBLE : GEOMETRY, site);
  if (arg.type.crs !== undefined) {
    const message = `A clause speaks in longitude and latitude, but this column is in ${arg.type.crs}. Reproject it to EPSG:4326 first.`;
    if (!/^ST_(GeometryType|IsEmpty)$/.test(name)) throw new WhereError('unsupported', message, arg.span);
  }
  if (takes === 'plane' && arg.type.kind === 'geography') {
    const message = `${name} is planar, but this is geography, whose edges follow great circles. Add ::GEOMETRY to read them as straight lines.`;
    throw new WhereError('unsupported', message, arg.span);
  }
  return arg;
}

function spatial(syntax: string, doc: string, takes: Takes[], type: Type, compile: Variant['compile']): Operator {
  const name = syntax.slice(0, syntax.indexOf('('));
  return {
    name: name.toLowerCase(),
    syntax,
    doc,
    arity: [takes.length, takes.length],
    bind(given, site) {
      const args = given.map((arg, i) => argument(arg, takes[i], name, site));
      if (takes[1] === 'plane') JSTS.request();
      return site.make({type, args, compile, sql: sqlCall(name)});
    }
  };
}

const sidesOf = (args: readonly Bound[]): [Side, Side] =>
  args.slice(0, 2).map(arg => sideOf(arg.kind === 'constant' ? (arg.value as Shape) : undefined)) as [Side, Side];

const RELATIONS: Record<Capitalize<Relation>, string> = {
  Intersects: 'They share a point.',
  Disjoint: 'They share no point.',
  Within: 'a lies in b, and not only on its boundary.',
  Contains: 'b lies in a, and not only on its boundary.',
  Touches: 'They meet, but their interiors do not.',
  Crosses: 'Their interiors meet in fewer dimensions than the larger has.',
  Overlaps: 'They have the same dimension and share some of it, but neither holds the other.',
  Equals: 'They cover the same points.'
};

export function relationOf(op: string): Relation | undefined {
  return Object.keys(RELATIONS)
    .map(name => name.toLowerCase() as Relation)
    .find(name => op === `st_${name}`);
}

/** One geometry serves every row, since each is used up before the next is made. */
function pointMaker(): Run {
  const empty = buildShape(() => POINT);
  const point = buildShape(builder => {
    builder.add(0, 0);
    builder.endRing(POINT);
    builder.endPart(POINT);
    return POINT;
  });
  const {xy} = point.shapes;
  return (x, y) => {
    xy[0] = x;
    xy[1] = y;
    return Number.isNaN(x) || Number.isNaN(y) ? empty : point;
  };
}

function envelope(west: number, south: number, east: number, north: number): Shape {
  return buildShape(builder => {
    if (![west, south, east, north].some(Number.isNaN)) builder.addBox(west, south, east, north);
    return POLYGON;
  });
}

function betweenPoints(a: Shape, b: Shape): number | null {
  const [lon1, lon2] = [coordinateOf(a, 0), coordinateOf(b, 0)];
  return lon1 === null || lon2 === null
    ? null
    : sphereDistance(lon1, coordinateOf(a, 1) as number, lon2, coordinateOf(b, 1) as number);
}

function nearness(args: readonly Bound[]): Run {
  const [left, right] = sidesOf(args);
  const distance = measurer(left, right);
  return (a, b, limit) => boxesMeet(left.bounds(a), right.bounds(b), limit) && (distance(a, b) ?? Number.NaN) <= limit;
}

const PAIR: Takes[] = ['plane', 'plane'];

export const SPATIAL: Operator[] = [
  ...Object.entries(RELATIONS).map(([name, doc]) =>
    spatial(`ST_${name}(a, b)`, doc, PAIR, BOOLEAN, args => relater(name.toLowerCase() as Relation, ...sidesOf(args)))
  ),
  spatial(
    'ST_Distance(a, b)',
    'The shortest distance on the plane, in degrees. NULL if either is empty.',
    PAIR,
    DOUBLE,
    args => measurer(...sidesOf(args))
  ),
  spatial('ST_DWithin(a, b, degrees)', 'Whether ST_Distance is at most that.', [...PAIR, 'number'], BOOLEAN, nearness),
  spatial(
    'ST_Distance_Sphere(a, b)',
    'Metres between two points, **longitude first**, on a sphere of radius 6,371 km. NULL for other shapes.',
    ['either', 'either'],
    DOUBLE,
    () => betweenPoints
  ),
  spatial(
    'ST_X(point)',
    'Its longitude. NULL for other shapes.',
    ['either'],
    DOUBLE,
    () => shape => coordinateOf(shape, 0)
  ),
  spatial(
    'ST_Y(point)',
    'Its latitude. NULL for other shapes.',
    ['either'],
    DOUBLE,
    () => shape => coordinateOf(shape, 1)
  ),
  spatial('ST_Area(shape)', 'Of its polygons, in square degrees.', ['plane'], DOUBLE, () => areaOf),
  spatial('ST_Length(shape)', 'Of its lines, in degrees. A polygon has none.', ['plane'], DOUBLE, () => lengthOf),
  spatial(
    'ST_GeometryType(shape)',
    "Such as 'POINT' or 'MULTIPOLYGON'.",
    ['either'],
    TEXT,
    () =>
      ({shapes, row}) =>
        GEOMETRY_TYPES[shapes.types[row]]
  ),
  spatial('ST_IsEmpty(shape)', 'Whether it has no points.', ['either'], BOOLEAN, () => isEmptyShape),
  spatial('ST_Point(lon, lat)', 'A point. It is empty if either is NaN.', ['number', 'number'], GEOMETRY, pointMaker),
  spatial(
    'ST_MakeEnvelope(west, south, east, north)',
    'A box.',
    ['number', 'number', 'number', 'number'],
    GEOMETRY,
    () => envelope
  ),
  {
    name: 'st_geomfromtext',
    syntax: 'ST_GeomFromText(wkt)',
    doc: 'A geometry from well-known text.',
    arity: [1, 1],
    bind: ([text], site) => cast(coerce(text, TEXT, site), GEOMETRY)
  }
];
