/** What a mark is given, and what it must do. It reads a selection, and never sees a clause. */
import type {Layer} from '@deck.gl/core';
import type {Bounds} from '../camera/bounds.js';
import type {Probe, View} from '../camera/view.js';
import type {Column} from '../columns/column.js';
import type {Aggregate, Grid} from '../data/aggregate.js';
import type {Bulk} from '../data/far-rows.js';
import type {Groups} from '../data/groups/groups.js';
import type {Matches} from '../data/provider.js';
import type {DataFrame} from '../frame/data-frame.js';
import type {Box} from '../geometry/measures.js';
import type {GeoJson} from '../predicate/geojson.js';
import type {Colors} from '../scales/colors.js';
import type {SizeLegend} from '../scales/legend.js';
import type {ContinuousScale} from '../scales/scale.js';
import type {Selection} from '../selection/selection.js';

/** The `size` of each row, where that is scaled. */
export interface Sizes {
  /** From 0 to 255 along the scale. A diameter goes with the code, and so an area or a line's width with its square. */
  codes: Uint8Array;
  scale: ContinuousScale;
  column: Column;
}

/** Rows as positions, colours and sizes. */
export interface Encoded extends Pick<Matches, 'placement'> {
  /** Around all the rows' marks, whatever the clause. */
  bounds: Bounds;
  /** Present if a few rows lie far from the rest. */
  bulk?: Bulk;
  colors: Colors;
  sizes?: Sizes;
  /** The `size` of each row, where that is in meters. */
  meters?: Float32Array;
  heights?: Sizes;
  labels?: Column;
}

/** All that one layer shows. */
export interface Scene extends Matches, Encoded {
  /** Present for a mark that asked for one, once it has been counted. */
  aggregate?: Aggregate<Grid>;
  /** Present for a mark that groups its rows, once they have been reduced. */
  groups?: Groups;
  /** The layer whose polygons are the groups. */
  regions?: Matches & Encoded;
  /** The counts of every row, for a `context` whose rows are not drawn one by one. */
  everyRow?: Aggregate<Grid>;
  /** The rows whose number and crowding set the default size and opacity, if they are not the kept ones. */
  crowd?: Selection;
}

/** Where a scene is drawn. */
export interface DrawContext {
  /** Starts the ids of deck.gl's layers. */
  id: string;
  /** The number of points that there is time for. */
  budget: number;
  view: View;
  isDark: boolean;
  /** The canvas's width and height, in device pixels. */
  pixels: readonly number[];
  /** WebGL runs on the CPU. */
  isSoftware: boolean;
  /** Present if the frame is not worth finishing once a newer one is wanted. */
  abort?: AbortSignal;
}

/** One scene's part in one frame. */
export interface Drawing {
  layers: Layer[];
  /** How many of the kept rows are drawn. */
  drawn: number;
  /** As many points as would take as long to draw. */
  cost: number;
  /** It leaves nothing out. */
  isWhole: boolean;
}

/** What is under the pointer: a row, or the names and values that describe a group of rows. */
export type Hit = {row: number} | {group: number; lines: [name: string, value: string][]};

export interface Mark {
  /** The part of the world square that it draws on. The camera repeats that round a map. */
  box(scene: Scene): Box | undefined;
  /** Of a whole drawing, in points. */
  cost(scene: Scene, isSoftware: boolean): number;
  draw(scene: Scene, context: DrawContext): Drawing | Promise<Drawing>;
  pick(scene: Scene, probe: Probe, view: View): Hit | undefined;
  /** Of what it draws, which may be groups and not rows. */
  colors(scene: Scene): Colors | undefined;
  sizes(scene: Scene): Sizes | undefined;
  /** These two are for a mark that draws groups. */
  table?(scene: Scene): DataFrame | undefined;
  shapeOf?(scene: Scene, group: number, pieces: number): GeoJson;
  sizeLegend?(scene: Scene, view: View): SizeLegend | undefined;
}
