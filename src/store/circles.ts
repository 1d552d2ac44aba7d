/** Between a circle on the map and the condition that it stands for. */
import {conditionsOf, setCondition} from '../dialect/edit.js';
import {format} from '../dialect/format.js';
import {EARTH_RADIUS, sphereDistance} from '../geometry/great-circles.js';
import type {Expr, Params} from '../predicate/expr.js';
import {sameExpr} from './column-tests.js';

export interface Circle {
  centre: number[];
  metres: number;
}

const RADIANS = Math.PI / 180;
const CORNERS = 90;

/** From its centre to a point on it, both in degrees. */
export function circleThrough([lon, lat]: number[], edge: number[]): Circle {
  const centre = [Number((lon - 360 * Math.round(lon / 360)).toFixed(10)), lat];
  return {centre, metres: Number(sphereDistance(lon, lat, edge[0], edge[1]).toPrecision(3))};
}

/** Its outline in degrees. Longitude runs on past ±180. */
export function ringOf({centre: [lon, lat], metres}: Circle): number[][] {
  const [sin, cos, angle] = [Math.sin(lat * RADIANS), Math.cos(lat * RADIANS), metres / EARTH_RADIUS];
  return Array.from({length: CORNERS + 1}, (_, i) => {
    const bearing = (2 * Math.PI * i) / CORNERS;
    const north = sin * Math.cos(angle) + cos * Math.sin(angle) * Math.cos(bearing);
    const east = Math.atan2(Math.sin(bearing) * Math.sin(angle) * cos, Math.cos(angle) - sin * north);
    return [lon + east / RADIANS, Math.asin(north) / RADIANS];
  });
}

/** That of a term such as `ST_DWithin_Spheroid(geometry, ST_Point(2.35, 48.86), 500)`. */
function circleIn({node}: Expr, geometry: Expr, params: Params = {}): Circle | undefined {
  if (node.kind !== 'call' || node.op !== 'st_dwithin_spheroid' || node.args.length !== 3) return undefined;
  const [subject, {node: point}, radius] = node.args;
  if (!sameExpr(subject, geometry) || point.kind !== 'call' || point.op !== 'st_point') return undefined;
  const [lon, lat, metres] = [...point.args, radius].map(({node}) =>
    Number(node.kind === 'number' ? node.text : node.kind === 'param' ? params[node.name] : Number.NaN)
  );
  return Number.isFinite(lon + lat + metres) ? {centre: [lon, lat], metres} : undefined;
}

export const circlesIn = (clause: string, geometry: Expr, params: Params): Circle[] =>
  /dwithin_spheroid/i.test(clause)
    ? conditionsOf(clause).flatMap(({expr}) => circleIn(expr, geometry, params) ?? [])
    : [];

/** The clause with this circle, in place of any that was drawn before. */
export function withCircle(clause: string, geometry: Expr, {centre, metres}: Circle): string {
  const subject = format(geometry).replace(/^st_point/, 'ST_Point');
  const condition = `ST_DWithin_Spheroid(${subject}, ST_Point(${centre.join(', ')}), ${metres})`;
  return setCondition(clause, term => circleIn(term, geometry) !== undefined, condition);
}
