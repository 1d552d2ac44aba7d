/** Each row's colour, and the legend for them. */
import {rgb} from 'd3-color';
import type {Column} from '../columns/column.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import {inOneGo} from '../cpu/work.js';
import type {Selection} from '../selection/selection.js';
import {type Colormap, isColor} from '../spec/colormaps.js';
import {categoryCodes, justAbove, MISSING, OTHER, quantise, rangeCodes} from './codes.js';
import {titleOf} from './labels.js';
import type {Legend, Swatch} from './legend.js';
import {classSwatches, rampOf} from './legend-parts.js';
import {colorsFor} from './palette.js';
import {inOwnOrder} from './sample.js';
import {type Category, hasClasses, mappingOf, type Scale} from './scale.js';

export interface Colors {
  /** For each row, its place in `palette`, or else its own RGBA word. Without them, every row has the first colour. */
  codes?: Uint8Array | Uint32Array;
  /** 256 colours, as RGBA bytes. */
  palette: Uint8Array;
  legend?: Legend;
  /** With any categories that the rows have added. */
  scale?: Scale;
}

const OTHER_SWATCH = {label: 'other', color: '#93a3b8', code: OTHER};
const MISSING_SWATCH = {label: 'missing', color: '#8f8a85', code: MISSING};

/** A CSS colour's RGBA bytes, as one word. */
export function packed(color: string): number {
  const {r, g, b, opacity} = rgb(color);
  return new Uint32Array(Uint8ClampedArray.of(r, g, b, opacity * 255).buffer)[0];
}

function paletteOf(colors: readonly string[]): Uint8Array {
  const words = new Uint32Array(256);
  words.set(colors.map(packed));
  for (const {color, code} of [OTHER_SWATCH, MISSING_SWATCH]) words[code] = packed(color);
  return new Uint8Array(words.buffer);
}

export const oneColor = (color: string): Colors => ({palette: paletteOf([color])});

/** Gives each row's RGBA word. */
export function colorReader({codes, palette}: Colors): (row: number) => number {
  const words = new Uint32Array(palette.buffer);
  return codes instanceof Uint32Array ? row => codes[row] : codes ? row => words[codes[row]] : () => words[0];
}

/** Text that is no colour gets the colour for "other". */
function ownColors(column: Column): Uint32Array {
  const known = new Map<unknown, number>([[null, packed(MISSING_SWATCH.color)]]);
  const words = new Uint32Array(column.length);
  for (let start = 0; start < column.length; start += BLOCK_ROWS) {
    column.values(start, Math.min(start + BLOCK_ROWS, column.length)).forEach((text, i) => {
      if (!known.has(text)) known.set(text, packed(isColor(text) ? text : OTHER_SWATCH.color));
      words[start + i] = known.get(text) as number;
    });
  }
  return words;
}

function extraSwatches(codes: Uint8Array, only: Selection | undefined, except: Category[] = []): Swatch[] {
  const isUsed = ({code}: Swatch): boolean =>
    only ? codes.some((each, row) => each === code && only.has(row)) : codes.includes(code);
  return [
    {...OTHER_SWATCH, entry: {except}},
    {...MISSING_SWATCH, entry: null}
  ].filter(isUsed);
}

export interface Coloring {
  cmap?: Colormap;
  /** The ramp to use if there is no `cmap`. */
  fallback?: Colormap;
  /** Other rows are never drawn, so their categories stay out of the legend. */
  only?: Selection;
}

export function colorsOf(column: Column, scale: Scale, {cmap, fallback, only}: Coloring = {}): Colors {
  const colors = colorsFor(scale, cmap, undefined, fallback);
  const [title, palette] = [titleOf(column), paletteOf(colors)];
  if (scale.type === 'identity') return {codes: ownColors(column), palette, scale};
  if (hasClasses(scale)) {
    const codes = inOneGo(rangeCodes(column, scale.domain.map(justAbove)));
    const swatches = [...classSwatches(scale, column.type, colors), ...extraSwatches(codes, only)];
    return {codes, palette, scale, legend: {title, swatches}};
  }
  if (scale.type !== 'ordinal') {
    const codes = quantise(column, mappingOf(scale), OTHER - 1, MISSING);
    const legend = {title, ramp: rampOf(scale, column.type, colors), swatches: extraSwatches(codes, only)};
    return {codes, palette, scale, legend};
  }
  const {codes, domain} = categoryCodes(column, scale, only);
  const named = domain.flatMap((entry, code) =>
    entry === null ? [] : {label: String(entry), color: colors[code], entry, code}
  );
  const swatches = [
    ...(cmap?.categories ? named : inOwnOrder(named, column.type, ({entry}) => entry)),
    ...extraSwatches(
      codes,
      only,
      named.map(({entry}) => entry)
    )
  ];
  return {codes, palette, scale: {...scale, domain}, legend: {title, swatches}};
}
