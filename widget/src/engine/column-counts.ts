// The counts behind the column charts, where the engine has to make them.
import {type ColumnKeys, type Counts, limitsOf} from '../../../src/data/aggregate.js';
import {format} from '../../../src/dialect/format.js';
import {col} from '../../../src/predicate/expr.js';
import {ask, type EngineTable} from './client.js';
import type {RowFilter} from './questions.js';
import {remembered} from './summaries.js';

/** Counts for one filter. Each is asked for once, and one at a time, so that many charts do not swamp the engine. */
export class ColumnCounts {
  readonly #known = new Map<string, Promise<Counts>>();
  readonly #stop = new AbortController();
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly table: EngineTable,
    private readonly filter: RowFilter
  ) {}

  /** Undefined if they were stopped. */
  async count(keys: ColumnKeys): Promise<Counts | undefined> {
    try {
      return await remembered(this.#known, `${keys.column} ${keys.kind === 'ranges' ? keys.edges : ''}`, () => {
        const counting = this.#queue.then(() => this.#ask(keys));
        this.#queue = counting.catch(() => {});
        return counting;
      });
    } catch (error) {
      if (this.#stop.signal.aborted) return undefined;
      throw error;
    }
  }

  stop(): void {
    this.#stop.abort();
  }

  async #ask(keys: ColumnKeys): Promise<Counts> {
    const bins =
      keys.kind === 'ranges'
        ? ({kind: 'histogram', limits: limitsOf(keys)} as const)
        : ({kind: 'tally', values: keys.values} as const);
    const [codes, totals] = await ask(
      this.table,
      {...this.filter, ...bins, subject: format(col(keys.column))},
      this.#stop
    );
    const counts = new Float64Array(256);
    for (const [i, code] of codes.entries()) counts[code] = totals[i];
    return counts;
  }
}
