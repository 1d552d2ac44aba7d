/** What the `cmap` option may be: matplotlib's and d3's names, lists of colours, and a colour for each category. */
import {color as parseColor} from 'd3-color';
import {quantize} from 'd3-interpolate';
import * as d3 from 'd3-scale-chromatic';
import {closest, WhereError} from '../predicate/diagnostics.js';
import {LISTS, RAMPS} from './matplotlib-colormaps.js';
import {check} from './option-def.js';

export type GivenColormap = string | readonly string[] | Readonly<Record<string, string>>;

export interface Colormap {
  /** The colours of a `sequential` or `diverging` one are evenly spaced stops. A `list` may serve either way. */
  kind: 'sequential' | 'diverging' | 'qualitative' | 'list';
  colors: readonly string[];
  /** The category of each colour, as text, if they were given. */
  categories?: readonly string[];
}

/** A byte picks a row's colour, and two of its values mean "other" and "missing". */
export const MAX_PALETTE = 254;

const DIVERGING = /^(brbg|piyg|prgn|puor|rdbu|rdgy|rdylbu|rdylgn|spectral|coolwarm|bwr|seismic|berlin|managua|vanimo)$/;

/** ColorBrewer's ramps, and the lists of d3. */
const SCHEMES = new Map(
  Object.entries(d3).flatMap(([key, scheme]) =>
    Array.isArray(scheme) ? [[key.replace('scheme', '').toLowerCase(), scheme] as const] : []
  )
);

const INTERPOLATORS = new Map(
  Object.entries(d3).flatMap(([key, ramp]) =>
    typeof ramp === 'function' ? [[key.replace('interpolate', '').toLowerCase(), ramp] as const] : []
  )
);

export const COLORMAP_NAMES = [
  ...new Set([...INTERPOLATORS.keys(), ...SCHEMES.keys(), ...Object.keys({...RAMPS, ...LISTS})])
].sort();

const unpacked = (hex: string): string[] => hex.match(/.{6}/g)?.map(digits => `#${digits}`) ?? [];

/** Where the two libraries use one name for different colours, it has matplotlib's. */
function named(name: string): Colormap | undefined {
  const kind = DIVERGING.test(name) ? 'diverging' : 'sequential';
  if (Object.hasOwn(RAMPS, name)) return {kind, colors: unpacked(RAMPS[name])};
  if (Object.hasOwn(LISTS, name)) return {kind: 'qualitative', colors: unpacked(LISTS[name])};
  const [scheme, ramp] = [SCHEMES.get(name), INTERPOLATORS.get(name)];
  if (scheme) return ramp ? {kind, colors: scheme.at(-1)} : {kind: 'qualitative', colors: scheme};
  return ramp && {kind, colors: quantize(ramp, 256)};
}

export const isColor = (text: unknown): text is string => typeof text === 'string' && parseColor(text) !== null;

function checkedColors(colors: readonly unknown[], most: number): string[] {
  check(colors.length > 0 && colors.length <= most, `cmap takes from 1 to ${most.toLocaleString('en-US')} colours.`);
  for (const color of colors) check(isColor(color), `cmap has ${JSON.stringify(color)}, which is not a CSS colour.`);
  return colors as string[];
}

export function toColormap(given: GivenColormap): Colormap {
  if (Array.isArray(given)) return {kind: 'list', colors: checkedColors(given, 4096)};
  if (typeof given === 'object')
    return {
      kind: 'qualitative',
      colors: checkedColors(Object.values(given), MAX_PALETTE),
      categories: Object.keys(given)
    };
  check(
    typeof given === 'string',
    'cmap is a name such as "viridis", a list of colours, or a colour for each category.'
  );
  const [, name, reversed] = /^(.*?)(_r)?$/s.exec(given.toLowerCase()) as string[];
  const found = named(name);
  if (found) return reversed ? {...found, colors: found.colors.toReversed()} : found;
  const message = `There is no colormap called ${given}.${isColor(given) ? ' For one colour, give it as color.' : ''}`;
  throw new WhereError('type', message, undefined, isColor(given) ? undefined : closest(name, COLORMAP_NAMES));
}
