import type {Table} from '../columns/table.js';
import type {Selection} from '../selection/selection.js';
import type {Need} from '../spec/fields.js';
import type {PositionOptions} from '../spec/positions.js';
import type {Field} from '../types/type.js';

export type {Need};

/** The first rows of some columns. A column that has not grown is the same `Column` object as before. */
export interface Loaded {
  /** Holds at least `Need.exact`. */
  exact: Table;
  /** Holds at least `Need.drawn`, with as many rows as `exact`. */
  drawn: Table;
}

/** Where an explorer's rows come from: a table in the page, or a kernel that sends columns when asked. */
export interface Source {
  readonly fields: readonly Field[];
  /** Of the whole table, loaded or not. It grows when rows are appended. */
  readonly numRows: number;
  /** How many it had before any were appended. Scales are fitted to those. By default, as many as when first seen. */
  readonly firstRows?: number;
  /** If given, the other rows are left out, as those of a filtered DataFrame are. */
  readonly only?: Selection;
  /** Its columns are not known, as for a promise or an empty array. Options are checked when other data replaces it. */
  readonly hasNoSchema?: boolean;
  /** The variable that holds the data in a notebook's kernel. */
  readonly variable?: string;
  /** Why nothing is arriving, in words for the user. */
  readonly stalled?: string;
  /** The same rows, with the geometry that these options call for. A kernel's source has been given that already. */
  placedBy?(options: PositionOptions): Source;
  /** Starts fetching whatever of `need` is missing, and gives the rows that all of it has so far. */
  load(need: Need): Loaded;
  /** The least and greatest finite value of a column as drawn, if that is known before it has loaded. */
  extent?(name: string): [number, number] | undefined;
  /** `listener` is called when more has loaded, or `numRows` or `stalled` has changed. Returns the way to stop. */
  subscribe(listener: () => void): () => void;
}

export function tableSource(table: Table, only?: Selection): Source {
  return {
    only,
    fields: table.fields,
    numRows: table.numRows,
    load: () => ({exact: table, drawn: table}),
    subscribe: () => () => {}
  };
}
