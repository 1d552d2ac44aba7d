/**
 * Types, constants and columns in Spark. Dates, times, timestamps and durations are computed on as whole numbers of
 * their ticks, which no session's time zone can move.
 */
import type {BoundColumn} from '../../functions/bound.js';
import {valueText} from '../../geometry/text.js';
import {WhereError} from '../../predicate/diagnostics.js';
import {type Exact, powerOfTen} from '../../types/exact.js';
import {decimalText, toText} from '../../types/to-text.js';
import {type Interval, isSpatial, isZoned, MAX_PRECISION, type Type, typeName, type Value} from '../../types/type.js';
import {lambda, unbracketed} from './forms.js';

const INTEGERS: Record<number, [name: string, suffix: string]> = {
  8: ['TINYINT', 'Y'],
  16: ['SMALLINT', 'S'],
  32: ['INT', ''],
  64: ['BIGINT', 'L']
};

export const WIDEST = `DECIMAL(${MAX_PRECISION}, 0)`;
export const NAN = "double('NaN')";
const EPOCH = "TIMESTAMP_NTZ '1970-01-01'";

/** Spark has no unsigned integers, and none past 64 bits. */
function integerOf(type: Type): [string, string] | undefined {
  if (type.kind === 'int') return INTEGERS[type.signed ? type.bits : type.bits * 2];
  return type.kind === 'date' || type.kind === 'null' ? INTEGERS[32] : 'unit' in type ? INTEGERS[64] : undefined;
}

export const heldAsDecimal = (type: Type): boolean =>
  type.kind === 'decimal' || (type.kind === 'int' && !integerOf(type));

export function sparkType(type: Type): string {
  switch (type.kind) {
    case 'boolean':
      return 'BOOLEAN';
    case 'text':
      return 'STRING';
    case 'float':
      return type.bits === 32 ? 'FLOAT' : 'DOUBLE';
    case 'decimal':
      return `DECIMAL(${type.precision}, ${type.scale})`;
    case 'interval':
      return 'STRUCT<months: INT, days: INT, micros: BIGINT>';
    case 'list':
      return `ARRAY<${sparkType(type.item)}>`;
    default:
      return type.kind === 'binary' || isSpatial(type) ? 'BINARY' : (integerOf(type)?.[0] ?? WIDEST);
  }
}

/** A cast that cannot fail. Spark parses the form of a call with far less looking ahead. */
export function asType(x: string, type: Type): string {
  const name = sparkType(type);
  return /^\w+$/.test(name) ? `${name.toLowerCase()}(${unbracketed(x)})` : `CAST(${x} AS ${name})`;
}

function bytesSql(bytes: Iterable<number>): string {
  return `X'${Array.from(bytes, byte => byte.toString(16).padStart(2, '0')).join('')}'`;
}

/** Settings decide what a quote or a backslash means in a literal, and `${` starts a variable, so none is written. */
export function textSql(text: string): string {
  const parts = text.split(/(['\\\0]|\$(?=\{))/);
  if (parts.length === 1) return `'${text}'`;
  const pieces = parts.flatMap((part, i) => (i % 2 ? `chr(${part.charCodeAt(0)})` : part ? `'${part}'` : []));
  return `concat(${pieces.join(', ')})`;
}

export const intervalSql = (months: string, days: string, micros: string): string =>
  `named_struct('months', ${months}, 'days', ${days}, 'micros', ${micros})`;

export function constantSql(value: Value, type: Type): string {
  if (value === null) return `CAST(NULL AS ${sparkType(type)})`;
  const integer = integerOf(type);
  if (integer) return `${value}${integer[1]}`;
  switch (type.kind) {
    case 'boolean':
      return value ? 'TRUE' : 'FALSE';
    case 'text':
      return textSql(value as string);
    case 'binary':
      return bytesSql(value as Uint8Array);
    case 'int':
      if ((value as Exact) >= powerOfTen(MAX_PRECISION) || -(value as Exact) >= powerOfTen(MAX_PRECISION)) break;
      return `CAST(${value}BD AS ${WIDEST})`;
    case 'decimal':
      return `CAST(${decimalText(value as Exact, type.scale)}BD AS ${sparkType(type)})`;
    case 'float': {
      const text = toText(value, type);
      const plain = type.bits === 64 && Number.isFinite(value) && !Object.is(value, -0);
      return plain ? `${text}D` : `CAST('${text}' AS ${sparkType(type)})`;
    }
    case 'interval': {
      const {months, days, micros} = value as Interval;
      return intervalSql(`${months}`, `${days}`, `${micros}L`);
    }
    case 'geometry':
      return `ST_GeomFromText('${valueText(value, type)}')`;
    case 'list': {
      const items = (value as Value[]).map(item => constantSql(item, type.item));
      return items.length > 0 ? `array(${items.join(', ')})` : `CAST(array() AS ${sparkType(type)})`;
    }
  }
  throw new WhereError('unsupported', `Spark has no type that holds this ${typeName(type)}.`);
}

/** A date or timestamp in Spark's own type, if it has a literal. */
export function momentSql(value: Value, type: Type): string | undefined {
  if (value === null) return 'NULL';
  const text = toText(value, isZoned(type) ? {...type, zone: 'UTC'} : type);
  if (!/^\d{4}-[^B]*$/.test(text)) return undefined;
  return `${type.kind === 'date' ? 'DATE' : isZoned(type) ? 'TIMESTAMP_LTZ' : 'TIMESTAMP_NTZ'} '${text}'`;
}

/** The column as Spark holds it. */
export function nameSql({path: [name, ...fields]}: BoundColumn): string {
  const quote = (part: string): string => `\`${part.replaceAll('`', '``')}\``;
  // One setting makes a pattern of a name in backticks, so the names that the kernel gives to columns go without.
  const text = [/^[cs]\d+$/.test(name) ? name : quote(name), ...fields.map(quote)].join('.');
  return text.includes('${') ? `IDENTIFIER(${textSql(text)})` : text;
}

const elapsedMicros = (interval: string): string => `bigint(CAST(${interval} AS DECIMAL(19, 6)) * 1000000)`;

const wallClockMicros = (timestamp: string): string => elapsedMicros(`${timestamp} - ${EPOCH}`);

/** From the type in which Spark holds a column. */
export function ticksSql(held: string, type: Type): string {
  if (type.kind === 'list') {
    const converts = ticksSql(held, type.item) !== held;
    return converts ? `transform(${held}, ${lambda(item => ticksSql(item, type.item))})` : held;
  }
  if (type.kind === 'date') return `unix_date(${held})`;
  if (!('unit' in type)) return held;
  if (type.kind === 'time') {
    // Spark 4.1 has times, but no `time_to_micros`.
    const micros = elapsedMicros(`${held} - TIME '00:00:00'`);
    return type.unit === 'ns' ? `(${micros} * 1000L)` : micros;
  }
  if (type.unit !== 'us') throw new WhereError('unsupported', `Spark has no column of ${typeName(type)}.`);
  if (type.kind === 'duration') return elapsedMicros(`CAST(${held} AS INTERVAL DAY TO SECOND)`);
  return isZoned(type) ? `unix_micros(${held})` : wallClockMicros(held);
}
