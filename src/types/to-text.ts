/** Values to text with every digit, as DuckDB's cast to VARCHAR writes them. */
import {dayOf, monthOf, yearOf} from './calendar.js';
import {type Exact, floorDivide, modulo, negate, quotient, remainder} from './exact.js';
import {
  type Interval,
  MIXED_ZONES,
  rangeOf,
  SECONDS_PER_DAY,
  TICKS_PER_SECOND,
  type Type,
  type Unit,
  type Value
} from './type.js';
import {zoneRule} from './zones.js';

const pad = (value: Exact, width = 2): string => String(value).padStart(width, '0');

export function decimalText(unscaled: Exact, scale: number): string {
  const digits = pad(unscaled < 0 ? negate(unscaled) : unscaled, scale + 1);
  const point = digits.length - scale;
  return `${unscaled < 0 ? '-' : ''}${digits.slice(0, point)}${scale ? '.' : ''}${digits.slice(point)}`;
}

function floatText(value: number, bits: number): string {
  if (Number.isNaN(value)) return 'nan';
  if (!Number.isFinite(value)) return value < 0 ? '-inf' : 'inf';
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  let shortest = value;
  for (let digits = 1; bits === 32 && digits <= 9; digits++) {
    shortest = Number(value.toPrecision(digits));
    if (Math.fround(shortest) === value) break;
  }
  const size = Math.abs(shortest);
  if (size < 1e-4 || size >= 1e16) return shortest.toExponential().replace(/([+-])(\d)$/, '$10$2');
  return Number.isInteger(shortest) ? `${shortest}.0` : String(shortest);
}

function dateText(days: number): string {
  const year = yearOf(days);
  return `${pad(year < 1 ? 1 - year : year, 4)}-${pad(monthOf(days))}-${pad(dayOf(days))}${year < 1 ? ' (BC)' : ''}`;
}

function clockText(ticks: Exact, unit: Unit): string {
  if (ticks < 0) return `-${clockText(negate(ticks), unit)}`;
  const perSecond = TICKS_PER_SECOND[unit];
  const seconds = floorDivide(ticks, perSecond);
  const fraction = pad(modulo(ticks, perSecond), Math.log10(perSecond)).replace(/0+$/, '');
  const clock = [floorDivide(seconds, 3600), Math.floor(modulo(seconds, 3600) / 60), modulo(seconds, 60)];
  return clock.map(part => pad(part)).join(':') + (fraction && `.${fraction}`);
}

function timestampText(ticks: Exact, unit: Unit, zone: string | undefined): string {
  const perSecond = TICKS_PER_SECOND[unit];
  const utc = Number(floorDivide(ticks, perSecond));
  const offset = zone === undefined || zone === MIXED_ZONES ? 0 : zoneRule(zone)(utc);
  const days = Math.floor((utc + offset) / SECONDS_PER_DAY);
  const clock = modulo(utc + offset, SECONDS_PER_DAY) * perSecond + modulo(ticks, perSecond);
  const suffix = `${offset < 0 ? '' : '+'}${clockText(offset, 's').replace(/(:00)+$/, '')}`;
  return `${dateText(days)} ${clockText(clock, unit)}${zone === undefined ? '' : suffix}`;
}

function intervalText(months: number, days: number, ticks: Exact, unit: Unit): string {
  const counts = {year: Math.trunc(months / 12), month: months % 12, day: days};
  const parts = Object.entries(counts)
    .filter(([, count]) => count !== 0)
    .map(([name, count]) => `${count} ${name}${Math.abs(count) === 1 ? '' : 's'}`);
  if (ticks !== 0 || parts.length === 0) parts.push(clockText(ticks, unit));
  return parts.join(' ');
}

function byteText(byte: number): string {
  const character = String.fromCharCode(byte);
  return /[ !#-&(-[\]-~]/.test(character) ? character : `\\x${byte.toString(16).toUpperCase().padStart(2, '0')}`;
}

export function toText(value: Value, type: Type): string {
  if (value === null) return 'NULL';
  if (type.kind === 'date' || type.kind === 'timestamp') {
    const [, greatest] = rangeOf(type);
    if (value === greatest || value === negate(greatest)) return value === greatest ? 'infinity' : '-infinity';
  }
  switch (type.kind) {
    case 'float':
      return floatText(value as number, type.bits);
    case 'decimal': {
      const text = decimalText(value as Exact, type.scale);
      return type.precision === type.scale ? text.replace('0.', '.') : text;
    }
    case 'date':
      return dateText(value as number);
    case 'time':
      return clockText(value as Exact, type.unit);
    case 'timestamp':
      return timestampText(value as Exact, type.unit, type.zone);
    case 'duration': {
      if (!type.inDays) return clockText(value as Exact, type.unit);
      const day = SECONDS_PER_DAY * TICKS_PER_SECOND[type.unit];
      return intervalText(0, Number(quotient(value as Exact, day)), remainder(value as Exact, day), type.unit);
    }
    case 'interval': {
      const {months, days, micros} = value as Interval;
      return intervalText(months, days, micros, 'us');
    }
    case 'binary':
      return Array.from(value as Uint8Array, byteText).join('');
    case 'list':
      return `[${(value as Value[]).map(item => toText(item, type.item)).join(', ')}]`;
    default:
      return String(value);
  }
}
