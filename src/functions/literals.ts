import type {Span} from '../predicate/diagnostics.js';
import {add, exact, multiply, remainder} from '../types/exact.js';
import {parseInterval, parseMoment, parseTime} from '../types/from-text.js';
import {
  BIGINT,
  DOUBLE,
  decimal,
  HUGEINT,
  hasOwnOrder,
  INTEGER,
  isZoned,
  MAX_PRECISION,
  sameType,
  type Type,
  withUsualOrder
} from '../types/type.js';
import {type Bound, type Constant, constant, literal} from './bound.js';
import {cast} from './cast.js';
import {parseInfinity} from './infinity.js';
import {checked} from './number-casts.js';
import {ticksPerDay} from './time-casts.js';

/** As in DuckDB, a numeral is exact unless it has an exponent or too many digits. */
export function numeralConstant(written: string, span?: Span): Constant {
  if (/^\d{1,9}$/.test(written)) return literal(INTEGER, Number(written), span);
  const text = written.replaceAll('_', '');
  const [whole, fraction] = text.split('.');
  const digits = text.replace(/\D/g, '').length;
  if (!/e/i.test(text) && digits <= MAX_PRECISION + 1) {
    const value = exact(BigInt(whole + (fraction ?? '')));
    if (fraction === undefined) {
      const type = [INTEGER, BIGINT, HUGEINT].find(candidate => checked(candidate)(value) !== null);
      if (type) return literal(type, value, span);
    } else if (digits <= MAX_PRECISION) return constant(decimal(digits, fraction.length), value, span);
  }
  return constant(DOUBLE, Number(text), span);
}

export function isTextLiteral(node: Bound): node is Constant & {value: string} {
  return node.kind === 'constant' && node.literal === true && node.type.kind === 'text';
}

/** Casts bare text. A time that names no zone stays a wall-clock time, until a column lends it one. */
export function castLiteral(node: Constant & {value: string}, to: Type, orNull = false): Bound {
  const infinity = parseInfinity(node.value, to);
  if (infinity !== null) return {...node, type: to, value: infinity, literal: false, infinite: true};
  if (isZoned(to) && parseMoment(node.value)?.zone === undefined)
    return cast(node, {kind: 'timestamp', unit: to.unit}, orNull);
  const interval = to.kind === 'interval' ? parseInterval(node.value) : null;
  if (interval && interval.months === 0 && remainder(interval.nanos, 1000) !== 0) {
    const nanos = add(multiply(interval.days, ticksPerDay('ns')), interval.nanos);
    return {...node, literal: false, type: {kind: 'duration', unit: 'ns'}, value: nanos};
  }
  return cast(node, to, orNull);
}

/** CAST as the user writes it. */
export function explicitCast(node: Bound, to: Type, orNull: boolean): Bound {
  if (isTextLiteral(node) && to.kind !== 'text') {
    const keepsNanos = 'unit' in to && to.unit === 'us' && (parseTime(node.value) ?? 0) % 1000 !== 0;
    return castLiteral(node, keepsNanos ? {...to, unit: 'ns'} : to, orNull);
  }
  if (hasOwnOrder(node.type)) return explicitCast({...node, type: withUsualOrder(node.type)}, to, orNull);
  if (node.type.kind === 'duration' && to.kind === 'interval') return node;
  if (isZoned(node.type) && isZoned(to)) return cast(node, {...to, zone: node.type.zone}, orNull);
  return node.kind === 'constant' && sameType(node.type, to) ? {...node, literal: false} : cast(node, to, orNull);
}
