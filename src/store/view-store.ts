import {batch, computed, type ReadonlySignal, type Signal, signal, untracked} from '@preact/signals-core';
import {Bounds} from '../camera/bounds.js';
import {isEngineSource} from '../data/provider.js';
import type {Source} from '../data/source.js';
import type {GpuFilter} from '../gpu/filter.js';
import {Encoder} from '../marks/encoder.js';
import type {Params} from '../predicate/expr.js';
import type {GeoJson} from '../predicate/geojson.js';
import {layerColor} from '../scales/palette.js';
import type {Scales} from '../scales/scale.js';
import {until, watch} from '../signals/waiting.js';
import {checkCamera} from '../spec/options/view.js';
import {inScope, type Options, withChanges} from '../spec/options.js';
import {checkOnMap, checkSelected, resolveLayer} from '../spec/resolve.js';
import {uncheckedLayer} from '../spec/unchecked.js';
import {same} from '../types/same.js';
import {CameraStore} from './camera-store.js';
import {checkLinks, layerParams, layersUsedBy, matchingShapes, regionsOf} from './layer-shapes.js';
import {type LayerEntry, LayerStore} from './layer-store.js';
import type {FilterResult} from './result.js';

/** Everything that an explorer was asked to show. It is replaced whole, so no change is ever half made. */
export interface Spec {
  /** The options that all the layers share, apart from the camera. */
  shared: Options;
  layers: readonly LayerEntry[];
  /** Each layer's `selected`. */
  selections: readonly Options[];
}

export interface GivenLayer {
  source: Source;
  /** Its own. */
  options: Options;
  scales?: Scales;
}

export interface Display {
  /** Rejects with GpuUnavailable where there is none. */
  gpu(): Promise<GpuFilter>;
  /** There is no picture, so no positions are looked for. */
  drawsNothing?: boolean;
}

const REGION_COLOR = '#88888840';

const sameOptions = (a: Options, b: Options): boolean => same(Object.entries(a).flat(), Object.entries(b).flat());

/** Throws a WhereError for a row that the source does not have. */
function selectionIn(options: Options, source: Source): Options {
  if (options.selected != null && !source.hasNoSchema)
    checkSelected(options.selected, isEngineSource(source) ? null : source.numRows);
  return inScope('selection', options);
}

/** An explorer's state, as signals. Panels and the renderer read it, and change it only through `update`. */
export class ViewStore {
  readonly #ending = new AbortController();
  /** Aborts when the explorer is disposed of. */
  readonly lifetime = this.#ending.signal;
  readonly spec: Signal<Spec>;
  readonly layers: readonly LayerStore[];
  readonly camera = new CameraStore(() => this.layers.map(({result}) => result.value));
  /** Set by the renderer: `drawing` until a frame is on the canvas, and `preview` until that frame is a whole one. */
  readonly frame = signal<'drawing' | 'preview' | 'done'>('done');
  /** Set by the renderer: why there is no picture, though there are rows to draw. */
  readonly drawingProblem = signal<string | undefined>(undefined);

  /** The latest spec that every layer has run, to go back to if a later one fails as it runs. */
  #lastGood?: Spec;
  /** Each layer's latest result on data with a schema, so that the camera outlasts a spell with none. */
  #followed: FilterResult[] = [];
  /** For each layer, its matching shapes. They are worked out only while another layer's clause names it. */
  readonly #matching: readonly ReadonlySignal<GeoJson | undefined>[];
  /** The latest of those that the other layers were given. */
  readonly #shapes: GeoJson[] = [];
  /** The updates that have yet to be shown, each with the layers that it waits for. */
  readonly #waiting = new Map<AbortController, readonly LayerStore[]>();

  /** Throws a WhereError for options that cannot be shown. */
  constructor(
    given: readonly GivenLayer[],
    {camera, ...shared}: Options,
    private readonly display: Display
  ) {
    const names = given.map(({options}) => options.name);
    const layers = given.map(({source, options}, i) =>
      this.#resolve(source, {...options, ...shared, camera}, i, names)
    );
    checkLinks(layers);
    checkCamera(camera, layers[0].layer.position);
    this.camera.set(camera ?? null);
    this.spec = signal({shared, layers, selections: given.map(({source, options}) => selectionIn(options, source))});
    const isDrawing = computed(() => this.frame.value === 'drawing');
    this.layers = given.map(({scales = {}}, index) => {
      const entry = computed(() => this.spec.value.layers[index]);
      return new LayerStore(entry, new Encoder(() => this.#defaultColor(index), scales), {
        lifetime: this.lifetime,
        view: this.camera.view,
        isDrawing,
        isBehind: computed(() => this.#isBehind(index)),
        regions: () => {
          const layer = regionsOf(this.spec.value.layers, index) as number;
          return {layer, result: this.layers[layer].result.value};
        },
        gpu: () => display.gpu(),
        onResult: result => this.#onResult(index, result),
        onFailure: error => this.#onFailure(this.layers[index], error)
      });
    });
    this.#matching = this.layers.map(matchingShapes);
    for (const layer of this.layers) layer.start();
    if (this.layers.length > 1) watch(this.lifetime, () => this.#followShapes());
  }

  get drawsNothing(): boolean {
    return this.display.drawsNothing ?? false;
  }

  /** These read signals. */
  get shared(): Options {
    return this.spec.value.shared;
  }

  optionsOf(index: number): Options {
    const camera = this.camera.option.value;
    const {options} = this.layers[index].layer;
    return {...options, ...this.shared, ...(camera !== undefined && {camera}), ...this.spec.value.selections[index]};
  }

  /** What another store needs to show the same. */
  given(): [GivenLayer[], Options] {
    const {layers, shared} = this.spec.peek();
    const camera = this.camera.isFitted ? this.camera.option.peek() : this.camera.current;
    const each = layers.map(({source, layer}, i) => ({
      source,
      options: layer.options,
      scales: this.layers[i].encoder.fixed
    }));
    return [each, {...shared, camera}];
  }

  /** The other layers, as the parameters that one layer's clause can name. */
  layerParams(index: number): Params {
    return layerParams(
      this.spec.value.layers.map(({layer}) => layer.options.name),
      index,
      this.#shapes
    );
  }

  /** The parameters that are in use, apart from in one layer's clause. */
  paramsOutside(index: number): string[] {
    return this.spec.value.layers.flatMap(({layer}, i) =>
      Object.entries(layer.paramsUsed).flatMap(([option, names]) => (i === index && option === 'where' ? [] : names))
    );
  }

  /**
   * Changes one layer's options and data, and any shared options. It throws at once for what the schemas show to be
   * wrong, and rejects for what fails as it runs; either way nothing has changed. Resolves when all is drawn.
   */
  update(index: number, changes: Options, source = this.spec.peek().layers[index].source): Promise<void> {
    if (this.lifetime.aborted) throw new Error('This explorer has been disposed of.');
    const before = this.spec.peek();
    const {source: oldSource, layer: oldLayer} = before.layers[index];
    const isStale = source !== oldSource && !oldSource.hasNoSchema && before.selections[index].selected != null;
    const selection = isStale ? {selected: null} : before.selections[index];
    const oldCamera = this.camera.option.peek();
    const options = withChanges({...oldLayer.options, ...before.shared, ...selection, camera: oldCamera}, changes);
    const {camera, ...shared} = inScope('view', options);
    const names = before.layers.map(({layer}, i) => (i === index ? options : layer.options).name);
    // A layer's name is a parameter to the others.
    const hasNewParams = shared.params !== before.shared.params || options.name !== oldLayer.options.name;
    const layers = before.layers.map((old, i) => {
      if (i !== index)
        return hasNewParams ? this.#resolve(old.source, {...old.layer.options, ...shared}, i, names) : old;
      const entry = this.#resolve(source, options, i, names);
      return hasNewParams || source !== old.source || !sameOptions(entry.layer.options, old.layer.options)
        ? entry
        : old;
    });
    checkLinks(layers);
    checkCamera(changes.camera, layers[index].layer.position);
    const affected = this.layers.filter((_, i) => i === index || hasNewParams);
    // A change that needs no run, such as to the height, is good as soon as it is checked.
    const spec = {shared, layers, selections: before.selections.with(index, selectionIn(options, source))};
    if (this.#lastGood === before && same(layers, before.layers)) this.#lastGood = spec;
    this.#adopt(spec, affected);
    if (changes.camera !== undefined || camera !== oldCamera) this.camera.set(camera ?? null);
    return this.#settled(
      this.layers.filter(
        (layer, i) => affected.includes(layer) || layersUsedBy(layers, i).length > 0 || regionsOf(layers, i) === index
      )
    );
  }

  async zoomToMatches(): Promise<void> {
    const each = this.layers.flatMap(({provider, result}) => (result.value ? provider.boundsOf(result.value) : []));
    this.camera.fit((await Promise.all(each)).reduce((all, bounds) => all.add(bounds), new Bounds()));
  }

  /** Updates that are still waiting resolve. */
  dispose(): void {
    if (this.lifetime.aborted) return;
    this.#ending.abort();
    for (const waiting of this.#waiting.keys()) waiting.abort();
    for (const layer of this.layers) layer.dispose();
    this.camera.dispose();
    this.#lastGood = undefined;
    this.#followed = [];
  }

  /** Polygons that gather another layer's points are only its backdrop. */
  #defaultColor(index: number): string {
    const {layers} = this.spec.peek();
    return layers.some((_, other) => regionsOf(layers, other) === index) ? REGION_COLOR : layerColor(index);
  }

  #isBehind(index: number): boolean {
    const {layers} = this.spec.value;
    return layersUsedBy(layers, index).some(other => {
      const {isFiltering, failure} = this.layers[other];
      const given = layers[index].layer.implicit[layers[other].layer.options.name as string];
      return !failure.value && (isFiltering.value || given !== this.#matching[other].value || this.#isBehind(other));
    });
  }

  /** Gives each layer that names another the shapes that now match there. */
  #followShapes(): void {
    const spec = this.spec.value;
    const names = spec.layers.map(({layer}) => layer.options.name);
    const stale = this.layers.filter((_, index) => {
      const used = layersUsedBy(spec.layers, index);
      for (const other of used) this.#shapes[other] = this.#matching[other].value ?? this.#shapes[other];
      const {implicit} = spec.layers[index].layer;
      return used.some(other => this.#shapes[other] && this.#shapes[other] !== implicit[names[other] as string]);
    });
    untracked(() => {
      try {
        const layers = spec.layers.map((old, i) =>
          stale.includes(this.layers[i])
            ? this.#resolve(old.source, {...old.layer.options, ...spec.shared}, i, names)
            : old
        );
        if (stale.length > 0) this.#adopt({...spec, layers}, stale);
      } catch (error) {
        for (const layer of stale) this.#onFailure(layer, error as Error);
      }
    });
  }

  #resolve(given: Source, options: Options, index: number, names: readonly unknown[]): LayerEntry {
    const source = (!this.drawsNothing && given.placedBy?.(options)) || given;
    if (source.hasNoSchema) return {source, layer: uncheckedLayer(options)};
    const layer = resolveLayer(source.fields, options, this.drawsNothing, layerParams(names, index, this.#shapes));
    if (names.length > 1) checkOnMap(layer, index + 1);
    return {source, layer};
  }

  #adopt(spec: Spec, affected: readonly LayerStore[]): void {
    batch(() => {
      this.spec.value = spec;
      for (const layer of affected) {
        layer.failure.value = undefined;
        layer.refresh();
      }
    });
  }

  async #settled(layers: readonly LayerStore[]): Promise<void> {
    const waiting = new AbortController();
    this.#waiting.set(waiting, layers);
    try {
      await until(() => this.frame.value === 'done' && layers.every(layer => layer.isSettled), waiting.signal);
    } catch (error) {
      if (!this.lifetime.aborted) throw error;
    } finally {
      this.#waiting.delete(waiting);
    }
  }

  #onResult(index: number, result: FilterResult): void {
    if (!result.rows.source.hasNoSchema) {
      this.camera.follow(this.#followed[index], result);
      this.#followed[index] = result;
    }
    const spec = this.spec.peek();
    const hasRun = ({layer}: LayerEntry, i: number): boolean =>
      layer === (i === index ? result : this.layers[i].result.peek())?.layer;
    if (spec.layers.every(hasRun)) this.#lastGood = spec;
  }

  #onFailure(failed: LayerStore, error: Error): void {
    const index = this.layers.indexOf(failed);
    const good = this.#lastGood?.layers[index] === failed.entry.peek() ? undefined : this.#lastGood;
    const told = [...this.#waiting].filter(([, layers]) => good || layers.includes(failed));
    for (const [waiting] of told) waiting.abort(error);
    batch(() => {
      if (good) this.#adopt(good, this.layers);
      if (!good || told.length === 0) failed.failure.value = error;
    });
  }
}
