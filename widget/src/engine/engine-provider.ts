// One view of a table that stays in its engine.
import {batch, signal} from '@preact/signals-core';
import {Bounds} from '../../../src/camera/bounds.js';
import type {Column} from '../../../src/columns/column.js';
import type {Table} from '../../../src/columns/table.js';
import type {Aggregate, ColumnKeys, Grid, Keys} from '../../../src/data/aggregate.js';
import type {Stats} from '../../../src/data/column-stats.js';
import type {Groups} from '../../../src/data/groups/groups.js';
import {PageProvider} from '../../../src/data/page-provider.js';
import type {GroupQuery, Matches, Outcome, Provider, Reach, Status} from '../../../src/data/provider.js';
import type {Sort} from '../../../src/data/row-order.js';
import type {Rows} from '../../../src/data/rows.js';
import type {Source} from '../../../src/data/source.js';
import {commas, countText, percent, statusLine, unplacedText} from '../../../src/data/status-text.js';
import type {Selection} from '../../../src/selection/selection.js';
import {Scheduler} from '../../../src/signals/scheduler.js';
import {GESTURE_MS, sleep, track, until} from '../../../src/signals/waiting.js';
import {readable} from '../../../src/spec/fields.js';
import {isGrouped} from '../../../src/spec/marks.js';
import type {ResolvedLayer} from '../../../src/spec/resolve.js';
import {lastOf} from '../../../src/types/same.js';
import {KernelSource} from '../wire/kernel-source.js';
import type {Manifest} from '../wire/protocol.js';
import {Answers} from './answers.js';
import {type EngineLink, type EngineTable, openQuery} from './client.js';
import {barsTopic, ColumnCounts, statsFrom, statsTopic} from './column-counts.js';
import {Densities} from './density.js';
import {EngineGroups} from './engine-groups.js';
import {enginePlan, restingText} from './engine-status.js';
import {askBounds} from './extent.js';
import {filterKey, filterOf} from './extract.js';
import {type Fetch, FetchPlanner, seenOf} from './fetch-planner.js';
import {Precedence} from './precedence.js';
import {Preparer} from './preparer.js';
import {termsOf} from './questions.js';
import type {Split} from './steps.js';
import {EngineSummaries, put} from './summaries.js';
import {COUNT, type Topic} from './topics.js';

/** A control that has not moved for this long is at rest. One that plays at its usual speed never is. */
const REST_MS = 700;
const IN_PYTHON = 'In Python, filtered has them all.';

/** Rows that the kernel holds until they are disposed of. */
class FetchedRows extends PageProvider {
  constructor(
    source: Source,
    private readonly forget: () => void
  ) {
    super(source);
  }

  override dispose(): void {
    super.dispose();
    this.forget();
  }
}

export class EngineProvider implements Provider {
  readonly revision = signal(0);
  readonly summaries: EngineSummaries;
  readonly unordered: string | null;
  private readonly table: EngineTable;
  readonly #lifetime = new AbortController();
  readonly #answers: Answers;
  readonly #preparer: Preparer;
  readonly #densities: Densities;
  readonly #groups: EngineGroups;
  readonly #planner: FetchPlanner;
  readonly #fetches = new Scheduler();
  /** From 0 to 1 while a fetch runs, and NaN if the engine cannot tell. */
  readonly #progress = signal<number | undefined>(undefined);
  readonly #failure = signal<Error | undefined>(undefined);
  /** Of the fetch that is running or has failed. One that has failed is not tried again until another is wanted. */
  #fetchKey?: string;
  /** The latest that were looked at. */
  #layer?: ResolvedLayer;
  #grid?: Grid;
  #gridKey?: string;
  readonly #charts = new Set<{keys: ColumnKeys; hasStats: boolean}>();
  readonly #everyRow = lastOf<Promise<Aggregate<Grid> | undefined>>();
  /** Charts' counts of all the rows, and of those that the latest filter keeps. */
  readonly #allCounts: ColumnCounts;
  #matchingCounts?: {filter: string; counts: ColumnCounts};

  constructor(
    readonly source: Source,
    link: EngineLink
  ) {
    const table = {...link, precedence: new Precedence()};
    const showing = () => this.#layer && {layer: this.#layer, topics: (split: Split) => this.#topicsFor(split)};
    this.table = table;
    this.#preparer = new Preparer(table, source.fields, showing, this.#lifetime.signal);
    this.#answers = new Answers(table, this.#preparer);
    this.#densities = new Densities(this.#answers);
    this.#groups = new EngineGroups(this.#answers);
    this.unordered = table.unordered;
    this.summaries = new EngineSummaries(table, this.#lifetime);
    this.#planner = new FetchPlanner(table, this.summaries, this.#densities, () => this.#revise());
    this.#allCounts = new ColumnCounts(this.#answers);
    this.#lifetime.signal.addEventListener(
      'abort',
      source.subscribe(() => this.#revise())
    );
  }

  rows(layer: ResolvedLayer): Rows | undefined {
    this.#follow(layer);
    const fetched = this.#planner.viewFor(layer);
    // The engine has applied the slice.
    return (
      fetched && {...fetched.local.rows(layer), slice: undefined, whole: fetched.extent, areWithheld: !fetched.extract}
    );
  }

  look(layer: ResolvedLayer, grid: Grid | undefined): void {
    if (this.#lifetime.signal.aborted) return;
    const before = this.#gridKey;
    [this.#grid, this.#gridKey] = [grid, JSON.stringify(grid)];
    if (this.#follow(layer)) this.#revise();
    this.#want(this.#planner.next(layer, grid), before !== undefined && before !== this.#gridKey);
    this.#preparer.review();
  }

  prepare(reach: Reach): void {
    this.#preparer.reach(reach);
  }

  showChart(keys: ColumnKeys, hasStats: boolean): () => void {
    const chart = {keys, hasStats};
    this.#charts.add(chart);
    return () => void this.#charts.delete(chart);
  }

  /** The picture goes first. Where every matching row is here, so is the counting. */
  async aggregate<Of extends Keys>(keys: Of, matches?: Matches): Promise<Aggregate<Of> | undefined> {
    const fetched = this.#planner.fetched.peek();
    if (keys.kind === 'cells') {
      return matches?.rows.areWithheld ? (fetched?.density as Aggregate<Of>) : fetched?.local.aggregate(keys, matches);
    }
    let engine: ColumnCounts | undefined = this.#allCounts;
    if (matches) {
      const {layer} = matches;
      if (this.#progress.peek() !== undefined || this.#failure.peek() || !this.#current({layer, matches}))
        return undefined;
      if (this.#whole({layer, matches}) && this.#planner.include([keys.column])) {
        return fetched?.extract?.has([keys.column]) ? fetched.local.aggregate(keys, matches) : undefined;
      }
      if (termsOf(layer.clause.root).length > 0 || layer.options.slice) {
        engine = this.#matchingCounts?.filter === filterKey(layer) ? this.#matchingCounts.counts : undefined;
      }
    }
    const counts = await engine?.count(keys);
    return counts && {keys, counts};
  }

  async groups(query: GroupQuery, {layer}: Matches, abort: AbortSignal): Promise<Groups | undefined> {
    const placing = this.#planner.fetched.peek()?.extent.placing;
    return placing && this.#groups.groups(query, placing, layer, AbortSignal.any([abort, this.#lifetime.signal]));
  }

  /** A gesture goes on for a while, so only the grid that it ends on is asked for. */
  everyRow(grid: Grid): Promise<Aggregate<Grid> | undefined> {
    const placing = this.#planner.fetched.peek()?.extent.placing;
    return this.#everyRow([JSON.stringify(grid), placing], async () => {
      await sleep(GESTURE_MS, this.#lifetime.signal);
      if (!placing || JSON.stringify(grid) !== this.#gridKey) return undefined;
      return this.#densities.everyRow(placing, grid, this.#lifetime);
    });
  }

  async stats(column: string, matches: Matches, signal: AbortSignal): Promise<Stats | undefined> {
    const {layer} = matches;
    const fetched = this.#planner.fetched.peek();
    if (this.#whole({layer, matches}) && fetched?.extract?.has([column])) return fetched.local.stats(column, matches);
    return statsFrom(await this.#answers.ask(statsTopic(column), layer, {signal}));
  }

  async boundsOf({layer}: Matches): Promise<Bounds> {
    const placing = this.#planner.fetched.peek()?.extent.placing;
    return placing ? put(this.table, askBounds(placing, filterOf(layer)), this.#lifetime) : new Bounds();
  }

  isCurrent(rows: Rows | undefined): boolean {
    return this.#planner.fetched.value?.local.isCurrent(rows) ?? false;
  }

  columns(names: readonly string[]): Column[] {
    return this.#planner.fetched.value?.local.columns(names) ?? [];
  }

  shortfall(outcome: Outcome): string | undefined {
    const matches = this.#current(outcome);
    if (isGrouped(outcome.layer.values)) return `The rows stay in ${this.table.name}, which groups them. ${IN_PYTHON}`;
    if (!matches || matches.rows.areWithheld) {
      return `The rows stay in ${this.table.name} until at most ${commas(this.table.budget)} in view match. ${IN_PYTHON}`;
    }
    const hasAll = matches.kept.count === this.#count(outcome);
    return hasAll ? undefined : `Only the matching rows around the view are here. ${IN_PYTHON}`;
  }

  async firstRows(layer: ResolvedLayer, sort: Sort, signal: AbortSignal): Promise<Provider> {
    const {table} = this;
    const question = {...filterOf(layer), kind: 'rows', columns: readable(this.source.fields), sort} as const;
    const {header, bytes, forget} = await openQuery(table, question, {signal});
    const manifest = {...(header.manifest as Omit<Manifest, 'schema'>), schema: bytes};
    return new FetchedRows(new KernelSource(manifest, table.wire, table.decompress), forget);
  }

  async matchingRows(outcome: () => Outcome): Promise<[Table, Selection]> {
    const shortfall = this.shortfall(outcome());
    if (shortfall) throw new Error(shortfall);
    const names = readable(this.source.fields);
    if (!this.#planner.include(names)) throw new Error(`These rows have too many values to fetch. ${IN_PYTHON}`);
    const filter = filterKey(outcome().layer);
    const {local} = await until(() => {
      const fetched = this.#planner.fetched.value;
      if (this.#failure.value) throw this.#failure.value;
      if (filterKey(outcome().layer) !== filter || !fetched?.extract)
        throw new Error('The rows changed meanwhile. Try again.');
      return fetched.extract.has(names) && !this.shortfall(outcome()) && fetched;
    }, this.#lifetime.signal);
    return local.matchingRows(outcome);
  }

  status(outcome: Outcome): Status {
    track(this.revision);
    const {name, manifest, wire} = this.table;
    const [fetched, failure, count] = [this.#planner.fetched.value, this.#failure.value, this.#count(outcome)];
    const loader = fetched?.local.loader;
    const loaded = loader?.isLoading && !failure ? loader.loadedRows.value / loader.numRows : undefined;
    const asking = this.#progress.value;
    let doing = 'Filtering…';
    if (failure) doing = outcome.matches ? `${name} failed, so this is the last good picture` : `${name} failed`;
    else if (asking !== undefined) doing = `Asking ${name}…${percent(asking)}`;
    else if (loaded !== undefined) doing = `Loading rows from ${name}…${percent(loaded)}`;
    else if (fetched && isGrouped(outcome.layer.values)) doing = `grouped by ${name}`;
    else if (fetched && (!fetched.extract || this.#current(outcome))) {
      doing = restingText(this.table, fetched, outcome.fallback ? 'CPU' : 'GPU');
    }
    const unplaced = count === undefined ? 0 : ((this.#whole(outcome) ?? this.#planner.counted.value)?.unplaced ?? 0);
    const text = statusLine(
      count === undefined ? failure && 'No count' : countText(count, manifest.rows),
      unplacedText(unplaced),
      doing,
      this.#planner.isTooWide.value && 'their other columns come when there are fewer',
      fetched?.local.source.stalled ?? wire.stalled
    );
    const state = asking !== undefined ? 'busy' : loaded !== undefined ? 'loading' : 'ready';
    return {state, count, unplaced, text, isLong: true, progress: asking ?? loaded, failure};
  }

  explain(outcome: Outcome, plan: () => string, analyze: boolean): string {
    const fetched = this.#planner.fetched.value;
    const here = fetched?.extract
      ? ['In the browser, on those rows:', this.#current(outcome) ? plan() : 'There is no plan yet.']
      : [];
    const there = enginePlan(this.table, fetched, outcome.layer, analyze ? this.#planner.ms : undefined);
    return [...there, ...this.#preparer.explain(outcome.layer), ...here].join('\n');
  }

  dispose(): void {
    this.#lifetime.abort(new Error('The data has been replaced.'));
    this.#fetches.cancel();
    this.#allCounts.stop();
    this.#matchingCounts?.counts.stop();
    this.#planner.dispose();
    this.#answers.dispose();
  }

  /** Gives whether the picture changed. */
  #follow(layer: ResolvedLayer): boolean {
    const filter = filterKey(layer);
    this.#layer = layer;
    if (filter !== this.#matchingCounts?.filter) {
      this.#matchingCounts?.counts.stop();
      this.#matchingCounts = {filter, counts: new ColumnCounts(this.#answers, layer)};
    }
    return batch(() => this.#planner.recall(layer, this.#grid));
  }

  /** What a move would have to ask for, if it left the terms of `split` as they are. */
  #topicsFor({terms}: Split): Topic[] {
    const [layer, fetched] = [this.#layer as ResolvedLayer, this.#planner.fetched.peek()];
    if (!fetched) return [];
    const {extract, extent} = fetched;
    const grid = seenOf(extent, this.#grid);
    const rowsStay = extract?.answers(layer) && extract.isFilteredOnlyBy(terms) && extract.fills(grid);
    if (rowsStay && !extract?.area) return [];
    const density = !rowsStay && grid && extent.placing && this.#densities.topicFor(extent.placing, grid);
    const picture = isGrouped(layer.values) ? this.#groups.topic : density;
    const charts = [...this.#charts];
    return [
      ...(picture ? [picture] : []),
      COUNT,
      ...charts.map(({keys}) => barsTopic(keys)),
      ...charts.filter(({hasStats}) => hasStats).map(({keys}) => statsTopic(keys.column))
    ];
  }

  #revise(): void {
    this.revision.value = this.revision.peek() + 1;
  }

  /** A fetch that overtakes another, or comes of a pan, first waits to see whether the gesture goes on. */
  #want(fetch: Fetch | undefined, isPan: boolean): void {
    if (fetch?.key === this.#fetchKey) return;
    const waits = isPan || this.#progress.peek() !== undefined;
    this.#fetchKey = fetch?.key;
    batch(() => {
      this.#failure.value = undefined;
      this.#progress.value = fetch && !fetch.canWait ? Number.NaN : undefined;
    });
    this.#fetches.cancel();
    if (!fetch) return;
    this.#fetches.run(async signal => {
      const onProgress = (share = Number.NaN): void => {
        if (!signal.aborted && !Object.is(share, this.#progress.peek())) this.#progress.value = share;
      };
      if (waits || fetch.canWait) await sleep(fetch.canWait ? REST_MS : GESTURE_MS, signal);
      onProgress();
      const failure = await fetch.run({signal, onProgress}).catch(error => error);
      if (signal.aborted) return;
      if (!failure) this.#fetchKey = undefined;
      batch(() => {
        this.#failure.value = failure;
        this.#progress.value = undefined;
        this.#revise();
      });
    });
  }

  #count(outcome: Outcome): number | undefined {
    const counted = this.#planner.counted.value;
    return (
      this.#whole(outcome)?.kept.count ?? (counted?.filter === filterKey(outcome.layer) ? counted.rows : undefined)
    );
  }

  /** The matches, if they are those of the latest clause on all that has been fetched. */
  #current({layer, matches}: Outcome): Matches | undefined {
    const isHere = matches?.rows.isComplete && this.isCurrent(matches.rows);
    return isHere && filterKey(matches.layer) === filterKey(layer) ? matches : undefined;
  }

  /** The same, if they are every matching row of the table. */
  #whole(outcome: Outcome): Matches | undefined {
    const extract = this.#planner.fetched.value?.extract;
    return extract && !extract.area ? this.#current(outcome) : undefined;
  }
}
