/** The condition that keeps the rows of one group. */
import {setCondition} from '../dialect/edit.js';
import {format} from '../dialect/format.js';
import {call, col, type Expr, type Params} from '../predicate/expr.js';
import type {GeoJson} from '../predicate/geojson.js';
import {degreesIn} from '../spec/degrees.js';
import {columnsOf, type Position} from '../spec/positions.js';
import type {Field} from '../types/type.js';
import {sameExpr} from './column-tests.js';
import {keepingInside, type Rewrite, type Target} from './regions.js';
import type {FilterResult} from './result.js';

/** So many straight pieces follow a hexagon's sloping side to well under a millionth of its length. */
const PIECES = 24;

/** Each replaces an earlier test of the same subject for equality. */
function equalTo(subjects: readonly Expr[], values: readonly (string | number)[]): Rewrite {
  const write = (clause: string, subject: Expr, i: number): string =>
    setCondition(
      clause,
      ({node}) => node.kind === 'call' && node.op === '=' && sameExpr(node.args[0], subject),
      format(subject.eq(values[i]))
    );
  return {change: filter => ({...filter, clause: subjects.reduce(write, filter.clause)})};
}

/** A cell may lie past the antimeridian, and the data's longitudes may run to 360. */
function onData(shape: GeoJson, [west, east]: readonly number[]): GeoJson {
  const [ring] = (shape as unknown as {coordinates: number[][][]}).coordinates;
  const copies = [0, 360, -360]
    .map(turn => ring.map(([lon, lat]) => [lon + turn, lat]))
    .filter(copy => copy.some(([lon]) => lon >= west) && copy.some(([lon]) => lon <= east));
  return copies.length === 1
    ? {type: 'Polygon', coordinates: copies}
    : {type: 'MultiPolygon', coordinates: copies.map(copy => [copy])};
}

export function groupRewrite(scene: FilterResult, group: number, target: Target, params: Params): Rewrite {
  const {groups, layer, rows, mark} = scene;
  const position = layer.position as Position;
  const {map} = target.backdrop;
  const degrees = (): Expr[] => {
    if (position.kind === 'geometry') {
      const {type} = rows.source.fields.find(({name}) => name === position.column) as Field;
      const point =
        'crs' in type && type.crs ? call('st_transform', col(position.column), 'EPSG:4326') : col(position.column);
      return ['st_x', 'st_y'].map(op => call(op, point));
    }
    return columnsOf(position).map(name => degreesIn(rows.source.fields.find(field => field.name === name) as Field));
  };
  if (groups?.keys.kind === 'ends')
    return equalTo(
      degrees(),
      groups.ids.map(part => part[group])
    );
  if (groups?.keys.kind === 'h3') {
    const [lon, lat] = degrees();
    return equalTo([call('h3_latlng_to_cell_string', lat, lon, groups.keys.resolution)], [groups.ids[0][group]]);
  }
  const shape = mark.shapeOf?.(scene, group, PIECES) as GeoJson;
  return keepingInside([target], map && !scene.regions ? onData(shape, map.longitudes()) : shape, params)[0];
}
