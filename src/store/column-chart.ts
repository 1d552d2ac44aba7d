import {computed, effect, type ReadonlySignal, signal, untracked} from '@preact/signals-core';
import {type Aggregate, type ColumnKeys, type Counts, rangesFor, valuesFor} from '../data/aggregate.js';
import type {Stats} from '../data/column-stats.js';
import type {Provider, Reach} from '../data/provider.js';
import {col, type Scalar} from '../predicate/expr.js';
import {scalarAt} from '../scales/literals.js';
import {Scheduler} from '../signals/scheduler.js';
import {GESTURE_MS, sleep, track, watch} from '../signals/waiting.js';
import {subjectOf} from '../spec/channels.js';
import {isContinuous} from '../spec/positions.js';
import {same} from '../types/same.js';
import type {Field} from '../types/type.js';
import type {LayerStore} from './layer-store.js';
import {openEnd, stepOf} from './ranges.js';

/** The keys of a column's chart: a histogram's bins, or the commonest values. */
export async function chartKeys({source, summaries}: Provider, name: string): Promise<ColumnKeys> {
  const subject = subjectOf(col(name), source.fields);
  return isContinuous(subject.type)
    ? rangesFor(name, await summaries.spread(subject))
    : valuesFor(name, await summaries.categories(subject), subject.type);
}

/** The values that a chart offers. A histogram's are its edges, and where it puts a parameter at an open end. */
function stopsOn(keys: ColumnKeys): Scalar[] {
  if (keys.kind === 'values') return keys.values;
  const {type, extent} = keys.spread;
  const ends = [0, 1].flatMap(side => [false, true].map(isStrict => openEnd({side, isStrict}, type, extent)));
  return [...keys.edges, ...ends.flatMap(end => [end, end + stepOf(type)])].map(place => scalarAt(place, type));
}

/** A chart, as a control that the user is about to move. */
export const reachFor = (keys: ColumnKeys, fields: readonly Field[]): Reach => ({
  subject: subjectOf(col(keys.column), fields),
  names: [],
  stops: () => stopsOn(keys),
  isBrush: true
});

/** One column's counts, of all the rows and of the matching ones. It works only while it `isInView`. */
export class ColumnChart {
  readonly isInView = signal(false);
  readonly all = signal<Aggregate<ColumnKeys> | undefined>(undefined);
  readonly matching = signal<Counts | undefined>(undefined);
  /** Of the matching rows, for a column of numbers or times. They follow the counts, once a gesture has ended. */
  readonly stats = signal<Stats | undefined>(undefined);
  readonly failure = signal<Error | undefined>(undefined);
  readonly #counting = new Scheduler();
  readonly #measuring = new Scheduler(error => {
    this.failure.value = error;
  });
  readonly isBusy = computed(() => this.#counting.busy.value || this.#measuring.busy.value);
  /** What `all` and `matching` were counted from, and the options with which that last failed. */
  #allOf?: unknown[];
  #matchingOf?: unknown;
  #failedWith?: unknown;

  /** A chart that has `ownKeys` follows them, and has no `stats`. */
  constructor(
    private readonly store: LayerStore,
    private readonly name: string,
    lifetime: AbortSignal,
    private readonly ownKeys?: ReadonlySignal<ColumnKeys>
  ) {
    watch(lifetime, () => {
      if (!this.isInView.value) return;
      track(store.result, store.status, store.provider.revision, ...(ownKeys ? [ownKeys] : []));
      // A count that is overtaken is finished and shown, so that the chart keeps moving during a drag.
      untracked(() => this.#counting.run(() => this.#count()));
    });
    const stopShowing = effect(() => {
      const keys = this.isInView.value ? this.all.value?.keys : undefined;
      return keys && store.provider.showChart?.(keys, keys.kind === 'ranges' && !ownKeys);
    });
    lifetime.addEventListener('abort', () => {
      stopShowing();
      this.#counting.cancel();
      this.#measuring.cancel();
    });
  }

  async #count(): Promise<void> {
    const {provider, layer, result} = this.store;
    if (layer === this.#failedWith) return;
    try {
      const keys = this.ownKeys?.peek();
      const data = [provider, provider.source.numRows, keys];
      if (!same(data, this.#allOf)) {
        const all = await provider.aggregate(keys ?? (await chartKeys(provider, this.name)));
        if (!all) return;
        [this.all.value, this.matching.value, this.failure.value] = [all, undefined, undefined];
        [this.#allOf, this.#matchingOf] = [data, undefined];
      }
      const [matches, all] = [result.peek(), this.all.peek()];
      if (!matches || !all || matches.kept === this.#matchingOf) return;
      const matching = await provider.aggregate(all.keys, matches);
      if (!matching) return;
      [this.matching.value, this.#matchingOf, this.stats.value] = [matching.counts, matches.kept, undefined];
      if (all.keys.kind === 'ranges' && !keys)
        this.#measuring.run(async abort => {
          await sleep(GESTURE_MS, abort);
          const stats = await provider.stats(this.name, matches, abort);
          if (!abort.aborted) this.stats.value = stats;
        });
    } catch (error) {
      if (provider !== this.store.provider) return;
      [this.failure.value, this.#failedWith, this.#allOf] = [error as Error, layer, undefined];
    }
  }
}
