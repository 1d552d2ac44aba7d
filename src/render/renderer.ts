import {signal, untracked} from '@preact/signals-core';
import type {View} from '../camera/view.js';
import {commas} from '../data/status-text.js';
import {html, isDark, setText} from '../dom/elements.js';
import type {Box} from '../geometry/measures.js';
import {finished} from '../gpu/readback.js';
import {isSoftware} from '../gpu/software.js';
import {drawContext} from '../marks/context.js';
import type {Drawing} from '../marks/mark.js';
import {Scheduler} from '../signals/scheduler.js';
import {GESTURE_MS, sleep, track, unlessAborted, watch} from '../signals/waiting.js';
import {type FilterResult, isDrawable, isPlot} from '../store/result.js';
import type {ViewStore} from '../store/view-store.js';
import {same} from '../types/same.js';
import {Axes} from './axes.js';
import {Basemap} from './basemap.js';
import type {DeckCanvas} from './deck-canvas.js';
import {FrameBudget} from './frame-budget.js';
import type {GlContext} from './gl-context.js';
import {LandOutline} from './land-outline.js';
import {Lettering} from './lettering.js';

const DEFAULT_HEIGHT = 460;
const RETRY_MS = 8;
/** How long to wait for a canvas to be measured, and for a shader to link. */
const [MEASURE_MS, LINK_MS] = [1000, 20_000];
const NO_MEMORY =
  'The GPU has too little memory to draw these rows. Close other maps, explore fewer rows, or use mark="density".';

/** For what no event announces. Gives whether `isDone` came true within `ms`. */
async function poll(isDone: () => boolean, ms: number, abort: AbortSignal): Promise<boolean> {
  for (let waited = 0; waited < ms; waited += RETRY_MS) {
    if (isDone()) return true;
    await sleep(RETRY_MS, abort);
  }
  return false;
}

const sum = (numbers: readonly number[]): number => numbers.reduce((total, each) => total + each, 0);

function partialText(drawings: readonly Drawing[], scenes: readonly FilterResult[]): string {
  if (drawings.every(({isWhole}) => isWhole)) return '';
  const [drawn, kept] = [sum(drawings.map(each => each.drawn)), sum(scenes.map(scene => scene.kept.count))];
  const what = scenes.every(({placement}) => placement?.points) ? 'points' : 'rows';
  return drawn < kept ? `Drawing ${commas(drawn)} of ${commas(kept)} ${what}…` : 'Drawing a preview…';
}

type Part = Drawing & {box: Box | undefined; isLoading: boolean};

/** What a frame is of. `scenes` has a place for each layer. */
interface Frame {
  deck: DeckCanvas;
  view: View;
  scenes: (FilterResult | undefined)[];
  isDark: boolean;
}

/** Draws every layer's scene, over an outline or axes, whenever the store has a new one or the camera moves. */
export class Renderer {
  readonly element: HTMLElement;
  /** The number of source rows that the latest frame covered. It is set anew for each frame. */
  readonly covered = signal({rows: 0});
  readonly #outline = new LandOutline();
  readonly #lettering = new Lettering();
  readonly #axes = new Axes();
  readonly basemap: Basemap;
  readonly #partial = signal('');
  readonly #budget = new FrameBudget();
  #backdrop: Promise<unknown> = Promise.resolve();
  readonly #frames = new Scheduler();
  /** What is on the canvas. It is final if drawing again would add nothing, and whole if every row was drawn. */
  #last?: Omit<Frame, 'deck'> & {deck?: DeckCanvas; isFinal: boolean; isWhole: boolean};

  /** `frame` is the box that holds the context's canvas. */
  constructor(
    private readonly store: ViewStore,
    private readonly frame: HTMLElement,
    private readonly context: GlContext
  ) {
    const {lifetime, layers, camera} = store;
    const note = html('div', 'partial');
    this.element = html('div', 'picture', {}, frame, this.#axes.element);
    this.basemap = new Basemap(context.pixelRatio);
    const under = html('div', 'under', {'aria-hidden': 'true'}, this.basemap.element);
    const {places, labels, credit} = this.#lettering;
    frame.append(this.#outline.element, places, under, labels, credit, this.basemap.credit, note);
    // The theme is the text's colour, and a transition of that is the one way to hear of it changing.
    this.element.addEventListener(
      'transitionend',
      ({target}) => target === this.element && this.#last && this.#request()
    );
    context.onMove = moved => camera.move(moved);

    watch(lifetime, () => {
      const results = layers.flatMap(({result}) => result.value ?? []);
      const kind = results.some(isPlot) ? 'plot' : results.some(({placement}) => placement) ? 'map' : 'none';
      if (results.length > 0) this.element.dataset.kind = kind;
      this.element.style.height = `${store.shared.height ?? DEFAULT_HEIGHT}px`;
      track(camera.view, context.losses, ...layers.map(({scene}) => scene));
      if (results.length > 0) untracked(() => this.#request());
    });
    watch(lifetime, () =>
      setText(note, layers.some(({isCounting}) => isCounting.value) ? 'Counting…' : this.#partial.value)
    );
    this.#followMemory();

    const resizes = new ResizeObserver(() => layers.some(({result}) => result.peek()) && this.#request());
    resizes.observe(frame);
    lifetime.addEventListener('abort', () => {
      resizes.disconnect();
      this.#frames.cancel();
      this.basemap.dispose();
      this.#last = undefined;
    });
  }

  /** Whether the canvas holds every row, at its present size. It may not if it is out of view or has lost its context. */
  get isWhole(): boolean {
    const {deck, view, isWhole} = this.#last ?? {};
    return Boolean(isWhole && deck && !deck.webgl.isLost && `${view?.size}` === `${this.#measure()}`);
  }

  /** Draws a whole frame, though nothing may have changed. */
  redraw(): void {
    this.#last = undefined;
    this.#request();
  }

  #followMemory(): void {
    const {store, context} = this;
    let drawn: unknown[] = [];
    watch(store.lifetime, () => {
      const now = store.layers.flatMap(({result}) => [result.value?.placement, result.value?.mark]);
      if (!same(now, drawn)) context.forgetShortages();
      drawn = now;
    });
    watch(store.lifetime, () => {
      store.drawingProblem.value = context.isOutOfMemory.value ? NO_MEMORY : undefined;
    });
  }

  #request(): void {
    const {frame} = this.store;
    frame.value = 'drawing';
    this.#frames.run(async abort => {
      try {
        await this.#draw(abort);
      } finally {
        if (!abort.aborted) frame.value = 'done';
      }
    });
  }

  #measure(): number[] {
    return [this.frame.clientWidth, this.frame.clientHeight];
  }

  async #draw(abort: AbortSignal): Promise<void> {
    const {store} = this;
    const deck = await this.context.open().catch(() => undefined);
    if (!deck) return;
    const size = this.#measure();
    store.camera.resize(size);
    abort.throwIfAborted();
    const view = store.camera.view.peek();
    if (!view) deck.setProps({layers: []});
    // Off the page there is nothing to draw on, and the resize observer says when there is.
    if (!view || size.includes(0)) {
      this.#last = undefined;
      return;
    }
    const scenes = store.layers.map(({scene}) => [scene.peek()].find(isDrawable));
    const frame = {deck, view, scenes, isDark: isDark(this.element)};
    this.basemap.show(store.shared.basemap ?? undefined, view, frame.isDark);
    const last = this.#last;
    const isSame =
      last?.deck === deck && last.view === view && last.isDark === frame.isDark && same(last.scenes, scenes);
    if (isSame) this.#showBackdrop(frame);
    else await this.#drawFrame(frame, this.#wantsPreview(frame), abort);
    abort.throwIfAborted();
    store.frame.value = 'preview';
    if (!this.#last?.isFinal) {
      do await sleep(GESTURE_MS, abort);
      while (store.layers.some(({isFiltering}) => isFiltering.peek()));
      await this.#drawFrame(frame, false, abort);
    }
    await unlessAborted(this.#backdrop, abort);
  }

  /** The outline and the lettering load on demand, so a frame does not wait for them. */
  #showBackdrop({view, scenes}: Frame): void {
    const {basemap} = this.store.shared;
    const lettering = this.#lettering.show(scenes.filter(isDrawable), view, !basemap).catch(reportError);
    this.#backdrop = Promise.all([this.#outline.show(view, basemap !== 'none'), lettering]);
  }

  /** New data is never held back by a preview. Otherwise one comes first in a gesture, or if the whole is very slow. */
  #wantsPreview({deck, view, scenes}: Frame): boolean {
    const last = this.#last;
    if (!last || scenes.some((scene, i) => scene?.placement !== last.scenes[i]?.placement)) return false;
    const isGesture = view !== last.view || scenes.some((scene, i) => scene !== last.scenes[i] && scene?.isInGesture);
    const costs = scenes.map(scene => scene?.mark.cost(scene, isSoftware(deck.webgl)) ?? 0);
    return isGesture || !last.isFinal || this.#budget.isSlow(sum(costs));
  }

  /** A layer that is still loading is always drawn as a preview. */
  async #drawFrame(frame: Frame, isPreview: boolean, abort: AbortSignal): Promise<void> {
    const {deck, view} = frame;
    const scenes = frame.scenes.filter(isDrawable);
    const isComplete = scenes.every(({rows}) => rows.isComplete);
    const isMeasured = (): boolean => document.hidden || deck.webgl.isLost || deck.hasSize(view.size);
    if (!isPreview && isComplete) await poll(isMeasured, MEASURE_MS, abort);
    const began = performance.now();
    const drawings = await this.#drawings(frame, isPreview, abort);
    const preparing = performance.now() - began;
    const isWhole = drawings.every(drawing => drawing.isWhole);
    // Until this frame has been drawn, the canvas is neither the last one nor this.
    if (this.#last) this.#last.deck = undefined;
    deck.show(view, drawings);
    this.#axes.show(view.isMap ? undefined : scenes[0]?.placement?.points, view);

    let started = 0;
    const drawNow = (): boolean => {
      started = performance.now();
      return deck.webgl.isLost || deck.drawNow();
    };
    // Shaders link in the background, and draw nothing until they have.
    const isDrawn = (await poll(drawNow, LINK_MS, abort)) && !deck.webgl.isLost;
    const isFinal = !isDrawn || drawings.every(drawing => drawing.isWhole || drawing.isLoading);
    this.#last = {...frame, isFinal, isWhole: isDrawn && isWhole && isComplete && deck.hasSize(view.size)};
    if (!isDrawn) return;
    this.#showBackdrop(frame);
    this.#partial.value = partialText(drawings, scenes);
    if (!isComplete || isWhole) this.covered.value = {rows: sum(scenes.map(({kept}) => kept.length))};
    const cost = sum(drawings.map(drawing => drawing.cost));
    if (!isComplete || cost === 0) return;
    await finished(deck.webgl);
    this.#budget.record(cost, preparing + performance.now() - started);
  }

  async #drawings({deck, view, scenes, isDark}: Frame, isPreview: boolean, abort: AbortSignal): Promise<Part[]> {
    const share = Math.ceil(this.#budget.points / scenes.filter(isDrawable).length);
    const canvas = {view, isDark, pixels: deck.pixelsAt(view.size), isSoftware: isSoftware(deck.webgl)};
    const parts: Part[] = [];
    for (const [i, scene] of scenes.entries()) {
      if (!scene) continue;
      const {mark, rows, layer} = scene;
      const isLoading = !rows.isComplete;
      const limits = isPreview || isLoading ? {budget: share} : {budget: Infinity, abort};
      const context = {...canvas, ...limits, id: `layer${i}`};
      const beneath = layer.values.context && (await drawContext(scene, mark, context));
      if (beneath) parts.push({...beneath, isLoading});
      parts.push({...(await mark.draw(scene, context)), box: mark.box(scene), isLoading});
    }
    this.store.lifetime.throwIfAborted();
    return parts;
  }
}
