// Where a view gets its aggregates: from what has been prepared, from an earlier answer, or last from the engine.
import {sum} from 'd3-array';
import {GESTURE_MS, sleep, track, until} from '../../../src/signals/waiting.js';
import type {ResolvedLayer} from '../../../src/spec/resolve.js';
import {ask, type EngineTable, type QueryControl} from './client.js';
import {filterKey} from './extract.js';
import type {Preparer} from './preparer.js';
import {type Columns, questionOf, type Topic} from './topics.js';

/** Past this many values, the answers that were longest unused go. A key's characters count too. */
const KEPT_VALUES = 8_000_000;

const keyOf = (topic: Topic, layer?: ResolvedLayer): string => `${topic.key} ${layer ? filterKey(layer) : ''}`;
const sizeOf = (key: string, columns: Columns): number => key.length + sum(columns, ({length}) => length);

/** Each answer is for the rows that a layer keeps, or with no layer for all the rows. */
export class Answers {
  /** The latest to be used is last. */
  readonly #earlier = new Map<string, Columns>();
  #values = 0;

  constructor(
    private readonly table: EngineTable,
    readonly preparer: Preparer
  ) {}

  /** Undefined if the engine would have to be asked. */
  known(topic: Topic, layer?: ResolvedLayer): Columns | undefined {
    return this.earlier(topic, layer) ?? (layer && this.preparer.read(topic, layer));
  }

  /** What the engine gave when it was asked just this. */
  earlier(topic: Topic, layer?: ResolvedLayer): Columns | undefined {
    const key = keyOf(topic, layer);
    const columns = this.#earlier.get(key);
    if (columns) this.keep(topic, layer, columns);
    return columns;
  }

  /** With `mayWait`, a query that is about to be prepared first waits to see whether the gesture goes on. */
  async ask(topic: Topic, layer: ResolvedLayer | undefined, control: QueryControl, mayWait = false): Promise<Columns> {
    const known = this.known(topic, layer);
    if (known) return known;
    this.preparer.review();
    const isRacing = layer !== undefined && this.preparer.isPreparing(layer);
    const won = new AbortController();
    const signal = AbortSignal.any([control.signal, won.signal]);
    const asking = async (): Promise<Columns> => {
      if (isRacing && mayWait) await sleep(GESTURE_MS, signal);
      const urgency = isRacing ? 'racing' : 'needed';
      const columns = await ask<unknown>(this.table, questionOf(topic, layer), {...control, signal, urgency});
      this.keep(topic, layer, columns);
      return columns;
    };
    const prepared = (): Columns | undefined => {
      track(this.preparer.revision);
      return layer && this.preparer.read(topic, layer);
    };
    try {
      return await Promise.race([asking(), until(prepared, signal)]);
    } finally {
      won.abort();
    }
  }

  keep(topic: Topic, layer: ResolvedLayer | undefined, columns: Columns): void {
    const key = keyOf(topic, layer);
    this.#drop(key);
    this.#earlier.set(key, columns);
    this.#values += sizeOf(key, columns);
    for (const oldest of this.#earlier.keys()) {
      if (this.#values <= KEPT_VALUES) break;
      this.#drop(oldest);
    }
  }

  dispose(): void {
    this.#earlier.clear();
    this.preparer.dispose();
  }

  #drop(key: string): void {
    const columns = this.#earlier.get(key);
    if (columns) this.#values -= sizeOf(key, columns);
    this.#earlier.delete(key);
  }
}
