import {signal, untracked} from '@preact/signals-core';
import {type Aggregate, type ColumnKeys, type Counts, rangesFor, valuesFor} from '../data/aggregate.js';
import type {Provider} from '../data/provider.js';
import {col} from '../predicate/expr.js';
import {Scheduler} from '../signals/scheduler.js';
import {track, watch} from '../signals/waiting.js';
import {subjectOf} from '../spec/channels.js';
import {isContinuous} from '../spec/positions.js';
import {same} from '../types/same.js';
import type {LayerStore} from './layer-store.js';

/** The keys of a column's chart: a histogram's bins, or the commonest values. */
export async function chartKeys({source, summaries}: Provider, name: string): Promise<ColumnKeys> {
  const subject = subjectOf(col(name), source.fields);
  return isContinuous(subject.type)
    ? rangesFor(name, await summaries.spread(subject))
    : valuesFor(name, await summaries.categories(subject), subject.type);
}

/** One column's counts, of all the rows and of the matching ones. It works only while it `isInView`. */
export class ColumnChart {
  readonly isInView = signal(false);
  readonly all = signal<Aggregate<ColumnKeys> | undefined>(undefined);
  readonly matching = signal<Counts | undefined>(undefined);
  readonly failure = signal<Error | undefined>(undefined);
  readonly #counting = new Scheduler();
  readonly isBusy = this.#counting.busy;
  /** What `all` and `matching` were counted from, and the options with which that last failed. */
  #allOf?: unknown[];
  #matchingOf?: unknown;
  #failedWith?: unknown;

  constructor(
    private readonly store: LayerStore,
    private readonly name: string,
    lifetime: AbortSignal
  ) {
    watch(lifetime, () => {
      if (!this.isInView.value) return;
      track(store.result, store.status, store.provider.revision);
      // A count that is overtaken is finished and shown, so that the chart keeps moving during a drag.
      untracked(() => this.#counting.run(() => this.#count()));
    });
    lifetime.addEventListener('abort', () => this.#counting.cancel());
  }

  async #count(): Promise<void> {
    const {provider, layer, result} = this.store;
    if (layer === this.#failedWith) return;
    try {
      const data = [provider, provider.source.numRows];
      if (!same(data, this.#allOf)) {
        const all = await provider.aggregate(await chartKeys(provider, this.name));
        if (!all) return;
        [this.all.value, this.matching.value, this.failure.value] = [all, undefined, undefined];
        [this.#allOf, this.#matchingOf] = [data, undefined];
      }
      const [matches, all] = [result.peek(), this.all.peek()];
      if (!matches || !all || matches.kept === this.#matchingOf) return;
      const matching = await provider.aggregate(all.keys, matches);
      if (matching) [this.matching.value, this.#matchingOf] = [matching.counts, matches.kept];
    } catch (error) {
      if (provider !== this.store.provider) return;
      [this.failure.value, this.#failedWith, this.#allOf] = [error as Error, layer, undefined];
    }
  }
}
