/** Planar relations and distance: a test of bounds, then our own loop for a point and a polygon, then JSTS. */
import {recent} from '../types/recent.js';
import type {Jts, Relation} from './jsts.js';
import {JSTS} from './jsts-loader.js';
import {type Location, locate, locator} from './locate.js';
import {type Box, boundsOf, boxesMeet, partsNear, planeDistance} from './measures.js';
import {coordinateOf, isEmptyShape, isPolygonal, partsOf, type Shape} from './shapes.js';

export {JSTS, type Relation};

const toJts = (shape: Shape): Jts => JSTS.get().toJts(shape);

/** One side of a test. What is worked out about a constant side is kept for every row. */
export interface Side {
  bounds(shape: Shape): Box;
  jts(shape: Shape): Jts;
  /** For a constant of several parts, each part or the union of the parts that come near a box. */
  near?(box: Box, each: boolean): Jts[];
  locate(shape: Shape, x: number, y: number): Location;
}

const KEPT_UNIONS = 1024;

/** JSTS takes time in proportion to both shapes, and another layer's may be thousands. */
function nearParts(constant: Shape): Side['near'] {
  if (partsOf(constant).length < 2) return undefined;
  let find: ReturnType<typeof partsNear> | undefined;
  const kept = new Map<string, Jts>();
  const made = (parts: number[]): Jts =>
    recent(kept, KEPT_UNIONS, `${parts}`, () => JSTS.get().toJts(constant, false, parts));
  return (box, each) => {
    find ??= partsNear(constant);
    const parts = find(box);
    return each || parts.length === 0 ? parts.map(part => made([part])) : [made(parts)];
  };
}

export function sideOf(constant?: Shape | null): Side {
  if (!constant) return {bounds: boundsOf, jts: toJts, locate};
  const bounds = boundsOf(constant);
  let jts: Jts | undefined;
  let indexed: ReturnType<typeof locator> | undefined;
  return {
    bounds: () => bounds,
    near: nearParts(constant),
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
  return relation === 'intersects' || relation === 'coveredby' || relation === (location > 0 ? 'within' : 'touches');
}

const CONVERSES: Partial<Record<Relation, Relation>> = {
  within: 'contains',
  contains: 'within',
  covers: 'coveredby',
  coveredby: 'covers'
};

/** The same relation, with its sides swapped. */
export const converse = (relation: Relation): Relation => CONVERSES[relation] ?? relation;

export function relater(relation: Relation, left: Side, right: Side): (a: Shape, b: Shape) => boolean | null {
  const {orNull, relateInJts} = JSTS.get();
  const swapped = converse(relation);
  const pointTest = (point: Shape, polygon: Shape, side: Side, wanted: Relation): boolean | undefined => {
    const x = isPolygonal(polygon) ? coordinateOf(point, 0) : null;
    return x === null ? undefined : pointRelates(wanted, side.locate(polygon, x, coordinateOf(point, 1) as number));
  };
  /** Undefined unless the parts that are far from the row make no difference. */
  const nearTest = (row: Shape, side: Side, wanted: Relation): boolean | undefined => {
    const meets = wanted === 'intersects' || wanted === 'disjoint';
    if (!side.near || !(meets || wanted === 'within' || wanted === 'coveredby' || wanted === 'touches'))
      return undefined;
    const own = toJts(row);
    const holds = side.near(boundsOf(row), meets).some(part => relateInJts(meets ? 'intersects' : wanted, own, part));
    return holds !== (wanted === 'disjoint');
  };
  return (a, b) => {
    if (!boxesMeet(left.bounds(a), right.bounds(b))) {
      return relation === 'disjoint' || (relation === 'equals' && isEmptyShape(a) && isEmptyShape(b));
    }
    return (
      pointTest(a, b, right, relation) ??
      pointTest(b, a, left, swapped) ??
      orNull(
        () =>
          nearTest(a, right, relation) ?? nearTest(b, left, swapped) ?? relateInJts(relation, left.jts(a), right.jts(b))
      )
    );
  };
}

/** Null if either is empty. */
export function measurer(left: Side, right: Side): (a: Shape, b: Shape) => number | null {
  const {orNull, distanceInJts} = JSTS.get();
  return (a, b) => {
    if (isEmptyShape(a) || isEmptyShape(b)) return null;
    const [ax, bx] = [coordinateOf(a, 0), coordinateOf(b, 0)];
    if (ax === null || bx === null) return orNull(() => distanceInJts(left.jts(a), right.jts(b)));
    return planeDistance(ax - bx, (coordinateOf(a, 1) as number) - (coordinateOf(b, 1) as number));
  };
}
