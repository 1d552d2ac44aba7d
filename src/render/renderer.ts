import {commas, html, isDark, setText} from '../dom/elements.js';
import type {Gpu} from '../gpu/evaluate.js';
import {finished} from '../gpu/readback.js';
import {Heat} from '../marks/density.js';
import {costOf, Painter, type Painting} from '../marks/painter.js';
import {type Picked, pickTopmost} from '../marks/pick.js';
import {inputsOf, isBlank, type Scene} from '../marks/scene.js';
import {layerColor} from '../scales/colors.js';
import {GESTURE_MS, type Stage} from '../store/layer-store.js';
import {same} from '../types/same.js';
import {Axes} from './axes.js';
import {Basemap} from './basemap.js';
import {Bounds} from './bounds.js';
import {type Camera, fitCamera, placeAt} from './camera.js';
import {Frame} from './canvas-frame.js';
import {Surface, viewProps} from './deck-canvas.js';
import {Pace} from './frame-budget.js';
import {Outline} from './land-outline.js';
import {isPlot, Viewpoint} from './viewpoint.js';

const RETRY_MS = 8;
/** How long to wait for a canvas to be measured, and for a shader to link. */
const [MEASURE_MS, LINK_MS] = [1000, 20_000];

const pause = (): Promise<void> => new Promise(resolve => setTimeout(resolve, RETRY_MS));

async function until(done: () => boolean, ms: number): Promise<void> {
  for (let waited = 0; !done() && waited < ms; waited += RETRY_MS) await pause();
}

const sum = (numbers: readonly number[]): number => numbers.reduce((total, each) => total + each, 0);

function partialText(paintings: readonly Painting[], scenes: readonly Scene[]): string {
  if (paintings.every(({whole}) => whole)) return '';
  const [drawn, kept] = [sum(paintings.map(each => each.drawn)), sum(scenes.map(scene => scene.kept.count))];
  const what = scenes.every(({marks}) => marks?.points) ? 'points' : 'rows';
  return drawn < kept ? `Drawing ${commas(drawn)} of ${commas(kept)} ${what}…` : 'Drawing a preview…';
}

interface Layer {
  painter: Painter;
  heat: Heat;
  scene?: Scene;
}

interface Events {
  /** Given the number of source rows that a frame has just covered. */
  drawn(rows: number): void;
  /** There is a new `view`. */
  moved(): void;
  /** A density mark has new counts. */
  counted(): void;
}

/** Every layer's marks, over an outline or axes. */
export class Picture {
  readonly #outline = new Outline();
  readonly #axes = new Axes();
  readonly #partial = html('div', 'partial');
  readonly #viewpoint = new Viewpoint();
  readonly #frame = new Frame({
    zoom: by => {
      const {camera} = this.#viewpoint;
      if (camera) this.#move({...camera, zoom: camera.zoom.map(level => level + by)});
    },
    fit: () => this.#move(undefined),
    fitMatches: () => this.#fitMatches(),
    show: () => this.#reshow()
  });
  readonly element = html('div', 'picture', {}, this.#frame.element, this.#axes.element);
  /** The box that holds the canvas, and the buttons on it. */
  readonly frame = this.#frame.element;
  readonly buttons = this.#frame.buttons;
  /** Of the latest frame. */
  view?: {camera: Camera; size: readonly number[]; copies: readonly number[]};
  readonly #basemap = new Basemap(() => isDark(this.element));
  readonly #under = html('div', 'under', {'aria-hidden': 'true'}, this.#basemap.element);
  readonly #pace = new Pace();
  #surface?: Promise<Surface>;
  /** From the bottom up. */
  #layers: Layer[] = [];
  /** All that went into the frame on the canvas, if it is a full one. */
  #finished?: unknown[];
  #finishing?: ReturnType<typeof setTimeout>;
  #version = 0;
  #latest = Promise.resolve(true);
  #disposed = false;

  constructor(private readonly events: Events) {
    this.#frame.element.append(this.#outline.element, this.#under, this.#basemap.credit, this.#partial);
  }

  async gpu(): Promise<Gpu> {
    return (await this.#open()).filter;
  }

  /** A place for one more layer, on top. */
  addStage(): Stage {
    const index = this.#layers.length;
    const layer: Layer = {painter: new Painter(`layer${index}`), heat: new Heat(() => this.events.counted())};
    this.#layers.push(layer);
    return {
      color: layerColor(index),
      gpu: () => this.gpu(),
      view: () => this.view,
      paint: (scene, mode) => {
        this.#viewpoint.follow(layer.scene, scene);
        layer.scene = scene;
        if (scene.mark !== 'density' || isBlank(scene)) layer.heat.clear();
        this.element.dataset.kind = isPlot(scene) ? 'plot' : scene.marks ? 'map' : 'none';
        const isSlow = this.#pace.isSlow(sum(this.#scenes.map(costOf)));
        return this.#draw(mode === 'preview' || (mode === 'auto' && isSlow), () => layer.scene?.complete);
      }
    };
  }

  pick(x: number, y: number): Picked | undefined {
    const {camera, copies} = this.#viewpoint;
    const size = [this.#frame.element.clientWidth, this.#frame.element.clientHeight];
    if (!camera || !(x >= 0 && x < size[0] && y >= 0 && y < size[1])) return undefined;
    const [across, up] = placeAt(camera, size, x, y);
    const scale = camera.zoom.map(level => 2 ** level);
    const probes = copies.map(shift => ({place: [across - shift, up], scale}));
    return pickTopmost(
      this.#layers.map(({scene}) => scene),
      probes
    );
  }

  heat(layer: number): Heat {
    return this.#layers[layer].heat;
  }

  dispose(): void {
    this.#basemap.dispose();
    this.#disposed = true;
    for (const layer of this.#layers) {
      layer.heat.clear();
      layer.painter = new Painter('');
      layer.scene = undefined;
    }
    this.#viewpoint.clear();
    this.#finished = undefined;
    clearTimeout(this.#finishing);
    this.#frame.dispose();
    this.#close();
  }

  get #scenes(): Scene[] {
    return this.#layers.flatMap(({scene}) => scene ?? []);
  }

  get #complete(): boolean {
    return this.#scenes.every(scene => scene.complete);
  }

  #open(): Promise<Surface> {
    if (this.#disposed) return Promise.reject(new Error('This explorer has been disposed of.'));
    this.#surface ??= Surface.open(this.#frame.newCanvas(), camera => this.#move(camera)).then(surface => {
      // Browsers keep about 16 contexts. One that is taken away is made again when it is next in view.
      surface.webgl.lost.then(() => {
        if (this.#disposed) return;
        this.#close();
        this.#frame.showAgain();
      });
      return surface;
    });
    return this.#surface;
  }

  #close(): void {
    this.#surface?.then(
      surface => surface.finalize(),
      () => {}
    );
    this.#surface = undefined;
  }

  #move(camera: Camera | undefined): void {
    this.#viewpoint.move(camera);
    this.#gesture();
  }

  async #fitMatches(): Promise<void> {
    const scenes = this.#scenes;
    const bounds = new Bounds();
    for (const {marks = {}, kept, source} of scenes) {
      if (source.part) bounds.addBox(await source.part.aroundMatches());
      else bounds.add(marks, kept);
    }
    if (!bounds.isEmpty) this.#move(fitCamera(bounds, !isPlot(scenes[0]), this.#frame.measure()));
  }

  /** Counts and paints the layers that are drawn as density, if any are. */
  #showHeat(camera: Camera, size: readonly number[]): Promise<unknown> | undefined {
    const counting = this.#layers.flatMap(({heat, scene}) => {
      const points = scene?.mark === 'density' ? scene.marks?.points : undefined;
      if (!scene || !points || isBlank(scene)) return [];
      if (!heat.element.parentNode) this.#under.append(heat.element);
      return heat.show({fixed: points.fixed, kept: scene.kept, given: scene.source.part?.density, camera, size});
    });
    return counting.length > 0 ? Promise.all(counting) : undefined;
  }

  #reshow(): void {
    if (this.#scenes.length === 0) return;
    // A first picture is not held back by a preview.
    if (this.#viewpoint.camera) this.#gesture();
    else this.#draw(!this.#complete);
  }

  async #gesture(): Promise<void> {
    const drawing = this.#draw(true);
    const version = this.#version;
    if ((await drawing) || version !== this.#version || !this.#complete) return;
    this.#finishing = setTimeout(() => this.#draw(false), GESTURE_MS);
  }

  /** Resolves to whether all was drawn. A full frame that is overtaken waits for another, for as long as `worthIt`. */
  async #draw(preview: boolean, worthIt = (): unknown => this.#complete): Promise<boolean> {
    clearTimeout(this.#finishing);
    this.#latest = this.#drawFrame(preview, ++this.#version);
    let all = await this.#latest;
    while (!preview && !all && !this.#disposed) {
      await pause();
      all = await this.#latest;
      if (!worthIt()) break;
    }
    return all;
  }

  async #drawFrame(preview: boolean, version: number): Promise<boolean> {
    const [surface] = await Promise.all([
      this.#open().catch(() => undefined),
      ...this.#layers.map(({painter, scene}) => painter.prepare(scene))
    ]);
    const measured = (size: number[]): boolean =>
      document.hidden || surface?.webgl.isLost || size.includes(0) || surface?.hasSize(size) !== false;
    if (!preview) await until(() => version !== this.#version || measured(this.#frame.measure()), MEASURE_MS);
    if (version !== this.#version) return false;
    if (!surface || this.#disposed) return true;
    const scenes = this.#scenes.filter(({marks}) => marks && !marks.problem);
    const size = this.#frame.measure();
    const finishedBefore = this.#finished;
    this.#finished = undefined;
    if (scenes.length === 0) surface.setProps({layers: []});
    // Off the page there is nothing to draw on, and the frame says when there is.
    if (scenes.length === 0 || size.includes(0)) return true;

    const camera = this.#viewpoint.settle(scenes, size);
    const inputs = [surface, camera, ...size, ...scenes.flatMap(inputsOf)];
    if (same(inputs, finishedBefore)) {
      this.#finished = inputs;
      return true;
    }
    const limit = preview ? Math.ceil(this.#pace.limit / scenes.length) : Infinity;
    const paintings = this.#layers.flatMap(({painter, scene}) =>
      scene && scenes.includes(scene) ? painter.paint(scene, limit) : []
    );
    const whole = paintings.every(painting => painting.whole);
    const complete = this.#complete;
    const {copies} = this.#viewpoint;
    const plotted = isPlot(scenes[0]) ? scenes[0].marks?.points : undefined;
    const layers = paintings.flatMap(painting => painting.layers);
    surface.setProps({layers, ...viewProps(plotted ? 'plot' : 'map', camera, copies)});
    this.#axes.show(plotted, camera, size);
    this.#basemap.show(scenes[0].settings.options.basemap ?? undefined, plotted ? undefined : camera);
    const counting = this.#showHeat(camera, size);
    this.view = {camera, size, copies};
    this.events.moved();

    let started = 0;
    let drawn = false;
    // Shaders link in the background, and draw nothing until they have.
    await until(() => {
      if (version !== this.#version || surface.webgl.isLost) return true;
      started = performance.now();
      drawn = surface.drawNow();
      return drawn;
    }, LINK_MS);
    if (version !== this.#version) return false;
    if (!drawn) return true;
    const outlined = this.#outline.show(plotted ? undefined : camera, size, copies);
    if (counting) {
      setText(this.#partial, 'Counting…');
      await counting;
      if (version !== this.#version) return false;
    }
    setText(this.#partial, partialText(paintings, scenes));
    if (!complete || whole) this.events.drawn(sum(scenes.map(({rows}) => rows)));
    if (!complete) return whole;
    if (layers.length > 0) await finished(surface.webgl);
    this.#pace.record(sum(paintings.map(({cost}) => cost)), performance.now() - started);
    await outlined;
    if (whole && version === this.#version) this.#finished = inputs;
    return whole;
  }
}
