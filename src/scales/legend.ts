/** What a legend says. */
import type {Category} from './sample.js';

/** `[from, to)`, where an infinite end is open. */
export type Range = readonly [number, number];

/** An entry of a legend or a chart: one value, null for the missing ones, or all but those listed. */
export type Entry = Category | null | {except: Category[]};

export interface Swatch {
  label: string;
  color: string;
  entry: Entry;
  /** The colour code of its rows. */
  code: number;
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
