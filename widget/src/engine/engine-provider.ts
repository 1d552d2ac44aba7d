// One view of a table that stays in its engine: what it shows, and what it says of where each part ran.

import {inSlices} from '../../../src/cpu/work.js';
import {countCodes} from '../../../src/data/bins.js';
import {gridFor} from '../../../src/data/cells.js';
import type {Tally, View, Visit} from '../../../src/data/provider.js';
import type {Source} from '../../../src/data/source.js';
import type {Category, Spread} from '../../../src/data/summary.js';
import {commas} from '../../../src/dom/elements.js';
import type {Subject} from '../../../src/spec/controls.js';
import type {Settings} from '../../../src/spec/options.js';
import {toSql} from '../../../src/sql/print.js';
import type {Live, Shown} from '../../../src/store/layer-store.js';
import type {Field} from '../../../src/types/type.js';
import type {Workspace} from '../../../src/ui/panel.js';
import type {Counts, Outline} from '../../../src/ui/panels/charts.js';
import {unplacedText} from '../../../src/ui/status.js';
import type {EngineTable} from './client.js';
import {clauseKey, clauseOf} from './extract.js';
import {Pursuit} from './fetch-planner.js';
import {termsOf} from './questions.js';
import {Summaries} from './summaries.js';
import {Tasks} from './tasks.js';

const percent = (share: number): string => (Number.isNaN(share) ? '' : ` ${Math.floor(share * 100)}%`);

export class EngineVisit implements Visit {
  readonly #leaving = new AbortController();
  readonly #tasks: Tasks;
  readonly #pursuit: Pursuit;
  readonly #summaries: Summaries;
  /** Stops the charts' queries for a clause that is no longer in force. */
  #charts = {clause: '', stop: new AbortController()};
  #grid?: string;

  constructor(
    private readonly table: EngineTable,
    wake: () => void,
    notify: () => void
  ) {
    const lasting = {signal: this.#leaving.signal};
    this.#tasks = new Tasks(wake, notify);
    this.#pursuit = new Pursuit(table, lasting, wake);
    this.#summaries = new Summaries(table, lasting);
  }

  get progress(): number | undefined {
    return this.#tasks.progress;
  }

  get failure(): Error | undefined {
    return this.#tasks.failure;
  }

  rowsFor(settings: Settings): Source | undefined {
    return this.#pursuit.holdingFor(settings)?.source;
  }

  look(settings: Settings, view: View | undefined): void {
    if (this.#leaving.signal.aborted) return;
    const grid = view && gridFor(view.camera, view.size);
    const [before, clause] = [this.#grid, clauseKey(settings)];
    this.#grid = JSON.stringify(grid);
    this.#tasks.want(this.#pursuit.next(settings, grid), before !== undefined && before !== this.#grid);
    if (clause === this.#charts.clause) return;
    this.#charts.stop.abort();
    this.#charts = {clause, stop: new AbortController()};
  }

  count(live: Live): number | undefined {
    const {counted} = this.#pursuit;
    const whole = this.#whole(live);
    return whole ? whole.kept.count : counted?.clause === clauseKey(live.settings) ? counted.rows : undefined;
  }

  status(live: Live): string {
    const {name, budget, manifest, wire} = this.table;
    const {held, counted, isTooWide} = this.#pursuit;
    const {progress, failure} = this;
    const count = this.count(live);
    const unplaced = count === undefined ? 0 : ((this.#whole(live) ?? counted)?.unplaced ?? 0);
    let doing = 'Filtering…';
    if (failure) doing = live.shown ? `${name} failed, so this is the last good picture` : `${name} failed`;
    else if (progress !== undefined) doing = `Asking ${name}…${percent(progress)}`;
    else if (live.loading) doing = `Loading rows from ${name}…${percent(live.loadedRows / live.source.numRows)}`;
    else if (held?.source.part?.density) doing = `density by ${name}, until at most ${commas(budget)} in view match`;
    else if (held && !held.extract) doing = `counted by ${name}`;
    else if (held?.extract && this.#current(live)) {
      const here = `${commas(held.source.numRows)} rows`;
      const unit = live.shown?.evaluation.fallback ? 'CPU' : 'GPU';
      doing = held.extract.area
        ? `counted by ${name} · ${here} around the view are here, filtered on the ${unit}`
        : `${here} from ${name} are here, filtered on the ${unit}`;
    }
    return [
      count === undefined ? failure && 'No count' : `${commas(count)} of ${commas(manifest.rows)} rows`,
      unplacedText(unplaced),
      doing,
      isTooWide && 'their other columns come when there are fewer',
      held?.source.stalled ?? wire.stalled
    ]
      .filter(Boolean)
      .join(' · ');
  }

  explain(live: Live, local: string, analyze: boolean): string {
    const {name, budget, manifest} = this.table;
    const {held, ms} = this.#pursuit;
    const {extract, source} = held ?? {};
    const {settings, scope} = extract?.choice ?? {settings: live.settings, scope: {}};
    const {root} = settings.clause;
    const {slice} = settings.options;
    const filters = [
      ...termsOf(root, scope.without).map(term => toSql(term)),
      ...(slice ? [`rows ${commas(slice[0])} to ${commas(slice[1])}`] : []),
      ...(scope.area ? ['around the view'] : [])
    ];
    const cells = source?.part?.density?.cells;
    const counts = cells ? `count, and density on ${cells.join(' x ')} cells` : 'count';
    const gives = extract ? `${commas(extract.rows.numRows)} rows of ${extract.columns.join(', ')}` : counts;
    return [
      `In ${name}: ${gives}${analyze ? ` (${commas(Math.round(ms))} ms)` : ''}`,
      `  Scan ${commas(manifest.rows)} rows, with a budget of ${commas(budget)}`,
      ...filters.map(filter => `  Filter ${filter}`),
      ...(scope.without?.length ? [`  Left for the browser: the terms with $${scope.without.join(', $')}`] : []),
      ...(scope.area ? [`In ${name}: the count of the whole clause, for every change`] : []),
      ...(extract ? ['In the browser, on those rows:', local] : [])
    ].join('\n');
  }

  shortfall(live: Live): string | undefined {
    const shown = this.#current(live);
    if (shown && !shown.source.part?.isOverview) {
      if (shown.kept.count === this.count(live)) return undefined;
      return 'Only the matching rows around the view are here. In Python, filtered has them all.';
    }
    const {name, budget} = this.table;
    return `The rows stay in ${name} until at most ${commas(budget)} in view match. In Python, filtered has them all.`;
  }

  include(names: readonly string[]): boolean {
    return this.#pursuit.include(names);
  }

  spreadOf(subject: Subject): Promise<Spread> {
    return this.#summaries.spreadOf(subject);
  }

  categoriesOf(subject: Pick<Subject, 'expr'>): Promise<Category[]> {
    return this.#summaries.categoriesOf(subject);
  }

  outlineOf(name: string): Promise<[Outline, Counts]> {
    return this.#summaries.outlineOf(this.#pursuit.fields.find(field => field.name === name) as Field);
  }

  /** The picture goes first. Where every matching row is here, so is the counting. */
  tallyFor(name: string, outline: Outline, {live, shelf}: Workspace): Tally | undefined {
    const {clause: key, stop} = this.#charts;
    if (live.busy || live.loading || this.progress !== undefined || this.failure) return undefined;
    const whole = this.#whole(live);
    if (whole && this.include([name])) {
      const column = this.#pursuit.held?.extract?.has([name]) && shelf.column(name);
      if (!column) return undefined;
      return {key, run: async () => inSlices(countCodes(await this.#summaries.codesOf(column, outline), whole.kept))};
    }
    const clause = clauseOf(live.settings);
    const isAll = termsOf(live.settings.clause.root).length === 0 && !clause.slice;
    const run = async (): Promise<Counts | undefined> => {
      try {
        return isAll ? (await this.outlineOf(name))[1] : await this.#summaries.count(name, outline, clause, stop);
      } catch (error) {
        if (stop.signal.aborted) return undefined;
        throw error;
      }
    };
    return {key, run};
  }

  dispose(): void {
    this.#tasks.want(undefined);
    this.#leaving.abort();
    this.#charts.stop.abort();
    this.#pursuit.dispose();
  }

  /** What is shown, if that is the clause in force on all that is held. */
  #current({shown, settings}: Live): Shown | undefined {
    const isHeld = shown?.complete && shown.source === this.#pursuit.held?.source;
    return isHeld && clauseKey(shown.settings) === clauseKey(settings) ? shown : undefined;
  }

  /** The same, if it has every matching row of the table. */
  #whole(live: Live): Shown | undefined {
    const extract = this.#pursuit.held?.extract;
    return extract && !extract.area ? this.#current(live) : undefined;
  }
}
