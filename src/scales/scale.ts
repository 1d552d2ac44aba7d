/** Scales as plain data, so that one can be compared with the last, and stored in an exported page. */
import {scaleLinear, scaleLog, scaleSqrt, scaleSymlog} from 'd3-scale';
import type {Extent} from '../layers/fixed-point.js';
import {type Channel, isChannel} from '../spec/channels.js';
import {aggregates} from '../spec/marks.js';
import {isClassed, schemeOf} from '../spec/options/color.js';
import type {OptionValues} from '../spec/options.js';
import type {Classing} from './classes.js';
import type {Category} from './sample.js';

export type {Category};

export interface ContinuousScale {
  type: 'linear' | 'log' | 'symlog' | 'sqrt';
  /** The values at evenly spaced places, from the first to the last. Null if the column has no finite value. */
  domain: readonly number[] | null;
  /** Of a diverging scale. It is the middle of the domain. */
  center?: number;
  /** Of a `symlog` scale: how far from zero, or the centre, it is still about linear. */
  constant?: number;
  /** Whether there are values below the domain, and above it. They are drawn as its ends. */
  overflows?: readonly boolean[];
}

export interface ClassedScale {
  type: Classing['scheme'];
  /** The upper bound of each class but the last. */
  domain: readonly number[];
  /** Round values at or beyond the least and the greatest. */
  extent: Extent;
  center?: number;
}

export interface OrdinalScale {
  type: 'ordinal';
  /** The category of each colour. Null holds the place of one that an export leaves out. */
  domain: readonly (Category | null)[];
  /** How many colours there are. Categories that the domain lacks take the spare ones, as they come. */
  slots: number;
  /** The colours run along a ramp. */
  isRamp?: boolean;
}

/** Each value is its own colour. */
export interface IdentityScale {
  type: 'identity';
  domain: null;
}

export type Scale = ContinuousScale | ClassedScale | OrdinalScale | IdentityScale;

export const hasClasses = (scale: Scale): scale is ClassedScale => isClassed(scale.type);

/** Scales that were fitted elsewhere, each under its `scaleKey`. */
export type Scales = Readonly<Record<string, Scale>>;

/** The options that have a scale when they are given a column or an expression. */
export const SCALED = ['color', 'size', 'elevation'] as const;
export type Scaled = (typeof SCALED)[number];

export function channelIn(values: OptionValues, option: Scaled): Channel | undefined {
  const value = values[option];
  return isChannel(value) ? value : undefined;
}

/** The channel, if the rows' own values are scaled. Meters are used as they are, and groups have scales of their own. */
export const scaledChannel = (values: OptionValues, option: Scaled): Channel | undefined =>
  aggregates(values) || (option === 'size' && values.units === 'meters') ? undefined : channelIn(values, option);

export function classingOf(option: Scaled, values: OptionValues): Classing | undefined {
  // Sizes run to the greatest value, so they need what equal intervals do: the two ends.
  const scheme = option === 'color' ? schemeOf(values) : 'equal_interval';
  return isClassed(scheme)
    ? {scheme: scheme as Classing['scheme'], k: (option === 'color' && values.k) || 5}
    : undefined;
}

/** Equal for options that give the same scale on the same data. */
export function scaleKey(option: Scaled, values: OptionValues): string {
  const {cmap, scheme, k, bins, vmin, vmax, vcenter} = values;
  const colors = cmap && [cmap.kind, cmap.colors.length, cmap.categories];
  const settings = option === 'color' ? JSON.stringify([colors, scheme, k, bins, vmin, vmax, vcenter]) : '';
  return `${option} ${channelIn(values, option)?.key} ${settings}`;
}

/** From a value to a place between 0 and 1, and back. */
export interface Mapping {
  (value: number): number;
  invert(place: number): number;
  /** The value near which it may be steepest. */
  origin: number;
}

export function mappingOf({type, domain, center, constant = 1}: ContinuousScale): Mapping {
  const stops = domain ?? [0, 0];
  const zero = type === 'log' ? 0 : (center ?? (type === 'sqrt' ? stops[0] : 0));
  const scale =
    type === 'log'
      ? scaleLog()
      : type === 'sqrt'
        ? scaleSqrt()
        : type === 'symlog'
          ? scaleSymlog().constant(constant)
          : scaleLinear();
  scale
    .domain(stops.map(stop => stop - zero))
    .range(stops.map((_, i) => i / (stops.length - 1)))
    .clamp(true);
  return Object.assign((value: number) => scale(value - zero) as number, {
    invert: (place: number) => zero + scale.invert(place),
    origin: stops.length > 2 ? stops[stops.length >> 1] : Math.max(stops[0], Math.min(zero, stops[1]))
  });
}
