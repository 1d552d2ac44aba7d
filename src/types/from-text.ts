/** Text to values, accepting what DuckDB's casts accept. Each function gives null for anything else. */
import {daysFromCivil, firstOfMonth} from './calendar.js';
import {add, type Exact, exact, multiply, negate, powerOfTen, roundDivide} from './exact.js';
import {type Interval, SECONDS_PER_DAY} from './type.js';

const DIGITS = String.raw`\d+(?:_\d+)*`;
const SPACE = '[ \\t-\\r]*';
const NUMBER = new RegExp(
  `^${SPACE}([+-]?)(?=\\.?\\d)(${DIGITS})?(?:\\.(${DIGITS})?)?(?:e([+-]?${DIGITS}))?${SPACE}$`,
  'i'
);

const BOOLEANS = new Map([
  ...['true', 't', 'yes', 'y', '1'].map(word => [word, true] as const),
  ...['false', 'f', 'no', 'n', '0'].map(word => [word, false] as const)
]);

export function parseBoolean(text: string): boolean | null {
  return BOOLEANS.get(text.toLowerCase()) ?? null;
}

/** The number times 10^scale, rounded half away from zero. */
export function parseScaled(text: string, scale: number): Exact | null {
  const match = NUMBER.exec(text.includes('_') && NUMBER.test(text) ? text.replaceAll('_', '') : text);
  if (!match) return null;
  const [, sign, whole = '', fraction = '', exponent = 0] = match;
  const digits = whole + fraction;
  const unscaled = digits.length < 16 ? Number(digits) : exact(BigInt(digits));
  const shift = scale + Number(exponent) - fraction.length;
  if (unscaled === 0 || -shift > digits.length) return 0;
  if (shift > 80) return null;
  const size = shift < 0 ? roundDivide(unscaled, powerOfTen(-shift)) : multiply(unscaled, powerOfTen(shift));
  return sign === '-' ? negate(size) : size;
}

export function parseInteger(text: string): Exact | null {
  const radix = /^ *(0x[\da-f]+(?:_[\da-f]+)*|0b[01]+(?:_[01]+)*)$/i.exec(text);
  return radix ? exact(BigInt(radix[1].replaceAll('_', ''))) : parseScaled(text, 0);
}

export function parseDouble(text: string): number | null {
  if (NUMBER.test(text)) return Number(text.replaceAll('_', ''));
  const special = /^([+-]?)(?:(nan)|inf(?:inity)?)$/i.exec(text.trim());
  if (!special) return null;
  return special[2] ? Number.NaN : special[1] === '-' ? -Infinity : Infinity;
}

const CLOCK = String.raw`(\d{1,2}):(\d{1,2})(?::(\d{1,2})(?:\.(\d*))?)?`;
const ZONE = String.raw`(Z|[+-]\d\d(?::?\d\d){0,2}| [A-Za-z][\w/+-]*)`;
const MOMENT = new RegExp(String.raw`^(-?\d{1,7})([-/\\ ])(\d\d?)\2(\d\d?)( \(BC\))?(?:(?:T| +)${CLOCK}${ZONE}?)?$`);
const TIME_OF_DAY = new RegExp(`^${CLOCK}${ZONE}?$`);

function clockNanos([hours = '0', minutes = '0', seconds = '0', fraction = '']: string[]): number | null {
  const whole = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  const nanos = whole * 1e9 + Number(fraction.slice(0, 9).padEnd(9, '0'));
  return Number(minutes) < 60 && Number(seconds) < 60 && nanos <= SECONDS_PER_DAY * 1e9 ? nanos : null;
}

/** A date with a time of day as written, and the zone or offset that follows it, if any. */
export interface Moment {
  days: number;
  nanos: number;
  zone?: string;
}

export function parseMoment(text: string): Moment | null {
  const match = MOMENT.exec(
    text
      .trim()
      .replace(/^epoch$/i, '1970-01-01')
      .replace(/:$/, ':00')
  );
  if (!match) return null;
  const [written, month, day] = [match[1], match[3], match[4]].map(Number);
  if (match[5] && written < 1) return null;
  const year = match[5] ? 1 - written : written;
  const days = daysFromCivil(year, month, day);
  const nanos = clockNanos(match.slice(6, 10));
  if (month < 1 || month > 12 || day < 1 || days >= firstOfMonth(year * 12 + month) || nanos === null) return null;
  return {days, nanos, zone: match[10]?.trim()};
}

/** Nanoseconds since midnight. */
export function parseTime(text: string): number | null {
  const match = TIME_OF_DAY.exec(text.trim());
  if (match) return clockNanos(match.slice(1, 5));
  const moment = parseMoment(text);
  const isTimestamp = moment && Math.abs(moment.days) * SECONDS_PER_DAY * 1e6 < 2 ** 63;
  return isTimestamp ? moment.nanos % (SECONDS_PER_DAY * 1e9) : null;
}

/** Each unit of time: its length in months, days or nanoseconds, and its other spellings. */
const UNITS = {
  century: {months: 1200, spellings: 'centuries cent c'},
  decade: {months: 120, spellings: 'decades dec decs'},
  year: {months: 12, spellings: 'years y yr yrs'},
  quarter: {months: 3, spellings: 'quarters'},
  month: {months: 1, spellings: 'months mon mons'},
  week: {days: 7, spellings: 'weeks w weekofyear'},
  day: {days: 1, spellings: 'days d dayofmonth'},
  hour: {nanos: 3600e9, spellings: 'hours h hr hrs'},
  minute: {nanos: 60e9, spellings: 'minutes m min mins'},
  second: {nanos: 1e9, spellings: 'seconds s sec secs'},
  millisecond: {nanos: 1e6, spellings: 'milliseconds ms msec msecs'},
  microsecond: {nanos: 1e3, spellings: 'microseconds us usec usecs'},
  nanosecond: {nanos: 1, spellings: 'nanoseconds ns'}
};

export interface TimeUnit {
  name: string;
  months: number;
  days: number;
  nanos: number;
}

const UNIT_BY_SPELLING = new Map<string, TimeUnit>(
  Object.entries(UNITS).flatMap(([name, {spellings, ...length}]) =>
    [name, ...spellings.split(' ')].map(word => [word, {name, months: 0, days: 0, nanos: 0, ...length}] as const)
  )
);

export function timeUnit(word: string): TimeUnit | undefined {
  return UNIT_BY_SPELLING.get(word.toLowerCase());
}

export type ParsedInterval = Omit<Interval, 'micros'> & {nanos: Exact};

/** `1 year 2 days 03:04:05`, `1.5 hours`, `3 days ago`, or a bare number of seconds. */
export function parseInterval(text: string): ParsedInterval | null {
  const part = /\s*(-?)(?:(\d+):(\d\d?)(?::(\d\d?(?:\.\d*)?))?|(\d+(?:\.\d*)?)\s*([a-z]*))/iy;
  const body = text.trim().replace(/^@/, '').replace(/ ago$/i, '');
  const ago = / ago$/i.test(text.trim());
  const total: ParsedInterval = {months: 0, days: 0, nanos: 0};
  do {
    const match = part.exec(body);
    if (!match) return null;
    const [, minus, hours, minutes, seconds = '0', amount, word] = match;
    const sign = (minus === '-') !== ago ? -1 : 1;
    const unit = timeUnit(word || 'second');
    if (!unit || (word === '' && match[0] !== body)) return null;
    if (Number(hours ?? amount) > 2 ** 80) return null;
    const count = hours ? Number(hours) * 3600 + Number(minutes) * 60 : 0;
    const billionths = add(multiply(count, 1e9), parseScaled(amount ?? seconds, 9) ?? 0);
    // A fraction spills into the next smaller field, except that a year's stops at months.
    const size = Number(billionths) / 1e9;
    const months = size * unit.months;
    const days = unit.months >= 12 ? 0 : size * unit.days + Math.round((months % 1) * 30 * 1e9) / 1e9;
    const nanos = unit.months ? 0 : Math.round((days % 1) * SECONDS_PER_DAY * 1e6) * 1e3;
    total.months += sign * Math.trunc(months);
    total.days += sign * Math.trunc(days);
    total.nanos = add(total.nanos, multiply(sign, add(nanos, roundDivide(multiply(billionths, unit.nanos), 1e9))));
  } while (part.lastIndex < body.length);
  return Math.max(Math.abs(total.months), Math.abs(total.days)) < 2 ** 31 ? total : null;
}
