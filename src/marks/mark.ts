/** What a mark is given, and what it must do. It reads a selection, and never sees a clause. */
import type {Layer} from '@deck.gl/core';
import type {Bounds} from '../camera/bounds.js';
import type {Probe, View} from '../camera/view.js';
import type {Aggregate, Grid} from '../data/aggregate.js';
import type {Matches} from '../data/provider.js';
import type {Box} from '../geometry/measures.js';
import type {Colors} from '../scales/colors.js';
import type {Legend} from '../scales/legend.js';

/** Rows as positions, colours and sizes. */
export interface Encoded extends Pick<Matches, 'placement'> {
  /** Around all the rows' marks, whatever the clause. */
  bounds: Bounds;
  colors: Colors;
  /** For each row, its place from 0 to 255 between the least size and the greatest. */
  sizeCodes?: Uint8Array;
}

/** All that one layer shows. */
export interface Scene extends Matches, Encoded {
  /** Present for a mark that asked for one, once it has been counted. */
  aggregate?: Aggregate<Grid>;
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
export type Hit = {row: number} | {lines: [name: string, value: string][]};

export interface Mark {
  /** The keys by which the matching rows are to be counted for this view, if the mark draws counts and not rows. */
  aggregate?(view: View): Grid;
  /** The part of the world square that it draws on. The camera repeats that round a map. */
  box(scene: Scene): Box | undefined;
  /** Of a whole drawing, in points. */
  cost(scene: Scene): number;
  /** `id` starts the ids of deck.gl's layers. `budget` is the number of points that there is time for. */
  draw(scene: Scene, id: string, budget: number): Drawing;
  pick(scene: Scene, probe: Probe): Hit | undefined;
  legend(scene: Scene): Legend | undefined;
}
