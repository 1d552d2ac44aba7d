import {addMonths} from '../types/calendar.js';
import {add, type Exact, floorDivide, modulo, multiply, quotient, subtract} from '../types/exact.js';
import * as T from '../types/type.js';
import {fixedOffset} from '../types/zones.js';
import {type Bound, constant, type Run} from './bound.js';
import {cast, floorToMicros} from './cast.js';
import {castLiteral, isTextLiteral} from './literals.js';
import {checked, numberCast} from './number-casts.js';
import type {Site} from './operator.js';
import {ticksPerDay} from './time-casts.js';
import {unify} from './unify.js';

const isMoment = (node: Bound): boolean => node.type.kind === 'date' || node.type.kind === 'timestamp';
const isSpan = (node: Bound): boolean => node.type.kind === 'interval' || node.type.kind === 'duration';
const inLong = checked(T.BIGINT);

function scaleInterval({months, days, micros}: T.Interval, by: Exact): T.Interval | null {
  const scaled = {months: months * Number(by) + 0, days: days * Number(by) + 0, micros: multiply(micros, by)};
  return Math.max(Math.abs(scaled.months), Math.abs(scaled.days)) < 2 ** 31 && inLong(scaled.micros) !== null
    ? scaled
    : null;
}

function infix(
  op: string,
  type: T.Type,
  args: Bound[],
  run: Run,
  site: Site,
  sql?: (a: string, b: string) => string
): Bound {
  return site.make({type, args, fails: true, compile: () => run, sql: sql ?? ((a, b) => `${a} ${op} ${b}`)}, op);
}

function scale(span: Bound, by: Bound, site: Site): Bound {
  const run: Run = span.type.kind === 'interval' ? scaleInterval : (a, b) => inLong(multiply(a, b));
  return infix('*', span.type, [span, cast(by, T.BIGINT)], run, site);
}

const elapsed = (span: Bound): Bound =>
  span.type.kind === 'interval' ? cast(span, {kind: 'duration', unit: 'us'}) : span;

/** By a fraction, to the nearest tick. */
function stretch(span: Bound, by: Bound, site: Site): Bound {
  const args = [elapsed(span), cast(by, T.DOUBLE)];
  const round = numberCast(T.DOUBLE, T.BIGINT).run;
  return infix(
    '*',
    args[0].type,
    args,
    (a, b) => round(Number(a) * b),
    site,
    (a, b) => `CAST(CAST(${a} AS DOUBLE) * ${b} AS BIGINT)`
  );
}

export function negateTime(span: Bound, site: Site): Bound {
  return scale(span, constant(T.BIGINT, -1), site);
}

/** A zoned timestamp as the wall clock of UTC, where adding and subtracting is by elapsed time. */
export function inUtc(moment: Bound): Bound {
  const {type} = moment;
  return T.isZoned(type) ? cast(cast(moment, {...type, zone: 'UTC'}), {kind: 'timestamp', unit: type.unit}) : moment;
}

function shiftWallClock(moment: Bound, span: Bound, site: Site): Bound {
  const unit = [moment.type, span.type].some(type => 'unit' in type && type.unit === 'ns') ? 'ns' : 'us';
  const type: T.Type = {kind: 'timestamp', unit};
  if (span.type.kind === 'duration') {
    const sql = (a: string, b: string): string =>
      unit === 'ns' ? `make_timestamp_ns(epoch_ns(${a}) + ${b})` : `${a} + to_microseconds(${b})`;
    return infix(
      '+',
      type,
      [cast(moment, type), cast(span, {...span.type, unit})],
      (a, b) => inLong(add(a, b)),
      site,
      sql
    );
  }
  if (unit === 'ns') {
    const whole = floorToMicros(moment);
    return shiftWallClock(shiftWallClock(whole, span, site), difference(moment, whole, site), site);
  }
  const day = ticksPerDay(unit);
  const run = (ticks: Exact, {months, days, micros}: T.Interval): Exact | null => {
    const date = months === 0 ? 0 : Number(floorDivide(ticks, day));
    const shift = months === 0 ? days : addMonths(date, months) - date + days;
    return inLong(add(ticks, add(multiply(shift, day), micros)));
  };
  return infix('+', type, [cast(moment, type), span], run, site);
}

/** In a zone, months and days move the wall clock, and anything shorter is elapsed time. */
function shift(moment: Bound, span: Bound, site: Site): Bound {
  const {type} = moment;
  if (!T.isZoned(type)) return shiftWallClock(moment, span, site);
  if (span.type.kind === 'duration' || fixedOffset(type.zone) === 0) {
    const moved = shiftWallClock(inUtc(moment), span, site);
    const {unit} = moved.type as T.TimestampType;
    return cast(cast(moved, {...type, unit, zone: 'UTC'}), {...type, unit});
  }
  const wallAfter = (from: Bound, by: Bound): Bound =>
    shiftWallClock(cast(from, {kind: 'timestamp', unit: type.unit}), by, site);
  if (span.kind !== 'constant' || span.value === null) return cast(wallAfter(moment, span), type);
  const {months, days, micros} = span.value as T.Interval;
  const step = (part: Partial<T.Interval>): Bound => ({...span, value: {months: 0, days: 0, micros: 0, ...part}});
  const elapse = (from: Bound, time: Exact): Bound =>
    time === 0 ? from : shift(from, {...span, type: {kind: 'duration', unit: 'us'}, value: time}, site);
  // As in DuckDB, going back starts with the smallest part, and going forward ends with it.
  const backwards = months < 0 || days < 0 || micros < 0;
  let moved = backwards ? elapse(moment, micros) : moment;
  if (months) moved = cast(wallAfter(moved, step({months})), type);
  if (days) {
    // Whole days that land on a time which occurs twice keep the offset that they started with.
    const [wall, sameOffset] = [wallAfter(moved, step({days})), elapse(moved, multiply(days, ticksPerDay('us')))];
    moved = site.call('case', site.call('=', cast(sameOffset, wall.type), wall), sameOffset, cast(wall, type));
  }
  return backwards ? moved : elapse(moved, micros);
}

function difference(left: Bound, right: Bound, site: Site): Bound {
  const args = unify([left, right], 'mix').map(inUtc);
  if (args[0].type.kind === 'date') return infix('-', T.BIGINT, args, subtract, site);
  const unit = T.finerUnit((args[0].type as T.TimestampType).unit, 'us');
  const ticks = args.map(arg => cast(arg, {kind: 'timestamp', unit}));
  const sql = (a: string, b: string): string => `epoch_${unit}(${a}) - epoch_${unit}(${b})`;
  return infix('-', {kind: 'duration', unit, inDays: true}, ticks, (a, b) => inLong(subtract(a, b)), site, sql);
}

function sum(left: Bound, right: Bound, site: Site): Bound | undefined {
  if (left.type.kind === 'date' && right.type.kind === 'int') {
    const inDates = checked(T.DATE);
    return infix('+', T.DATE, [left, cast(right, T.INTEGER)], (a, b) => inDates(add(a, b)), site);
  }
  if (left.type.kind === 'date' && right.type.kind === 'time' && right.type.unit === 'us') {
    return infix('+', T.TIMESTAMP, [left, right], (a, b) => inLong(add(multiply(a, ticksPerDay('us')), b)), site);
  }
  if (!isSpan(right)) return undefined;
  if (isMoment(left)) return shift(left, right, site);
  if (left.type.kind === 'time' && left.type.unit === 'us' && !('unit' in right.type && right.type.unit === 'ns')) {
    const run: Run = (a, b) => modulo(add(a, b), ticksPerDay('us'));
    return infix('+', left.type, [left, elapsed(right)], run, site, (a, b) => `${a} + to_microseconds(${b})`);
  }
  if (!isSpan(left)) return undefined;
  const args = unify([left, right], 'mix');
  const addIntervals = (a: T.Interval, b: T.Interval): T.Interval | null =>
    scaleInterval({months: a.months + b.months, days: a.days + b.days, micros: add(a.micros, b.micros)}, 1);
  return infix(
    '+',
    args[0].type,
    args,
    args[0].type.kind === 'interval' ? addIntervals : (a, b) => inLong(add(a, b)),
    site
  );
}

/** Arithmetic where an operand is not a number. */
export function timeArithmetic(op: string, left: Bound, given: Bound, site: Site): Bound {
  if (left.type.kind === 'null' || given.type.kind === 'null') return constant(T.NULL, null, site.span);
  const right =
    op === '+' && isTextLiteral(given) && left.type.kind !== 'text' ? castLiteral(given, T.INTERVAL) : given;
  let result: Bound | undefined;
  if (op === '+') result = sum(left, right, site) ?? sum(right, left, site);
  else if (op === '*') {
    const [span, by] = isSpan(left) ? [left, right] : [right, left];
    if (isSpan(span) && T.isNumeric(by.type)) result = (by.type.kind === 'int' ? scale : stretch)(span, by, site);
  } else if (op === '/' && isSpan(left) && right.type.kind === 'int') {
    const args = [elapsed(left), cast(right, T.BIGINT)];
    result = infix('//', args[0].type, args, (a, b) => (b === 0 ? null : inLong(quotient(a, b))), site);
  } else if (op === '-') {
    if ([left, right].some(isMoment) && [left, right].every(side => isMoment(side) || isTextLiteral(side))) {
      result = difference(left, right, site);
    } else if (isSpan(right) || right.type.kind === 'int') result = sum(left, site.call('negate', right), site);
  }
  const types = [left.type.kind, right.type.kind];
  const advice = types.includes('text')
    ? 'Text is joined with ||.'
    : types.includes('timestamp')
      ? 'A length of time is written like INTERVAL 3 DAY.'
      : undefined;
  return result ?? site.mismatch(advice);
}
