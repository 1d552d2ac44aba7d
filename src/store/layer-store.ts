import type {Table} from '../columns/table.js';
import type {View, Visit} from '../data/provider.js';
import type {Source} from '../data/source.js';
import {DataFrame} from '../frame/data-frame.js';
import {constant} from '../functions/bound.js';
import {type Evaluation, evaluate, type Gpu} from '../gpu/evaluate.js';
import {Encoder, markFor, type Scene} from '../marks/scene.js';
import {explainPlan} from '../plan/explain.js';
import {makePlan} from '../plan/planner.js';
import {Selection} from '../selection/selection.js';
import {type Options, type Settings, settle, withChanges} from '../spec/options.js';
import {librariesLoading} from '../types/on-demand.js';
import {BOOLEAN} from '../types/type.js';

/** What the state needs from a picture. */
export interface Stage {
  /** For marks that are given no colour. */
  color?: string;
  /** No positions are then looked for. */
  drawsNothing?: boolean;
  gpu(): Promise<Gpu>;
  /** Of the latest frame. */
  view?(): View | undefined;
  /** With `preview`, it may draw only part. Resolves to whether it drew all. */
  paint(scene: Scene, mode: 'preview' | 'auto' | 'full'): Promise<boolean>;
}

/** The outcome of one refresh. */
export interface Shown extends Scene {
  data: Source;
  table: Table;
  evaluation: Evaluation;
  /** How many of the kept rows have no position. */
  unplaced: number;
}

/** While rows arrive, all is redone only when they have grown this much, so the total work stays linear. */
const GROWTH = 4;
/** Changes this close together are one gesture. */
export const GESTURE_MS = 150;

const both = (a: Selection, b: Selection): Selection =>
  new Selection(
    a.words.map((word, i) => word & b.words[i]),
    a.length
  );

/** An explorer's state, with no DOM. One refresh runs at a time, and the changes made meanwhile become the next. */
export class Live {
  /** As it was given. */
  data!: Source;
  /** The rows that are filtered here: `data`, unless that stays in an engine. */
  source!: Source;
  /** The dealings with that engine, and the same once their code has loaded. */
  visiting?: Promise<Visit>;
  visit?: Visit;
  /** The latest that were accepted. The picture may be behind them. */
  settings!: Settings;
  shown?: Shown;
  /** From the latest complete refresh that was not overtaken. */
  value?: DataFrame;
  /** How many rows have arrived of all that `settings` needs. */
  loadedRows = 0;
  busy = false;
  /** A failure that no caller was waiting to hear of. */
  failure?: Error;

  readonly #encoder: Encoder;
  #waiting: {resolve(): void; reject(error: unknown): void}[] = [];
  #stale = false;
  #interrupt?: () => void;
  #unsubscribe?: () => void;
  #valueOf?: Shown;
  #disposed = false;

  /** `notify` is called whenever a field may have changed. */
  constructor(
    source: Source,
    options: Options,
    private readonly stage: Stage,
    private readonly notify: () => void
  ) {
    this.#encoder = new Encoder(stage.color);
    this.#adopt(source, settle(source.fields, withChanges({}, options), stage.drawsNothing));
    this.#wake();
  }

  get loading(): boolean {
    return this.loadedRows < this.source.numRows;
  }

  get count(): number | undefined {
    if (this.data.engine) return this.visit?.count(this);
    const shown = this.#valueOf;
    const current = shown?.source === this.source && shown.rows === this.source.numRows;
    return current && !this.loading ? shown.kept.count : undefined;
  }

  /** Throws at once for what can be seen from the schema. Either way, a failed update changes nothing. */
  update(changes: Options, source = this.data): Promise<void> {
    if (this.#disposed) throw new Error('This explorer has been disposed of.');
    this.#adopt(source, settle(source.fields, withChanges(this.settings.options, changes), this.stage.drawsNothing));
    this.failure = undefined;
    const done = new Promise<void>((resolve, reject) => this.#waiting.push({resolve, reject}));
    this.#wake();
    return done;
  }

  /** To be told when the camera has moved, since an engine counts only what is in view. */
  look(): void {
    if (!this.visit || this.busy) return;
    const before = this.visit.progress;
    this.visit.look(this.settings, this.stage.view?.());
    if (!Object.is(before, this.visit.progress)) this.notify();
  }

  explain(analyze: boolean): string {
    const {visit, settings} = this;
    const local = visit && visit.rowsFor(settings) !== this.source ? 'There is no plan yet.' : this.#plan(analyze);
    return visit ? visit.explain(this, local, analyze) : local;
  }

  #plan(analyze: boolean): string {
    const {shown, settings, source} = this;
    if (shown?.settings === settings)
      return explainPlan(shown.evaluation.plan, analyze ? shown.evaluation.analysis : undefined);
    const {exact} = source.load(settings.need);
    if (exact.numRows === 0 && source.numRows > 0) return 'There is no plan yet: the columns are still loading.';
    return explainPlan(makePlan(settings.clause.root, exact.layoutOf, shown?.evaluation.plan.backend ?? 'gpu'));
  }

  /** Updates that are still waiting resolve. */
  dispose(): void {
    this.#disposed = true;
    this.#leave();
    this.#interrupt?.();
    this.shown = undefined;
    for (const {resolve} of this.#waiting.splice(0)) resolve();
  }

  #adopt(source: Source, settings: Settings): void {
    this.settings = settings;
    if (source === this.data) return;
    this.#leave();
    this.data = this.source = source;
    this.loadedRows = 0;
    const wake = (): void => this.#wake();
    this.#unsubscribe = source.subscribe(wake);
    this.visiting = source.engine?.visit(wake, this.notify);
  }

  #leave(): void {
    this.#unsubscribe?.();
    this.visit?.dispose();
    this.visit = undefined;
  }

  #wake(): void {
    this.#stale = true;
    this.#interrupt?.();
    if (this.busy) return;
    this.busy = true;
    queueMicrotask(() => this.#run());
  }

  async #run(): Promise<void> {
    for (let overtaken = false; this.#stale && !this.#disposed; overtaken = true) {
      this.#stale = false;
      const {settings} = this;
      try {
        const done = await (this.visiting ? this.#refreshFromEngine(overtaken) : this.#refresh(overtaken));
        if (done && !this.#stale) for (const {resolve} of this.#waiting.splice(0)) resolve();
      } catch (error) {
        if (settings === this.settings) this.#fail(error as Error);
      }
    }
    this.busy = false;
    if (!this.#disposed) this.notify();
  }

  #fail(error: Error): void {
    const {shown} = this;
    const canGoBack = shown && shown.settings !== this.settings;
    if (!canGoBack || this.#waiting.length === 0) this.failure = error;
    if (canGoBack) this.#adopt(shown.data, shown.settings);
    this.#stale = Boolean(canGoBack);
    for (const {reject} of this.#waiting.splice(0)) reject(error);
  }

  /** Until the engine gives something for these settings, the picture stays as it is. So it does if the engine fails. */
  async #refreshFromEngine(overtaken: boolean): Promise<boolean> {
    const {visiting} = this;
    const visit = await visiting;
    if (!visit || visiting !== this.visiting || this.#disposed) return false;
    this.visit = visit;
    const rows = visit.rowsFor(this.settings);
    this.source = rows ?? this.source;
    const done = rows !== undefined && (await this.#refresh(overtaken));
    if (this.#stale || this.#disposed) return false;
    visit.look(this.settings, this.stage.view?.());
    return visit.failure !== undefined || (done && visit.progress === undefined);
  }

  /** Resolves to whether the count and the full picture are done. */
  async #refresh(overtaken: boolean): Promise<boolean> {
    const {data, source, settings} = this;
    const loaded = source.load(settings.need);
    const table = loaded.exact;
    const rows = table.numRows;
    const complete = rows >= source.numRows;
    const last = this.shown?.source === source ? this.shown : undefined;
    this.loadedRows = rows;
    this.notify();
    const enough = last ? last.rows * (last.settings === settings ? GROWTH : 1) : 0;
    if (!complete && rows < Math.max(1, enough)) return false;

    const libraries = librariesLoading();
    if (libraries) await libraries;
    const {where, params} = settings.options;
    // An engine has applied the slice.
    const slice = source.part ? undefined : settings.options.slice;
    const sameData = last?.rows === rows;
    const reusable =
      last && sameData && last.settings.options.where === where && last.settings.options.params === params;
    // With no rows to test, the clause is not worth compiling.
    const root = source.part?.isOverview ? constant(BOOLEAN, true) : settings.clause.root;
    const isDensity = markFor(source, settings) === 'density';
    const evaluation = reusable ? last.evaluation : await evaluate(root, table, () => this.stage.gpu(), isDensity);
    if (source !== this.source || this.#disposed) return false;

    const selection = reusable
      ? last.selection
      : source.only
        ? both(evaluation.selection, source.only)
        : evaluation.selection;
    const kept = slice ? selection.within(Math.min(slice[0], rows), slice[1]) : selection;
    const encoded = this.#encoder.encode(source, settings, loaded);
    const missing = encoded.marks?.missing;
    const unplaced = missing ? both(kept, missing).count : 0;
    const scene = {source, settings, rows, complete, selection, slice: slice ?? undefined, kept, ...encoded};
    const shown = {...scene, data, table, evaluation, unplaced};
    this.shown = shown;

    const current = complete && settings === this.settings;
    // The picture goes first, since listeners may take their time.
    const mode = !current || (overtaken && sameData) ? 'preview' : sameData ? 'auto' : 'full';
    const painted = this.stage.paint(shown, mode);
    if (current && evaluation.finish) {
      this.notify();
      await painted;
      if (!this.#stale && !this.#disposed) await evaluation.finish();
      if (this.#stale || this.#disposed) return false;
    }
    if (current) this.#publish(shown);
    this.notify();
    if (await painted) return complete;
    if (!complete || (await this.#interrupted())) return false;
    return this.stage.paint(shown, 'full');
  }

  #publish(shown: Shown): void {
    const {table, kept, evaluation, settings, source} = shown;
    const before = this.#valueOf;
    this.#valueOf = shown;
    const same =
      before?.source === source &&
      before.rows === shown.rows &&
      before.table.columns.length === table.columns.length &&
      (['where', 'params', 'slice'] as const).every(name => before.settings.options[name] === settings.options[name]) &&
      before.kept.words.every((word, i) => word === kept.words[i]);
    if (same) return;
    this.value = DataFrame.selected(table, kept, analyze =>
      explainPlan(evaluation.plan, analyze ? evaluation.analysis : undefined)
    );
  }

  /** Waits to see whether a gesture goes on. */
  async #interrupted(): Promise<boolean> {
    if (!this.#stale && !this.#disposed) {
      await new Promise<void>(resolve => {
        this.#interrupt = resolve;
        setTimeout(resolve, GESTURE_MS);
      });
    }
    return this.#stale || this.#disposed;
  }
}
