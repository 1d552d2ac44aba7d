import {format} from 'd3-format';
import {scaleLinear, scaleLog, scaleSymlog, scaleUtc} from 'd3-scale';
import type {Column} from '../columns/column.js';
import {readNumbers} from '../columns/numbers.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import type {Extent} from '../layers/fixed-point.js';
import type {Type} from '../types/type.js';
import {instant, isMoment, wallClock, zoneOf} from './clock.js';

const SAMPLE_BLOCKS = 64;
const SAMPLE_ROWS = 8192;

/** Some of a column's finite values, from all along it, ascending. */
export function sampleOf(column: Column): Float64Array {
  const blocks = Math.ceil(column.length / BLOCK_ROWS);
  const every = Math.ceil(blocks / SAMPLE_BLOCKS);
  const sample: number[] = [];
  for (let block = 0; block < blocks; block += every) {
    const start = block * BLOCK_ROWS;
    const values = readNumbers(column, start).subarray(0, Math.min(BLOCK_ROWS, column.length - start));
    const step = Math.ceil(((blocks / every) * BLOCK_ROWS) / SAMPLE_ROWS) | 1;
    for (let i = 0; i < values.length; i += step) if (Number.isFinite(values[i])) sample.push(values[i]);
  }
  return Float64Array.from(sample).sort();
}

/** Leaves out a `share` at each end, so that wild values do not take up the scale. */
export function domainOf(sample: Float64Array, share: number): Extent {
  const cut = Math.floor(sample.length * share);
  const skip = sample[cut] < sample[sample.length - 1 - cut] ? cut : 0;
  return [sample[skip] ?? 0, sample[sample.length - 1 - skip] ?? 0];
}

export interface Scale {
  (value: number): number;
  invert(place: number): number;
}

/** Onto 0 to 1: linear, unless that would crowd half of the values into one end. */
export function scaleFor(sample: Float64Array, type: Type): Scale {
  const domain = domainOf(sample, 0.01);
  const linear = scaleLinear(domain, [0, 1]).clamp(true);
  const median = sample[sample.length >> 1] ?? 0;
  if (isMoment(type) || Math.abs(linear(median) - 0.5) < 0.3) return linear;
  if (domain[0] > 0) return linear(median) < 0.5 ? scaleLog(domain, [0, 1]).clamp(true) : linear;
  const sizes = sample.map(Math.abs).filter(Boolean).sort();
  const typical = sizes[sizes.length >> 1] ?? 1;
  const scales = [1, 4, 16].map(part =>
    scaleSymlog(domain, [0, 1])
      .constant(typical / part)
      .clamp(true)
  );
  return scales.find(scale => Math.abs(scale(median) - 0.5) < 0.2) ?? scales[2];
}

/**
 * One byte for each row: `scale` from 0 to `top`, and `missing` for NULL and NaN. The scale is run once for
 * each value that the top half of a float32 can hold, measured from `least`, and the rows look that up.
 */
export function quantise(column: Column, scale: Scale, top: number, missing: number): Uint8Array {
  const least = scale.invert(0);
  const span = scale.invert(1) - least || 1;
  const floats = new Float32Array(BLOCK_ROWS);
  const bits = new Uint32Array(floats.buffer);
  const ONE = 0x3f80;
  const table = new Uint8Array(1 << 16).fill(Math.round(scale(least) * top));
  table.fill(Math.round(scale(least + span) * top), ONE, 0x7f81);
  for (let half = ONE - 64 * 128; half < ONE; half++) {
    bits[0] = (half << 16) | 0x8000;
    table[half] = Math.round(scale(least + floats[0] * span) * top);
  }
  table.fill(missing, 0x7f81, 0x8000).fill(missing, 0xff81);

  const codes = new Uint8Array(column.length);
  const perUnit = 1 / span;
  for (let start = 0; start < column.length; start += BLOCK_ROWS) {
    const values = readNumbers(column, start);
    const count = Math.min(BLOCK_ROWS, column.length - start);
    for (let i = 0; i < count; i++) floats[i] = (values[i] - least) * perUnit;
    for (let i = 0; i < count; i++) codes[start + i] = table[bits[i] >>> 16];
  }
  return codes;
}

export function titleOf({name, type}: Column): string {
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
