// Decides what a view of a table in an engine should hold next, and gets it: a density, or the rows themselves.
import {Table} from '../../../src/columns/table.js';
import type {Grid} from '../../../src/data/cells.js';
import type {Part} from '../../../src/data/provider.js';
import {readable, type Source} from '../../../src/data/source.js';
import type {Settings} from '../../../src/spec/options.js';
import {sentJson} from '../wire/held-params.js';
import {KernelSource} from '../wire/kernel-source.js';
import {type Asking, aggregate, type EngineTable} from './client.js';
import {type Choice, choose, clauseKey, clauseOf, Extract} from './extract.js';
import {boxAround, densityOf, type Layout, layoutOf} from './layout.js';
import type {Task} from './tasks.js';

/** Up to this many values, every column comes at once, so that a tooltip or a table needs no second query. */
const FEW_VALUES = 2_000_000;
/** Columns that are not in use come only while the rows have at most this many values for each row of the budget. */
const VALUES_PER_ROW = 4;
const NO_LAYOUT: Layout = {};

/** What is on screen, or about to be. */
export interface Holding {
  source: Source;
  layout: Layout;
  extract?: Extract;
  /** Of an overview, the clause and the grid that it was counted for. */
  clause?: string;
  grid?: string;
  release?(): void;
}

const inUse = ({need}: Settings): string[] => [...need.exact, ...need.drawn];

export class Pursuit {
  held?: Holding;
  /** The engine's latest count of all the matching rows. */
  counted?: {clause: string; rows: number; unplaced?: number};
  /** How long the engine took over what is held. */
  ms = 0;
  /** A panel wants columns that are too many to fetch. */
  isTooWide = false;
  readonly #none: KernelSource;
  readonly #layouts = new Map<string, Layout>();
  #settings?: Settings;
  /** The parameters that were last changed. */
  #moved: string[] = [];
  /** Columns that a panel wants of the rows that are held. */
  #extra: readonly string[] = [];

  constructor(
    private readonly table: EngineTable,
    private readonly lasting: Asking,
    private readonly wake: () => void
  ) {
    this.#none = new KernelSource({...table.manifest, rows: 0}, table.wire, table.decompress);
  }

  get fields(): Source['fields'] {
    return this.#none.fields;
  }

  /** What is held, if it is a true picture of these settings, in some part of the world. */
  holdingFor(settings: Settings): Holding | undefined {
    const layout = this.#layoutFor(settings);
    if (layout && this.held?.layout !== layout) this.#hold(this.#overview(layout));
    const {held} = this;
    if (!layout || !held) return undefined;
    if (held.extract) return held.extract.answers(settings) && held.extract.has(inUse(settings)) ? held : undefined;
    return held.clause === undefined || held.clause === clauseKey(settings) ? held : undefined;
  }

  /** Undefined if nothing is missing. */
  next(settings: Settings, grid: Grid | undefined): Task | undefined {
    this.#follow(settings);
    const {position} = settings;
    const [place, clause, layout] = [JSON.stringify(position), clauseKey(settings), this.#layoutFor(settings)];
    if (!layout) {
      const run = async (how: Asking): Promise<void> => {
        if (position) this.#layouts.set(place, await layoutOf(this.table, position, how));
      };
      return {key: place, run};
    }
    const seen = layout.placing && !layout.problem ? grid : undefined;
    const held = this.held?.layout === layout ? this.held : undefined;
    const extract = held?.extract;
    if (extract?.answers(settings) && extract.fills(seen)) {
      const wanted = [...inUse(settings), ...this.#extra];
      if (!extract.has(wanted) || extract.isLetGo) {
        const run = async (how: Asking): Promise<void> => {
          if (!(await this.#fetch(extract.choice, [...extract.columns, ...wanted], how))) this.#hold(undefined);
        };
        return {key: `columns ${JSON.stringify(wanted)}`, run};
      }
      if (!extract.area || this.counted?.clause === clause) return undefined;
      return {key: `count ${clause}`, run: how => this.#count(settings, how)};
    }
    const gridKey = JSON.stringify(seen) ?? '';
    if (held?.clause === clause && (held.grid === gridKey || !seen)) return undefined;
    const run = (how: Asking): Promise<void> => this.#picture(settings, layout, seen, how);
    return {key: `picture ${place} ${gridKey} ${clause}`, run};
  }

  include(names: readonly string[]): boolean {
    const extract = this.held?.extract;
    if (!extract || extract.has(names)) return true;
    const all = [...new Set([...extract.columns, ...this.#extra, ...names])];
    const fits = extract.rows.numRows * all.length <= Math.max(FEW_VALUES, this.table.budget * VALUES_PER_ROW);
    const isNews = fits ? names.some(name => !this.#extra.includes(name)) : !this.isTooWide;
    if (fits) this.#extra = all;
    else this.isTooWide = true;
    // It is asked while a panel is being shown.
    if (isNews) queueMicrotask(this.wake);
    return fits;
  }

  dispose(): void {
    this.#hold(undefined);
  }

  #layoutFor({position}: Settings): Layout | undefined {
    return position ? this.#layouts.get(JSON.stringify(position)) : NO_LAYOUT;
  }

  #follow(settings: Settings): void {
    const [before, now] = [this.#settings?.options.params ?? {}, settings.options.params ?? {}];
    if (before !== now) {
      const moved = Object.keys(now).filter(name => sentJson(now[name]) !== sentJson(before[name]));
      if (moved.length > 0) this.#moved = moved;
    }
    this.#settings = settings;
  }

  #hold(next: Holding | undefined): void {
    this.held?.release?.();
    [this.held, this.#extra, this.isTooWide] = [next, [], false];
  }

  #sourceOf(rows: KernelSource, layout: Layout, own: Partial<Part>, load: Source['load']): Source {
    const aroundMatches: Part['aroundMatches'] = async () =>
      layout.placing && this.#settings && boxAround(this.table, layout.placing, clauseOf(this.#settings), this.lasting);
    return {
      fields: this.fields,
      numRows: rows.numRows,
      part: {...layout, ...own, aroundMatches},
      get stalled() {
        return rows.stalled;
      },
      load,
      subscribe: listener => rows.subscribe(listener)
    };
  }

  #overview(layout: Layout, density?: Part['density']): Holding {
    return {
      layout,
      source: this.#sourceOf(this.#none, layout, {isOverview: true, density}, need => this.#none.load(need))
    };
  }

  async #count(settings: Settings, how: Asking): Promise<void> {
    const [[rows]] = await aggregate(this.table, {...clauseOf(settings), kind: 'counts', scopes: [{}]}, how);
    this.counted = {clause: clauseKey(settings), rows};
  }

  async #picture(settings: Settings, layout: Layout, grid: Grid | undefined, how: Asking): Promise<void> {
    const began = performance.now();
    const {budget} = this.table;
    const {placing} = layout;
    const clause = clauseKey(settings);
    const known = this.counted?.clause === clause ? this.counted.rows : undefined;
    const asked = placing && {...clauseOf(settings), placing, onlyInView: known !== undefined};
    const found = asked && grid && (known ?? Infinity) > budget && (await densityOf(this.table, asked, grid, how));
    if (known === undefined && found) {
      this.counted = {clause, rows: found.inView + found.elsewhere + found.unplaced, unplaced: found.unplaced};
    } else if (known === undefined) await this.#count(settings, how);
    const count = this.counted?.rows ?? 0;
    const fits = (found ? found.inView : count) <= budget;
    const choice = fits && (await choose(this.table, this.fields, {settings, layout, grid}, this.#moved, count, how));
    if (!choice || !(await this.#fetch(choice, inUse(settings), how))) {
      const overview = this.#overview(layout, found ? found.density : undefined);
      this.#hold({...overview, clause, grid: JSON.stringify(grid) ?? ''});
    }
    this.ms = performance.now() - began;
  }

  /** Resolves to whether the rows fitted. */
  async #fetch(choice: Choice, names: readonly string[], how: Asking): Promise<boolean> {
    const all = readable(this.fields);
    const isFew = choice.rows * all.length <= FEW_VALUES;
    const columns = isFew ? all : names.length > 0 ? [...new Set(names)] : all.slice(0, 1);
    const extract = await Extract.fetch(this.table, choice, columns, how);
    if (!extract) return false;
    const nothing = new Table([], 0);
    const source = this.#sourceOf(extract.rows, choice.layout, {}, need => {
      if (extract.has([...need.exact, ...need.drawn])) return extract.rows.load(need);
      // Panels ask for one column after another, and each query fetches the rows anew.
      const tooltip = this.#settings?.tooltip ?? [];
      if (this.held?.extract === extract)
        this.include(need.exact.every(name => tooltip.includes(name)) ? tooltip : all);
      return {exact: nothing, drawn: nothing};
    });
    const unsubscribe = source.subscribe(this.wake);
    const release = (): void => {
      unsubscribe();
      extract.forget();
    };
    this.#hold({source, layout: choice.layout, extract, release});
    return true;
  }
}
