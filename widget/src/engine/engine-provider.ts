// One view of a table that stays in its engine.
import {batch, signal} from '@preact/signals-core';
import {Bounds} from '../../../src/camera/bounds.js';
import type {Column} from '../../../src/columns/column.js';
import type {Table} from '../../../src/columns/table.js';
import type {Aggregate, Grid, Keys} from '../../../src/data/aggregate.js';
import type {Stats} from '../../../src/data/column-stats.js';
import type {Groups} from '../../../src/data/groups/groups.js';
import {PageProvider} from '../../../src/data/page-provider.js';
import type {GroupQuery, Matches, Outcome, Provider, Status} from '../../../src/data/provider.js';
import type {Sort} from '../../../src/data/row-order.js';
import type {Rows} from '../../../src/data/rows.js';
import type {Source} from '../../../src/data/source.js';
import {commas, countText, percent, statusLine, unplacedText} from '../../../src/data/status-text.js';
import {format} from '../../../src/dialect/format.js';
import {col} from '../../../src/predicate/expr.js';
import type {Selection} from '../../../src/selection/selection.js';
import {Scheduler} from '../../../src/signals/scheduler.js';
import {GESTURE_MS, sleep, track, until} from '../../../src/signals/waiting.js';
import {readable} from '../../../src/spec/fields.js';
import {isGrouped} from '../../../src/spec/marks.js';
import {reducersIn} from '../../../src/spec/measures.js';
import type {ResolvedLayer} from '../../../src/spec/resolve.js';
import {lastOf} from '../../../src/types/same.js';
import {KernelSource} from '../wire/kernel-source.js';
import type {Manifest} from '../wire/protocol.js';
import {ask, type EngineTable, openQuery} from './client.js';
import {ColumnCounts} from './column-counts.js';
import {densityOf} from './density.js';
import {enginePlan, restingText} from './engine-status.js';
import {askBounds} from './extent.js';
import {filterKey, filterOf} from './extract.js';
import {type Fetch, FetchPlanner} from './fetch-planner.js';
import {termsOf} from './questions.js';
import {EngineSummaries, put} from './summaries.js';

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
  readonly #lifetime = new AbortController();
  readonly #planner: FetchPlanner;
  readonly #fetches = new Scheduler();
  /** From 0 to 1 while a fetch runs, and NaN if the engine cannot tell. */
  readonly #progress = signal<number | undefined>(undefined);
  readonly #failure = signal<Error | undefined>(undefined);
  /** Of the fetch that is running or has failed. One that has failed is not tried again until another is wanted. */
  #fetchKey?: string;
  #gridKey?: string;
  #grouped?: {key: string; groups: Groups};
  #wasOvertaken = false;
  readonly #everyRow = lastOf<Promise<Aggregate<Grid> | undefined>>();
  /** Charts' counts of all the rows, and of those that the latest filter keeps. */
  readonly #allCounts: ColumnCounts;
  #matchingCounts?: {filter: string; counts: ColumnCounts};

  constructor(
    readonly source: Source,
    private readonly table: EngineTable
  ) {
    this.unordered = table.unordered;
    this.summaries = new EngineSummaries(table, this.#lifetime);
    this.#planner = new FetchPlanner(table, this.summaries, () => this.#revise());
    this.#allCounts = new ColumnCounts(table, {});
    this.#lifetime.signal.addEventListener(
      'abort',
      source.subscribe(() => this.#revise())
    );
  }

  rows(layer: ResolvedLayer): Rows | undefined {
    const fetched = this.#planner.viewFor(layer);
    // The engine has applied the slice.
    return (
      fetched && {...fetched.local.rows(layer), slice: undefined, whole: fetched.extent, areWithheld: !fetched.extract}
    );
  }

  look(layer: ResolvedLayer, grid: Grid | undefined): void {
    if (this.#lifetime.signal.aborted) return;
    const [before, filter] = [this.#gridKey, filterKey(layer)];
    this.#gridKey = JSON.stringify(grid);
    this.#want(this.#planner.next(layer, grid), before !== undefined && before !== this.#gridKey);
    if (filter === this.#matchingCounts?.filter) return;
    this.#matchingCounts?.counts.stop();
    this.#matchingCounts = {filter, counts: new ColumnCounts(this.table, filterOf(layer))};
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

  /** A query that overtakes another first waits to see whether the gesture goes on. */
  async groups({keys}: GroupQuery, {layer}: Matches, signal: AbortSignal): Promise<Groups | undefined> {
    const placing = this.#planner.fetched.peek()?.extent.placing;
    if (!placing) return undefined;
    const reducers = reducersIn(layer.values);
    const key = JSON.stringify([keys, placing, filterKey(layer), reducers.map(({name}) => name)]);
    if (this.#grouped?.key === key) return this.#grouped.groups;
    if (this.#wasOvertaken) await sleep(GESTURE_MS, signal);
    this.#wasOvertaken = true;
    const {askGroups} = await import('./grouping.js');
    const control = {signal: AbortSignal.any([signal, this.#lifetime.signal])};
    const groups = await put(this.table, askGroups(keys, reducers, placing, filterOf(layer)), control);
    [this.#grouped, this.#wasOvertaken] = [{key, groups}, false];
    return groups;
  }

  /** A gesture goes on for a while, so only the grid that it ends on is asked for. */
  everyRow(grid: Grid): Promise<Aggregate<Grid> | undefined> {
    const placing = this.#planner.fetched.peek()?.extent.placing;
    return this.#everyRow([JSON.stringify(grid), placing], async () => {
      await sleep(GESTURE_MS, this.#lifetime.signal);
      if (!placing || JSON.stringify(grid) !== this.#gridKey) return undefined;
      return (await densityOf(this.table, {placing, onlyInView: true}, grid, this.#lifetime)).aggregate;
    });
  }

  async stats(column: string, matches: Matches, signal: AbortSignal): Promise<Stats | undefined> {
    const {layer} = matches;
    const fetched = this.#planner.fetched.peek();
    if (this.#whole({layer, matches}) && fetched?.extract?.has([column])) return fetched.local.stats(column, matches);
    const found = await ask<number | null>(
      this.table,
      {...filterOf(layer), kind: 'stats', subject: format(col(column))},
      {signal}
    );
    return found.flat().filter(value => value !== null);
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
    return [...enginePlan(this.table, fetched, outcome.layer, analyze ? this.#planner.ms : undefined), ...here].join(
      '\n'
    );
  }

  dispose(): void {
    this.#lifetime.abort(new Error('The data has been replaced.'));
    this.#fetches.cancel();
    this.#allCounts.stop();
    this.#matchingCounts?.counts.stop();
    this.#planner.dispose();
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
      this.#progress.value = fetch && Number.NaN;
    });
    this.#fetches.cancel();
    if (!fetch) return;
    this.#fetches.run(async signal => {
      const onProgress = (share = Number.NaN): void => {
        if (!signal.aborted && !Object.is(share, this.#progress.peek())) this.#progress.value = share;
      };
      if (waits) await sleep(GESTURE_MS, signal);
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
