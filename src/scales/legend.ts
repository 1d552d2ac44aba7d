/** What a legend says. */
import type {Category} from './sample.js';

/** `[from, to)`, where an infinite end is open. A class is `(from, to]`, which a third item of `'class'` says. */
export type Range = readonly [from: number, to: number, kind?: 'class'];

/** An entry of a legend or a chart: one value, null for the missing ones, or all but those listed. */
export type Entry = Category | null | {except: Category[]};

/** It has a `range` if it is a class, and otherwise an `entry`. */
export interface Swatch {
  label: string;
  color: string;
  entry?: Entry;
  range?: Range;
  /** The colour code of its rows. */
  code: number;
}

/** A stretch of a ramp, with about the values that it stands for. */
export interface Band {
  colors: string[];
  range?: Range;
  label?: string;
}

/** A label on a ramp, at a place from 0 to 1. */
export interface Tick {
  place: number;
  label: string;
}

export interface Legend {
  title: string;
  /** The bands are evenly spaced. */
  ramp?: {bands: Band[]; ticks: Tick[]};
  swatches: Swatch[];
}

export interface SizeLegend {
  title: string;
  shape: 'circle' | 'line';
  /** Round values with their diameters or widths in pixels, from the least. */
  steps: {label: string; pixels: number}[];
}
