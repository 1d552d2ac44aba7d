import {signal} from '@preact/signals-core';
import type {Column} from '../columns/column.js';
import {Table} from '../columns/table.js';
import {track, until} from '../signals/waiting.js';
import type {Need} from '../spec/fields.js';
import type {Loaded, Source} from './source.js';

/** Loads a source's columns: first those that the picture needs, and then whole ones for the panels, one at a time. */
export class ColumnLoader {
  /** Goes up whenever the source says that something has changed. */
  readonly revision = signal(0);
  /** How many rows have arrived of all that the picture needs. */
  readonly loadedRows = signal(0);
  readonly #whole = new Map<string, Column>();
  readonly #lifetime = new AbortController();
  readonly #unsubscribe: () => void;

  constructor(readonly source: Source) {
    this.#unsubscribe = source.subscribe(() => {
      this.revision.value = this.revision.peek() + 1;
    });
  }

  /** A signal's value. */
  get numRows(): number {
    track(this.revision);
    return this.source.numRows;
  }

  /** A signal's value. */
  get isLoading(): boolean {
    return this.loadedRows.value < this.numRows;
  }

  forPicture(need: Need): Loaded {
    const loaded = this.source.load(need);
    this.loadedRows.value = loaded.exact.numRows;
    return loaded;
  }

  /** Those of the columns that have arrived, up to the first that has not. */
  columns(names: readonly string[], paths?: Need['paths']): Column[] {
    const columns: Column[] = [];
    for (const name of names) {
      const column = this.#column(name, paths);
      if (!column) break;
      columns.push(column);
    }
    return columns;
  }

  /** Rejects if the data is replaced first. */
  table(names: readonly string[], paths?: Need['paths']): Promise<Table> {
    return until(() => {
      const columns = this.columns(names, paths);
      return columns.length === names.length && new Table(columns, this.numRows);
    }, this.#lifetime.signal);
  }

  dispose(): void {
    this.#unsubscribe();
    this.#lifetime.abort(new Error('The data changed before its columns had loaded.'));
  }

  #column(name: string, all?: Need['paths']): Column | undefined {
    const {numRows} = this;
    const paths = all?.filter(([column]) => column === name);
    const key = paths?.some(path => path.length > 1) ? JSON.stringify(paths) : JSON.stringify(name);
    if (this.#whole.get(key)?.length !== numRows) {
      if (this.isLoading) return undefined;
      const {exact} = this.source.load({exact: [name], paths, drawn: []});
      if (exact.numRows < numRows) return undefined;
      this.#whole.set(key, exact.column(name));
    }
    return this.#whole.get(key);
  }
}
