/** What an explorer needs from a table that stays in its engine. The code is in widget/src/engine, loaded on demand. */
import type {Box} from '../geometry/measures.js';
import type {Extent} from '../layers/fixed-point.js';
import type {Camera} from '../render/camera.js';
import type {Subject} from '../spec/controls.js';
import type {Settings} from '../spec/options.js';
import type {Live} from '../store/layer-store.js';
import type {Workspace} from '../ui/panel.js';
import type {Counts, Outline} from '../ui/panels/charts.js';
import type {Density} from './cells.js';
import type {Source} from './source.js';
import type {Category, Spread} from './summary.js';

export interface View {
  camera: Camera;
  size: readonly number[];
}

/** How a source that holds some of such a table, or none of it, is drawn. */
export interface Part {
  /** On the world square, around the whole table. */
  box?: Box;
  /** Of a plot's axes, for the whole table. */
  extents?: readonly Extent[];
  /** Some longitudes are beyond 180 degrees. */
  wraps?: boolean;
  /** Why nothing can be drawn. */
  problem?: string;
  /** It holds no rows, since too many match. */
  isOverview?: boolean;
  /** The engine's, in their place. */
  density?: Density;
  aroundMatches(): Promise<Box | undefined>;
}

/** Work for a chart. It need not be done again while `key` is the same, and gives undefined if it is overtaken. */
export interface Tally {
  key: unknown;
  run(): Promise<Counts | undefined>;
}

/** One view's dealings with the engine. */
export interface Visit {
  /** What can be shown for these settings, if anything can yet. */
  rowsFor(settings: Settings): Source | undefined;
  /** Asks the engine for whatever is missing, and cancels what is no longer wanted. */
  look(settings: Settings, view: View | undefined): void;
  /** From 0 to 1 while the engine is at work, and NaN if it cannot tell. */
  readonly progress?: number;
  readonly failure?: Error;
  count(live: Live): number | undefined;
  status(live: Live): string;
  /** `local` is the plan that ran on the rows that are here. */
  explain(live: Live, local: string, analyze: boolean): string;
  /** Why the rows that are here are not all that match. */
  shortfall(live: Live): string | undefined;
  /** Has these columns of the rows that are here fetched. False if they would be too many values. */
  include(names: readonly string[]): boolean;
  spreadOf(subject: Subject): Promise<Spread>;
  categoriesOf(subject: Pick<Subject, 'expr'>): Promise<Category[]>;
  /** A column's bins, and how many of all the rows each has. */
  outlineOf(name: string): Promise<[Outline, Counts]>;
  tallyFor(name: string, outline: Outline, space: Workspace): Tally | undefined;
  dispose(): void;
}

export interface Engine {
  /** Why there can be no slice. */
  unordered?: string | null;
  /** `wake` is called when there is something new to show, and `notify` when only the progress has changed. */
  visit(wake: () => void, notify: () => void): Promise<Visit>;
}
