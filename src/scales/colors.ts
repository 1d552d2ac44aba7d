import {rgb} from 'd3-color';
import {interpolateViridis, schemeObservable10, schemeTableau10} from 'd3-scale-chromatic';
import type {Column} from '../columns/column.js';
import {readNumbers} from '../columns/numbers.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import {MISSING, OTHER} from '../data/bins.js';
import type {Selection} from '../selection/selection.js';
import {isContinuous} from '../spec/positions.js';
import type {Entry, Range} from '../store/conditions.js';
import type {Type} from '../types/type.js';
import {wallClock} from './clock.js';
import {labelOf, quantise, type Scale, sampleOf, scaleFor, titleOf} from './continuous.js';
import {evenStops} from './stops.js';

export interface Swatch {
  label: string;
  color: string;
  entry: Entry;
}

/** A stretch of a ramp, with about the values that it stands for. */
export interface Band {
  colors: string[];
  range?: Range;
  label?: string;
}

export interface Legend {
  title: string;
  /** Evenly spaced bands, and evenly spaced labels. */
  ramp?: {bands: Band[]; labels: string[]};
  swatches: Swatch[];
}

export interface Colors {
  codes?: Uint8Array;
  palette: Uint8Array;
  legend?: Legend;
}

const [BANDS, SHADES] = [6, 6];
const OTHER_SWATCH = {label: 'other', color: '#93a3b8'};
const MISSING_SWATCH = {label: 'missing', color: '#6f6a66'};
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

function commonest(column: Column, only?: Selection): string[] {
  const counts = new Map<string, number>();
  const step = Math.ceil((only?.count ?? column.length) / 10_000) | 1;
  for (let row = 0; row < column.length; row += step) {
    const label = only?.has(row) === false ? null : (column.get(row) as string | null);
    if (label !== null) counts.set(label, (counts.get(label) ?? 0) + 1);
  }
  const ranked = [...counts].sort(([, a], [, b]) => b - a).map(([label]) => label);
  // Alphabetical when all fit, so that colours hold still as rows arrive.
  return ranked.length > CATEGORIES.length ? ranked.slice(0, CATEGORIES.length) : ranked.sort();
}

function textCodes(column: Column, only?: Selection): {codes: Uint8Array; labels: string[]} {
  const places = new Map(commonest(column, only).map((label, code) => [label, code]));
  const codeOf = (label: string | null): number => {
    if (label === null) return MISSING;
    if (!places.has(label) && places.size < CATEGORIES.length) places.set(label, places.size);
    return places.get(label) ?? OTHER;
  };
  const codes = new Uint8Array(column.length);
  const dictionary = column.layout.dictionary ? column.labels : undefined;
  if (dictionary) {
    const known = new Int16Array(dictionary.length).fill(-1);
    for (let start = 0; start < column.length; start += BLOCK_ROWS) {
      const {values, valid} = column.reader.block(start);
      for (let i = 0, count = Math.min(BLOCK_ROWS, column.length - start); i < count; i++) {
        const key = Number(values[i]);
        if (valid && !((valid[i >>> 5] >>> i) & 1)) codes[start + i] = MISSING;
        else if (known[key] >= 0) codes[start + i] = known[key];
        else codes[start + i] = known[key] = codeOf(dictionary.get(key) as string | null);
      }
    }
  } else {
    for (let row = 0; row < column.length; row++) codes[row] = codeOf(column.get(row) as string | null);
  }
  return {codes, labels: [...places.keys()]};
}

function booleanCodes(column: Column): {codes: Uint8Array; labels: string[]} {
  const codes = new Uint8Array(column.length);
  for (let start = 0; start < column.length; start += BLOCK_ROWS) {
    const values = readNumbers(column, start);
    for (let i = 0, count = Math.min(BLOCK_ROWS, column.length - start); i < count; i++) {
      codes[start + i] = Number.isNaN(values[i]) ? MISSING : values[i];
    }
  }
  return {codes, labels: ['false', 'true']};
}

const shadesOf = (band: number): string[] =>
  Array.from({length: SHADES}, (_, shade) => ramp((band * SHADES + shade) / (BANDS * SHADES - 1)));

/** Their edges are the nearest round values, since a click writes them into the clause. */
function bandsOf(scale: Scale, type: Type): Band[] {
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

let densityPalette: Uint32Array | undefined;

/** From a cell's count to its RGBA word, by the logarithm, so that one row and a million can both be seen. */
export function densityColors(most: number): (count: number) => number {
  densityPalette ??= new Uint32Array(
    paletteOf(Array.from({length: OTHER}, (_, code) => ramp(code / (OTHER - 1)))).buffer
  );
  const [palette, perLog] = [densityPalette, (OTHER - 1) / Math.log(Math.max(most, 2))];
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

/** Categories are ranked by the rows in `only`, if it is given. */
export function colorsOf(column: Column, only?: Selection): Colors {
  const {type} = column;
  const title = titleOf(column);
  const extras = (codes: Uint8Array, except: string[] = []): Swatch[] => [
    ...(codes.includes(OTHER) ? [{...OTHER_SWATCH, entry: {except}}] : []),
    ...(codes.includes(MISSING) ? [{...MISSING_SWATCH, entry: null}] : [])
  ];
  if (!isContinuous(type)) {
    const {codes, labels} = type.kind === 'boolean' ? booleanCodes(column) : textCodes(column, only);
    const swatches = labels.map((label, code) => ({
      label,
      color: CATEGORIES[code],
      entry: type.kind === 'boolean' ? code === 1 : label
    }));
    return {codes, palette: paletteOf(CATEGORIES), legend: {title, swatches: [...swatches, ...extras(codes, labels)]}};
  }
  const sample = sampleOf(column);
  const scale = scaleFor(sample, type);
  const codes = quantise(column, scale, OTHER - 1, MISSING);
  const colors = Array.from({length: OTHER}, (_, code) => ramp(code / (OTHER - 1)));
  const span = scale.invert(1) - scale.invert(0);
  const labels = [0, 0.5, 1].map(place => labelOf(wallClock(scale.invert(place), type), type, span));
  if (labels[1] === labels[0] || labels[1] === labels[2]) labels[1] = '';
  if (sample[0] < scale.invert(0) - span * 1e-9) labels[0] = `≤ ${labels[0]}`;
  if (sample[sample.length - 1] > scale.invert(1) + span * 1e-9) labels[2] = `≥ ${labels[2]}`;
  const shown = sample.length > 0 ? {bands: bandsOf(scale, type), labels} : undefined;
  return {codes, palette: paletteOf(colors), legend: {title, ramp: shown, swatches: extras(codes)}};
}
