import type {Bounds} from '../camera/bounds.js';
import type {PlotAxis} from '../scales/axis.js';
import type {Slice} from '../spec/options/rows.js';
import type {Loaded, Source} from './source.js';

/** Where a whole table lies, for rows that are only a part of it. */
export interface TableExtent {
  bounds: Bounds;
  axes?: readonly PlotAxis[];
  /** Some longitudes are beyond 180 degrees. */
  exceeds180?: boolean;
  /** Why nothing can be drawn. */
  problem?: string;
}

/** The rows that are in the page, ready to be filtered. */
export interface Rows extends Loaded {
  source: Source;
  /** No more of the source's rows are on their way. */
  isComplete: boolean;
  /** The layer's slice, unless it was applied before the rows came. */
  slice?: Slice;
  /** Present if these are only some of the table's rows. Their positions are then not the table's. */
  whole?: TableExtent;
  /** There are none, because too many match. Only an aggregate can be drawn. */
  areWithheld?: boolean;
}

/** Rows of tracks that come from an engine have one more column: each row's number along its whole track. */
export const STEP_COLUMN = 'step along the track';
