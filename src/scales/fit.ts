/** Chooses a scale for a column's values and a layer's options. */
import {range} from 'd3-array';
import {scaleLinear, scaleUtc} from 'd3-scale';
import type {Extent} from '../layers/fixed-point.js';
import {isColor, MAX_PALETTE} from '../spec/colormaps.js';
import {type Limit, schemeOf} from '../spec/options/color.js';
import type {OptionValues} from '../spec/options.js';
import {isNumeric, type Type} from '../types/type.js';
import {breaksOf, type Classing, type OrderStatistics} from './classes.js';
import {instant, isMoment} from './clock.js';
import {placeOf} from './literals.js';
import {bulkOf, type Category, inOwnOrder, type Sample} from './sample.js';
import {
  type ClassedScale,
  type ContinuousScale,
  classingOf,
  mappingOf,
  type OrdinalScale,
  type Scale,
  type Scaled
} from './scale.js';

/** What a scale is fitted to. Classes need order statistics of the whole column, and other scales only a sample. */
export type Basis = Sample | OrderStatistics;

/** How many categories get a colour of their own by default, and along a ramp. */
export const [MAX_COLORS, MAX_RAMP_COLORS] = [12, 40];
/** A domain's ends are rounded outwards to about this fraction of its span. */
const STEPS_IN_SPAN = 500;
/** Values are signed if at least this share of them lies on each side of zero. */
const SIGNED_SHARE = 0.05;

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

/** An option's value as the number that is drawn. */
const drawnAt = (limit: Limit | undefined, type: Type): number | undefined =>
  typeof limit === 'string' ? instant(placeOf(limit, type), type) : limit;

/** A sequential colormap or a scheme of ratios says that zero is no special value. */
function centerFor(isSigned: boolean, type: Type, values: OptionValues): number | undefined {
  const {cmap, vcenter, vmin = -1, vmax = 1} = values;
  const mayDiverge = (!cmap || cmap.kind === 'diverging') && values.scheme !== 'log' && !isMoment(type);
  const spansZero = (vmin as number) < 0 && (vmax as number) > 0;
  const isAsked = values.vmin !== undefined && values.vmax !== undefined;
  return drawnAt(vcenter, type) ?? (mayDiverge && spansZero && (isSigned || isAsked) ? 0 : undefined);
}

/** From 0 to 1: how evenly the values fill ten equal stretches of the ramp, as their entropy. */
function evenness(scale: ContinuousScale, some: readonly number[]): number {
  const mapping = mappingOf(scale);
  const shares = new Float64Array(10);
  for (const value of some) shares[Math.min(9, Math.floor(mapping(value) * 10))] += 1 / some.length;
  return shares.reduce((total, share) => (share > 0 ? total - share * Math.log10(share) : total), 0);
}

/** A scale that is straight between round values near the quantiles, for values that no formula spreads out. */
function byQuantiles(sample: Float64Array, [from, to]: readonly number[]): ContinuousScale {
  const at = (share: number): number => sample[Math.floor(share * (sample.length - 1))];
  const inner = range(1, 6).map(i => {
    const step = 10 ** Math.floor(Math.log10(at((i + 0.3) / 6) - at((i - 0.3) / 6)));
    return step > 0 ? Number((Math.round(at(i / 6) / step) * step).toPrecision(15)) : at(i / 6);
  });
  const domain = [...new Set([from, ...inner.filter(stop => stop > from && stop < to), to])];
  return {type: 'linear', domain: domain.sort((a, b) => a - b)};
}

/** The plainest of the scales that spread the sample about as well as the best does. */
function bestOf(scales: readonly ContinuousScale[], sample: Float64Array): ContinuousScale {
  const step = Math.ceil(sample.length / 512);
  const some = range(0, sample.length, step).map(i => sample[i]);
  // A scale is harder to read if it is not linear, and harder still if it follows no formula.
  const handicap = ({type, domain, center}: ContinuousScale): number =>
    type !== 'linear' ? 0.12 : domain?.length === 2 || center !== undefined ? 0 : 0.3;
  const scores = scales.map(scale => evenness(scale, some) - handicap(scale));
  return scales[scores.indexOf(Math.max(...scores))];
}

function rampFor(all: Float64Array, type: Type, values: OptionValues): ContinuousScale {
  const scheme = schemeOf(values) as ContinuousScale['type'] | undefined;
  const sample = scheme === 'log' ? all.filter(value => value > 0) : all;
  const [vmin, vmax] = [drawnAt(values.vmin, type), drawnAt(values.vmax, type)];
  if (sample.length === 0 && (vmin === undefined || vmax === undefined)) return {type: 'linear', domain: null};
  const [low, high] = bulkOf(sample, SIGNED_SHARE);
  const center = centerFor(low < 0 && high > 0, type, values);
  let [from, to] = roundedOut(bulkOf(sample, 0.01), type);
  if (center !== undefined && scheme !== 'log') {
    const reach = Math.max(center - (vmin ?? from), (vmax ?? to) - center) || 1;
    [from, to] = [center - reach, center + reach];
  }
  from = vmin ?? Math.min(from, center ?? vmax ?? from);
  to = vmax ?? Math.max(to, center ?? from);
  const domain = center === undefined ? [from, to] : [from, center, to];
  const base = {domain, center, overflows: [all[0] < from, all[all.length - 1] > to]};

  const sizes = sample
    .map(value => Math.abs(value - (center ?? 0)))
    .filter(Boolean)
    .sort();
  const typical = Number((sizes[sizes.length >> 1] ?? 1).toPrecision(1));
  const symlogs = [1, 4, 16].map((part): ContinuousScale => ({...base, type: 'symlog', constant: typical / part}));
  // A linear legend starts and ends on a label.
  const [first, last] = isNumeric(type) && from < to ? scaleLinear([from, to], [0, 1]).nice(20).domain() : domain;
  const ends = center === undefined ? [vmin ?? first, vmax ?? last] : domain;
  const linear: ContinuousScale = {
    ...base,
    type: 'linear',
    domain: ends,
    overflows: [all[0] < ends[0], all[all.length - 1] > ends[ends.length - 1]]
  };
  if (scheme === 'linear') return linear;
  if (scheme) return scheme === 'symlog' ? bestOf(symlogs, sample) : {...base, type: scheme};
  // Whoever gives both ends expects the middle colour halfway between them.
  if (!isNumeric(type) || !(from < to) || sample.length < 20 || (vmin !== undefined && vmax !== undefined))
    return linear;
  if (center !== undefined) return bestOf([linear, symlogs[0]], sample);
  const ratios: ContinuousScale[] = from > 0 ? [{...base, type: 'log'}] : symlogs;
  return bestOf([linear, ...ratios, {...base, type: 'sqrt'}, {...base, ...byQuantiles(sample, domain)}], sample);
}

function classesFor(statistics: OrderStatistics, classing: Classing, type: Type, values: OptionValues): Scale {
  const {count, values: ranked} = statistics;
  if (count === 0) return {type: 'linear', domain: null};
  const ends: Extent = [
    drawnAt(values.vmin, type) ?? ranked[0],
    drawnAt(values.vmax, type) ?? ranked[ranked.length - 1]
  ];
  const bins = values.bins?.map(bound => drawnAt(bound, type) as number);
  // A clause can name a time to the millisecond.
  const domain = breaksOf(classing, statistics, ends, bins).map(bound => (isNumeric(type) ? bound : Math.ceil(bound)));
  const [least, greatest] = roundedOut(ends, type);
  const extent: Extent = [Math.min(least, domain[0] ?? least), Math.max(greatest, bins?.at(-1) ?? greatest)];
  const isSigned = domain[0] <= 0 && ends[0] < 0 && domain[domain.length - 1] >= 0;
  return {type: classing.scheme, domain, extent, center: centerFor(isSigned, type, values)} satisfies ClassedScale;
}

/** The key of an object is always text. */
function categoryOf(key: string, type: Type): Category {
  if (type.kind === 'boolean' && /^(true|false)$/i.test(key)) return /true/i.test(key);
  return isNumeric(type) && key.trim() !== '' && !Number.isNaN(Number(key)) ? Number(key) : key;
}

function ordinalFor(ranked: readonly Category[], type: Type, {cmap}: OptionValues): OrdinalScale {
  const ordered = type.categories && type.categories.length <= MAX_PALETTE ? type.categories : undefined;
  const all = type.kind === 'boolean' ? [false, true] : ordered;
  const hasTooFew = cmap?.kind === 'list' && cmap.colors.length < (ordered?.length ?? 0);
  const isRamp = cmap ? cmap.kind === 'sequential' || cmap.kind === 'diverging' || hasTooFew : ordered !== undefined;
  const most = isRamp ? (all?.length ?? MAX_RAMP_COLORS) : Math.min(cmap?.colors.length ?? MAX_COLORS, MAX_PALETTE);
  const sorted = isNumeric(type) ? ranked : ranked.toSorted();
  const domain =
    all && all.length <= most ? [...all] : inOwnOrder(ranked.length > most ? ranked.slice(0, most) : sorted, type);
  return {type: 'ordinal', domain, slots: isRamp ? domain.length : most, isRamp};
}

/** A point's area, a line's width or a height goes with its value. It starts from zero unless all the values are far from it. */
function sizesFor(option: Scaled, {count, values}: OrderStatistics, type: Type): ContinuousScale {
  if (count === 0) return {type: 'linear', domain: null};
  const [least, greatest] = roundedOut([values[0], values[values.length - 1]], type);
  const isAmount =
    !isMoment(type) && least >= 0 && (option === 'elevation' || least <= greatest / 2 || least === greatest);
  return {type: option === 'size' ? 'sqrt' : 'linear', domain: [isAmount ? 0 : least, greatest]};
}

/** The scale of an option whose values are of this `type`. `values` are all of the layer's options. */
export function fitScale(option: Scaled, basis: Basis, type: Type, values: OptionValues): Scale {
  if (option !== 'color') return sizesFor(option, basis as OrderStatistics, type);
  const {cmap} = values;
  if (cmap?.categories)
    return {type: 'ordinal', domain: cmap.categories.map(key => categoryOf(key, type)), slots: cmap.colors.length};
  if ('count' in basis) return classesFor(basis, classingOf(option, values) as Classing, type, values);
  if (Array.isArray(basis)) {
    const areColors = !cmap && basis.length > 0 && basis.every(isColor);
    return areColors ? {type: 'identity', domain: null} : ordinalFor(basis, type, values);
  }
  // Whole numbers with a list of unrelated colours, such as the numbers of clusters with tab10, are categories.
  const isBare = [values.scheme, values.vmin, values.vmax, values.vcenter].every(value => value === undefined);
  const distinct = cmap?.kind === 'qualitative' && isBare && type.kind === 'int' ? [...new Set(basis)] : undefined;
  return distinct && cmap && distinct.length <= cmap.colors.length
    ? ordinalFor(distinct, type, values)
    : rampFor(basis, type, values);
}
