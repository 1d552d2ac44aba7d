// When the user reaches for a control, has the engine divide all that the view shows by the control's stops. The page
// then answers each move itself.
import {signal} from '@preact/signals-core';
import {Table} from '../../../src/columns/table.js';
import {inSlices} from '../../../src/cpu/work.js';
import type {Reach} from '../../../src/data/provider.js';
import {commas} from '../../../src/data/status-text.js';
import {format} from '../../../src/dialect/format.js';
import {sleep, until} from '../../../src/signals/waiting.js';
import type {ResolvedLayer} from '../../../src/spec/resolve.js';
import {librariesLoading} from '../../../src/types/on-demand.js';
import type {Field} from '../../../src/types/type.js';
import {type EngineTable, openQuery} from './client.js';
import {codesOf} from './questions.js';
import {StepCounts} from './step-counts.js';
import {StepFigures} from './step-figures.js';
import {Dimension, type Split, type Steps} from './steps.js';
import {COUNT, type Columns, questionOf, type Topic} from './topics.js';

/** An answer may have this many values in all its columns. */
const MOST_VALUES = 16_000_000;
/** What one aggregate may take in the page, and what all may. Past that, those that were longest unused go. */
const [MOST_BYTES, KEPT_BYTES] = [160 << 20, 256 << 20];
const KEPT_AGGREGATES = 200;
/** Lets the query for a move start before the one that prepares for the next. */
const PAUSE_MS = 10;

/** What a view shows now. */
export interface Showing {
  layer: ResolvedLayer;
  /** Those that a move would have to ask for, the most wanted first. */
  topics(split: Split): Topic[];
}

interface Task {
  topic: Topic;
  steps: Steps;
  /** As in `Split`. */
  rest: string;
}

/** It has an `aggregate`, or else a `problem`, and is then kept so that it is not tried again. */
interface Prepared extends Task {
  aggregate?: StepCounts | StepFigures;
  problem?: string;
}

function answers({steps, rest}: Task, layer: ResolvedLayer): boolean {
  const split = steps.dimension.split(layer);
  return split.rest === rest && steps.has(split.edges);
}

/** Any count by cell or by bin has every row, so it gives their number too. */
const isAbout = ({topic, aggregate}: Prepared, {key}: Topic): boolean =>
  topic.key === key || (key === COUNT.key && aggregate instanceof StepCounts);

/** How many subjects the question has figures of. Undefined if it is answered by counts. */
const subjectsOf = ({question}: Topic): number | undefined =>
  question.kind === 'groups' ? question.subjects.length : question.kind === 'stats' ? 1 : undefined;

export class Preparer {
  /** Changes when an aggregate has been prepared, or found too large. */
  readonly revision = signal(0);
  /** The latest to be used is last. */
  #prepared: Prepared[] = [];
  #dimension?: Dimension;
  /** The control that the user is at, until all is prepared for it. */
  #reach?: Reach;
  /** It may still be waiting for its turn. */
  #running?: {task: Task; stop: AbortController};
  #isWorking = false;

  constructor(
    private readonly table: EngineTable,
    private readonly fields: readonly Field[],
    private readonly showing: () => Showing | undefined,
    private readonly lifetime: AbortSignal
  ) {}

  reach(reach: Reach): void {
    if (this.table.runsAlone) return;
    if (reach.subject.key !== this.#dimension?.key) {
      this.#running?.stop.abort();
      this.#dimension = new Dimension(reach.subject, this.fields);
    }
    this.#reach = reach;
    if (!this.#isWorking) this.#work().catch(error => this.lifetime.aborted || reportError(error));
  }

  /** Stops preparing what the view no longer shows, until the user reaches for a control again. */
  review(): void {
    const showing = this.#running && this.showing();
    if (!this.#running || !showing || librariesLoading()) return;
    const {task, stop} = this.#running;
    const split = task.steps.dimension.split(showing.layer);
    if (split.rest === task.rest && showing.topics(split).some(({key}) => key === task.topic.key)) return;
    if (task.steps.dimension === this.#dimension) this.#reach = undefined;
    stop.abort();
  }

  /** The answer for the layer, if it has been prepared. That of `COUNT` has the form of a histogram's. */
  read(topic: Topic, layer: ResolvedLayer): Columns | undefined {
    if (librariesLoading()) return undefined;
    const found = this.#prepared.findLast(each => each.aggregate && isAbout(each, topic) && answers(each, layer));
    if (!found) return undefined;
    this.#prepared = [...this.#prepared.filter(each => each !== found), found];
    return found.aggregate?.read(found.steps.kept(found.steps.dimension.split(layer)));
  }

  /** Whether the layer is a move of the control for which something is being prepared. */
  isPreparing(layer: ResolvedLayer): boolean {
    return this.#running !== undefined && !librariesLoading() && answers(this.#running.task, layer);
  }

  /** Lines for the plan. */
  explain(layer: ResolvedLayer): string[] {
    const current = this.#prepared.filter(({steps, rest}) => steps.dimension.split(layer).rest === rest);
    const lines = current.map(({topic: {question}, steps, problem}) => {
      const what = `${question.kind}${'subject' in question ? ` of ${question.subject}` : ''}`;
      const by = `by ${commas(steps.count)} steps of ${format(steps.dimension.subject.expr)}`;
      return problem ? `Not prepared: ${what} ${by}. ${problem}` : `Prepared in the browser: ${what} ${by}`;
    });
    return [...new Set(lines)].sort();
  }

  dispose(): void {
    this.#prepared = [];
  }

  async #work(): Promise<void> {
    const {lifetime} = this;
    // Each is tried once for one reach, or some that do not fit together would push each other out for ever.
    const done: Prepared[] = [];
    this.#isWorking = true;
    try {
      await sleep(PAUSE_MS, lifetime);
      while (!lifetime.aborted) {
        await librariesLoading();
        const showing = this.showing();
        const task = showing && this.#missing(showing, [...this.#prepared, ...done]);
        if (!task) return;
        const stop = new AbortController();
        this.#running = {task, stop};
        const prepared = await this.#prepare(task, showing.layer, stop).catch(
          (error): Prepared => ({...task, problem: error.message})
        );
        this.#running = undefined;
        if (stop.signal.aborted || lifetime.aborted) continue;
        done.push(task);
        this.#keep(prepared);
      }
    } finally {
      [this.#isWorking, this.#reach] = [false, undefined];
    }
  }

  #missing({layer, topics}: Showing, tried: readonly Prepared[]): Task | undefined {
    const [reach, dimension] = [this.#reach, this.#dimension];
    const steps = reach && dimension?.stepsFor(reach, layer);
    if (!reach || !steps) return undefined;
    const split = steps.dimension.split(layer);
    const alike = tried.filter(
      each =>
        each.steps.dimension.key === steps.dimension.key && each.rest === split.rest && each.steps.has(steps.edges)
    );
    const changesWithMoves = ({question}: Topic): boolean => {
      const params = {...question.params, ...('placing' in question && question.placing?.params)};
      return reach.names.some(name => Object.hasOwn(params, name));
    };
    const topic = topics(split).find(each => !changesWithMoves(each) && !alike.some(other => isAbout(other, each)));
    return topic && {topic, steps, rest: split.rest};
  }

  async #prepare(task: Task, layer: ResolvedLayer, stop: AbortController): Promise<Prepared> {
    const {table, lifetime} = this;
    const {topic, steps} = task;
    const subjects = subjectsOf(topic);
    const most = Math.floor(MOST_VALUES / (subjects === undefined ? 2 : 5 + 4 * subjects));
    const question = {...questionOf(topic, layer), steps: steps.asked(most)};
    const signal = AbortSignal.any([stop.signal, lifetime]);
    await until(() => table.precedence.waiting.value === 0, signal);
    table.precedence.giveWay = () => stop.abort();
    const {header, bytes, forget} = await openQuery(table, question, {signal, urgency: 'background'});
    forget();
    const tooLarge = {...task, problem: 'It is too large to hold.'};
    if (header.isTooLarge) return tooLarge;
    const {columns} = Table.from(bytes);
    const shape = {
      codes: codesOf(topic.question),
      steps: steps.count,
      rows: table.manifest.rows,
      mostBytes: MOST_BYTES
    };
    const aggregate = await (subjects === undefined
      ? inSlices(StepCounts.from(columns, shape))
      : inSlices(StepFigures.from(columns, subjects, steps.count)));
    return aggregate && aggregate.bytes <= MOST_BYTES ? {...task, aggregate} : tooLarge;
  }

  #keep(prepared: Prepared): void {
    let bytes = 0;
    const fitting = [prepared, ...this.#prepared.toReversed()].filter(({aggregate}, age) => {
      bytes += aggregate?.bytes ?? 0;
      return bytes <= KEPT_BYTES && age < KEPT_AGGREGATES;
    });
    this.#prepared = fitting.reverse();
    this.revision.value = this.revision.peek() + 1;
  }
}
