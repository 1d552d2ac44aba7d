/** Scales as plain data, so that one can be compared with the last, and stored in an exported page. */
import {scaleLinear, scaleLog, scaleSqrt, scaleSymlog, scaleUtc} from 'd3-scale';
import type {Extent} from '../layers/fixed-point.js';
import {type Channel, isChannel} from '../spec/channels.js';
import type {OptionValues} from '../spec/options.js';
import type {Type} from '../types/type.js';
import {isMoment} from './clock.js';
import {bulkOf, type Category, inOwnOrder, type Sample} from './sample.js';

export type {Category};

export interface ContinuousScale {
  type: 'linear' | 'log' | 'symlog' | 'sqrt';
  /** Null if the column has no finite value. */
  domain: Extent | null;
  /** Of a `symlog` scale: how far from zero it is still about linear. */
  constant?: number;
  /** Whether there are values below the domain, and above it. They are drawn as its ends. */
  overflows?: readonly boolean[];
}

export interface OrdinalScale {
  type: 'ordinal';
  /** The category of each colour. Null holds the place of one that an export leaves out. */
  domain: readonly (Category | null)[];
}

export type Scale = ContinuousScale | OrdinalScale;

/** Scales that were fitted elsewhere, each under its `scaleKey`. */
export type Scales = Readonly<Record<string, Scale>>;

/** The options that have a scale when they are given a column or an expression. */
export const SCALED = ['color', 'size'] as const;
export type Scaled = (typeof SCALED)[number];

/** How many categories get a colour of their own. */
export const MAX_COLORS = 12;
/** A domain's ends are rounded outwards to about this fraction of its span. */
const STEPS_IN_SPAN = 500;

export function channelIn(values: OptionValues, option: Scaled): Channel | undefined {
  const value = values[option];
  return isChannel(value) ? value : undefined;
}

export const scaleKey = (option: Scaled, {key}: Channel): string => `${option} ${key}`;

/** From a value to a place between 0 and 1, and back. */
export interface Mapping {
  (value: number): number;
  invert(place: number): number;
}

export function mappingOf({type, domain, constant = 1}: ContinuousScale): Mapping {
  const [from, to] = domain ?? [0, 0];
  if (type !== 'sqrt') {
    const scale = type === 'log' ? scaleLog() : type === 'symlog' ? scaleSymlog().constant(constant) : scaleLinear();
    return scale.domain([from, to]).clamp(true);
  }
  const fromLeast = scaleSqrt([0, to - from], [0, 1]).clamp(true);
  return Object.assign((value: number) => fromLeast(value - from), {
    invert: (place: number) => from + fromLeast.invert(place)
  });
}

/**
 * Rounded, so that a legend is plain, and an export does not hold the exact value of a row that it leaves out.
 * An end that is near zero keeps more digits, since a logarithmic scale spreads those values out.
 */
function roundedOut([from, to]: Extent, type: Type): Extent {
  if (!(from < to)) return [from, to];
  const isTime = isMoment(type) && to - from >= STEPS_IN_SPAN && Math.max(-from, to) < 8e15;
  const reach = (end: number): number => (isTime ? to - from : Math.min(to - from, 4 * Math.abs(end) || Infinity));
  const nice = (domain: number[]): number[] =>
    (isTime ? scaleUtc(domain, [0, 1]) : scaleLinear(domain, [0, 1])).nice(STEPS_IN_SPAN).domain().map(Number);
  const [low, high] = [nice([from, from + reach(from)])[0], nice([to - reach(to), to])[1]];
  return low <= from && to <= high && Number.isFinite(high - low) ? [low, high] : [from, to];
}

/** Linear, unless that would crowd half of the values into one end. */
function rampFor(sample: Float64Array, type: Type): ContinuousScale {
  const domain = roundedOut(bulkOf(sample, 0.01), type);
  const linear: ContinuousScale = {type: 'linear', domain};
  const median = sample[sample.length >> 1];
  const middleOf = (scale: ContinuousScale): number => mappingOf(scale)(median);
  if (isMoment(type) || Math.abs(middleOf(linear) - 0.5) < 0.3) return linear;
  if (domain[0] > 0) return middleOf(linear) < 0.5 ? {type: 'log', domain} : linear;
  const sizes = sample.map(Math.abs).filter(Boolean).sort();
  const typical = Number((sizes[sizes.length >> 1] ?? 1).toPrecision(2));
  const scales = [1, 4, 16].map((part): ContinuousScale => ({type: 'symlog', domain, constant: typical / part}));
  return scales.find(scale => Math.abs(middleOf(scale) - 0.5) < 0.2) ?? scales[2];
}

function ordinalFor(ranked: readonly Category[], type: Type): OrdinalScale {
  if (type.kind === 'boolean') return {type: 'ordinal', domain: [false, true]};
  return {
    type: 'ordinal',
    domain: inOwnOrder(ranked.length > MAX_COLORS ? ranked.slice(0, MAX_COLORS) : ranked.toSorted(), type)
  };
}

/** The scale of an option that has a channel. `values` are all of the layer's options. */
export function fitScale(option: Scaled, sample: Sample, values: OptionValues): Scale {
  const {type} = channelIn(values, option) as Channel;
  if (Array.isArray(sample)) return ordinalFor(sample, type);
  if (sample.length === 0) return {type: 'linear', domain: null};
  // A point's area goes with its value.
  if (option === 'size') return {type: 'sqrt', domain: roundedOut(bulkOf(sample, 0.001), type)};
  const scale = rampFor(sample, type);
  const [from, to] = scale.domain as Extent;
  return {...scale, overflows: [sample[0] < from, sample[sample.length - 1] > to]};
}
