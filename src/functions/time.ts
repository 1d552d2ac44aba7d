import {closest, WhereError} from '../predicate/diagnostics.js';
import * as C from '../types/calendar.js';
import {type Exact, floorDivide, modulo, multiply, quotient, remainder, subtract} from '../types/exact.js';
import {type TimeUnit, timeUnit} from '../types/from-text.js';
import * as T from '../types/type.js';
import {fixedOffset} from '../types/zones.js';
import {type Bound, constant, type Run} from './bound.js';
import {cast, floorToMicros} from './cast.js';
import {isTextLiteral} from './literals.js';
import {type Operator, type Site, sqlCall} from './operator.js';
import {inUtc} from './time-arithmetic.js';
import {ticksPerDay} from './time-casts.js';
import {unify} from './unify.js';

const DAY = ticksPerDay('us');

/** A date, time or timestamp as the clock on the wall shows it, in the column's own zone. */
export function wallClock(node: Bound, site: Site): Bound {
  const {type} = node;
  if (type.kind === 'null' || isTextLiteral(node)) return cast(node, T.TIMESTAMP);
  if (T.isZoned(type) && type.unit === 'ns') {
    // Nanoseconds go first, so that the zone's rules are applied to numbers rather than bigints.
    const instant = cast(floorToMicros(inUtc(node)), {kind: 'timestamp', unit: 'us', zone: 'UTC'});
    return wallClock(cast(instant, {...type, unit: 'us'}), site);
  }
  if (type.kind === 'timestamp') return floorToMicros(cast(node, {kind: 'timestamp', unit: type.unit}));
  if (type.kind === 'date' || type.kind === 'time') return node;
  return site.mismatch(type.kind === 'text' ? 'Cast the text first, as in x::TIMESTAMP.' : undefined);
}

/** A part of a length of time. DuckDB splits only the difference of two timestamps into days. */
function partOfDuration(name: string, given: Bound, site: Site): Bound {
  const {unit, inDays} = given.type as T.DurationType;
  const part = timeUnit(name);
  if (!part || part.name === 'week') return site.mismatch();
  const day = ticksPerDay(unit);
  const size = part.nanos ? Math.max(1, (part.nanos * T.TICKS_PER_SECOND[unit]) / 1e9) : day;
  const cycle = {hour: inDays ? day : 0, minute: size * 60}[name] ?? (part.nanos ? 60 * T.TICKS_PER_SECOND[unit] : 0);
  const absent = part.months > 0 || (name === 'day' && !inDays);
  if (absent)
    site.hint({
      code: 'type',
      message: `${name}() is always 0 here. Compare with an INTERVAL instead.`,
      span: site.span
    });
  return site.make({
    type: T.BIGINT,
    args: [given],
    compile: () => x => (absent ? 0 : quotient(cycle ? remainder(x, cycle) : x, size)),
    sql: x => (absent ? `(${x} * 0)` : `(${x}${cycle ? ` % ${cycle}` : ''} // ${size})`)
  });
}

const INTERVAL_PARTS: Record<string, ((interval: T.Interval) => Exact) | undefined> = {
  year: ({months}) => quotient(months, 12),
  month: ({months}) => remainder(months, 12),
  day: ({days}) => days,
  hour: ({micros}) => quotient(micros, 3.6e9),
  minute: ({micros}) => quotient(remainder(micros, 3.6e9), 6e7)
};

function partOfInterval(name: string, given: Bound, site: Site): Bound {
  const run = INTERVAL_PARTS[name] ?? site.mismatch();
  return site.make({type: T.BIGINT, args: [given], compile: () => run, sql: sqlCall(name)}, `${name} of interval`);
}

/** `reader` gives the CPU form for a wall-clock value of some type, or nothing if that type has no such part. */
function timePart(name: string, doc: string, type: T.Type, reader: (from: T.Type) => Run | undefined): Operator {
  return {
    name,
    syntax: `${name}(t)`,
    doc,
    arity: [1, 1],
    bind([given], site) {
      if (given.type.kind === 'duration') return partOfDuration(name, given, site);
      if (given.type.kind === 'interval') return partOfInterval(name, given, site);
      const arg = wallClock(given, site);
      const run = reader(arg.type) ?? site.mismatch();
      return site.make({type, args: [arg], compile: () => run, sql: sqlCall(name)});
    }
  };
}

function datePart(
  name: string,
  doc: string,
  ofDays: (days: number) => T.Value,
  aliases?: string[],
  type: T.Type = T.BIGINT
): Operator {
  const reader = (from: T.Type): Run | undefined => {
    const day = 'unit' in from ? ticksPerDay(from.unit) : 1;
    return from.kind === 'time' ? undefined : x => ofDays(Number(floorDivide(x, day)));
  };
  return {...timePart(name, doc, type, reader), aliases};
}

/** Counts `name`s within each period of `cycle` seconds. */
function clockPart(name: string, doc: string, cycle: number): Operator {
  return timePart(name, doc, T.BIGINT, from => {
    if (!('unit' in from)) return () => 0;
    const perSecond = T.TICKS_PER_SECOND[from.unit];
    const nanosPerTick = 1e9 / perSecond;
    const size = (timeUnit(name) as TimeUnit).nanos;
    // A time of day may be 24:00, whose hour is 24.
    const period = (from.kind === 'time' && name === 'hour' ? 2 : 1) * cycle * perSecond;
    return x => Math.floor((modulo(x, period) * nanosPerTick) / size);
  });
}

function bindEpoch([given]: Bound[], site: Site): Bound {
  const type = T.DOUBLE;
  if (given.type.kind === 'duration') {
    const perSecond = T.TICKS_PER_SECOND[given.type.unit];
    return site.make({
      type,
      args: [given],
      compile: () => x => Number(x) / perSecond,
      sql: x => `(${x} / ${perSecond})`
    });
  }
  if (given.type.kind === 'interval') {
    // Here DuckDB gives a year 365.25 days.
    const run = ({months, days, micros}: T.Interval): number =>
      (Math.trunc(months / 12) * 365.25 + (months % 12) * 30 + days) * T.SECONDS_PER_DAY + Number(micros) / 1e6;
    return site.make({type, args: [given], compile: () => run, sql: sqlCall('epoch')});
  }
  const local = wallClock(inUtc(given), site);
  const arg = cast(local, local.type.kind === 'time' ? T.TIME : T.TIMESTAMP);
  return site.make({type, args: [arg], compile: () => x => Number(x) / 1e6, sql: sqlCall('epoch')});
}

const centuryOf = (year: number): number => (year > 0 ? Math.ceil(year / 100) : Math.trunc(year / 100) - 1);
const yearWeek = (year: number, week: number): number => year * 100 + (year > 0 ? week : -week);
const quarterOf = (days: number): number => Math.ceil(C.monthOf(days) / 3);

const PARTS: Operator[] = [
  datePart('year', 'The year.', C.yearOf),
  datePart('isoyear', 'The year that the ISO week belongs to.', C.isoYear),
  datePart('decade', 'The year over 10, so 202 for 2024.', days => Math.trunc(C.yearOf(days) / 10) + 0),
  datePart('century', 'From 2001 to 2100 it is 21.', days => centuryOf(C.yearOf(days))),
  datePart('yearweek', 'The ISO year and week, such as 202405.', days => yearWeek(C.isoYear(days), C.isoWeek(days))),
  datePart('quarter', '1 to 4.', quarterOf),
  datePart('month', '1 to 12.', C.monthOf),
  datePart('week', 'The ISO week, 1 to 53.', C.isoWeek, ['weekofyear']),
  datePart('day', 'The day of the month.', C.dayOf, ['dayofmonth']),
  datePart('dayofweek', 'Sunday is 0 and Saturday 6.', days => C.isoWeekday(days) % 7, ['dow', 'weekday']),
  datePart('isodow', 'Monday is 1 and Sunday 7.', C.isoWeekday),
  datePart('dayofyear', '1 to 366.', C.dayOfYear, ['doy']),
  clockPart('hour', '0 to 23.', T.SECONDS_PER_DAY),
  clockPart('minute', '0 to 59.', 3600),
  clockPart('second', '0 to 59.', 60),
  clockPart('millisecond', 'Milliseconds into the minute.', 60),
  clockPart('microsecond', 'Microseconds into the minute.', 60),
  {
    name: 'epoch',
    syntax: 'epoch(t)',
    doc: 'Seconds since 1970, or in a duration, with their fraction.',
    arity: [1, 1],
    bind: bindEpoch
  }
];

function partName(node: Bound): string {
  if (node.kind === 'constant' && typeof node.value === 'string')
    return timeUnit(node.value)?.name ?? node.value.toLowerCase();
  throw new WhereError('type', "Name the part of time in quotes, such as 'month'.", node.span);
}

function unknownPart(node: Bound, known: string[]): never {
  const near = closest(partName(node), known);
  throw new WhereError(
    'literal',
    `The part of time must be one of ${known.join(', ')}.`,
    node.span,
    near && `'${near}'`
  );
}

const STEPS = 'decade year quarter month week day hour minute second millisecond microsecond'.split(' ');

export function stepOf(node: Bound): TimeUnit {
  return STEPS.includes(partName(node)) ? (timeUnit(partName(node)) as TimeUnit) : unknownPart(node, STEPS);
}

/** The number of the period that a timestamp falls in. Weeks are not counted this way. */
function periodOf({months, days, nanos}: TimeUnit): (micros: Exact) => Exact {
  if (months) return micros => Math.floor(C.monthIndex(Number(floorDivide(micros, DAY))) / months);
  return micros => floorDivide(micros, days ? DAY : nanos / 1000);
}

function bindTruncate([part, given]: Bound[], site: Site): Bound {
  const step = stepOf(part);
  const period = periodOf(step);
  const run = (micros: Exact): Exact => {
    const index = period(micros);
    if (step.months) return multiply(C.firstOfMonth(Number(index) * step.months), DAY);
    if (step.name === 'week') return multiply(Number(index) + 1 - C.isoWeekday(Number(index)), DAY);
    return multiply(index, step.days ? DAY : step.nanos / 1000);
  };
  const local = cast(wallClock(given, site), T.TIMESTAMP);
  const args = [constant(T.TEXT, step.name), local];
  const truncated = site.make(
    {type: T.TIMESTAMP, args, compile: () => (_, x) => run(x), sql: sqlCall('date_trunc')},
    'date_trunc'
  );
  if (!T.isZoned(given.type)) return truncated;
  const zoned: T.Type = {...given.type, unit: 'us'};
  if (!step.nanos || step.name === 'hour' || fixedOffset(given.type.zone) !== undefined) return cast(truncated, zoned);
  // Going back by elapsed time keeps apart the two minutes that share a name when the clocks go back.
  return cast(
    site.call('-', given, site.call('-', cast(given, {kind: 'timestamp', unit: given.type.unit}), truncated)),
    zoned
  );
}

function bindDifference([part, ...given]: Bound[], site: Site): Bound {
  const step = stepOf(part);
  const ends = unify(given, 'mix').map(end => {
    const zoned = T.isZoned(end.type);
    const start =
      zoned && (step.nanos || step.days) ? bindTruncate([step.nanos ? part : constant(T.TEXT, 'day'), end], site) : end;
    const local = wallClock(zoned && step.nanos ? inUtc(start) : start, site);
    return cast(local, local.type.kind === 'time' && step.nanos ? T.TIME : T.TIMESTAMP);
  });
  const period = periodOf(step);
  const run: Run = (_, start, end) => quotient(subtract(period(end), period(start)), step.name === 'week' ? 7 : 1);
  return site.make({
    type: T.BIGINT,
    args: [constant(T.TEXT, step.name), ...ends],
    compile: () => run,
    sql: sqlCall('date_diff')
  });
}

function bindInterval([amount, name]: Bound[], site: Site): Bound {
  const step = timeUnit(partName(name)) ?? unknownPart(name, STEPS);
  if (step.nanos > 0 && step.nanos <= 1e9) {
    const ticks =
      step.nanos === 1 ? amount : site.call('*', cast(amount, T.DOUBLE), constant(T.DOUBLE, step.nanos / 1000));
    const type: T.Type = {kind: 'duration', unit: step.nanos === 1 ? 'ns' : 'us'};
    return site.make({type, args: [cast(ticks, T.BIGINT)], compile: () => x => x, sql: x => x});
  }
  const count = cast(amount.type.kind === 'int' ? amount : site.call('trunc', cast(amount, T.DOUBLE)), T.BIGINT);
  if (step.nanos && count.kind !== 'constant')
    return site.call('*', constant({kind: 'duration', unit: 'us'}, step.nanos / 1000), count);
  return site.call('*', constant(T.INTERVAL, {months: step.months, days: step.days, micros: step.nanos / 1000}), count);
}

export const TIMES: Operator[] = [
  ...PARTS,
  datePart('dayname', 'Such as Monday.', days => C.DAY_NAMES[C.isoWeekday(days) - 1], undefined, T.TEXT),
  datePart('monthname', 'Such as January.', days => C.MONTH_NAMES[C.monthOf(days) - 1], undefined, T.TEXT),
  {
    name: 'date_part',
    aliases: ['datepart'],
    syntax: "date_part('month', t)",
    doc: 'Any of the numeric parts above; also `EXTRACT(month FROM t)`.',
    arity: [2, 2],
    bind([part, arg], site) {
      const name = partName(part);
      const found = PARTS.find(operator => operator.name === name || operator.aliases?.includes(name));
      return found
        ? site.call(found.name, arg)
        : unknownPart(
            part,
            PARTS.map(operator => operator.name)
          );
    }
  },
  {
    name: 'date_trunc',
    aliases: ['datetrunc'],
    syntax: "date_trunc('month', t)",
    doc: 'The start of the year, quarter, month, week, day, hour, minute or second.',
    arity: [2, 2],
    bind: bindTruncate
  },
  {
    name: 'date_diff',
    aliases: ['datediff'],
    syntax: "date_diff('day', start, end)",
    doc: 'How many boundaries of that part lie between; for weeks, whole weeks.',
    arity: [3, 3],
    bind: bindDifference
  },
  {
    name: 'interval of',
    syntax: 'INTERVAL (n) DAY',
    doc: 'That many of a unit, from YEAR to NANOSECOND.',
    arity: [2, 2],
    bind: bindInterval
  }
];
