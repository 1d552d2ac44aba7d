import {rgb} from 'd3-color';
import {interpolateViridis, schemeObservable10, schemeTableau10} from 'd3-scale-chromatic';
import type {Column} from '../columns/column.js';
import type {Selection} from '../selection/selection.js';
import type {Type} from '../types/type.js';
import {wallClock} from './clock.js';
import {categoryCodes, MISSING, OTHER, quantise} from './codes.js';
import {labelOf, titleOf} from './labels.js';
import type {Band, Legend, Swatch} from './legend.js';
import {inOwnOrder} from './sample.js';
import {type Category, type ContinuousScale, type Mapping, mappingOf, type Scale} from './scale.js';
import {evenStops} from './stops.js';

export interface Colors {
  /** For each row, its place in `palette`. Without them, every row has the first colour. */
  codes?: Uint8Array;
  /** 256 colours, as RGBA bytes. */
  palette: Uint8Array;
  legend?: Legend;
}

const [BANDS, SHADES] = [6, 6];
const OTHER_SWATCH = {label: 'other', color: '#93a3b8', code: OTHER};
const MISSING_SWATCH = {label: 'missing', color: '#6f6a66', code: MISSING};
/** Without the greys, which mean other and missing. */
const CATEGORIES = [...schemeObservable10.slice(0, 9), schemeTableau10[1], '#0e7c86', '#b5179e'];
/** Without its ends, which vanish on a dark or a light page. */
const ramp = (place: number): string => interpolateViridis(0.1 + place * 0.85);

function paletteOf(colors: readonly string[]): Uint8Array {
  const palette = new Uint8ClampedArray(256 * 4);
  const put = (color: string, code: number): void => {
    const {r, g, b, opacity} = rgb(color);
    palette.set([r, g, b, opacity * 255], code * 4);
  };
  colors.forEach(put);
  put(OTHER_SWATCH.color, OTHER);
  put(MISSING_SWATCH.color, MISSING);
  return new Uint8Array(palette.buffer);
}

/** The colour of a layer that is given none. */
export const layerColor = (index: number): string => CATEGORIES[index % CATEGORIES.length];

export function oneColor(color: string = CATEGORIES[0]): Colors {
  return {palette: paletteOf([color])};
}

const shadesOf = (band: number): string[] =>
  Array.from({length: SHADES}, (_, shade) => ramp((band * SHADES + shade) / (BANDS * SHADES - 1)));

/** Their edges are the nearest round values, since a click writes them into the clause. */
function bandsOf(scale: Mapping, type: Type): Band[] {
  const at = (band: number): number => wallClock(scale.invert(band / BANDS), type);
  const edges = Array.from({length: BANDS + 1}, (_, band) => {
    if (band % BANDS === 0) return band ? Infinity : -Infinity;
    const stops = evenStops([at(band - 0.25), at(band + 0.25)], type, 3);
    const nearest = stops.sort((a, b) => Math.abs(a - at(band)) - Math.abs(b - at(band)))[0] ?? at(band);
    return type.kind === 'int' ? Math.ceil(nearest) : nearest;
  });
  return edges.slice(1).map((to, band) => {
    const from = edges[band];
    const [low, high] = [from, to].map(edge => (Number.isFinite(edge) ? labelOf(edge, type, at(BANDS) - at(0)) : ''));
    const label = [low && `from ${low}`, high && `under ${high}`].filter(Boolean).join(', ');
    return {colors: shadesOf(band), range: from < to ? [from, to] : undefined, label};
  });
}

let ramped: Uint8Array | undefined;

function rampPalette(): Uint8Array {
  ramped ??= paletteOf(Array.from({length: OTHER}, (_, code) => ramp(code / (OTHER - 1))));
  return ramped;
}

/** From a cell's count to its RGBA word, by the logarithm, so that one row and a million can both be seen. */
export function densityColors(most: number): (count: number) => number {
  const [palette, perLog] = [new Uint32Array(rampPalette().buffer), (OTHER - 1) / Math.log(Math.max(most, 2))];
  return count => palette[Math.round(Math.log(count) * perLog)];
}

export function densityLegend(most: number): Legend {
  const top = Math.max(most, 2);
  const labels = [1, Math.sqrt(top), top].map(count =>
    count.toLocaleString('en-US', {maximumFractionDigits: top < 9 ? 1 : 0})
  );
  const bands = Array.from({length: BANDS}, (_, band) => ({colors: shadesOf(band)}));
  return {title: 'rows in a cell', ramp: {bands, labels}, swatches: []};
}

function rampOf(scale: ContinuousScale, type: Type): Legend['ramp'] {
  if (!scale.domain) return undefined;
  const mapping = mappingOf(scale);
  const span = scale.domain[1] - scale.domain[0];
  const labels = [0, 0.5, 1].map(place => labelOf(wallClock(mapping.invert(place), type), type, span));
  if (labels[1] === labels[0] || labels[1] === labels[2]) labels[1] = '';
  if (scale.overflows?.[0]) labels[0] = `≤ ${labels[0]}`;
  if (scale.overflows?.[1]) labels[2] = `≥ ${labels[2]}`;
  return {bands: bandsOf(mapping, type), labels};
}

function extraSwatches(codes: Uint8Array, except: Category[] = []): Swatch[] {
  return [
    ...(codes.includes(OTHER) ? [{...OTHER_SWATCH, entry: {except}}] : []),
    ...(codes.includes(MISSING) ? [{...MISSING_SWATCH, entry: null}] : [])
  ];
}

/** Rows outside `only` are never drawn, so their categories stay out of the legend. */
export function colorsOf(column: Column, scale: Scale, only?: Selection): Colors {
  const title = titleOf(column);
  if (scale.type !== 'ordinal') {
    const codes = quantise(column, mappingOf(scale), OTHER - 1, MISSING);
    const legend = {title, ramp: rampOf(scale, column.type), swatches: extraSwatches(codes)};
    return {codes, palette: rampPalette(), legend};
  }
  const {codes, domain} = categoryCodes(column, scale.domain, only);
  const named = domain.flatMap((entry, code) =>
    entry === null ? [] : {label: String(entry), color: CATEGORIES[code], entry, code}
  );
  const swatches = [
    ...inOwnOrder(named, column.type, ({entry}) => entry),
    ...extraSwatches(
      codes,
      named.map(({entry}) => entry)
    )
  ];
  return {codes, palette: paletteOf(CATEGORIES), legend: {title, swatches}};
}
