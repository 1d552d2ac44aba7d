/** The way in to JSTS, so that it can load on demand. */
import Centroid from 'jsts/org/locationtech/jts/algorithm/Centroid.js';
import Coordinate from 'jsts/org/locationtech/jts/geom/Coordinate.js';
import GeometryFactory from 'jsts/org/locationtech/jts/geom/GeometryFactory.js';
import BufferOp from 'jsts/org/locationtech/jts/operation/buffer/BufferOp.js';
import DistanceOp from 'jsts/org/locationtech/jts/operation/distance/DistanceOp.js';
import RelateOp from 'jsts/org/locationtech/jts/operation/relate/RelateOp.js';
import UnaryUnionOp from 'jsts/org/locationtech/jts/operation/union/UnaryUnionOp.js';
import IsValidOp from 'jsts/org/locationtech/jts/operation/valid/IsValidOp.js';
import {buildShape} from './builder.js';
import {relationOfInvalid, withPartsMerged} from './invalid.js';
import {partsNear} from './measures.js';
import {COLLECTION, isEmptyShape, LINE, POINT, POLYGON, partsOf, ringsOf, type Shape} from './shapes.js';

export type Jts = object;
export type Relation =
  | 'intersects'
  | 'disjoint'
  | 'within'
  | 'contains'
  | 'touches'
  | 'crosses'
  | 'overlaps'
  | 'equals'
  | 'covers'
  | 'coveredby';

const MULTI = ['createMultiPoint', 'createMultiLineString', 'createMultiPolygon'] as const;
const factory = new GeometryFactory();

/** As in GEOS, a collection stands for the union of its parts, unless it is wanted `asItIs`. `only` names some parts. */
export function toJts({shapes, row}: Shape, asItIs = false, only?: readonly number[]): Jts {
  const {xy, kinds, types} = shapes;
  const parts: Jts[] = [];
  for (const part of only ?? partsOf({shapes, row})) {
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
  if (types[row] !== COLLECTION) return factory[MULTI[types[row] - 4]](parts);
  const collection = factory.createGeometryCollection(parts);
  return asItIs ? collection : UnaryUnionOp.union(collection);
}

/** JSTS throws on a geometry that is invalid, such as a polygon that crosses itself. */
export function orNull<T>(work: () => T): T | null {
  try {
    return work();
  } catch {
    return null;
  }
}

export function relateInJts(relation: Relation, a: Jts, b: Jts): boolean {
  if (relation === 'within') return relateInJts('contains', b, a);
  if (relation === 'coveredby') return relateInJts('covers', b, a);
  if (relation === 'disjoint') return !relateInJts('intersects', a, b);
  if (relation === 'intersects') return orNull(() => RelateOp.intersects(a, b)) ?? DistanceOp.distance(a, b) === 0;
  const relate = RelateOp[relation === 'equals' ? 'equalsTopo' : relation];
  const [left, right] = [a, b].map(withPartsMerged);
  return orNull(() => relate(left, right)) ?? relationOfInvalid(relation, left, right);
}

export function isInteriorInJts(shape: Shape, x: number, y: number): boolean {
  return relateInJts(
    'contains',
    toJts(shape, false, partsNear(shape)([x, y, x, y])),
    factory.createPoint(new Coordinate(x, y))
  );
}

export const isValid = (shape: Shape): boolean =>
  isEmptyShape(shape) || (orNull(() => IsValidOp.isValid(toJts(shape, true))) ?? false);

export function centroidOf(shape: Shape): Shape {
  return buildShape(builder => {
    const centre = isEmptyShape(shape) ? null : Centroid.getCentroid(toJts(shape, true));
    if (centre) builder.add(centre.x, centre.y);
    builder.endRing(POINT);
    builder.endPart(POINT);
    return POINT;
  });
}

/** `segments` go to each quarter of a circle. */
export function bufferOf(shape: Shape, distance: number, segments: number): Shape {
  return buildShape(builder => {
    const buffer = isEmptyShape(shape) ? undefined : BufferOp.bufferOp(toJts(shape, true), distance, segments);
    const count = buffer?.getNumGeometries() ?? 0;
    for (let i = 0; i < count; i++) {
      const polygon = buffer.getGeometryN(i);
      const holes = Array.from({length: polygon.getNumInteriorRing()}, (_, hole) => polygon.getInteriorRingN(hole));
      for (const ring of [polygon.getExteriorRing(), ...holes]) {
        for (const {x, y} of ring.getCoordinates()) builder.add(x, y);
        builder.endRing(POLYGON);
      }
      builder.endPart(POLYGON);
    }
    return count > 1 ? POLYGON + 3 : POLYGON;
  });
}

export const distanceInJts = (a: Jts, b: Jts): number => DistanceOp.distance(a, b);
