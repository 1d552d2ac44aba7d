/** Text for the values on legends and axes. */
import {format} from 'd3-format';
import {scaleLinear, scaleUtc} from 'd3-scale';
import type {Extent} from '../layers/fixed-point.js';
import type {Field, Type} from '../types/type.js';
import {instant, isMoment, wallClock, zoneOf} from './clock.js';

export function titleOf({name, type}: Pick<Field, 'name' | 'type'>): string {
  return zoneOf(type) ? `${name} (${zoneOf(type)})` : type.kind === 'duration' ? `${name} (ms)` : name;
}

function momentText(ms: number, type: Type, step: number): string {
  const [day, clock = ''] = (new Date(ms).toJSON() ?? '').split('T');
  const time = clock.slice(0, step < 1000 ? 12 : step < 60_000 ? 8 : 5);
  return type.kind === 'time' ? time : type.kind === 'date' || step >= 86_400_000 ? day : `${day} ${time}`;
}

/** Short text for a value on a legend that covers `span`. A zoned time is given by its wall clock. */
export function labelOf(value: number, type: Type, span: number): string {
  if (isMoment(type)) return momentText(value, type, span / 4);
  const size = Math.abs(value);
  if (size < span * 1e-12) return '0';
  const digits = Math.min(15, 3 + Math.max(0, Math.floor(Math.log10(size / (span || size)))) || 3);
  if (size < 1e4 && (type.kind === 'int' || (size >= 999.5 && digits === 3))) return String(Math.round(value));
  return format(`.${digits}~${size >= 1e4 && size < 1e15 && digits === 3 ? 's' : 'g'}`)(value).replace('G', 'B');
}

/** About `count` round values within `extent`, with their labels. */
export function ticksOf(extent: Extent, type: Type, count: number): {value: number; label: string}[] {
  if (isMoment(type)) {
    const scale = scaleUtc().domain(extent.map(value => wallClock(value, type)));
    const ticks = scale.ticks(count);
    const step = Number(ticks[1]) - Number(ticks[0]);
    const short = scale.tickFormat();
    // The first label is in full, since the rest may name only an hour or a month.
    const label = (tick: Date, i: number): string =>
      type.kind === 'time' || (i === 0 && !(step > 3e10)) ? momentText(Number(tick), type, step) : short(tick);
    const placed = ticks.map((tick, i) => ({value: instant(Number(tick), type), label: label(tick, i), tick}));
    // An hour that the clocks skip has no place.
    return placed.filter(({value, tick}) => wallClock(value, type) === Number(tick));
  }
  const scale = scaleLinear().domain(extent);
  const size = Math.max(...extent.map(Math.abs));
  const label = scale.tickFormat(
    count,
    size >= 1e15 || size < 1e-4 ? '~e' : size >= 1e6 ? '~s' : size < 3000 ? 'f' : ',f'
  );
  const whole = type.kind === 'int' || type.kind === 'boolean';
  return scale
    .ticks(count)
    .filter(value => !whole || Number.isInteger(value))
    .map(value => ({value, label: value === 0 ? '0' : label(value).replace('G', 'B')}));
}
