import type {Column} from '../columns/column.js';
import {Table} from '../columns/table.js';
import type {Source} from './source.js';

/** Whole columns for the panels. They are asked for one at a time, and only once the picture has all of its own. */
export class Shelf {
  readonly #whole = new WeakMap<Source, Map<string, Column>>();
  #waiting: (() => boolean)[] = [];

  constructor(private readonly state: () => {source: Source; loading: boolean}) {}

  /** Undefined until it has arrived. The source's listeners hear when it is worth asking again. */
  column(name: string): Column | undefined {
    const {source, loading} = this.state();
    const known = this.#whole.get(source) ?? new Map<string, Column>();
    this.#whole.set(source, known);
    if (known.get(name)?.length === source.numRows) return known.get(name);
    if (loading) return undefined;
    const {exact} = source.load({exact: [name], drawn: []});
    if (exact.numRows < source.numRows) return undefined;
    known.set(name, exact.column(name));
    return known.get(name);
  }

  /** Those of the columns that have arrived, up to the first that has not. */
  columns(names: readonly string[]): Column[] {
    const columns: Column[] = [];
    for (const name of names) {
      const column = this.column(name);
      if (!column) break;
      columns.push(column);
    }
    return columns;
  }

  /** Rejects if the data is replaced first. */
  table(names: readonly string[]): Promise<Table> {
    const {source} = this.state();
    return new Promise((resolve, reject) => {
      const settled = (): boolean => {
        if (this.state().source !== source) {
          reject(new Error('The data changed before its columns had loaded.'));
          return true;
        }
        const columns = this.columns(names);
        if (columns.length === names.length) resolve(new Table(columns, source.numRows));
        return columns.length === names.length;
      };
      if (!settled()) this.#waiting.push(settled);
    });
  }

  /** To be called whenever more may have arrived. */
  check(): void {
    this.#waiting = this.#waiting.filter(settled => !settled());
  }
}
