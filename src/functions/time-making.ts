/** Functions that make dates and times: from numbers, from text, from the clock and from each other. */
import {WhereError} from '../predicate/diagnostics.js';
import {quoteText} from '../predicate/quoting.js';
import * as C from '../types/calendar.js';
import {add, type Exact, floorDivide, modulo, multiply, quotient, subtract} from '../types/exact.js';
import {OnDemand} from '../types/on-demand.js';
import * as T from '../types/type.js';
import {isZone} from '../types/zones.js';
import {type Bound, constant, literal, type Run, textOf} from './bound.js';
import {cast, floorToMicros} from './cast.js';
import {explicitCast, isTextLiteral} from './literals.js';
import {type Operator, type Site, sqlCall} from './operator.js';
import {defined, scalar} from './scalar.js';
import {isTemporal, ticksOf, timestampAt} from './ticks.js';
import {stepOf, wallClock} from './time.js';
import {inUtc} from './time-arithmetic.js';
import {ticksPerDay} from './time-casts.js';
import {coerce, unify} from './unify.js';

export const TIME_FORMATS = new OnDemand('formats of time', () => import('./time-formats.js'));

const DAY = ticksPerDay('us');
const INSTANT: T.TimestampType = {kind: 'timestamp', unit: 'us', zone: T.NO_ZONE};
const whole = (value: number): Bound => constant(T.BIGINT, value);
const dayOf = (micros: Exact): number => Number(floorDivide(micros, DAY));

/** A date or timestamp as its wall clock, in microseconds. */
function localMicros(node: Bound, site: Site): Bound {
  const local = wallClock(node, site);
  return local.type.kind === 'time' ? site.mismatch() : cast(local, T.TIMESTAMP);
}

function checkedFormat(node: Bound, specifiers: string): string {
  const format = textOf(node);
  if (!format) throw new WhereError('type', "A format is constant text, such as '%Y-%m-%d'.", node.span);
  const known = new RegExp(`^%([${specifiers}%]|-[dHIjmMSy])$`);
  const wrong = format.match(/%-?.?/gs)?.find(specifier => !known.test(specifier));
  if (!wrong) return format;
  const listed = Array.from(specifiers, letter => `%${letter}`).join(' ');
  throw new WhereError('literal', `${wrong} is not one of this format's specifiers: ${listed}.`, node.span);
}

function bindWriting(given: Bound[], site: Site): Bound {
  const [moment, written] = given[0].type.kind === 'text' && isTemporal(given[1].type) ? given.toReversed() : given;
  const format = checkedFormat(written, 'aAbBcdfgGhHIjmMpSTuUVwWxXyY');
  TIME_FORMATS.request();
  const args = [localMicros(moment, site), written];
  return site.make({type: T.TEXT, args, compile: () => TIME_FORMATS.get().writer(format), sql: sqlCall('strftime')});
}

function reading(orNull: boolean): Operator['bind'] {
  return ([given, formats], site) => {
    const text = coerce(given, T.TEXT, site);
    const each =
      formats.kind === 'constant' && Array.isArray(formats.value) && formats.value.length > 0
        ? formats.value.map((value): Bound => ({...formats, type: T.TEXT, value}))
        : [formats];
    TIME_FORMATS.request();
    const tries = each.map(written => {
      const format = checkedFormat(written, 'aAbBcdfghHIjmMpSTxXyYz');
      const type = format.replaceAll('%%', '').includes('%z') ? INSTANT : T.TIMESTAMP;
      const compile = (): Run => TIME_FORMATS.get().reader(format);
      // DuckDB reads the word `infinity` under any format.
      const sql = (x: string, how: string): string =>
        `TRY(nullif(nullif(try_strptime(${x}, ${how}), 'infinity'), '-infinity'))`;
      return site.make({type, args: [text, written], compile, sql}, 'strptime');
    });
    const result = tries.length > 1 ? site.call('coalesce', ...tries) : tries[0];
    if (orNull || textOf(text) === undefined || result.kind !== 'constant' || result.value !== null) return result;
    throw new WhereError('literal', `${quoteText(textOf(text) as string)} does not fit the format.`, given.span);
  };
}

function bindZone([name, moment]: Bound[], site: Site): Bound {
  const zone = textOf(name);
  if (!zone || !isZone(zone))
    throw new WhereError('literal', "A time zone is a constant name, such as 'Europe/Paris' or 'UTC'.", name.span);
  const node = T.isZoned(moment.type) || T.sameType(moment.type, T.TIMESTAMP_NS) ? moment : localMicros(moment, site);
  const {unit} = node.type as T.TimestampType;
  const inZone = cast(node, {kind: 'timestamp', unit, zone});
  return cast(inZone, T.isZoned(node.type) ? {kind: 'timestamp', unit} : {...INSTANT, unit});
}

function sinceEpoch(unit: T.Unit): Operator['bind'] {
  return ([given], site) => {
    if (unit === 'ms' && given.type.kind === 'int') return timestampAt(site.call('*', given, whole(1000)), site);
    const node = given.type.kind === 'interval' ? cast(given, {kind: 'duration', unit: 'us'}) : inUtc(given);
    const {type} = node;
    if (type.kind !== 'time' && type.kind !== 'duration') {
      const moment = type.kind === 'timestamp' ? node : localMicros(node, site);
      return ticksOf(
        cast(unit === 'ns' ? moment : cast(floorToMicros(moment), T.TIMESTAMP), {kind: 'timestamp', unit}),
        site
      );
    }
    const [own, wanted] = [T.TICKS_PER_SECOND[type.unit], T.TICKS_PER_SECOND[unit]];
    return site.call(own > wanted ? '//' : '*', ticksOf(node, site), whole(Math.max(own / wanted, wanted / own)));
  };
}

/** DuckDB lets a second be 60 and a time be 24:00, and rounds to the microsecond. */
function timeOf(hour: Exact, minute: Exact, second: number): number | null {
  if (!(hour >= 0 && minute >= 0 && minute < 60 && second >= 0 && second < 61)) return null;
  const micros =
    (Number(hour) * 3600 + Number(minute) * 60 + Math.trunc(second)) * 1e6 + Math.round((second % 1) * 1e6);
  return micros <= DAY ? micros : null;
}

/** Buckets start from a Monday, or for months from a January. */
const [FIRST_DAY, FIRST_MONTH] = [C.daysFromCivil(2000, 1, 3), C.daysFromCivil(2000, 1, 1)];

function bindBucket([given, moment, start]: Bound[], site: Site): Bound {
  const width = isTextLiteral(given) || given.type.kind === 'duration' ? asInterval(given, site) : given;
  const {months = 0, days = 0, micros = 0} = Object(width.kind === 'constant' && width.value) as Partial<T.Interval>;
  const size = add(multiply(days, DAY), micros);
  if (months > 0 === size > 0 || months < 0 || size < 0) {
    const message = 'A bucket is a constant interval: some months, or some days and less, such as INTERVAL 15 MINUTE.';
    throw new WhereError('type', message, given.span);
  }
  if (start?.type.kind === 'interval' || start?.type.kind === 'duration') {
    const moved = site.call('+', bindBucket([width, site.call('-', moment, start)], site), start);
    return moment.type.kind === 'date' ? cast(moved, T.DATE) : moved;
  }
  const origin = start
    ? localMicros(inUtc(start), site)
    : constant(T.TIMESTAMP, (months ? FIRST_MONTH : FIRST_DAY) * DAY);
  const run: Run = (_, x, from) => {
    if (!months) return add(multiply(floorDivide(subtract(x, from), size), size), from);
    const [month, first] = [C.monthIndex(dayOf(x)), C.monthIndex(dayOf(from))];
    return multiply(C.firstOfMonth(month - modulo(month - first, months)), DAY);
  };
  const args = [width, localMicros(inUtc(moment), site), origin];
  const bucket = site.make({type: T.TIMESTAMP, args, compile: () => run, sql: sqlCall('time_bucket')});
  if (!T.isZoned(moment.type)) return moment.type.kind === 'date' ? cast(bucket, T.DATE) : bucket;
  return cast(cast(bucket, {...INSTANT, zone: 'UTC'}), {...moment.type, unit: 'us'});
}

function asInterval(node: Bound, site: Site): Bound {
  if (node.type.kind !== 'duration') return coerce(node, T.INTERVAL, site);
  const isFixed = node.kind === 'constant' && node.type.unit === 'us' && node.value !== null;
  return isFixed ? {...node, type: T.INTERVAL, value: {months: 0, days: 0, micros: node.value as Exact}} : node;
}

/** Months, days and microseconds from `start` to a later `end`, borrowing the days of the start's month. */
function ageBetween(start: Exact, end: Exact): T.Interval {
  const [from, to] = [dayOf(start), dayOf(end)];
  const micros = modulo(end, DAY) - modulo(start, DAY);
  const days = C.dayOf(to) - C.dayOf(from) - Number(micros < 0);
  return {
    months: C.monthIndex(to) - C.monthIndex(from) - Number(days < 0),
    days: days < 0 ? days + C.dayOf(C.lastOfMonth(from)) : days,
    micros: modulo(micros, DAY)
  };
}

function age(end: Exact, start: Exact): T.Interval {
  if (start <= end) return ageBetween(start, end);
  const {months, days, micros} = ageBetween(end, start);
  return {months: 0 - months, days: 0 - days, micros: subtract(0, micros)};
}

/** From the 31st to the last day of a shorter month is a whole month. */
function wholeMonths(start: Exact, end: Exact): number {
  if (start > end) return 0 - wholeMonths(end, start);
  const last = dayOf(end);
  const excess = last === C.lastOfMonth(last) ? Math.max(0, C.dayOf(dayOf(start)) - C.dayOf(last)) : 0;
  return ageBetween(subtract(start, excess * DAY), end).months;
}

function bindWholeSteps([part, ...given]: Bound[], site: Site): Bound {
  const step = stepOf(part);
  const ends = unify(given, 'mix').map(end => localMicros(step.nanos ? inUtc(end) : end, site));
  const run: Run = (_, start, end) =>
    step.months
      ? quotient(wholeMonths(start, end), step.months)
      : quotient(subtract(end, start), step.days * DAY + step.nanos / 1000);
  return site.make({
    type: T.BIGINT,
    args: [constant(T.TEXT, step.name), ...ends],
    compile: () => run,
    sql: sqlCall('date_sub')
  });
}

const today = (site: Site): Bound => cast(site.now(), T.DATE);
const spanOf = (unit: string): Operator =>
  defined(`to_${unit}s(n)`, `\`INTERVAL (n) ${unit.toUpperCase()}\`.`, ([count], site) =>
    site.call('interval of', count, literal(T.TEXT, unit))
  );

export const TIME_MAKING: Operator[] = [
  defined("date_sub('day', start, end)", 'How many whole ones of that part lie between.', bindWholeSteps, ['datesub']),
  defined('date_add(t, interval)', '`t + interval`.', (args, site) => site.call('+', ...args)),
  defined(
    'age(t[, earlier])',
    'The years, months, days and time between; with one argument, from t to today.',
    (args, site) =>
      site.make({
        type: T.INTERVAL,
        args: (args.length > 1 ? unify(args, 'mix') : [today(site), args[0]]).map(arg => localMicros(arg, site)),
        compile: () => age,
        sql: sqlCall('age')
      })
  ),
  defined(
    'time_bucket(width, t[, origin])',
    'The start of its bucket. An interval in place of the origin is an offset. A zoned time is bucketed in UTC.',
    bindBucket
  ),
  defined('last_day(t)', 'The last date of its month.', ([moment], site) =>
    site.make({
      type: T.DATE,
      args: [cast(localMicros(moment, site), T.DATE)],
      compile: () => C.lastOfMonth,
      sql: sqlCall('last_day')
    })
  ),
  defined('days_in_month(t)', '28 to 31.', ([moment], site) => site.call('day', site.call('last_day', moment))),
  defined('date(x)', '`x::DATE`.', ([given]) => explicitCast(given, T.DATE, false)),
  defined(
    "timezone('Europe/Paris', t)",
    "Also `t AT TIME ZONE 'Europe/Paris'`. An instant gives the wall clock there, and a wall clock there gives the instant.",
    bindZone
  ),
  defined('strftime(t, format)', "As text, in a format such as '%Y-%m'.", bindWriting),
  defined(
    'strptime(text, format)',
    "The timestamp in a format such as '%d/%m/%Y', or the first that fits of a list. NULL for a row that fits none.",
    reading(false)
  ),
  defined('try_strptime(text, format)', 'The same, and NULL for a literal that does not fit.', reading(true)),
  defined(
    'epoch_ms(t)',
    'Milliseconds since 1970, or in a duration. Of an integer, the timestamp that it stands for.',
    sinceEpoch('ms')
  ),
  defined('epoch_us(t)', 'Microseconds since 1970, or in a duration.', sinceEpoch('us')),
  defined('epoch_ns(t)', 'Nanoseconds since 1970, or in a duration.', sinceEpoch('ns')),
  defined('to_timestamp(seconds)', 'The instant that many seconds after 1970.', ([seconds], site) =>
    cast(timestampAt(site.call('*', coerce(seconds, T.DOUBLE, site), constant(T.DOUBLE, 1e6)), site), INSTANT)
  ),
  scalar(
    'make_date(year, month, day)',
    'NULL if there is no such date.',
    [T.BIGINT, T.BIGINT, T.BIGINT],
    T.DATE,
    (...parts) => C.dateOf(...(parts.map(Number) as [number, number, number]))
  ),
  scalar('make_time(hour, minute, second)', 'A time of day.', [T.BIGINT, T.BIGINT, T.DOUBLE], T.TIME, timeOf),
  {
    name: 'make_timestamp',
    syntax: 'make_timestamp(year, month, day, hour, minute, second)',
    doc: 'A wall-clock time. One argument alone is microseconds since 1970.',
    arity: [1, 6],
    bind(args, site) {
      if (args.length === 1) return timestampAt(coerce(args[0], T.BIGINT, site), site);
      if (args.length < 6) site.mismatch();
      return site.call('+', site.call('make_date', ...args.slice(0, 3)), site.call('make_time', ...args.slice(3)));
    }
  },
  ...'year month week day hour minute second'.split(' ').map(spanOf),
  defined('now()', 'The instant at which the clause was set; also `current_timestamp`.', (_, site) => site.now(), [
    'current_timestamp',
    'get_current_timestamp'
  ]),
  defined(
    'today()',
    "Its date, in the zone of the clause's columns or else in UTC; also `current_date`.",
    (_, site) => today(site),
    ['current_date']
  ),
  defined(
    'current_localtimestamp()',
    'Its wall clock, in that zone; also `localtimestamp`.',
    (_, site) => cast(site.now(), T.TIMESTAMP),
    ['localtimestamp']
  ),
  defined('ago(interval)', '`now() - interval`.', ([span], site) => site.call('-', site.now(), asInterval(span, site)))
];
