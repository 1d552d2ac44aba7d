/** All that an explorer asks of its data. PageProvider answers in the page, and widget/src/engine asks an engine. */
import type {ReadonlySignal} from '@preact/signals-core';
import type {Bounds} from '../camera/bounds.js';
import type {Column} from '../columns/column.js';
import type {Table} from '../columns/table.js';
import type {Shapes} from '../geometry/shapes.js';
import type {Expr, Scalar} from '../predicate/expr.js';
import type {Classing} from '../scales/classes.js';
import type {Basis} from '../scales/fit.js';
import type {Category} from '../scales/sample.js';
import type {Spread} from '../scales/stops.js';
import type {Selection} from '../selection/selection.js';
import type {Subject} from '../spec/channels.js';
import type {ResolvedLayer} from '../spec/resolve.js';
import type {Aggregate, ColumnKeys, Grid, Keys} from './aggregate.js';
import type {Stats} from './column-stats.js';
import type {Groups} from './groups/groups.js';
import type {GroupKeys} from './groups/keys.js';
import type {Placement} from './placement.js';
import type {Sort} from './row-order.js';
import type {Rows} from './rows.js';
import type {Source} from './source.js';

/** A layer's clause, run on the rows that are in the page. */
export interface Matches {
  layer: ResolvedLayer;
  rows: Rows;
  /** Before the slice. */
  selection: Selection;
  /** After it. */
  kept: Selection;
  /** Undefined if the table has no position. */
  placement?: Placement;
  /** How many of the kept rows have no position. */
  unplaced: number;
}

export interface GroupQuery {
  keys: GroupKeys;
  /** The polygons, in degrees, if the keys are regions. */
  regions?: Shapes;
}

/** A control that the user is about to move. Each move only changes the constants that `subject` is compared with. */
export interface Reach {
  subject: Subject;
  /** The parameters that it sets. */
  names: readonly string[];
  /** The values that it offers. */
  stops(): readonly Scalar[];
  /** It writes comparisons of its own, which keep a range from one stop up to another. */
  isBrush?: boolean;
}

export interface Status {
  /** `loading` while rows arrive, and `busy` while an engine works. */
  state: 'loading' | 'busy' | 'ready';
  /** Of all the table's matching rows. Undefined until every row has been tested. */
  count?: number;
  /** How many of those have no position. */
  unplaced?: number;
  /** What the status line says. */
  text: string;
  /** The text changes a lot in length, so the line is given room. */
  isLong?: boolean;
  /** From 0 to 1 while there is something to wait for, and NaN if the share is not known. */
  progress?: number;
  failure?: Error;
}

/** What the explorer knows, for a provider to put in its status and its plan. */
export interface Outcome {
  /** The latest options. `matches` may be behind them. */
  layer: ResolvedLayer;
  matches?: Matches;
  /** Why the CPU ran the clause, and not the GPU. */
  fallback?: string;
  hasFailed?: boolean;
}

/** Of the whole table, whatever the clause. */
export interface Summaries {
  spread(subject: Subject): Promise<Spread>;
  /** The commonest first. Where there are many thousands, some are left out. */
  categories(subject: Subject): Promise<Category[]>;
  /** The same, but rows that fail `where` need not be looked at, so it finds values that `categories` leaves out. */
  search(subject: Subject, where: Expr, abort: AbortSignal): Promise<Category[]>;
  /** What a scale is fitted to. `column` has the subject's values on the rows that are in the page. */
  basis(subject: Subject, column: Column, classing?: Classing): Promise<Basis>;
}

/** Methods that give no promise read signals, so an effect that calls one runs again when its answer may change. */
export interface Provider {
  readonly source: Source;
  /** Changes whenever there may be other rows to give. */
  readonly revision: ReadonlySignal<number>;
  readonly summaries: Summaries;
  /** Why there can be no slice. */
  readonly unordered?: string | null;

  /** The rows to filter for these options, if any can be given yet. It starts to load those that are missing. */
  rows(layer: ResolvedLayer): Rows | undefined;
  /** Says what is being looked at, since an engine fetches only what is in view. */
  look(layer: ResolvedLayer, grid: Grid | undefined): void;
  /** An engine gets ready to have the control's moves answered in the page. It is cheap to call at each move. */
  prepare?(reach: Reach): void;
  /** Says that a chart is open, and so is to be prepared too, until the result is called. */
  showChart?(keys: ColumnKeys, hasStats: boolean): () => void;
  /**
   * Counts the matching rows by key, or all the table's rows if there are no `matches`. Undefined if that cannot be
   * done before the revision or the status next changes. An engine may answer with the grid that it has.
   */
  aggregate<Of extends Keys>(keys: Of, matches?: Matches): Promise<Aggregate<Of> | undefined>;
  /** Reduces all the table's matching rows by group, for the layer's measures. Undefined when `aggregate` would be. */
  groups(query: GroupQuery, matches: Matches, abort: AbortSignal): Promise<Groups | undefined>;
  /** Counts all the table's rows in a grid's cells, whatever the clause. */
  everyRow(grid: Grid, matches: Matches): Promise<Aggregate<Grid> | undefined>;
  /** Of a column of numbers or times, on all the table's matching rows. Undefined when `aggregate` would be. */
  stats(column: string, matches: Matches, abort: AbortSignal): Promise<Stats | undefined>;
  /** Around all the table's matching rows. */
  boundsOf(matches: Matches): Promise<Bounds>;

  /** Whether these are the rows that are in the page now. */
  isCurrent(rows: Rows | undefined): boolean;
  /** Whole columns of the rows that are in the page, up to the first that has not arrived. It starts to load that. */
  columns(names: readonly string[]): Column[];
  /** Why the kept rows are not all that match. */
  shortfall(outcome: Outcome): string | undefined;
  /** Where there is a shortfall: the first matching rows in an order, as a table that the caller must dispose of. */
  firstRows?(layer: ResolvedLayer, sort: Sort, abort: AbortSignal): Promise<Provider>;
  /** All the matching rows with all their columns, for a download. Rejects with the reason if they cannot be had. */
  matchingRows(outcome: () => Outcome): Promise<[Table, Selection]>;

  status(outcome: Outcome): Status;
  /** `plan` gives that of the rows that are in the page. */
  explain(outcome: Outcome, plan: () => string, analyze: boolean): string;
  dispose(): void;
}

/** A source whose rows stay in an engine. It gives none itself, and each view gets a provider from it. */
export interface EngineSource extends Source {
  /** A promise, because the provider's code loads on demand. */
  connect(): Promise<Provider>;
}

export const isEngineSource = (source: Source): source is EngineSource => 'connect' in source;
