/** `strftime` and `strptime` on wall-clock microseconds, by DuckDB's rules. It loads on demand. */
import * as C from '../types/calendar.js';
import {add, type Exact, floorDivide, modulo, multiply} from '../types/exact.js';
import {ticksPerDay} from './time-casts.js';

const DAY = ticksPerDay('us');
const SHORTHANDS: Record<string, string> = {
  c: '%Y-%m-%d %H:%M:%S',
  x: '%Y-%m-%d',
  X: '%H:%M:%S',
  T: '%H:%M:%S',
  h: '%b'
};

/** Literal text and specifiers in turn, without their `%`. */
const partsOf = (format: string): string[] =>
  format.replace(/%(.)/g, (all, letter) => SHORTHANDS[letter] ?? all).split(/%(-?.)/);

const yearText = (year: number): string => (year < 0 ? String(year) : String(year).padStart(4, '0'));
const hourOf = (micros: number): number => Math.floor(micros / 3.6e9);
/** Weeks that start on the given ISO weekday. The days before the first are week 0. */
const weekFrom = (days: number, start: number): number =>
  Math.floor((C.dayOfYear(days) + 6 - ((C.isoWeekday(days) - start + 7) % 7)) / 7);

/** Each with the digits that it is padded to. */
const WRITERS: Record<string, [width: number, write: (days: number, micros: number) => string | number]> = {
  '%': [0, () => '%'],
  a: [0, days => C.DAY_NAMES[C.isoWeekday(days) - 1].slice(0, 3)],
  A: [0, days => C.DAY_NAMES[C.isoWeekday(days) - 1]],
  b: [0, days => C.MONTH_NAMES[C.monthOf(days) - 1].slice(0, 3)],
  B: [0, days => C.MONTH_NAMES[C.monthOf(days) - 1]],
  d: [2, C.dayOf],
  f: [6, (_, micros) => micros % 1e6],
  g: [3, (_, micros) => Math.floor(micros / 1e3) % 1e3],
  G: [0, days => yearText(C.isoYear(days))],
  H: [2, (_, micros) => hourOf(micros)],
  I: [2, (_, micros) => hourOf(micros) % 12 || 12],
  j: [3, C.dayOfYear],
  m: [2, C.monthOf],
  M: [2, (_, micros) => Math.floor(micros / 6e7) % 60],
  p: [0, (_, micros) => (hourOf(micros) < 12 ? 'AM' : 'PM')],
  S: [2, (_, micros) => Math.floor(micros / 1e6) % 60],
  u: [0, C.isoWeekday],
  U: [2, days => weekFrom(days, 7)],
  V: [2, C.isoWeek],
  w: [0, days => C.isoWeekday(days) % 7],
  W: [2, days => weekFrom(days, 1)],
  y: [2, days => Math.abs(C.yearOf(days)) % 100],
  Y: [0, days => yearText(C.yearOf(days))]
};

export function writer(format: string): (ticks: Exact) => string {
  const parts = partsOf(format).map((part, i): (typeof WRITERS)[string] => {
    if (i % 2 === 0) return [0, () => part];
    const [width, write] = WRITERS[part.slice(-1)];
    return [part.length > 1 ? 0 : width, write];
  });
  return ticks => {
    const [days, micros] = [Number(floorDivide(ticks, DAY)), modulo(ticks, DAY)];
    let text = '';
    for (const [width, write] of parts) text += String(write(days, micros)).padStart(width, '0');
    return text;
  };
}

type Fields = Record<
  'year' | 'month' | 'day' | 'yearDay' | 'hour' | 'minute' | 'second' | 'micros' | 'offset' | 'half',
  number
>;
/** Gives false if the text is out of range. */
type Reader = [pattern: RegExp, store?: (fields: Fields, text: string) => boolean];

const setting =
  (field: keyof Fields, value: (text: string) => number, least = -Infinity, most = Infinity): Reader[1] =>
  (fields, text) => {
    fields[field] = value(text);
    return fields[field] >= least && fields[field] <= most;
  };
const digits = (count: number): RegExp => new RegExp(`\\d{1,${count}}`, 'y');
const oneOf = (names: readonly string[], length?: number): RegExp =>
  new RegExp(names.map(name => name.slice(0, length)).join('|'), 'iy');
const month = setting(
  'month',
  text => C.MONTH_NAMES.findIndex(name => name.toLowerCase().startsWith(text.toLowerCase())) + 1
);
const fraction = setting('micros', text => Number(text.padEnd(6, '0')));

function offsetSeconds(text: string): number {
  const [hours, minutes = 0, seconds = 0] = (text.match(/\d\d/g) as string[]).map(Number);
  return (text[0] === '-' ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
}

const READERS: Record<string, Reader> = {
  '%': [/%/y],
  a: [oneOf(C.DAY_NAMES, 3)],
  A: [oneOf(C.DAY_NAMES)],
  b: [oneOf(C.MONTH_NAMES, 3), month],
  B: [oneOf(C.MONTH_NAMES), month],
  d: [digits(2), setting('day', Number, 1, 31)],
  f: [digits(6), fraction],
  g: [digits(3), fraction],
  H: [digits(2), setting('hour', Number, 0, 23)],
  I: [digits(2), setting('hour', Number, 1, 12)],
  j: [digits(3), setting('yearDay', Number, 1, 366)],
  m: [digits(2), setting('month', Number, 1, 12)],
  M: [digits(2), setting('minute', Number, 0, 59)],
  p: [/[ap]m/iy, setting('half', text => Number(/p/i.test(text)))],
  S: [digits(2), setting('second', Number, 0, 59)],
  y: [digits(2), setting('year', text => Number(text) + (Number(text) < 69 ? 2000 : 1900))],
  Y: [digits(4), setting('year', Number)],
  z: [/[+-]\d\d(?::\d\d(?::\d\d)?|\d\d)?/y, setting('offset', offsetSeconds)]
};

/** A run of spaces matches any such run. */
const literalReader = (text: string): Reader => [
  new RegExp(text.replace(/[^\w\s]/g, '\\$&').replace(/[ \t-\r]+/g, '[ \\t-\\r]+'), 'y')
];

function ticksOf({year, month, day, yearDay, hour, minute, second, micros, offset, half}: Fields): Exact | null {
  const days = yearDay ? C.daysFromCivil(year, 1, yearDay) : C.dateOf(year, month, day);
  if (days === null || C.yearOf(days) !== year || (half >= 0 && hour > 12)) return null;
  const hours = half < 0 ? hour : (hour % 12) + 12 * half;
  return add(multiply(days, DAY), (hours * 3600 + minute * 60 + second - offset) * 1e6 + micros);
}

/** It reads from left to right and never goes back, so `%m%d` reads `111` as November the 1st. */
export function reader(format: string): (text: string) => Exact | null {
  const readers: Reader[] = [
    [/[ \t-\r]*/y],
    ...partsOf(format).flatMap((part, i) => (i % 2 ? [READERS[part.slice(-1)]] : part ? [literalReader(part)] : [])),
    [/[ \t-\r]*$/y]
  ];
  return text => {
    const fields = {
      year: 1900,
      month: 1,
      day: 1,
      yearDay: 0,
      hour: 0,
      minute: 0,
      second: 0,
      micros: 0,
      offset: 0,
      half: -1
    };
    let at = 0;
    for (const [pattern, store] of readers) {
      pattern.lastIndex = at;
      if (!pattern.test(text) || store?.(fields, text.slice(at, pattern.lastIndex)) === false)
        return /^\s*epoch\s*$/i.test(text) ? 0 : null;
      at = pattern.lastIndex;
    }
    return ticksOf(fields);
  };
}
