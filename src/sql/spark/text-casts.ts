/** Casts from and to text. Spark's own accept and write other spellings, so these follow src/types. */
import type {BoundCall} from '../../functions/bound.js';
import {ticksPerDay} from '../../functions/time-casts.js';
import {
  isZoned,
  SECONDS_PER_DAY,
  TICKS_PER_SECOND,
  type TimestampType,
  type Type,
  typeName,
  type Unit
} from '../../types/type.js';
import {digitsSql} from './decimals.js';
import {cases, lambda, sharing} from './forms.js';
import {fittedSql} from './number-casts.js';
import {dateSql, timeCastSql, wallClockOffsetSql} from './time.js';
import {constantSql, NAN, sparkType, textSql, WIDEST} from './values.js';

const DIGITS = '[0-9]++(?:_[0-9]++)*+';
const SPACE = '[ \\t-\\r]*+';
const NUMBER = `${SPACE}[+-]?(?=[.]?[0-9])(?:${DIGITS})?(?:[.](?:${DIGITS})?)?(?:[eE][+-]?${DIGITS})?${SPACE}`;
/** What JavaScript's `trim` drops. */
const BLANK = '[\\t-\\r\\p{Z}\\ufeff]*+';
const CLOCK = '([0-9]{1,2}):([0-5]?[0-9])(?::([0-5]?[0-9])(?:[.]([0-9]*+))?)?';
const ZONE = '(Z|[+-][0-9]{2}(?::?[0-9]{2}){0,2}| [A-Za-z][\\w/+-]*+)';
const MOMENT = `${BLANK}(-?[0-9]{1,7})([-/\\\\ ])([0-9]{1,2})\\2([0-9]{1,2})( [(]BC[)])?(?:(?:T| ++)${CLOCK}${ZONE}?)?${BLANK}`;

const entire = (pattern: string): string => textSql(`^(?:${pattern})\\z`);
const is = (x: string, pattern: string): string => `${x} RLIKE ${entire(pattern)}`;
const bare = (x: string): string => `regexp_replace(${x}, '[^0-9a-zA-Z.+-]', '')`;

function exactSql(x: string, type: string): string {
  // Spark refuses a zero with a large exponent, and labours over a very small number.
  const tiny = `abs(try_cast(${bare(x)} AS DOUBLE)) < 1e-40D`;
  return cases([is(x, NUMBER), `try_cast(${cases([tiny, "'0'", bare(x)])} AS ${type})`]);
}

function integerSql(x: string, to: Type): string {
  const radix = (mark: string, digit: string, base: number, most: number): string[] => {
    const digits = `regexp_replace(${x}, '^ *0.[0_]*(?=.)|_', '')`;
    const test = `${is(x, `(?i) *+0${mark}${digit}++(?:_${digit}++)*+`)} AND length(${digits}) <= ${most}`;
    return [test, `CAST(conv(${digits}, ${base}, 10) AS ${WIDEST})`];
  };
  return fittedSql(cases([...radix('x', '[0-9a-f]', 16, 16), ...radix('b', '[01]', 2, 64), exactSql(x, WIDEST)]), to);
}

const doubleSql = (x: string): string =>
  cases([
    is(x, `${NUMBER}|(?i)${BLANK}[+-]?inf(?:inity)?${BLANK}`),
    `try_cast(${bare(x)} AS DOUBLE)`,
    is(x, `(?i)${BLANK}[+-]?nan${BLANK}`),
    NAN
  ]);

/** `groups` are a match's hours, minutes, seconds and fraction, any of which may be empty. */
function nanosSql([hours, minutes, seconds, fraction]: string[]): string {
  const whole = `bigint('0' || ${hours}) * 3600 + int('0' || ${minutes}) * 60 + int('0' || ${seconds})`;
  const nanos = `((${whole}) * 1000000000L + bigint(rpad(${fraction}, 9, '0')))`;
  return sharing([nanos], x => cases([`${x} <= ${SECONDS_PER_DAY * 1e9}L`, x]));
}

/** Seconds east of UTC, or NULL for a zone that there is not. */
function writtenOffsetSql(written: string, seconds: string): string {
  return sharing([`trim(${written})`], zone => {
    const digits = `rpad(replace(substr(${zone}, 2), ':', ''), 6, '0')`;
    const size = [3600, 60, 1].map((unit, i) => `int(substr(${digits}, ${2 * i + 1}, 2)) * ${unit}L`).join(' + ');
    return cases([
      is(zone, '(?i)(?:Etc/)?(?:UTC|GMT|Z)'),
      '0L',
      is(zone, '[+-][0-9]{2}(?::?[0-9]{2})?(?::[0-9]{2})?'),
      `(${size}) * int(left(${zone}, 1) || '1')`,
      // A cast tells whether Java knows the zone. Spark 4.0's `try_make_timestamp_ltz` raises if it does not.
      `${zone} RLIKE '^(?!(GMT|UTC?)?[+-]).' AND try_cast('2000-01-01 00:00:00 ' || ${zone} AS TIMESTAMP_LTZ) IS NOT NULL`,
      wallClockOffsetSql(zone, seconds)
    ]);
  });
}

function daysSql(written: string, era: string, month: string, day: string): string {
  const year = cases([`${era} = ''`, `int(${written})`, `int(${written}) > 0`, `1 - int(${written})`]);
  const digits = sharing([year], y => `concat(if(${y} < 0, '-', ''), lpad(string(abs(${y})), 7, '0'))`);
  return `unix_date(try_cast(concat(${digits}, '-', ${month}, '-', ${day}) AS DATE))`;
}

function momentSql(given: string, to: Type): string {
  const dated = `regexp_replace(${given}, ${entire(`(?i)${BLANK}epoch${BLANK}`)}, '1970-01-01')`;
  const groups = sharing([`regexp_replace(${dated}, ${textSql(`:${BLANK}\\z`)}, ':00')`], x =>
    cases([
      is(x, MOMENT),
      `transform(sequence(1, 10), ${lambda(i => `regexp_extract(${x}, ${entire(MOMENT)}, ${i})`)})`
    ])
  );
  return sharing([groups], match => {
    const [year, , month, day, era, ...clock] = Array.from({length: 10}, (_, i) => `${match}[${i}]`);
    return sharing([daysSql(year, era, month, day), nanosSql(clock)], (days, nanos) => {
      if (to.kind === 'time')
        return cases([
          `try_multiply(bigint(${days}), ${ticksPerDay('us')}L) IS NOT NULL`,
          `${nanos} % ${ticksPerDay('ns')}L`
        ]);
      if (to.kind !== 'timestamp') return cases([`${nanos} IS NOT NULL`, days]);
      const fine: Type = {kind: 'timestamp', unit: to.unit === 'ns' ? 'ns' : 'us'};
      const sum = `try_add(try_multiply(bigint(${days}), ${ticksPerDay(fine.unit)}L), ${nanos} div ${1e9 / TICKS_PER_SECOND[fine.unit]})`;
      const local: Type = {kind: 'timestamp', unit: to.unit};
      return sharing([to.unit === fine.unit ? sum : (timeCastSql(sum, fine, local) as string)], ticks => {
        const offset = writtenOffsetSql(clock[4], `(${days} * ${SECONDS_PER_DAY}L + ${nanos} div 1000000000)`);
        if (!isZoned(to)) return cases([`${clock[4]} = '' OR ${offset} IS NOT NULL`, ticks]);
        const instant = `try_subtract(${ticks}, ${offset} * ${TICKS_PER_SECOND[to.unit]}L)`;
        return cases([`${clock[4]} = ''`, timeCastSql(ticks, local, to) as string, instant]);
      });
    });
  });
}

function timeSql(x: string, to: Type & {unit: Unit}): string {
  const pattern = `${BLANK}${CLOCK}${ZONE}?${BLANK}`;
  const groups = [1, 2, 3, 4].map(group => `regexp_extract(${x}, ${entire(pattern)}, ${group})`);
  return `(${cases([is(x, pattern), nanosSql(groups), momentSql(x, to)])} div ${1e9 / TICKS_PER_SECOND[to.unit]})`;
}

export function fromTextSql(text: string, to: Type): string | undefined {
  switch (to.kind) {
    case 'boolean':
      return sharing([text], x => cases([is(x, '(?i)true|t|yes|y|1'), 'TRUE', is(x, '(?i)false|f|no|n|0'), 'FALSE']));
    case 'int':
      return typeName(to) === 'int128' ? undefined : sharing([text], x => integerSql(x, to));
    case 'decimal':
      return sharing([text], x => exactSql(x, sparkType(to)));
    case 'float':
      return `CAST(${sharing([text], doubleSql)} AS ${sparkType(to)})`;
    case 'date':
    case 'timestamp':
      return sharing([text], x => momentSql(x, to));
    case 'time':
      return sharing([text], x => timeSql(x, to));
    default:
      return undefined;
  }
}

/** A cast that is compared reads `infinity` too, as the end of its type's range. */
export function endlessSql(text: string, {args, type, compile}: BoundCall): string | undefined {
  if (args[0].type.kind !== 'text' || (type.kind !== 'date' && type.kind !== 'timestamp')) return undefined;
  const run = compile(args);
  if (run('inf') === null) return undefined;
  const end = (x: string, word: string): string[] => [
    is(x, `(?i)${BLANK}${word}(?:inity)?${BLANK}`),
    constantSql(run(word), type)
  ];
  return sharing([text], x => cases([...end(x, 'inf'), ...end(x, '-inf'), momentSql(x, type)]));
}

const padded = (x: string, width: number): string =>
  `regexp_replace('${'0'.repeat(width)}' || string(${x}), '^0*(?=.{${width}})', '')`;

function dateTextSql(date: string): string {
  return sharing([date], x => {
    const year = `greatest(year(${x}), 1 - year(${x}))`;
    const era = cases([`year(${x}) < 1`, "' (BC)'", "''"]);
    return `concat(${padded(year, 4)}, '-', ${padded(`month(${x})`, 2)}, '-', ${padded(`day(${x})`, 2)}, ${era})`;
  });
}

function clockTextSql(ticks: string, unit: Unit): string {
  const second = TICKS_PER_SECOND[unit];
  return sharing([ticks], x => {
    const parts = [`${x} div ${3600 * second}L`, `${x} div ${60 * second}L % 60`, `${x} div ${second} % 60`];
    const fraction = `regexp_replace('.' || substr(string(${x} % ${second} + ${second}), 2), '[.]?0*$', '')`;
    return `concat(${parts.map(part => padded(part, 2)).join(", ':', ")}, ${fraction})`;
  });
}

function signedClockSql(x: string, unit: Unit, plus: string): string {
  return `concat(${cases([`${x} < 0`, "'-'", `'${plus}'`])}, ${clockTextSql(`abs(CAST(${x} AS ${WIDEST}))`, unit)})`;
}

function timestampTextSql(instant: string, type: TimestampType): string {
  const wall: Type = {kind: 'timestamp', unit: type.unit};
  return sharing([isZoned(type) ? (timeCastSql(instant, type, wall) as string) : instant], x => {
    const clock = clockTextSql(`pmod(${x}, ${ticksPerDay(type.unit)}L)`, type.unit);
    const text = `${dateTextSql(dateSql(x, wall))}, ' ', ${clock}`;
    if (!isZoned(type)) return `concat(${text})`;
    if (x === instant) return `concat(${text}, '+00')`;
    return `concat(${text}, regexp_replace(${signedClockSql(`(${x} - ${instant})`, type.unit, '+')}, '(:00)+$', ''))`;
  });
}

/** Floats are left out, because Java before 19 does not write the shortest digits. */
export function toTextSql(value: string, from: Type): string | undefined {
  switch (from.kind) {
    case 'boolean':
    case 'int':
      return digitsSql(value);
    case 'decimal':
      return from.precision === from.scale ? `replace(${digitsSql(value)}, '0.', '.')` : digitsSql(value);
    case 'date':
      return dateTextSql(dateSql(value, from));
    case 'time':
      return clockTextSql(value, from.unit);
    case 'duration':
      return sharing([value], x => signedClockSql(x, from.unit, ''));
    case 'timestamp':
      return sharing([value], x => timestampTextSql(x, from));
    default:
      return undefined;
  }
}
