/**
 * Casts among dates, times, timestamps and durations. In SQL a duration is a whole number of microseconds,
 * or of nanoseconds if that is its unit, because DuckDB's INTERVAL cannot hold those.
 */
import {quoteText} from '../predicate/quoting.js';
import {add, type Exact, floorDivide, modulo, multiply, roundDivide} from '../types/exact.js';
import {BIGINT, type Interval, SECONDS_PER_DAY, TICKS_PER_SECOND, type Type, type Unit} from '../types/type.js';
import {fixedOffset, toInstant, toWallClock} from '../types/zones.js';
import type {Run} from './bound.js';
import {checked} from './number-casts.js';

export interface Conversion {
  run: Run;
  fails?: boolean;
  zoned?: boolean;
  repeats?: number;
  /** By default a plain CAST. */
  sql?(arg: string): string;
}

export const ticksPerDay = (unit: Unit): number => SECONDS_PER_DAY * TICKS_PER_SECOND[unit];

/** How many ticks of `to` make one of `from`, where the two measure the same thing. */
export function tickFactor(from: Type, to: Type): number | undefined {
  if (!('unit' in to)) return undefined;
  if (from.kind === 'date') return to.kind === 'timestamp' && to.zone === undefined ? ticksPerDay(to.unit) : undefined;
  if (from.kind !== to.kind) return undefined;
  if (from.kind === 'timestamp' && to.kind === 'timestamp' && (from.zone === undefined) !== (to.zone === undefined)) {
    return fixedOffset((from.zone ?? to.zone) as string) === 0 && from.unit === to.unit ? 1 : undefined;
  }
  return TICKS_PER_SECOND[to.unit] / TICKS_PER_SECOND[from.unit];
}

/** DuckDB knows no zones such as `+05:30`, so those go by UTC. */
export function zoneSql(zone: string, arg: string, direction: 'toInstant' | 'toWallClock'): string {
  const offset = fixedOffset(zone);
  if (!offset) return `timezone(${offset === 0 ? "'UTC'" : quoteText(zone)}, ${arg})`;
  const shift = `INTERVAL '${offset} seconds'`;
  return direction === 'toInstant' ? `timezone('UTC', ${arg} - ${shift})` : `(timezone('UTC', ${arg}) + ${shift})`;
}

/** As DuckDB compares intervals: a month is 30 days and a day is 24 hours. */
function intervalMicros({months, days, micros}: Interval): Exact {
  return add(multiply(months * 30 + days, ticksPerDay('us')), micros);
}

/** One step: timestamps change either their unit or their zone. */
export function timeCast(from: Type, to: Type): Conversion | undefined {
  if (from.kind === 'timestamp' && to.kind === 'timestamp' && from.unit === to.unit) {
    const zone = (from.zone ?? to.zone) as string;
    if (from.zone !== undefined && to.zone !== undefined) return {run: x => x, sql: x => x};
    const direction = from.zone === undefined ? 'toInstant' : 'toWallClock';
    return {
      run: (direction === 'toInstant' ? toInstant : toWallClock)(zone, to.unit),
      sql: x => zoneSql(zone, x, direction),
      zoned: fixedOffset(zone) !== 0
    };
  }
  const factor = tickFactor(from, to);
  if (factor !== undefined && 'unit' in to) {
    const check = checked(BIGINT);
    const divisor = Math.round(1 / factor);
    if (factor < 1) return {run: x => roundDivide(x, divisor)};
    const fails = to.unit === 'ns' && factor > 1 && to.kind !== 'time';
    const run: Run = fails ? x => check(multiply(x, factor)) : x => multiply(x, factor);
    if (fails) return {run, fails, sql: to.kind === 'duration' ? x => `(${x} * 1000)` : undefined};
    // DuckDB has already widened these kinds of column by the time that it reads them.
    const widened = to.kind === 'duration' || (to.unit === 'us' && (to.kind === 'time' || 'zone' in to));
    return {run, sql: widened ? x => x : undefined};
  }
  if (from.kind === 'interval' && to.kind === 'duration' && to.unit === 'us') {
    return {run: intervalMicros, sql: x => `epoch_us(${x})`};
  }
  if (from.kind !== 'timestamp' || from.zone !== undefined) return undefined;
  const day = ticksPerDay(from.unit);
  if (to.kind === 'date') return {run: x => floorDivide(x, day)};
  return to.kind === 'time' && to.unit === from.unit ? {run: x => modulo(x, day)} : undefined;
}
