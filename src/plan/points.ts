/** Points against a constant polygon are planned as tests of two columns of numbers, with no geometry for each row. */
import type {Bound, BoundCall, Constant} from '../functions/bound.js';
import {isCall} from '../functions/bound.js';
import {relationOf} from '../functions/spatial.js';
import {locator} from '../geometry/locate.js';
import {asBox, type Box} from '../geometry/measures.js';
import {isPolygonal, type Shape} from '../geometry/shapes.js';
import {converse, pointRelates, type Relation} from '../geometry/topology.js';
import {DOUBLE} from '../types/type.js';
import type {LayoutOf} from './inputs.js';

export interface PointTest {
  x: Bound;
  y: Bound;
  /** Of the point to the polygon. */
  relation: Relation;
  /** Present if the polygon is a box, and ranges of x and y answer the test. */
  box?: Box;
  /** The same test, on x and y. */
  onNumbers: BoundCall;
}

function coordinatesOf(node: Bound, layoutOf: LayoutOf, axes = ['x', 'y']): readonly Bound[] | undefined {
  if (isCall(node, 'st_point')) return node.args;
  if (isCall(node, 'cast') && node.args[0].type.kind === 'geography')
    return coordinatesOf(node.args[0], layoutOf, axes);
  if (isCall(node, 'st_transform')) return coordinatesOf(node.args[0], layoutOf, ['lon', 'lat']);
  if (node.kind !== 'column' || !layoutOf(node.path).points) return undefined;
  return axes.map(axis => ({kind: 'column', type: DOUBLE, path: [...node.path, axis], layout: {storage: 'f64'}}));
}

export function pointTestOf(expr: BoundCall, layoutOf: LayoutOf): PointTest | undefined {
  const written = relationOf(expr.op);
  const at = written
    ? expr.args.findIndex(arg => arg.kind === 'constant' && arg.value !== null && isPolygonal(arg.value as Shape))
    : -1;
  const [x, y] = (at >= 0 && coordinatesOf(expr.args[1 - at], layoutOf)) || [];
  if (!written || !x || !y) return undefined;
  const polygon = expr.args[at] as Constant;
  const relation = at === 1 ? written : converse(written);
  const onNumbers: BoundCall = {
    ...expr,
    op: `point ${relation}`,
    args: [x, y, polygon],
    compile() {
      const locate = locator(polygon.value as Shape);
      const answers = ([-1, 0, 1] as const).map(location => pointRelates(relation, location));
      return (x, y) => answers[locate(x, y) + 1];
    },
    sql: (x, y, shape) => (at === 1 ? expr.sql(`ST_Point(${x}, ${y})`, shape) : expr.sql(shape, `ST_Point(${x}, ${y})`))
  };
  const byRanges = ['intersects', 'coveredby', 'within', 'disjoint'].includes(relation);
  return {x, y, relation, box: byRanges ? asBox(polygon.value as Shape) : undefined, onNumbers};
}
