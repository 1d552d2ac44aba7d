// The counts and figures behind the column charts, where the engine has to make them.
import {type ColumnKeys, type Counts, limitsOf} from '../../../src/data/aggregate.js';
import type {Stats} from '../../../src/data/column-stats.js';
import {format} from '../../../src/dialect/format.js';
import {col} from '../../../src/predicate/expr.js';
import type {ResolvedLayer} from '../../../src/spec/resolve.js';
import type {Answers} from './answers.js';
import {type Columns, type Topic, topicOf} from './topics.js';

const topics = new WeakMap<ColumnKeys, Topic>();

export function barsTopic(keys: ColumnKeys): Topic {
  const subject = format(col(keys.column));
  const topic =
    topics.get(keys) ??
    topicOf(
      keys.kind === 'ranges'
        ? {kind: 'histogram', subject, limits: limitsOf(keys)}
        : {kind: 'tally', subject, values: keys.values}
    );
  topics.set(keys, topic);
  return topic;
}

export const statsTopic = (column: string): Topic => topicOf({kind: 'stats', subject: format(col(column))});

export function statsFrom(columns: Columns): Stats {
  const [, present, sum, least, greatest] = columns.map(column => Number(column[0]));
  return present > 0 ? [least, sum / present, greatest] : [];
}

/** Counts for the rows that one layer keeps, or for all. They are asked for in turn, so as not to swamp the engine. */
export class ColumnCounts {
  readonly #stop = new AbortController();
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly answers: Answers,
    private readonly layer?: ResolvedLayer
  ) {}

  /** Undefined if they were stopped. */
  async count(keys: ColumnKeys): Promise<Counts | undefined> {
    const topic = barsTopic(keys);
    try {
      const [codes, totals] = (this.answers.known(topic, this.layer) ?? (await this.#inTurn(topic))) as number[][];
      const counts = new Float64Array(256);
      for (const [i, code] of codes.entries()) counts[code] = totals[i];
      return counts;
    } catch (error) {
      if (this.#stop.signal.aborted) return undefined;
      throw error;
    }
  }

  stop(): void {
    this.#stop.abort();
  }

  #inTurn(topic: Topic): Promise<Columns> {
    const counting = this.#queue.then(() => this.answers.ask(topic, this.layer, this.#stop, true));
    this.#queue = counting.catch(() => {});
    return counting;
  }
}
