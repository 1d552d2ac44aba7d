import type {View} from '../camera/view.js';
import {inOneGo} from '../cpu/work.js';
import {extentOf} from '../data/summary.js';
import {readShapes} from '../geometry/read.js';
import type {Extent} from '../layers/fixed-point.js';
import {call, col, type Expr} from '../predicate/expr.js';
import {degreesIn} from '../spec/degrees.js';
import {columnsOf, type Position} from '../spec/positions.js';
import type {Field} from '../types/type.js';
import type {Backdrop} from './regions.js';
import type {FilterResult} from './result.js';

function geometryAt(position: Position, fields: readonly Field[]): Expr {
  const [first, second] = columnsOf(position).map(name => fields.find(field => field.name === name) as Field);
  if (position.kind !== 'geometry') return call('st_point', degreesIn(first), degreesIn(second));
  // A shape drawn on a flat map is planar, and planar functions refuse geography.
  return first.type.kind === 'geography' ? col(first.name).cast('GEOMETRY') : col(first.name);
}

function longitudesOf({rows, layer, placement}: FilterResult, position: Position): Extent {
  if (rows.whole) return rows.whole.exceeds180 ? [-360, 360] : [-180, 180];
  if (placement?.points) return inOneGo(extentOf(placement.points.columns[0]));
  const column = rows.drawn.column(layer.need.drawn[0]);
  if (position.kind !== 'geometry') return column.type.kind === 'text' ? [-180, 180] : inOneGo(extentOf(column));
  const {xy} = readShapes(column);
  let [least, greatest] = [Infinity, -Infinity];
  for (let i = 0; i < xy.length; i += 2) {
    if (xy[i] < least) least = xy[i];
    if (xy[i] > greatest) greatest = xy[i];
  }
  return [least, greatest];
}

/** Undefined if the layer has no position. */
export function backdropOf(result: FilterResult, view: View): Backdrop | undefined {
  const {position} = result.layer;
  if (position?.kind === 'plot') {
    return {view, axes: result.placement?.points?.axes};
  }
  if (!position) return undefined;
  const geometry = geometryAt(position, result.rows.source.fields);
  return {view, map: {geometry, longitudes: () => longitudesOf(result, position)}};
}
