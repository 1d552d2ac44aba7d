import {type Bound, type BoundCall, type Constant, textOf} from '../../functions/bound.js';
import {FIRST_MICROS, LAST_MICROS} from '../../functions/ticks.js';
import {tickFactor, ticksPerDay} from '../../functions/time-casts.js';
import {DAY_NAMES, MONTH_NAMES} from '../../types/calendar.js';
import {add, multiply} from '../../types/exact.js';
import {type TimeUnit, timeUnit} from '../../types/from-text.js';
import {type DurationType, type Interval, SECONDS_PER_DAY, TICKS_PER_SECOND, type Type} from '../../types/type.js';
import {fixedOffset} from '../../types/zones.js';
import {cases, type Form, type Forms, floorDivided, sharing} from './forms.js';
import {numberCastSql} from './number-casts.js';
import {onLongs, ungrouped} from './numbers.js';
import {intervalSql, textSql} from './values.js';

const DAY = ticksPerDay('us');
/** More months than this lead out of any timestamp's range, and would make Spark's `add_months` raise. */
const MAX_MONTHS = 12 * 600_000;

export function dateSql(x: string, type: Type): string {
  return `date_from_unix_date(${'unit' in type ? `int(${floorDivided(x, ticksPerDay(type.unit))})` : x})`;
}

/** Seconds east of UTC. The years are kept to those that a Spark timestamp can hold. */
function offsetSql(zone: string, seconds: string): string {
  const kept = `least(greatest(${seconds}, -8000000000000L), 8000000000000L)`;
  return sharing([kept], s => `(unix_seconds(from_utc_timestamp(timestamp_seconds(${s}), ${zone})) - ${s})`);
}

/** Spark takes a time that occurs twice to be the earlier one, so this follows `toInstant` instead. */
export function wallClockOffsetSql(zone: string, seconds: string): string {
  return sharing([zone, seconds], (name, s) =>
    sharing([offsetSql(name, `${s} + ${SECONDS_PER_DAY}`)], after =>
      cases([`${offsetSql(name, `${s} - ${after}`)} = ${after}`, after, offsetSql(name, `${s} - ${SECONDS_PER_DAY}`)])
    )
  );
}

function zoneCastSql(value: string, zone: string, perSecond: number, toInstant: boolean): string {
  const fixed = fixedOffset(zone);
  if (fixed === 0) return value;
  return sharing([value], x => {
    const offset = fixed ?? (toInstant ? wallClockOffsetSql : offsetSql)(textSql(zone), floorDivided(x, perSecond));
    return `try_${toInstant ? 'subtract' : 'add'}(${x}, ${offset} * ${perSecond}L)`;
  });
}

export function timeCastSql(value: string, from: Type, to: Type): string | undefined {
  if (from.kind === 'timestamp' && to.kind === 'timestamp' && from.unit === to.unit) {
    if (from.zone !== undefined && to.zone !== undefined) return value;
    return zoneCastSql(value, (from.zone ?? to.zone) as string, TICKS_PER_SECOND[to.unit], from.zone === undefined);
  }
  const factor = tickFactor(from, to);
  if (factor !== undefined) {
    if (factor >= 1) return factor === 1 ? value : `try_multiply(bigint(${value}), ${factor}L)`;
    const divisor = Math.round(1 / factor);
    return sharing([value], x => `(${x} div ${divisor}L + ${x} % ${divisor}L div ${divisor / 2}L)`);
  }
  if (from.kind === 'interval' && to.kind === 'duration')
    return sharing([value], x => `try_add(try_multiply(${x}.months * 30L + ${x}.days, ${DAY}L), ${x}.micros)`);
  if (from.kind !== 'timestamp') return undefined;
  const day = ticksPerDay(from.unit);
  if (to.kind === 'date') return `int(${floorDivided(value, day)})`;
  return to.kind === 'time' ? `pmod(${value}, ${day}L)` : undefined;
}

/** For a cast to nanoseconds whose result is only compared: see src/functions/far-dates.ts. */
export function clampedSql(value: string, {overflow, args, type}: BoundCall): string | undefined {
  if (overflow !== 'clamp') return undefined;
  const factor = tickFactor(args[0].type, type);
  return sharing(
    [`bigint(${value})`],
    x => `coalesce(try_multiply(${x}, ${factor}L), bigint(sign(${x})) * ${2n ** 63n - 1n}L)`
  );
}

function checkedInterval(months: string, days: string, micros: string): string {
  return sharing([intervalSql(`try_cast(${months} AS INT)`, `try_cast(${days} AS INT)`, micros)], x =>
    cases([`${x}.months IS NOT NULL AND ${x}.days IS NOT NULL AND ${x}.micros IS NOT NULL`, x])
  );
}

function shiftSql(moment: string, span: string, node: Bound): string {
  const fixed = node.kind === 'constant' ? (node.value as Interval | null) : null;
  if (fixed?.months === 0)
    return `try_add(${moment}, try_add(try_multiply(${fixed.days}L, ${DAY}L), ${fixed.micros}L))`;
  return sharing([moment, span], (x, by) => {
    const days = sharing([dateSql(x, {kind: 'timestamp', unit: 'us'})], date =>
      cases([
        `${by}.months BETWEEN -${MAX_MONTHS} AND ${MAX_MONTHS}`,
        `bigint(datediff(add_months(${date}, ${by}.months), ${date})) + ${by}.days`
      ])
    );
    return `try_add(${x}, try_add(try_multiply(${days}, ${DAY}L), ${by}.micros))`;
  });
}

/** The variants of src/functions/time-arithmetic.ts. */
export const timeArithmetic: Form = (given, node) => {
  const {op, type} = node;
  const [left, right] = node.args;
  if (type.kind === 'interval') {
    const part = (x: string, y: string, name: string): string =>
      op === '*' ? `try_multiply(${x}.${name}, ${y})` : `try_add(bigint(${x}.${name}), ${y}.${name})`;
    return sharing(given, (x, y) => checkedInterval(part(x, y, 'months'), part(x, y, 'days'), part(x, y, 'micros')));
  }
  const [a, b] = ungrouped(given, node);
  if (right.type.kind === 'interval') return shiftSql(a, b, right);
  if (right.type.kind === 'float') return numberCastSql(`(double(${a}) * ${b})`, right.type, type);
  if (type.kind === 'time') return `pmod(${a} + ${b} % ${DAY}L, ${DAY}L)`;
  if (left.type.kind !== 'date' || type.kind === 'date') return onLongs([a, b], node);
  return op === '-' ? `(bigint(${a}) - ${b})` : `try_add(try_multiply(bigint(${a}), ${DAY}L), ${b})`;
};

function partOfDuration(x: string, name: string, {unit, inDays}: DurationType): string {
  const {months, nanos} = timeUnit(name) as TimeUnit;
  if (months || (name === 'day' && !inDays)) return `(${x} * 0L)`;
  const [second, day] = [TICKS_PER_SECOND[unit], ticksPerDay(unit)];
  const cycle = {day: 0, hour: inDays ? day : 0, minute: 3600 * second}[name] ?? 60 * second;
  return `(${x}${cycle ? ` % ${cycle}L` : ''} div ${nanos ? Math.max(1, (nanos * second) / 1e9) : day}L)`;
}

const part =
  (read: (x: string, node: BoundCall) => string): Form =>
  ([x], node) => {
    const {type} = node.args[0];
    return type.kind === 'duration' ? partOfDuration(x, node.op, type) : read(x, node);
  };

const datePart = (read: (date: string) => string): Form =>
  part((x, {args}) => `bigint(${read(dateSql(x, args[0].type))})`);

const clockPart = (cycle: number): Form =>
  part((x, {op, args: [{type}]}) => {
    if (!('unit' in type)) return `(${x} * 0L)`;
    const perSecond = TICKS_PER_SECOND[type.unit];
    const within = type.kind === 'time' && op === 'hour' ? x : `pmod(${x}, ${cycle * perSecond}L)`;
    return `(${within} * ${1e9 / perSecond}L div ${(timeUnit(op) as TimeUnit).nanos}L)`;
  });

/** The names come from the CPU form, since Spark's depend on its locale. */
const nameOf =
  (days: number[], index: (date: string) => string): Form =>
  ([x], {args: [{type}], compile, args}) => {
    const names = days.map(day => `'${compile(args)('unit' in type ? day * ticksPerDay(type.unit) : day)}'`);
    return `elt(${index(dateSql(x, type))}, ${names.join(', ')})`;
  };

function epoch([x]: string[], {args: [{type}]}: BoundCall): string {
  if (type.kind !== 'interval') return `(double(${x}) / ${'unit' in type ? TICKS_PER_SECOND[type.unit] : 1e6}D)`;
  const days = (y: string): string => `double(${y}.months div 12) * 365.25D + (${y}.months % 12 * 30L + ${y}.days)`;
  return sharing([x], y => `((${days(y)}) * ${SECONDS_PER_DAY}D + ${y}.micros / 1e6D)`);
}

const stepOf = ({args}: BoundCall): TimeUnit => timeUnit(textOf(args[0]) as string) as TimeUnit;

function periodSql(x: string, {months, days, nanos}: TimeUnit): string {
  if (!months) return floorDivided(x, days ? DAY : nanos / 1000);
  const index = sharing([dateSql(x, {kind: 'timestamp', unit: 'us'})], d => `(year(${d}) * 12L + month(${d}) - 1)`);
  return floorDivided(index, months);
}

const truncate: Form = ([, x], node) => {
  const step = stepOf(node);
  const period = periodSql(x, step);
  if (step.nanos) return `try_multiply(${period}, ${step.nanos / 1000}L)`;
  const days = step.months
    ? `bigint(unix_date(add_months(DATE '1970-01-01', int(${period} * ${step.months} - ${1970 * 12}))))`
    : step.name === 'week'
      ? sharing([period], day => `(${day} - pmod(${day} + 3, 7))`)
      : period;
  return `try_multiply(${days}, ${DAY}L)`;
};

const difference: Form = ([, start, end], node) => {
  const step = stepOf(node);
  return `(try_subtract(${periodSql(end, step)}, ${periodSql(start, step)})${step.name === 'week' ? ' div 7' : ''})`;
};

const bucket: Form = ([, x, origin], {args: [width]}) => {
  const {months, days, micros} = (width as Constant).value as Interval;
  const size = add(multiply(days, DAY), micros);
  if (!months)
    return sharing([x, origin], (t, from) => `try_subtract(${t}, pmod(try_subtract(${t}, ${from}), ${size}L))`);
  const [month, first] = [x, origin].map(t => periodSql(t, timeUnit('month') as TimeUnit));
  const start = sharing([month], index => `int(${index} - pmod(${index} - ${first}, ${months}) - ${1970 * 12})`);
  return `try_multiply(bigint(unix_date(add_months(DATE '1970-01-01', ${start}))), ${DAY}L)`;
};

/** Spark's own raises an error for a date that does not exist, if ANSI mode is on. */
const makeDate: Form = args =>
  sharing(args, (year, month, day) =>
    cases([
      `${year} BETWEEN -5000000 AND 5000000 AND ${month} BETWEEN 1 AND 12`,
      sharing([`make_date(int(${year}), int(${month}), 1)`], first =>
        cases([`${day} BETWEEN 1 AND day(last_day(${first}))`, `int(unix_date(${first}) + ${day} - 1)`])
      )
    ])
  );

/** The specifiers that are one of our parts, each with its digits. */
const SPECIFIERS: Record<string, [string, number]> = {
  Y: ['year', 4],
  m: ['month', 2],
  d: ['day', 2],
  j: ['dayofyear', 3],
  H: ['hour', 2],
  M: ['minute', 2],
  S: ['second', 2],
  V: ['week', 2],
  u: ['isodow', 0],
  w: ['dayofweek', 0]
};

/** Spark's own `date_format` goes by its locale and its session's zone. */
const written: Form = ([value], node) => {
  const parts = (textOf(node.args[1]) as string).split(/%(-?.)/);
  if (parts.some((part, i) => i % 2 && !/^-?[YmdjHMSVuw]$|^[aAbB%]$/.test(part))) return undefined;
  const piece = (x: string, part: string): string => {
    if (part === '%') return "'%'";
    if (/[ab]/i.test(part)) {
      const names = (/a/i.test(part) ? DAY_NAMES : MONTH_NAMES).map(
        name => `'${name.slice(0, /[ab]/.test(part) ? 3 : undefined)}'`
      );
      return `elt(int(${TIMES[/a/i.test(part) ? 'isodow' : 'month']([x], node)}), ${names.join(', ')})`;
    }
    const [op, digits] = SPECIFIERS[part.slice(-1)];
    const number = TIMES[op]([x], {...node, op}) as string;
    const padded = (n: string): string =>
      cases([`${n} BETWEEN 0 AND 9999`, `lpad(string(${n}), ${digits}, '0')`, `string(${n})`]);
    return digits && part.length === 1 ? sharing([number], padded) : `string(${number})`;
  };
  return sharing([value], x =>
    cases([
      `${x} IS NOT NULL`,
      `concat(${parts.map((part, i) => (i % 2 ? piece(x, part) : textSql(part))).join(', ')})`
    ])
  );
};

export const TIMES: Forms = {
  ticks: ([x]) => `bigint(${x})`,
  'make_timestamp micros': ([value]) =>
    sharing([value], x => cases([`${x} BETWEEN ${FIRST_MICROS}L AND ${LAST_MICROS}L`, x])),
  make_date: makeDate,
  last_day: ([x], {args: [{type}]}) => `unix_date(last_day(${dateSql(x, type)}))`,
  time_bucket: bucket,
  strftime: written,
  ...Object.fromEntries(
    'year quarter month day dayofyear'.split(' ').map(name => [name, datePart(d => `${name}(${d})`)])
  ),
  isoyear: datePart(date => `extract(YEAROFWEEK FROM ${date})`),
  week: datePart(date => `weekofyear(${date})`),
  dayofweek: datePart(date => `dayofweek(${date}) - 1`),
  isodow: datePart(date => `weekday(${date}) + 1`),
  hour: clockPart(SECONDS_PER_DAY),
  minute: clockPart(3600),
  second: clockPart(60),
  millisecond: clockPart(60),
  microsecond: clockPart(60),
  dayname: nameOf([4, 5, 6, 7, 8, 9, 10], date => `weekday(${date}) + 1`),
  monthname: nameOf(
    Array.from({length: 12}, (_, month) => month * 31),
    date => `month(${date})`
  ),
  epoch,
  date_trunc: truncate,
  date_diff: difference,
  floor_to_micros: ([x]) => floorDivided(x, 1000),
  'interval of': ([x]) => x
};
