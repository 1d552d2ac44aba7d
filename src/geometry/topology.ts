/** Planar relations and distance: a test of bounds, then our own loop for a point and a polygon, then JSTS. */
import Coordinate from 'jsts/org/locationtech/jts/geom/Coordinate.js';
import GeometryFactory from 'jsts/org/locationtech/jts/geom/GeometryFactory.js';
import DistanceOp from 'jsts/org/locationtech/jts/operation/distance/DistanceOp.js';
import RelateOp from 'jsts/org/locationtech/jts/operation/relate/RelateOp.js';
import UnaryUnionOp from 'jsts/org/locationtech/jts/operation/union/UnaryUnionOp.js';
import {type Location, locate, locator} from './locate.js';
import {type Box, boundsOf, boxesMeet, planeDistance} from './measures.js';
import {
  COLLECTION,
  coordinateOf,
  isEmptyShape,
  isPolygonal,
  LINE,
  POINT,
  POLYGON,
  ringsOf,
  type Shape
} from './shapes.js';

export type Relation =
  'intersects' | 'disjoint' | 'within' | 'contains' | 'touches' | 'crosses' | 'overlaps' | 'equals';

type Jts = object;

const MULTI = ['createMultiPoint', 'createMultiLineString', 'createMultiPolygon'] as const;
const factory = new GeometryFactory();

function toJts({shapes, row}: Shape): Jts {
  const {xy, kinds, rowStarts, types} = shapes;
  const parts: Jts[] = [];
  for (let part = rowStarts[row]; part < rowStarts[row + 1]; part++) {
    const rings = ringsOf(shapes, part).map(([first, end]) =>
      Array.from({length: end - first}, (_, i) => new Coordinate(xy[2 * (first + i)], xy[2 * (first + i) + 1]))
    );
    if (kinds[part] === POINT) parts.push(factory.createPoint(rings[0][0]));
    else if (kinds[part] === LINE) parts.push(factory.createLineString(rings[0]));
    else {
      const [shell, ...holes] = rings.map(ring => factory.createLinearRing(ring));
      parts.push(factory.createPolygon(shell, holes));
    }
  }
  if (types[row] <= POLYGON) return parts[0];
  // As in GEOS, a collection stands for the union of its parts.
  if (types[row] === COLLECTION) return UnaryUnionOp.union(factory.createGeometryCollection(parts));
  return factory[MULTI[types[row] - 4]](parts);
}

/** One side of a test. What is worked out about a constant side is kept for every row. */
export interface Side {
  bounds(shape: Shape): Box;
  jts(shape: Shape): Jts;
  locate(shape: Shape, x: number, y: number): Location;
}

export function sideOf(constant?: Shape | null): Side {
  if (!constant) return {bounds: boundsOf, jts: toJts, locate};
  const bounds = boundsOf(constant);
  let jts: Jts | undefined;
  let indexed: ReturnType<typeof locator> | undefined;
  return {
    bounds: () => bounds,
    jts() {
      jts ??= toJts(constant);
      return jts;
    },
    locate(_, x, y) {
      indexed ??= locator(constant);
      return indexed(x, y);
    }
  };
}

/** Whether a point at this location has the relation to the polygon. */
export function pointRelates(relation: Relation, location: Location): boolean {
  if (location < 0) return relation === 'disjoint';
  return relation === 'intersects' || relation === (location > 0 ? 'within' : 'touches');
}

/** The same relation, with its sides swapped. */
export const converse = (relation: Relation): Relation =>
  relation === 'within' ? 'contains' : relation === 'contains' ? 'within' : relation;

/** JSTS throws on a geometry that is invalid, such as a polygon that crosses itself. */
function orNull<T>(work: () => T): T | null {
  try {
    return work();
  } catch {
    return null;
  }
}

function relateInJts(relation: Relation, a: Jts, b: Jts): boolean {
  if (relation === 'within') return RelateOp.contains(b, a);
  if (relation === 'equals') return RelateOp.equalsTopo(a, b);
  if (relation !== 'intersects' && relation !== 'disjoint') return RelateOp[relation](a, b);
  return (orNull(() => RelateOp.intersects(a, b)) ?? DistanceOp.distance(a, b) === 0) === (relation === 'intersects');
}

export function relater(relation: Relation, left: Side, right: Side): (a: Shape, b: Shape) => boolean | null {
  const swapped = converse(relation);
  const pointTest = (point: Shape, polygon: Shape, side: Side, wanted: Relation): boolean | undefined => {
    const x = isPolygonal(polygon) ? coordinateOf(point, 0) : null;
    return x === null ? undefined : pointRelates(wanted, side.locate(polygon, x, coordinateOf(point, 1) as number));
  };
  return (a, b) => {
    if (!boxesMeet(left.bounds(a), right.bounds(b))) {
      return relation === 'disjoint' || (relation === 'equals' && isEmptyShape(a) && isEmptyShape(b));
    }
    return (
      pointTest(a, b, right, relation) ??
      pointTest(b, a, left, swapped) ??
      orNull(() => relateInJts(relation, left.jts(a), right.jts(b)))
    );
  };
}

/** Null if either is empty. */
export function measurer(left: Side, right: Side): (a: Shape, b: Shape) => number | null {
  return (a, b) => {
    if (isEmptyShape(a) || isEmptyShape(b)) return null;
    const [ax, bx] = [coordinateOf(a, 0), coordinateOf(b, 0)];
    if (ax === null || bx === null) return orNull(() => DistanceOp.distance(left.jts(a), right.jts(b)));
    return planeDistance(ax - bx, (coordinateOf(a, 1) as number) - (coordinateOf(b, 1) as number));
  };
}
