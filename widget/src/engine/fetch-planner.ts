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
import {ask, type EngineTable, type QueryControl} from './client.js';
import {densityOf} from './density.js';
import {askExtent, type Extent} from './extent.js';
import {alongOf, type Choice, choose, Extract, filterKey, filterOf} from './extract.js';
import {type EngineSummaries, put} from './summaries.js';

/** Up to this many values, every column comes at once, so that a tooltip or a table needs no second query. */
const FEW_VALUES = 2_000_000;
/** Columns that are not in use come only while the rows have at most this many values for each row of the budget. */
const VALUES_PER_ROW = 4;
const NO_EXTENT: Extent = {bounds: new Bounds()};

export interface Fetch {
  /** Equal for fetches that would do the same. */
  key: string;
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
}

export class FetchPlanner {
  readonly fetched = signal<FetchedView | undefined>(undefined);
  /** The engine's latest count of all the matching rows. */
  readonly counted = signal<{filter: string; rows: number; unplaced?: number} | undefined>(undefined);
  /** A panel wants columns that are too many to fetch. */
  readonly isTooWide = signal(false);
  /** How long the engine took over what was fetched. */
  ms = 0;
  readonly #noRows: KernelSource;
  readonly #extents = new Map<string, Extent>();
  #layer?: ResolvedLayer;
  /** The parameters that were last changed. */
  #moved: string[] = [];
  /** Columns that a panel wants of the rows that were fetched. */
  #extra: readonly string[] = [];

  /** `onNews` is called when columns have arrived, or more are wanted. */
  constructor(
    private readonly table: EngineTable,
    private readonly summaries: EngineSummaries,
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
    const seen = extent.placing && !extent.problem ? grid : undefined;
    const fetched = [this.fetched.peek()].find(each => each?.extent === extent);
    if (fetched?.extract?.answers(layer) && fetched.extract.fills(seen))
      return this.#completing(layer, fetched.extract);
    const gridKey = JSON.stringify(seen) ?? '';
    if (fetched?.filter === filter && (fetched.grid === gridKey || !seen)) return undefined;
    return {key: `picture ${place} ${gridKey} ${filter}`, run: control => this.#picture(layer, extent, seen, control)};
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
    before?.extract?.forget();
    this.#extra = [];
    this.isTooWide.value = false;
    this.fetched.value = next;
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
    const [[rows]] = await ask(this.table, {...filterOf(layer), kind: 'counts', scopes: [{}]}, control);
    this.counted.value = {filter: filterKey(layer), rows};
  }

  /** One scan gives the count and the density together. The rows are then fetched if few enough are in view. */
  async #picture(layer: ResolvedLayer, extent: Extent, grid: Grid | undefined, control: QueryControl): Promise<void> {
    const began = performance.now();
    const {table, counted} = this;
    const {placing} = extent;
    const filter = filterKey(layer);
    const known = counted.peek()?.filter === filter ? counted.peek()?.rows : undefined;
    const asked = placing && {...filterOf(layer), placing, onlyInView: known !== undefined};
    const found = asked && grid && (known ?? Infinity) > table.budget && (await densityOf(table, asked, grid, control));
    if (known === undefined && found) {
      counted.value = {filter, rows: found.inView + found.elsewhere + found.unplaced, unplaced: found.unplaced};
    } else if (known === undefined) await this.#count(layer, control);
    const count = counted.peek()?.rows ?? 0;
    const fits = (found ? found.inView : count) <= table.budget;
    const choice =
      fits && (await choose(table, this.#noRows.fields, {layer, extent, grid}, this.#moved, count, control));
    if (!choice || !(await this.#fetchRows(choice, columnsIn(layer.need), control))) {
      const density = found ? found.aggregate : undefined;
      this.#keep({...this.#overview(extent), density, filter, grid: JSON.stringify(grid) ?? ''});
    }
    this.ms = performance.now() - began;
  }

  /** Resolves to whether the rows fitted. */
  async #fetchRows(choice: Choice, names: readonly string[], control: QueryControl): Promise<boolean> {
    const all = readable(this.#noRows.fields);
    const isFew = choice.rows * all.length <= FEW_VALUES;
    const columns = isFew ? all : names.length > 0 ? [...new Set(names)] : all.slice(0, 1);
    const extract = await Extract.fetch(this.table, choice, columns, control);
    if (!extract) return false;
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
      if (this.fetched.peek()?.extract === extract) this.include(isForTooltip ? tooltip : all);
      return {exact: nothing, drawn: nothing};
    });
    this.#keep({local, extent: choice.extent, extract});
    return true;
  }
}
