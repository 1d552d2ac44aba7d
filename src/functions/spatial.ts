import {buildShape} from '../geometry/builder.js';
import {sphereDistance} from '../geometry/great-circles.js';
import {areaOf, boxesMeet, lengthOf} from '../geometry/measures.js';
import {
  COLLECTION,
  coordinateOf,
  GEOMETRY_TYPES,
  isEmptyShape,
  POINT,
  POLYGON,
  type Shape
} from '../geometry/shapes.js';
import {JSTS, measurer, type Relation, relater, type Side, sideOf} from '../geometry/topology.js';
import {WhereError} from '../predicate/diagnostics.js';
import {BOOLEAN, DOUBLE, GEOMETRY, isSpatial, type SpatialType, TEXT, type Type} from '../types/type.js';
import {type Bound, type Constant, type Run, textOf, type Variant} from './bound.js';
import {cast} from './cast.js';
import {type Operator, type Site, sqlCall} from './operator.js';
import {defined} from './scalar.js';
import {alone, fixedShape, forDistance, forRelation, forSphere, transformed, withCrs} from './spatial-systems.js';
import {coerce} from './unify.js';

/**
 * `plane` takes geometry alone. `either` also takes geography, because its answer is the same or is spherical, and
 * `point` is `either` for a function that is NULL for any shape but a point.
 */
export type Takes = 'plane' | 'either' | 'point' | 'number';

/** Text that starts with an SRID states its system, as in PostGIS. */
function fromText(text: Bound, shape: Bound): Bound {
  const srid = /^\s*SRID=(\d+);/i.exec(textOf(text) ?? '')?.[1];
  return srid ? withCrs(shape, srid) : shape;
}

function checkIsPoint(arg: Bound, name: string): void {
  const shape = arg.kind === 'constant' ? (arg.value as Shape | null) : null;
  if (shape ? coordinateOf(shape, 0) !== null : !(arg.type as SpatialType).hasNoPoints) return;
  const found = !shape
    ? 'column has none'
    : fixedShape(arg)
      ? `is a ${GEOMETRY_TYPES[shape.shapes.types[shape.row]]}`
      : 'is empty';
  const remedy =
    name === 'ST_Distance_Sphere' ? ' ST_Distance_Spheroid, ST_Distance and ST_DWithin take any shape.' : '';
  const message = `${name} takes points, but this ${found}, so it would be NULL for every row.${remedy}`;
  throw new WhereError('type', message, arg.span);
}

export function argument(given: Bound, takes: Takes, name: string, site: Site): Bound {
  if (takes === 'number') return coerce(given, DOUBLE, site);
  const arg = isSpatial(given.type) ? given : fromText(given, coerce(given, GEOMETRY, site));
  if (takes === 'point') checkIsPoint(arg, name);
  if (takes === 'plane' && arg.type.kind === 'geography') {
    const message = `${name} is planar, but this is geography, whose edges follow great circles. Measure with a _Spheroid function, or add ::GEOMETRY to read them as straight lines.`;
    throw new WhereError('unsupported', message, arg.span);
  }
  return arg;
}

/** A planar distance of this many degrees was surely meant in metres. */
const FAR_DEGREES = 50;

export function hintAtDegrees(shapes: readonly Bound[], distance: Bound, site: Site): void {
  const types = shapes.map(({type}) => type as SpatialType);
  if (types.some(type => type.crs) || !types.some(type => type.isLonLat)) return;
  if (distance.kind !== 'constant' || (distance.value as number) < FAR_DEGREES) return;
  const message = 'This distance is in degrees. ST_DWithin_Spheroid(a, b, metres) takes metres.';
  site.hint({code: 'habit', message, span: distance.span});
}

/** As in PostGIS, one more argument states the coordinate system. */
function withSrid(operator: Operator): Operator {
  const [count] = operator.arity;
  return {
    ...operator,
    syntax: operator.syntax.replace(')', '[, srid])'),
    arity: [count, count + 1],
    bind(args, site) {
      const shape = operator.bind(args.slice(0, count), site);
      return args[count] ? withCrs(shape, crsName(args[count], site)) : shape;
    }
  };
}

/** `align` brings the geometries among the arguments, which come first, into one coordinate system. */
export function spatial(
  syntax: string,
  doc: string,
  takes: Takes[],
  type: Type,
  compile: Variant['compile'],
  align = (shapes: Bound[]): Bound[] => shapes.map(alone)
): Operator {
  const name = syntax.slice(0, syntax.indexOf('('));
  const shapes = takes.filter(kind => kind !== 'number').length;
  return {
    name: name.toLowerCase(),
    syntax,
    doc,
    arity: [takes.length, takes.length],
    bind(given, site) {
      const checked = given.map((arg, i) => argument(arg, takes[i], name, site));
      const args = [...align(checked.slice(0, shapes)), ...checked.slice(shapes)];
      if (takes[1] === 'plane') JSTS.request();
      if (name === 'ST_DWithin') hintAtDegrees(args, args[2], site);
      return site.make({type, args, compile, sql: sqlCall(name)});
    }
  };
}

/** A parameter that holds no shapes, as a layer does while none of its rows match. */
const isNone = ({params, value}: Constant): boolean =>
  Boolean(params?.length) && (value as Shape).shapes.types[0] === COLLECTION;

export function refuseEmpty(pair: Bound[]): Bound[] {
  const empty = pair.find(arg => arg.kind === 'constant' && arg.value !== null && !fixedShape(arg) && !isNone(arg));
  if (!empty) return pair;
  throw new WhereError('type', 'This shape is empty, so the distance to it would be NULL for every row.', empty.span);
}

function crsName(arg: Bound, site: Site): string {
  if (arg.kind === 'constant' && arg.type.kind === 'int' && arg.value !== null) return String(arg.value);
  return textOf(arg) ?? site.mismatch("Name the coordinate system as text, such as 'EPSG:4326'.");
}

const sidesOf = (args: readonly Bound[]): [Side, Side] =>
  args.slice(0, 2).map(arg => sideOf(arg.kind === 'constant' ? (arg.value as Shape) : undefined)) as [Side, Side];

const RELATIONS: Record<string, string> = {
  Intersects: 'They share a point.',
  Disjoint: 'They share no point.',
  Within: 'a lies in b, and not only on its boundary.',
  Contains: 'b lies in a, and not only on its boundary.',
  Covers: 'No point of b is outside a.',
  CoveredBy: 'No point of a is outside b.',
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
    spatial(
      `ST_${name}(a, b)`,
      doc,
      PAIR,
      BOOLEAN,
      args => relater(name.toLowerCase() as Relation, ...sidesOf(args)),
      forRelation
    )
  ),
  spatial(
    'ST_Distance(a, b)',
    "The shortest distance on the plane, in the column's units. NULL if either is empty.",
    PAIR,
    DOUBLE,
    args => measurer(...sidesOf(args)),
    pair => forDistance(refuseEmpty(pair))
  ),
  spatial(
    'ST_DWithin(a, b, distance)',
    'Whether ST_Distance is at most that.',
    [...PAIR, 'number'],
    BOOLEAN,
    nearness,
    forDistance
  ),
  spatial(
    'ST_Distance_Sphere(a, b)',
    'Metres between two points, **longitude first**, on a sphere of radius 6,371 km. NULL for other shapes.',
    ['point', 'point'],
    DOUBLE,
    () => betweenPoints,
    forSphere
  ),
  spatial(
    'ST_X(point)',
    'Its longitude, or its x in a projected column. NULL for other shapes.',
    ['point'],
    DOUBLE,
    () => shape => coordinateOf(shape, 0)
  ),
  spatial(
    'ST_Y(point)',
    'Its latitude, or its y in a projected column. NULL for other shapes.',
    ['point'],
    DOUBLE,
    () => shape => coordinateOf(shape, 1)
  ),
  spatial('ST_Area(shape)', "Of its polygons, in the square of the column's units.", ['plane'], DOUBLE, () => areaOf),
  spatial(
    'ST_Length(shape)',
    "Of its lines, in the column's units. A polygon has none.",
    ['plane'],
    DOUBLE,
    () => shape => lengthOf(shape)
  ),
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
  withSrid(
    spatial('ST_Point(lon, lat)', 'A point. It is empty if either is NaN.', ['number', 'number'], GEOMETRY, pointMaker)
  ),
  defined('ST_MakePoint(lon, lat)', 'The same.', (args, site) => site.call('st_point', ...args)),
  withSrid(
    spatial(
      'ST_MakeEnvelope(west, south, east, north)',
      'A box.',
      ['number', 'number', 'number', 'number'],
      GEOMETRY,
      () => envelope
    )
  ),
  withSrid({
    name: 'st_geomfromtext',
    syntax: 'ST_GeomFromText(wkt)',
    doc: 'A geometry from well-known text.',
    arity: [1, 1],
    bind: ([text], site) => fromText(text, cast(coerce(text, TEXT, site), GEOMETRY))
  }),
  {
    name: 'st_setcrs',
    aliases: ['st_setsrid'],
    syntax: 'ST_SetCRS(shape, crs[, in_degrees])',
    doc: 'States its coordinate system, and moves nothing. A fixed shape may bring its form in longitude and latitude.',
    arity: [2, 3],
    bind([shape, crs, inDegrees], site) {
      const [own, other] = [shape, inDegrees].map(arg => arg && argument(arg, 'either', 'ST_SetCRS', site));
      return withCrs(own, crsName(crs, site), other);
    }
  },
  {
    name: 'st_transform',
    syntax: 'ST_Transform(shape[, from], to)',
    doc: "In longitude and latitude, **longitude first**, if `to` is 'EPSG:4326'. A fixed shape can also go to a column's system.",
    arity: [2, 4],
    bind([given, ...rest], site) {
      // DuckDB needs a last argument, `always_xy`, to put longitude first.
      const alwaysXy = rest.length > 1 && rest.at(-1)?.type.kind === 'boolean' ? rest.pop() : undefined;
      if (rest.length > 2 || (alwaysXy && (alwaysXy.kind !== 'constant' || alwaysXy.value !== true)))
        site.mismatch('Longitude always comes first.');
      const [to, from] = rest.map(arg => crsName(arg, site)).reverse();
      const shape = argument(given, 'either', 'ST_Transform', site);
      return transformed(from === undefined ? shape : withCrs(shape, from), to);
    }
  }
];
