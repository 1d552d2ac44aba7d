/** The colours of a scale. */
import {range} from 'd3-array';
import {rgb} from 'd3-color';
import {interpolateRgb, piecewise, quantize} from 'd3-interpolate';
import {interpolateViridis, schemeObservable10, schemeTableau10} from 'd3-scale-chromatic';
import {type Colormap, MAX_PALETTE} from '../spec/colormaps.js';
import {type ClassedScale, hasClasses, type Scale} from './scale.js';

/** Without the greys, which mean other and missing. */
const CATEGORIES = [...schemeObservable10.slice(0, 9), schemeTableau10[1], '#0e7c86', '#b5179e'];

const viridis = (from: number, to: number): Colormap => ({
  kind: 'sequential',
  colors: quantize(place => interpolateViridis(from + place * (to - from)), 64)
});

/** Without the ends of viridis, which vanish on a dark or a light page. */
const SEQUENTIAL = viridis(0.14, 0.96);
/** Most cells hold few rows, so their ramp starts lighter still. */
export const CELL_RAMP = viridis(0.3, 0.98);
/** Its middle is not white, so that marks there still show on a light page. */
const DIVERGING: Colormap = {
  kind: 'diverging',
  colors: ['#2456a6', '#4f8fc8', '#9cc3dd', '#dedad0', '#f3b283', '#dd6a48', '#ad1f2b']
};

/** The colour of a layer that is given none. */
export const layerColor = (index: number): string => CATEGORIES[index % CATEGORIES.length];

function hex(color: string): string {
  const parsed = rgb(color);
  return parsed.opacity < 1 ? parsed.formatHex8() : parsed.formatHex();
}

/** From a place between 0 and 1 to a colour. A qualitative colormap is not blended. */
function rampOf({kind, colors}: Colormap): (place: number) => string {
  if (kind !== 'qualitative' && colors.length > 1) return piecewise(interpolateRgb, [...colors]);
  return place => colors[Math.min(colors.length - 1, Math.floor(place * colors.length))];
}

const evenly = (count: number): number[] => range(count).map(i => (count > 1 ? i / (count - 1) : 0.5));

/** Classes that are equally far from the centre get equally strong colours. One that holds it gets the middle one. */
function classPlaces({domain, center}: ClassedScale): number[] {
  if (center === undefined) return evenly(domain.length + 1);
  const below = domain.filter(bound => bound <= center).length;
  const middle = domain.includes(center) ? below - 0.5 : below;
  const reach = Math.max(middle, domain.length - middle) || 1;
  return range(domain.length + 1).map(i => 0.5 + (i - middle) / (2 * reach));
}

/** As hex: the colour of each category or class, or so many `steps` along a continuous scale. */
export function colorsFor(
  scale: Scale,
  cmap: Colormap | undefined,
  steps = MAX_PALETTE,
  fallback = SEQUENTIAL
): string[] {
  if (scale.type === 'identity') return [];
  if (scale.type === 'ordinal' && !scale.isRamp) return (cmap?.colors ?? CATEGORIES).slice(0, scale.slots).map(hex);
  const places =
    scale.type === 'ordinal' ? evenly(scale.slots) : hasClasses(scale) ? classPlaces(scale) : evenly(steps);
  const isOneEach = cmap?.kind === 'list' ? cmap.colors.length === places.length : cmap?.kind === 'qualitative';
  if (cmap && isOneEach && hasClasses(scale) && cmap.colors.length >= places.length)
    return cmap.colors.slice(0, places.length).map(hex);
  const ramp = rampOf(cmap ?? ('center' in scale && scale.center !== undefined ? DIVERGING : fallback));
  return places.map(place => hex(ramp(place)));
}

/** What `view.scale` and `m.scale` give. */
export interface ScaleDescription {
  type: Scale['type'];
  domain: unknown[];
  range: (string | number)[];
}

const DESCRIBED_STEPS = 11;

/** A size's range is in shares of the largest diameter, since that depends on the rows in view. */
export function describeScale(
  option: string,
  scale: Scale,
  cmap: Colormap | undefined,
  fallback?: Colormap
): ScaleDescription {
  const {type} = scale;
  const domain = [...(scale.domain ?? [])];
  if (option !== 'color') return {type, domain, range: [0, 1]};
  const colors = colorsFor(scale, cmap, DESCRIBED_STEPS, fallback);
  if (type !== 'ordinal') return {type, domain, range: colors};
  const named = range(domain.length).filter(i => domain[i] !== null);
  return {type, domain: named.map(i => domain[i]), range: named.map(i => colors[i])};
}
