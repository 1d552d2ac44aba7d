/** A plot's axes. Along each, rows are evenly spaced by a *drawn* number: the value, its logarithm, or its band's place. */
import {range} from 'd3-array';
import type {Extent} from '../layers/fixed-point.js';
import {call, type Expr} from '../predicate/expr.js';
import type {Axis} from '../spec/positions.js';
import {DOUBLE} from '../types/type.js';
import {labelOf, ticksOf} from './labels.js';
import {roundestIn} from './legend-parts.js';
import {type Category, inOwnOrder} from './sample.js';

export interface PlotAxis extends Axis {
  /** The drawn numbers at the two sides of the world square. */
  extent: Extent;
  /** Of a band scale, in order. */
  bands?: readonly Category[];
}

/** Rows of the rarer categories have no position. */
const MAX_BANDS = 500;

/** `ranked` has the commonest first. */
export function withBands(axis: Axis, ranked: readonly Category[]): PlotAxis {
  const bands = inOwnOrder(ranked.slice(0, MAX_BANDS).sort(), axis.type);
  return {...axis, bands, extent: [-0.5, Math.max(1, bands.length) - 0.5]};
}

export function toDrawn({scale}: Axis, value: number): number {
  if (scale === 'log') return value > 0 ? Math.log10(value) : Number.NaN;
  return scale === 'symlog' ? Math.sign(value) * Math.log10(1 + Math.abs(value)) : value;
}

export function fromDrawn({scale}: Axis, drawn: number): number {
  if (scale === 'log') return 10 ** drawn;
  return scale === 'symlog' ? Math.sign(drawn) * (10 ** Math.abs(drawn) - 1) : drawn;
}

/** The drawn number as an expression, for a clause or an engine. A time stays a time. */
export function drawnExpr({expr, scale, bands = []}: Axis & Pick<PlotAxis, 'bands'>): Expr {
  if (scale === 'log') return call('log10', call('case', expr.gt(0), expr));
  if (scale === 'symlog') return call('sign', expr).mul(call('log10', call('abs', expr.cast('DOUBLE')).add(1)));
  if (scale === 'linear') return expr;
  return bands.length > 0 ? call('case of', expr, ...bands.flatMap((label, i) => [label, i])) : call('length', expr);
}

/** About `count` labels between two drawn numbers. */
export function axisTicks(axis: PlotAxis, [from, to]: Extent, count: number): {value: number; label: string}[] {
  const {scale, type, bands} = axis;
  if (scale === 'linear') return ticksOf([from, to], type, count);
  if (bands) {
    const every = Math.ceil((to - from) / count / 4);
    const places = range(0, bands.length, every).filter(place => place >= from && place <= to);
    return places.map(value => ({value, label: String(bands[value])}));
  }
  const step = (to - from) / count;
  const values = range(Math.floor(from / step), Math.ceil(to / step) + 1).map(i =>
    roundestIn(fromDrawn(axis, (i - 0.3) * step), fromDrawn(axis, (i + 0.3) * step))
  );
  const digits = step > 0.5 ? [1] : [1, 2, 5];
  const powers = step > 0.15 ? range(Math.floor(from), to + 1, Math.ceil(step)) : undefined;
  const decades = powers?.flatMap(power =>
    digits.map(digit => digit * (scale === 'log' ? 10 ** power : Math.sign(power) * 10 ** Math.abs(power)))
  );
  return [...new Set(decades ?? values)]
    .map(value => ({value: toDrawn(axis, value), label: labelOf(value, DOUBLE, Math.abs(value) * Math.min(1, step))}))
    .filter(({value}) => value >= from && value <= to);
}

/** An extent that an axis can span: one value gets a margin, and none gets 0 to 1. */
export function nonEmpty([least, greatest]: Extent): Extent {
  if (least > greatest) return [0, 1];
  const margin = least === greatest ? Math.max(1, Math.abs(least) * 1e-9) : 0;
  return [least - margin, greatest + margin];
}
