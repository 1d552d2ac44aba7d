import {batch, computed, type ReadonlySignal, signal, untracked} from '@preact/signals-core';
import type {View} from '../camera/view.js';
import {settled} from '../cpu/aggregates.js';
import {gridFor} from '../data/cells.js';
import {PageProvider} from '../data/page-provider.js';
import {kindsOf} from '../data/placement.js';
import {isEngineSource, type Outcome, type Provider} from '../data/provider.js';
import type {Rows} from '../data/rows.js';
import type {Source} from '../data/source.js';
import {DataFrame} from '../frame/data-frame.js';
import {constant} from '../functions/bound.js';
import {evaluate} from '../gpu/evaluate.js';
import type {GpuFilter} from '../gpu/filter.js';
import type {Encoder} from '../marks/encoder.js';
import {LOAD_MARK, markFor, preloadMark} from '../marks/table.js';
import {explainPlan} from '../plan/explain.js';
import {makePlan} from '../plan/planner.js';
import {Scheduler} from '../signals/scheduler.js';
import {track, until, watch} from '../signals/waiting.js';
import {isGrouped} from '../spec/marks.js';
import {checkInUse} from '../spec/refusals.js';
import type {ResolvedLayer} from '../spec/resolve.js';
import {librariesLoading, once} from '../types/on-demand.js';
import {same} from '../types/same.js';
import {BOOLEAN} from '../types/type.js';
import {type FilterResult, isDrawable} from './result.js';

const loadGroupQuery = once(() => import('./group-query.js'));

/** One layer's part of the spec. */
export interface LayerEntry {
  source: Source;
  layer: ResolvedLayer;
}

/** What a layer needs from the view that it is in. */
export interface LayerHost {
  lifetime: AbortSignal;
  view: ReadonlySignal<View | undefined>;
  /** A frame has been asked for, and nothing of it is on the canvas yet. */
  isDrawing: ReadonlySignal<boolean>;
  /** The layer's clause names another, whose matching shapes are about to change. */
  isBehind: ReadonlySignal<boolean>;
  /** For the region mark: the number of the layer that has the polygons, and its latest result. It reads signals. */
  regions(): {layer: number; result: FilterResult | undefined};
  gpu(): Promise<GpuFilter>;
  /** Called just before `result` changes. */
  onResult(result: FilterResult): void;
  onFailure(error: Error): void;
}

/** While rows arrive, all is redone only when they have grown this much, so the total work stays linear. */
const GROWTH = 4;

const identityOf = ({source, isComplete, exact, drawn}: Rows): unknown[] => [
  source,
  isComplete,
  exact.numRows,
  ...exact.columns,
  ...drawn.columns
];

/** Whether two layers have the very same clause and parameters. */
const sameClause = (a: ResolvedLayer, b: ResolvedLayer): boolean =>
  a.options.where === b.options.where &&
  (a.params === b.params || b.clause.params.length === 0) &&
  same(Object.values(a.implicit), Object.values(b.implicit));

/** Takes one layer from its options to its matching rows, and on to the scene that is drawn. It has no DOM. */
export class LayerStore {
  readonly #provider = signal<Provider>(undefined as never);
  /** The latest run. It may be behind `entry`. */
  readonly result = signal<FilterResult | undefined>(undefined);
  /** The same, once any aggregate that its mark needs has been counted. */
  readonly scene = signal<FilterResult | undefined>(undefined);
  /** From the latest run on all the rows. */
  readonly value = signal<DataFrame | undefined>(undefined);
  /** A failure that no caller was waiting to hear of. */
  readonly failure = signal<Error | undefined>(undefined);

  readonly #filtering = new Scheduler(error => this.host.onFailure(error));
  readonly #counting = new Scheduler(error => this.host.onFailure(error));
  readonly isFiltering = this.#filtering.busy;
  readonly isCounting = this.#counting.busy;
  /** The result that `value` is from. */
  #published?: FilterResult;

  readonly status = computed(() => this.provider.status(this.outcome));

  constructor(
    readonly entry: ReadonlySignal<LayerEntry>,
    readonly encoder: Encoder,
    private readonly host: LayerHost
  ) {}

  /** These read signals. */
  get layer(): ResolvedLayer {
    return this.entry.value.layer;
  }

  get provider(): Provider {
    return this.#provider.value;
  }

  get outcome(): Outcome {
    const matches = this.result.value;
    const fallback = matches?.evaluation.value.fallback;
    return {layer: this.layer, matches, fallback, hasFailed: this.failure.value !== undefined};
  }

  get isSettled(): boolean {
    return (
      !this.isFiltering.value &&
      !this.isCounting.value &&
      !this.host.isBehind.value &&
      this.status.value.state === 'ready'
    );
  }

  /** Starts to follow the data and the camera. */
  start(): void {
    const {lifetime, view} = this.host;
    this.refresh();
    watch(lifetime, () => {
      track(this.provider.revision);
      untracked(() => this.refresh());
    });
    watch(lifetime, () => {
      const [result, seen] = [this.result.value, view.value];
      const regions =
        result?.markName === 'region' && this.layer.values.mark === 'region' ? this.host.regions() : undefined;
      untracked(() =>
        result && isGrouped(result.layer.values) ? this.#group(result, seen, regions) : this.#stage(result, seen)
      );
    });
    watch(lifetime, () => {
      track(view);
      if (!this.isFiltering.peek()) untracked(() => this.#look());
    });
  }

  /** To be called whenever `entry` has changed, or should be tried again. */
  refresh(): void {
    const {source} = this.entry.peek();
    if (source !== this.#provider.peek()?.source) this.#open(source);
    this.#filtering.run(async (abort, wasQueued) => {
      const {layer, provider} = this;
      const rows = provider.rows(layer);
      if (!rows?.isComplete) preloadMark(layer, source);
      if (rows && this.#isNews(layer, rows)) await this.#filter(layer, rows, wasQueued);
      // Apart from the run, which may have been overtaken by a job that then finds nothing new.
      if (rows?.isComplete && !abort.aborted) await this.#warmUp(rows);
      if (!abort.aborted) this.#look();
    });
  }

  explain(analyze: boolean): string {
    const {outcome, provider} = this;
    return provider.explain(outcome, () => this.#plan(analyze), analyze);
  }

  /** Lets go of the rows. The host's lifetime must have ended. */
  dispose(): void {
    this.#filtering.cancel();
    this.#counting.cancel();
    this.#provider.peek().dispose();
    this.result.value = this.scene.value = this.#published = undefined;
  }

  /** An engine's source counts as loading until its provider's code is here. */
  #open(source: Source): void {
    const provider = new PageProvider(source);
    const use = (next: Provider): void => {
      this.#provider.peek()?.dispose();
      this.#provider.value = next;
    };
    use(provider);
    if (!isEngineSource(source)) return;
    const isWanted = (): boolean => this.#provider.peek() === provider && !this.host.lifetime.aborted;
    source.connect().then(
      engine => (isWanted() ? use(engine) : engine.dispose()),
      error => isWanted() && this.host.onFailure(error)
    );
  }

  #look(): void {
    const view = this.host.view.peek();
    this.provider.look(this.layer, view && gridFor(view));
  }

  /** The last result, if it is of the same source as these rows. */
  #lastOn({source}: Rows): FilterResult | undefined {
    const last = this.result.peek();
    return last?.rows.source === source ? last : undefined;
  }

  #isNews(layer: ResolvedLayer, rows: Rows): boolean {
    const last = this.#lastOn(rows);
    if (last?.layer === layer && same(identityOf(rows), identityOf(last.rows))) return false;
    const enough = last ? last.kept.length * (last.layer === layer ? GROWTH : 1) : 0;
    return rows.isComplete || rows.exact.numRows >= Math.max(1, enough);
  }

  /** A run that is overtaken still gives its result, so that the picture keeps moving during a drag. */
  async #filter(layer: ResolvedLayer, rows: Rows, wasQueued: boolean): Promise<void> {
    const {provider, host} = this;
    const {exact, slice, source} = rows;
    const libraries = librariesLoading();
    if (libraries) await libraries;
    const placed = this.encoder.place(layer, rows);
    checkInUse({...layer, kinds: rows.areWithheld ? undefined : kindsOf(placed.placement)});
    const markName = markFor(rows, placed.placement, layer.values);
    const last = this.#lastOn(rows);
    const reused = last?.kept.length === exact.numRows && sameClause(last.layer, layer) ? last : undefined;
    // With no rows to test, the clause is not worth compiling.
    const root = rows.areWithheld ? constant(BOOLEAN, true) : settled(layer.clause.root, exact, () => source.only);
    const [evaluation, mark, style] = await Promise.all([
      reused?.evaluation ?? evaluate(root, exact, host.gpu).then(run => signal(run)),
      LOAD_MARK[markName](),
      this.encoder.style(layer, rows, provider.summaries)
    ]);
    if (provider !== this.provider || host.lifetime.aborted) return;

    const found = evaluation.peek().selection;
    const selection = reused?.selection ?? (source.only ? found.and(source.only) : found);
    const kept = slice ? selection.within(Math.min(slice[0], exact.numRows), slice[1]) : selection;
    const missing = placed.placement?.missing;
    const unplaced = missing ? kept.and(missing).count : 0;
    const isInGesture = wasQueued || layer !== this.layer;
    const matches = {layer, rows, selection, kept, unplaced};
    const result: FilterResult = {...matches, ...placed, ...style, markName, mark, evaluation, isInGesture};
    // In one step, so that the status, the count and the value never disagree.
    batch(() => {
      host.onResult(result);
      this.result.value = result;
      if (rows.isComplete) this.#publish(result);
    });

    await until(() => !this.isCounting.value && !host.isDrawing.value, host.lifetime);
  }

  async #warmUp(rows: Rows): Promise<void> {
    const evaluation = this.#lastOn(rows)?.evaluation;
    const warmUp = evaluation?.peek().warmUp;
    if (evaluation && warmUp) evaluation.value = await warmUp();
  }

  #publish(result: FilterResult): void {
    const {rows, kept, evaluation} = result;
    const inputs = (of: FilterResult): unknown[] => [
      ...[of.rows.source, of.kept.length, of.rows.exact.columns.length],
      ...[of.layer.options.where, of.layer.params, of.layer.options.slice, ...Object.values(of.layer.implicit)]
    ];
    const before = this.#published;
    this.#published = result;
    if (before && same(inputs(before), inputs(result))) return;
    this.value.value = DataFrame.selected(rows.exact, kept, analyze => {
      const {plan, analysis} = evaluation.peek();
      return explainPlan(plan, analyze ? analysis : undefined);
    });
  }

  /** Until a new aggregate has been counted, the old scene stays and follows the camera. */
  #stage(result: FilterResult | undefined, view: View | undefined): void {
    const isDensity = (of?: FilterResult): boolean => of?.markName === 'density' && !isGrouped(of.layer.values);
    const keys = view && isDensity(result) ? gridFor(view) : undefined;
    const countsContext = result?.layer.values.context && (isDensity(result) || result.rows.whole);
    const contextKeys = view && countsContext ? gridFor(view) : undefined;
    if (!result || !(keys || contextKeys)) {
      this.#counting.cancel();
      this.scene.value = result;
      return;
    }
    // Rows do not wait for their context.
    if (!keys && this.scene.peek()?.kept !== result.kept)
      this.scene.value = {...result, everyRow: this.scene.peek()?.everyRow};
    this.#counting.run(async () => {
      const last = this.scene.peek();
      const isSame =
        last?.kept === result.kept && last.placement === result.placement && last.rows.source === result.rows.source;
      const known =
        isSame && JSON.stringify(last.aggregate?.keys) === JSON.stringify(keys) ? last.aggregate : undefined;
      const aggregate = keys && (known ?? (await this.provider.aggregate(keys, result)));
      const everyRow = contextKeys && ((await this.provider.everyRow(contextKeys, result)) ?? last?.everyRow);
      const isNews =
        last?.layer !== result.layer || !isSame || last.aggregate !== aggregate || last.everyRow !== everyRow;
      const latest = this.result.peek();
      // An overtaken aggregate is still worth showing, but not over newer rows.
      if (isNews && (latest === result || (keys && isDensity(latest))))
        this.scene.value = {...result, aggregate, everyRow};
    });
  }

  /** As `#stage`, for a mark that groups its rows. */
  #group(result: FilterResult, view: View | undefined, from?: ReturnType<LayerHost['regions']>): void {
    const {layer, rows, kept, placement} = result;
    const regions = from?.result;
    const isReady = isDrawable(result) && (layer.values.mark !== 'region' || regions?.rows.isComplete);
    this.#counting.run(async abort => {
      if (!isReady) {
        this.scene.value = result;
        return;
      }
      const {queryFor} = await loadGroupQuery();
      const query = queryFor(result, view, from);
      const last = this.scene.peek();
      const inputs = (of: FilterResult): unknown[] => [
        of.kept,
        of.placement,
        of.rows.source,
        of.layer,
        of.regions?.placement
      ];
      const isSame = last && same(inputs(last), [kept, placement, rows.source, layer, regions?.placement]);
      const known =
        isSame && JSON.stringify(last.groups?.keys) === JSON.stringify(query.keys) ? last.groups : undefined;
      const groups = known ?? (await this.provider.groups(query, result, abort));
      const everyRow =
        view && layer.values.context
          ? ((await this.provider.everyRow(gridFor(view), result)) ?? last?.everyRow)
          : undefined;
      const isNews = groups !== last?.groups || everyRow !== last?.everyRow || regions !== last?.regions;
      if (groups && isNews && this.result.peek()?.layer.values.mark === layer.values.mark)
        this.scene.value = {...result, groups, regions, everyRow};
    });
  }

  #plan(analyze: boolean): string {
    const {layer, provider} = this;
    const result = this.result.value;
    const ran = result?.evaluation.value;
    if (ran && result?.layer === layer) return explainPlan(ran.plan, analyze ? ran.analysis : undefined);
    const rows = untracked(() => provider.rows(layer));
    if (!rows || (rows.exact.numRows === 0 && !rows.isComplete))
      return 'There is no plan yet: the columns are still loading.';
    return explainPlan(
      makePlan(settled(layer.clause.root, rows.exact), rows.exact.layoutOf, ran?.plan.backend ?? 'gpu')
    );
  }
}
