/** Casts from text. */
import {buildShape} from '../geometry/builder.js';
import type {Shape} from '../geometry/shapes.js';
import {readWkt} from '../geometry/wkt.js';
import {add, type Exact, multiply, quotient, remainder, roundDivide} from '../types/exact.js';
import {
  type Moment,
  parseBoolean,
  parseDouble,
  parseInteger,
  parseInterval,
  parseMoment,
  parseScaled,
  parseTime
} from '../types/from-text.js';
import {BIGINT, TICKS_PER_SECOND, type TimestampType, type Type} from '../types/type.js';
import {isZone, toInstant} from '../types/zones.js';
import {checked} from './number-casts.js';
import {type Conversion, ticksPerDay, zoneSql} from './time-casts.js';

function momentTicks({days, nanos, zone: written}: Moment, {unit, zone}: TimestampType): Exact | null {
  const ticks =
    unit === 'ns'
      ? add(multiply(days, ticksPerDay('ns')), nanos)
      : roundDivide(add(multiply(days, ticksPerDay('us')), quotient(nanos, 1000)), 1e6 / TICKS_PER_SECOND[unit]);
  if (written !== undefined && !isZone(written)) return null;
  return zone === undefined ? ticks : toInstant(written ?? zone, unit)(ticks);
}

function parseBytes(text: string): Uint8Array | null {
  const bytes = text.match(/\\x[\da-f]{2}|[\s\S]/gi) ?? [];
  if (bytes.some(byte => byte === '\\' || byte > '\x7f')) return null;
  return Uint8Array.from(bytes, byte => (byte.length > 1 ? Number.parseInt(byte.slice(2), 16) : byte.charCodeAt(0)));
}

const shapeOf = (text: string): Shape => buildShape(builder => readWkt(text, builder));

/** Why the text is not WKT, if it is not. */
export function wktProblem(text: string): Error | undefined {
  try {
    shapeOf(text);
    return undefined;
  } catch (error) {
    return error as Error;
  }
}

function parseShape(text: string): Shape | null {
  try {
    return shapeOf(text);
  } catch {
    return null;
  }
}

function parserFor(to: Type): Conversion['run'] | undefined {
  const unless =
    <T, R>(parse: (text: string) => T | null, then: (parsed: T) => R) =>
    (text: string): R | null => {
      const parsed = parse(text);
      return parsed === null ? null : then(parsed);
    };
  switch (to.kind) {
    case 'boolean':
      return parseBoolean;
    case 'binary':
      return parseBytes;
    case 'geometry':
      return parseShape;
    case 'int':
      return unless(parseInteger, checked(to));
    case 'decimal':
      return unless(text => parseScaled(text, to.scale), checked(to));
    case 'float':
      return to.bits === 64 ? parseDouble : unless(parseDouble, Math.fround);
    case 'date':
      return unless(parseMoment, moment => checked(to)(moment.days));
    case 'time':
      return unless(parseTime, nanos => quotient(nanos, 1e9 / TICKS_PER_SECOND[to.unit]));
    case 'timestamp': {
      const check = checked(BIGINT);
      return unless(parseMoment, moment => check(momentTicks(moment, to)));
    }
    case 'interval':
      return unless(parseInterval, ({months, days, nanos}) =>
        remainder(nanos, 1000) === 0 ? {months, days, micros: quotient(nanos, 1000)} : null
      );
    default:
      return undefined;
  }
}

export function textCast(to: Type): Conversion | undefined {
  const run = parserFor(to);
  if (!run) return undefined;
  if (to.kind !== 'timestamp' || to.zone === undefined) return {run, fails: true};
  // A plain cast would read text that names no zone in the engine's own.
  const {zone} = to;
  const ns = to.unit === 'ns' ? '_NS' : '';
  const sql = (x: string): string =>
    String.raw`CASE WHEN regexp_matches(${x}, ':[\d:.]*\s*[^\d\s:.]') THEN CAST(${x} AS TIMESTAMPTZ${ns})` +
    ` ELSE ${zoneSql(zone, `CAST(${x} AS TIMESTAMP${ns})`, 'toInstant')} END`;
  return {run, fails: true, sql, repeats: 3};
}
