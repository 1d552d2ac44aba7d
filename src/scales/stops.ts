/** Round values along a column, for the edges of bins and the stops of sliders. */
import {scaleLinear, scaleUtc} from 'd3-scale';
import type {Extent} from '../layers/fixed-point.js';
import type {Type} from '../types/type.js';
import {isMoment} from './clock.js';
import {bulkOf} from './sample.js';

/** How the values of a column of numbers or times are spread. Zoned times are by their wall clock. */
export interface Spread {
  type: Type;
  extent: Extent;
  /** Ascending. It is empty only if no value is finite. */
  sample: Float64Array;
}

const DAY_MS = 86_400_000;
/** The years 1 to 9999, which are all that a literal can name. */
export const CALENDAR: Extent = [-62135596800000, 253402214400000];

/** Evenly spaced, and covering the extent. */
export function evenStops(extent: Extent, type: Type, count: number): number[] {
  if (isMoment(type) || type.kind === 'duration') {
    const domain = extent.map(ms => Math.min(Math.max(ms, CALENDAR[0]), CALENDAR[1]));
    const most = (domain[1] - domain[0]) / (type.kind === 'date' ? DAY_MS : 1);
    const asked = Math.max(1, Math.min(count, Math.floor(most)));
    return scaleUtc().domain(domain).nice(asked).ticks(asked).map(Number);
  }
  const asked = type.kind === 'int' ? Math.max(1, Math.min(count, extent[1] - extent[0])) : count;
  return scaleLinear().domain(extent).nice(asked).ticks(asked);
}

function logStops([least, greatest]: Extent, count: number): number[] {
  const perDecade = count / Math.log10(greatest / least);
  const digits =
    perDecade > 20
      ? Array.from({length: 18}, (_, i) => 1 + i / 2)
      : perDecade > 5
        ? [1, 1.5, 2, 3, 5, 7]
        : perDecade > 1
          ? [1, 2, 5]
          : [1];
  const stops: number[] = [];
  const step = Math.ceil(1 / perDecade);
  for (let power = Math.floor(Math.log10(least)); power <= Math.log10(greatest); power += step)
    stops.push(...digits.map(digit => Number(`${digit}e${power}`)));
  return stops.filter(stop => stop >= least && stop <= greatest);
}

/** About `count` values over the bulk of the rows: evenly spaced, or by ratio where most would share one step. */
export function stopsOf({type, sample, extent}: Spread, count: number): number[] {
  const [least, greatest] = isMoment(type) || sample.length < 200 ? extent : bulkOf(sample, 0.005);
  const median = sample[sample.length >> 1];
  const smallest = sample.find(value => value > 0 && value >= least) ?? greatest;
  const skewed =
    !isMoment(type) &&
    least >= -greatest / 100 &&
    median - least < (greatest - least) / 25 &&
    greatest > smallest * 100;
  const stops = skewed ? logStops([smallest, greatest], count) : evenStops([least, greatest], type, count);
  return type.kind === 'int' ? [...new Set(stops.map(Math.round))] : stops;
}

/** Round values that grow by ratio from `from` to `to`, for the few rows that lie far past the bulk. */
function tailStops(from: number, to: number, step: number): number[] {
  const start = Math.max(from, step);
  if (!(start > 0 && to > start * 1.5)) return [];
  return logStops([start, to], Math.min(60, 6 * Math.log10(to / start)));
}

/** They reach past the least and the greatest value, so that a slider can keep every row. */
export function sliderStops(spread: Spread): number[] {
  const whole = evenStops(spread.extent, spread.type, 200);
  const [first, last] = [whole[0] ?? spread.extent[0], whole.at(-1) ?? spread.extent[1]];
  const bulk = stopsOf(spread, 200);
  const step = bulk[1] - bulk[0] || 1;
  const below = tailStops(-bulk[0], -first, step).map(stop => -stop);
  const tails = isMoment(spread.type) ? [] : [...below, ...tailStops(bulk[bulk.length - 1], last, step)];
  const rounded = spread.type.kind === 'int' ? tails.map(Math.round) : tails;
  return [...new Set([first, ...bulk, ...rounded, last])].sort((a, b) => a - b);
}
