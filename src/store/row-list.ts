import {signal, untracked} from '@preact/signals-core';
import {inSlices} from '../cpu/work.js';
import type {Provider} from '../data/provider.js';
import {RowOrder, type Sort} from '../data/row-order.js';
import type {Rows} from '../data/rows.js';
import {commas} from '../data/status-text.js';
import type {Selection} from '../selection/selection.js';
import {Scheduler} from '../signals/scheduler.js';
import {GESTURE_MS, sleep, track, until, watch} from '../signals/waiting.js';
import {lastOf} from '../types/same.js';
import type {LayerStore} from './layer-store.js';
import type {FilterResult} from './result.js';

/** How many rows a table shows at once. */
export const SCREENFUL = 8;

/** The matching rows in some order. */
interface Listing {
  table: Pick<Provider, 'columns'>;
  rows: Rows;
  count: number;
  /** Why these are not all that match. */
  note?: string;
  /** The rows whose ranks are in `[from, to)`. */
  between(from: number, to: number): Promise<number[]>;
}

/** What a table shows. `first` is the rank of the first of the `shown` rows. */
export type Screenful = Omit<Listing, 'between'> & {first: number; shown: number[]};

function keptBetween(kept: Selection, from: number, to: number): number[] {
  const rows: number[] = [];
  for (let row = kept.positionOf(from); rows.length < to - from; row++) if (kept.has(row)) rows.push(row);
  return rows;
}

/** A screenful of a layer's matching rows, as they are scrolled and sorted. */
export class RowList {
  readonly sort = signal<Sort | undefined>(undefined);
  /** The rank of the top row. It may lie between two. */
  readonly first = signal(0);
  readonly screenful = signal<Screenful | undefined>(undefined);
  readonly failure = signal<Error | undefined>(undefined);
  readonly #listing = signal<Listing | undefined>(undefined);
  readonly #sorting = new Scheduler(error => {
    this.failure.value = error;
  });
  readonly #scrolling = new Scheduler();
  /** Rows that an engine has sorted for this list alone. */
  #fetched?: Provider;

  constructor(
    private readonly store: LayerStore,
    lifetime: AbortSignal
  ) {
    const onlyIfNew = lastOf<void>();
    watch(lifetime, () => {
      const {provider, outcome} = store;
      const sort = this.sort.value;
      const result = [store.result.value].find(each => each?.rows.isComplete && provider.isCurrent(each.rows));
      const note = provider.shortfall(outcome);
      track(provider.revision);
      // What an engine sorts does not depend on which rows the picture holds.
      const from = sort && note ? [store.layer] : [result?.kept, note];
      untracked(() => onlyIfNew([provider, sort, ...from], () => this.#list(provider, result, sort, note)));
    });
    watch(lifetime, () => {
      const [listing, top] = [this.#listing.value, Math.round(this.first.value)];
      this.#scrolling.run(async () => {
        const first = Math.max(0, Math.min(top, (listing?.count ?? 0) - SCREENFUL));
        const shown = await listing?.between(first, Math.min(listing.count, first + SCREENFUL));
        this.screenful.value = listing && shown && {...listing, first, shown};
      });
    });
    lifetime.addEventListener('abort', () => {
      this.#sorting.cancel();
      this.#fetched?.dispose();
    });
  }

  /** A signal's value. */
  get isBusy(): boolean {
    return this.#sorting.busy.value || this.#scrolling.busy.value;
  }

  /** Each click on a column's name takes the next of these: ascending, descending, and the table's own order. */
  cycleSort(column: string): void {
    const now = this.sort.peek();
    const isOn = now?.column === column;
    this.sort.value = isOn && now.descending ? undefined : {column, descending: isOn};
  }

  #list(provider: Provider, result: FilterResult | undefined, sort: Sort | undefined, note: string | undefined): void {
    this.#sorting.run(async (abort, wasQueued) => {
      if (sort && wasQueued) await sleep(GESTURE_MS, abort);
      const listing =
        sort && note
          ? await this.#inEngine(provider, sort, abort)
          : result && {...(await this.#inPage(provider, result, sort, abort)), note};
      abort.throwIfAborted();
      this.failure.value = undefined;
      this.#listing.value = listing;
    });
  }

  async #inPage(
    table: Provider,
    {rows, kept}: FilterResult,
    sort: Sort | undefined,
    abort: AbortSignal
  ): Promise<Listing> {
    const listing = {table, rows, count: kept.count};
    if (!sort) return {...listing, between: async (from, to) => keptBetween(kept, from, to)};
    const column = await until(() => table.columns([sort.column])[0], abort);
    const order = await inSlices(RowOrder.of(column, kept, sort.descending));
    return {...listing, between: (from, to) => inSlices(order.between(from, to))};
  }

  async #inEngine(provider: Provider, sort: Sort, abort: AbortSignal): Promise<Listing | undefined> {
    const {layer} = this.store;
    const table = await provider.firstRows?.(layer, sort, abort);
    this.#fetched?.dispose();
    this.#fetched = table;
    if (!table) return undefined;
    const rows = await until(() => {
      track(table.revision);
      return [untracked(() => table.rows(layer))].find(each => each?.isComplete);
    }, abort);
    const count = rows.exact.numRows;
    return {
      table,
      rows: {...rows, whole: this.store.result.peek()?.rows.whole},
      count,
      note: `These are the first ${commas(count)} matching rows in this order.`,
      between: async (from, to) => Array.from({length: to - from}, (_, i) => from + i)
    };
  }
}
