// Decides what a view of a table in an engine should hold next, and gets it: a density, or the rows themselves.
import {signal} from '@preact/signals-core';
import {Bounds} from '../../../src/camera/bounds.js';
import {Table} from '../../../src/columns/table.js';
import type {Aggregate, Grid} from '../../../src/data/aggregate.js';
import {PageProvider} from '../../../src/data/page-provider.js';
import {STEP_COLUMN} from '../../../src/data/rows.js';
import type {Source} from '../../../src/data/source.js';
import type {Classing} from '../../../src/scales/classes.js';
import {classingOf, SCALED, scaledChannel} from '../../../src/scales/scale.js';
import {unlessAborted} from '../../../src/signals/waiting.js';
import type {Channel} from '../../../src/spec/channels.js';
import {columnsIn, readable} from '../../../src/spec/fields.js';
import {isGrouped} from '../../../src/spec/marks.js';
import type {ResolvedLayer} from '../../../src/spec/resolve.js';
import {sentJson} from '../wire/held-params.js';
import {KernelSource} from '../wire/kernel-source.js';
import type {EngineTable, QueryControl} from './client.js';
import type {Count, Densities, Density} from './density.js';
import {askExtent, type Extent} from './extent.js';
import {alongOf, type Choice, choose, Extract, filterKey} from './extract.js';
import {type EngineSummaries, put} from './summaries.js';

/** Up to this many values, every column comes at once, so that a tooltip or a table needs no second query. */
const FEW_VALUES = 2_000_000;
/** Columns that are not in use come only while the rows have at most this many values for each row of the budget. */
const VALUES_PER_ROW = 4;
/** Sets of rows that are kept to come back to. With those in use, they are at most as many rows as the budget. */
const KEPT_EXTRACTS = 4;
const NO_EXTENT: Extent = {bounds: new Bounds()};

export interface Fetch {
  /** Equal for fetches that would do the same. */
  key: string;
  /** The picture is true without it, so it can wait until a control has come to rest. */
  canWait?: boolean;
  run(control: QueryControl): Promise<void>;
}

/** What has been fetched for the picture: some rows, or none and an overview. */
export interface FetchedView {
  /** Rows that have left the engine are a table like any other. */
  local: PageProvider;
  extent: Extent;
  extract?: Extract;
  /** An overview's counts, and the keys of the filter and the grid that it was made for. */
  density?: Aggregate<Grid>;
  filter?: string;
  grid?: string;
  /** The overview's rows fit the budget. It is shown in their place while a control moves. */
  rowsFollow?: boolean;
}

/** The grid, if the table's rows can be placed on it. */
export const seenOf = ({placing, problem}: Extent, grid?: Grid): Grid | undefined =>
  placing && !problem ? grid : undefined;

export class FetchPlanner {
  readonly fetched = signal<FetchedView | undefined>(undefined);
  /** The engine's latest count of all the matching rows. */
  readonly counted = signal<(Count & {filter: string}) | undefined>(undefined);
  /** A panel wants columns that are too many to fetch. */
  readonly isTooWide = signal(false);
  /** How long the engine took over what was fetched. */
  ms = 0;
  readonly #noRows: KernelSource;
  readonly #extents = new Map<string, Extent>();
  /** The latest first. */
  #earlier: Extract[] = [];
  #layer?: ResolvedLayer;
  /** The parameters that were last changed. */
  #moved: string[] = [];
  /** Columns that a panel wants of the rows that were fetched. */
  #extra: readonly string[] = [];

  /** `onNews` is called when columns have arrived, or more are wanted. */
  constructor(
    private readonly table: EngineTable,
    private readonly summaries: EngineSummaries,
    private readonly densities: Densities,
    private readonly onNews: () => void
  ) {
    this.#noRows = new KernelSource({...table.manifest, rows: 0}, table.wire, table.decompress);
  }

  /** What has been fetched, if it is a true picture of this layer in some part of the world. */
  viewFor(layer: ResolvedLayer): FetchedView | undefined {
    const extent = this.#extentFor(layer);
    const last = this.fetched.peek();
    // Groups are made by the engine, so nothing that has been fetched is of use to them.
    const isInTheWay = isGrouped(layer.values) && (last?.extract || last?.filter !== undefined);
    if (extent && (last?.extent !== extent || isInTheWay)) this.#keep(this.#overview(extent));
    const fetched = extent && this.fetched.peek();
    if (!fetched) return undefined;
    const {extract, filter} = fetched;
    if (!extract) return filter === undefined || filter === filterKey(layer) ? fetched : undefined;
    const isReady = extract.answers(layer) && extract.has(columnsIn(layer.need)) && this.#unscaled(layer).length === 0;
    return isReady ? fetched : undefined;
  }

  /** Takes the count and the picture from what the page has already, where it can. Gives whether the picture changed. */
  recall(layer: ResolvedLayer, grid: Grid | undefined): boolean {
    const extent = this.#extentFor(layer);
    const before = this.fetched.peek();
    if (extent && !isGrouped(layer.values)) this.#recallPicture(layer, extent, grid);
    const count = this.counted.peek()?.filter === filterKey(layer) ? undefined : this.densities.knownCount(layer);
    if (count) this.#setCount(layer, count);
    return this.fetched.peek() !== before;
  }

  /** Undefined if nothing is missing. */
  next(layer: ResolvedLayer, grid: Grid | undefined): Fetch | undefined {
    this.#follow(layer);
    const {position} = layer;
    const [place, filter, extent] = [JSON.stringify(position), filterKey(layer), this.#extentFor(layer)];
    if (!extent) {
      const run = async (control: QueryControl): Promise<void> => {
        if (position)
          this.#extents.set(place, await put(this.table, askExtent(position, this.table.manifest.rows), control));
      };
      return {key: place, run};
    }
    if (isGrouped(layer.values))
      return this.counted.peek()?.filter === filter
        ? undefined
        : {key: `count ${filter}`, run: control => this.#count(layer, control)};
    const seen = seenOf(extent, grid);
    const fetched = [this.fetched.peek()].find(each => each?.extent === extent);
    if (fetched?.extract?.answers(layer) && fetched.extract.fills(seen))
      return this.#completing(layer, fetched.extract);
    const gridKey = JSON.stringify(seen) ?? '';
    const isShown = fetched?.filter === filter && (fetched.grid === gridKey || !seen);
    if (isShown && !fetched.rowsFollow) return undefined;
    return {
      key: `${isShown ? 'rows' : 'picture'} ${place} ${gridKey} ${filter}`,
      canWait: isShown,
      run: control => this.#picture(layer, extent, seen, control, isShown)
    };
  }

  /** Has more columns of the same rows fetched. False if they would be too many values. */
  include(names: readonly string[]): boolean {
    const extract = this.fetched.peek()?.extract;
    if (!extract || extract.has(names)) return true;
    const all = [...new Set([...extract.columns, ...this.#extra, ...names])];
    const fits = extract.rows.numRows * all.length <= Math.max(FEW_VALUES, this.table.budget * VALUES_PER_ROW);
    const isNews = names.some(name => !this.#extra.includes(name));
    if (fits) this.#extra = all;
    // It is asked while a panel renders, when no signal may be written.
    queueMicrotask(() => {
      if (!fits) this.isTooWide.value = true;
      else if (isNews) this.onNews();
    });
    return fits;
  }

  dispose(): void {
    this.#keep(undefined);
    for (const extract of this.#earlier.splice(0)) extract.forget();
  }

  #recallPicture(layer: ResolvedLayer, extent: Extent, grid: Grid | undefined): void {
    const seen = seenOf(extent, grid);
    const now = [this.fetched.peek()].find(each => each?.extent === extent);
    const serves = (extract?: Extract): boolean =>
      extract?.choice.extent === extent && extract.answers(layer) && extract.fills(seen);
    if (serves(now?.extract)) return;
    const earlier = this.#earlier.find(extract => serves(extract) && !extract.rows.wasDropped);
    if (earlier) {
      this.#keep(this.#viewOf(earlier));
      return;
    }
    if (!seen || !extent.placing || (now?.filter === filterKey(layer) && now.grid === JSON.stringify(seen))) return;
    const found = this.densities.known(layer, extent.placing, seen);
    if (!found) return;
    this.#setCount(layer, found.count);
    // Rows that are here stay through a pan, until more come.
    if (!this.#fits(found) || (found.isPrepared && !now?.extract?.answers(layer)))
      this.#showDensity(layer, extent, seen, found, this.#fits(found));
  }

  #fits({inView}: Density): boolean {
    return inView <= this.table.budget;
  }

  #setCount(layer: ResolvedLayer, count: Count): void {
    const [before, now] = [this.counted.peek(), {filter: filterKey(layer), ...count}];
    const isSame = before?.filter === now.filter && (now.unplaced ?? before.unplaced) === before.unplaced;
    if (!isSame) this.counted.value = now;
  }

  #showDensity(layer: ResolvedLayer, extent: Extent, grid?: Grid, found?: Density, rowsFollow?: boolean): void {
    const keys = {filter: filterKey(layer), grid: JSON.stringify(grid) ?? ''};
    this.#keep({...this.#overview(extent), density: found?.aggregate, ...keys, rowsFollow});
  }

  /** What rows that answer a layer may still lack: columns, the samples for its scales, or the count of the rest. */
  #completing(layer: ResolvedLayer, extract: Extract): Fetch | undefined {
    const wanted = [...columnsIn(layer.need), ...this.#extra];
    if (!extract.has(wanted) || extract.rows.wasDropped) {
      const run = async (control: QueryControl): Promise<void> => {
        if (!(await this.#fetchRows(extract.choice, [...extract.columns, ...wanted], control))) this.#keep(undefined);
      };
      return {key: `columns ${JSON.stringify(wanted)}`, run};
    }
    const unscaled = this.#unscaled(layer);
    if (unscaled.length > 0) {
      const run = async ({signal}: QueryControl): Promise<void> => {
        await unlessAborted(
          Promise.all(unscaled.map(({channel, classing}) => this.summaries.basis(channel, undefined, classing))),
          signal
        );
      };
      return {key: `scales ${JSON.stringify(unscaled.map(({channel, classing}) => [channel.key, classing]))}`, run};
    }
    const filter = filterKey(layer);
    if (!extract.area || this.counted.peek()?.filter === filter) return undefined;
    return {key: `count ${filter}`, run: control => this.#count(layer, control)};
  }

  /** Scales are of the whole table, so that a value has the same colour in any rows that are fetched. */
  #unscaled({values}: ResolvedLayer): {channel: Channel; classing?: Classing}[] {
    return SCALED.flatMap(option => {
      const [channel, classing] = [scaledChannel(values, option), classingOf(option, values)];
      return channel && !this.summaries.hasBasis(channel, classing) ? {channel, classing} : [];
    });
  }

  #extentFor({position}: ResolvedLayer): Extent | undefined {
    return position ? this.#extents.get(JSON.stringify(position)) : NO_EXTENT;
  }

  #follow(layer: ResolvedLayer): void {
    const [before, now] = [this.#layer?.params ?? {}, layer.params];
    if (before !== now) {
      const moved = Object.keys(now).filter(name => sentJson(now[name]) !== sentJson(before[name]));
      if (moved.length > 0) this.#moved = moved;
    }
    this.#layer = layer;
  }

  #keep(next: FetchedView | undefined): void {
    const before = this.fetched.peek();
    before?.local.dispose();
    this.#setAside(before?.extract, next?.extract);
    this.#extra = [];
    this.isTooWide.value = false;
    this.fetched.value = next;
  }

  /** Rows that are no longer shown are kept while there is room, unless the same have come with more columns. */
  #setAside(extract: Extract | undefined, shown: Extract | undefined): void {
    const others = [...(extract ? [extract] : []), ...this.#earlier].filter(each => each !== shown);
    let room = this.table.budget - (shown?.rows.numRows ?? 0);
    this.#earlier = [];
    for (const each of others) {
      const isOfUse = each.choice !== shown?.choice && !each.rows.wasDropped && !each.rows.failure;
      if (isOfUse && each.rows.numRows <= room && this.#earlier.length < KEPT_EXTRACTS) {
        this.#earlier.push(each);
        room -= each.rows.numRows;
      } else each.forget();
    }
  }

  /** The rows as a source with all the table's fields, though they may lack some columns. */
  #localOf(rows: KernelSource, load: Source['load']): PageProvider {
    return new PageProvider({
      fields: this.#noRows.fields,
      numRows: rows.numRows,
      get stalled() {
        return rows.stalled;
      },
      load,
      subscribe: listener =>
        rows.subscribe(() => {
          listener();
          this.onNews();
        })
    });
  }

  #overview(extent: Extent): FetchedView {
    return {extent, local: this.#localOf(this.#noRows, need => this.#noRows.load(need))};
  }

  async #count(layer: ResolvedLayer, control: QueryControl): Promise<void> {
    this.#setCount(layer, await this.densities.count(layer, control));
  }

  /** One scan gives the count and the density together. The rows are then fetched if few enough are in view. */
  async #picture(
    layer: ResolvedLayer,
    extent: Extent,
    grid: Grid | undefined,
    control: QueryControl,
    isAtRest: boolean
  ): Promise<void> {
    const began = performance.now();
    const {table, densities} = this;
    const {placing} = extent;
    const allFit = (densities.knownCount(layer)?.rows ?? Infinity) <= table.budget;
    const found = placing && grid && !allFit ? await densities.density(layer, placing, grid, control) : undefined;
    const count = found?.count ?? (await densities.count(layer, control));
    control.signal.throwIfAborted();
    this.#setCount(layer, count);
    const fits = found ? this.#fits(found) : count.rows <= table.budget;
    // Fetching the rows of each move would leave the engine no time to prepare for the next.
    const isMoving = !isAtRest && (found?.isPrepared || densities.isPreparing(layer));
    if (found && fits && isMoving && !this.fetched.peek()?.extract?.answers(layer))
      return this.#showDensity(layer, extent, grid, found, true);
    const choice =
      fits && (await choose(table, this.#noRows.fields, {layer, extent, grid}, this.#moved, count.rows, control));
    if (!choice || !(await this.#fetchRows(choice, columnsIn(layer.need), control)))
      this.#showDensity(layer, extent, grid, found);
    this.ms = performance.now() - began;
  }

  /** Resolves to whether the rows fitted. */
  async #fetchRows(choice: Choice, names: readonly string[], control: QueryControl): Promise<boolean> {
    const all = readable(this.#noRows.fields);
    const isFew = choice.rows * all.length <= FEW_VALUES;
    const columns = isFew ? all : names.length > 0 ? [...new Set(names)] : all.slice(0, 1);
    const extract = await Extract.fetch(this.table, choice, columns, control);
    if (extract) this.#keep(this.#viewOf(extract));
    return extract !== undefined;
  }

  #viewOf(extract: Extract): FetchedView {
    const {choice} = extract;
    const nothing = new Table([], 0);
    const local = this.#localOf(extract.rows, need => {
      if (extract.has(columnsIn(need)))
        return extract.rows.load(
          alongOf(choice.layer)
            ? {...need, exact: [...need.exact, STEP_COLUMN], paths: need.paths && [...need.paths, [STEP_COLUMN]]}
            : need
        );
      // Panels ask for one column after another, and each query fetches the rows anew.
      const tooltip = this.#layer?.tooltip ?? [];
      const isForTooltip = need.exact.every(name => tooltip.includes(name));
      if (this.fetched.peek()?.extract === extract)
        this.include(isForTooltip ? tooltip : readable(this.#noRows.fields));
      return {exact: nothing, drawn: nothing};
    });
    return {local, extent: choice.extent, extract};
  }
}
