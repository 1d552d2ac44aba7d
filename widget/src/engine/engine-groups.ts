// The groups that a view's mark draws, where an engine has to make them.
import type {Groups} from '../../../src/data/groups/groups.js';
import type {GroupQuery} from '../../../src/data/provider.js';
import type {Shapes} from '../../../src/geometry/shapes.js';
import {GESTURE_MS, sleep} from '../../../src/signals/waiting.js';
import {reducersIn} from '../../../src/spec/measures.js';
import type {ResolvedLayer} from '../../../src/spec/resolve.js';
import {once} from '../../../src/types/on-demand.js';
import type {Answers} from './answers.js';
import {filterKey} from './extract.js';
import type {Placing} from './questions.js';
import {type Topic, topicOf} from './topics.js';

const loadGrouping = once(() => import('./grouping.js'));

/** A question names only the layer that has the regions, whose data may be replaced. */
const versions = new WeakMap<Shapes, number>();
let nextVersion = 0;

export class EngineGroups {
  /** The latest that was wanted. */
  topic?: Topic;
  #last?: {key: string; groups: Groups};
  #wasOvertaken = false;

  constructor(private readonly answers: Answers) {}

  /** A query that overtakes another first waits to see whether the gesture goes on. */
  async groups(
    {keys, regions}: GroupQuery,
    placing: Placing,
    layer: ResolvedLayer,
    signal: AbortSignal
  ): Promise<Groups> {
    const {groupsFrom, groupsQuestion} = await loadGrouping();
    const reducers = reducersIn(layer.values);
    if (regions && !versions.has(regions)) versions.set(regions, nextVersion++);
    const topic = topicOf(groupsQuestion(keys, reducers, placing), regions && versions.get(regions));
    this.topic = topic;
    const key = JSON.stringify([topic.key, filterKey(layer), reducers.map(({name}) => name)]);
    if (this.#last?.key === key) return this.#last.groups;
    let answer = this.answers.known(topic, layer);
    if (!answer) {
      if (this.#wasOvertaken) await sleep(GESTURE_MS, signal);
      this.#wasOvertaken = true;
      answer = await this.answers.ask(topic, layer, {signal});
    }
    this.#wasOvertaken = false;
    this.#last = {key, groups: groupsFrom(answer, keys, reducers)};
    return this.#last.groups;
  }
}
