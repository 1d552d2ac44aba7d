/** Between places on an axis and values that a clause can hold. Times are wall-clock milliseconds here. */
import {bindValue} from '../binder/bind.js';
import {type Expr, lit, type Scalar} from '../predicate/expr.js';
import {SECONDS_PER_DAY, scaleOf, TICKS_PER_SECOND, type Type} from '../types/type.js';
import {wallClock} from './clock.js';

const DAY_MS = SECONDS_PER_DAY * 1000;
const SPANS = Object.entries({days: DAY_MS, hours: 3_600_000, minutes: 60_000, seconds: 1000, milliseconds: 1});

/** The SQL type whose literals a column of this type is compared with, unless they are bare. */
export const literalType = ({kind}: Type): string | undefined =>
  ({date: 'DATE', time: 'TIME', timestamp: 'TIMESTAMP', duration: 'INTERVAL'})[kind as string];

/** It is JSON-safe. A time has no zone, so it takes the column's. */
export function scalarAt(place: number, type: Type): Scalar {
  const sqlType = literalType(type);
  if (!sqlType) return place + 0;
  if (type.kind === 'duration') {
    const [unit, size] = SPANS.find(([, size]) => place % size === 0) ?? ['microseconds', 1e-3];
    return {type: sqlType, value: `${Math.round(place / size)} ${unit}`};
  }
  const [day, clock] = new Date(place).toISOString().slice(0, -1).split('T');
  const time = clock.replace(/\.000$/, '');
  if (type.kind === 'time') return {type: sqlType, value: place >= DAY_MS ? '24:00:00' : time};
  return {type: sqlType, value: type.kind === 'date' || time === '00:00:00' ? day : `${day} ${time}`};
}

/** Where a constant lies on the axis of a column of this type. NaN if it has no place there. */
export function placeOf(constant: Expr | Scalar, axis: Type): number {
  try {
    const expr = lit(constant);
    const sqlType = expr.node.kind === 'literal' ? (literalType(axis) ?? 'DOUBLE') : undefined;
    const {root} = bindValue(sqlType ? expr.cast(sqlType) : expr, []);
    if (root.kind !== 'constant' || root.value === null) return Number.NaN;
    const {type, value} = root;
    if (typeof value === 'object' && 'micros' in value)
      return (value.months * 30 + value.days) * DAY_MS + Number(value.micros) / 1000;
    if (type.kind === 'date') return Number(value) * DAY_MS;
    if (!('unit' in type)) return Number(value) / 10 ** scaleOf(type);
    const ms = Number(value) / (TICKS_PER_SECOND[type.unit] / 1000);
    return 'zone' in type && type.zone !== undefined ? wallClock(ms, axis) : ms;
  } catch {
    return Number.NaN;
  }
}
