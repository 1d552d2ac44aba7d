import {finished} from '../../gpu/readback.js';
import {PointLayer} from '../../layers/point-layer.js';
import {type Camera, carryOver, fitCamera} from '../camera.js';
import type {Gpu} from '../evaluate.js';
import {GESTURE_MS, type Stage} from '../live.js';
import {Pace} from '../pace.js';
import {same} from '../same.js';
import type {Scene} from '../scene.js';
import {Surface, viewProps} from '../surface.js';
import {Axes} from './axes.js';
import {commas, html, setText} from './dom.js';
import {Frame} from './frame.js';
import {Outline} from './outline.js';

const RETRY_MS = 8;
/** How long to wait for a canvas to be measured, and for a shader to link. */
const [MEASURE_MS, LINK_MS] = [1000, 20_000];

const pause = (): Promise<void> => new Promise(resolve => setTimeout(resolve, RETRY_MS));

async function until(done: () => boolean, ms: number): Promise<void> {
  for (let waited = 0; !done() && waited < ms; waited += RETRY_MS) await pause();
}

/** Smaller and fainter as more rows are kept, so that a crowd has shape and a few matches can be found. */
function lookOf(
  {source, settings, rows, sizeCodes}: Scene,
  kept: number
): {size: number; maxSize: number; opacity: number} {
  const expected = (kept * source.numRows) / (rows || 1);
  const size = Math.max(2, Math.min(7, 7 * (500 / expected) ** 0.2));
  const opacity = 0.62 + size / 25;
  if (sizeCodes) return {size: Math.min(size, 3), maxSize: size * 4 + 4, opacity: 0.7};
  const given = settings.options.size;
  return typeof given === 'number' ? {size: given, maxSize: given, opacity: 1} : {size, maxSize: size, opacity};
}

/** The points, over an outline or axes, and the camera on them. */
export class Picture implements Stage {
  readonly #outline = new Outline();
  readonly #axes = new Axes();
  readonly #partial = html('div', 'partial');
  readonly #frame = new Frame({
    zoom: by => this.#camera && this.#move({...this.#camera, zoom: this.#camera.zoom.map(level => level + by)}),
    fit: () => this.#move(undefined),
    show: () => this.#reshow()
  });
  readonly element = html('div', 'picture', {}, this.#frame.element, this.#axes.element);
  readonly #pace = new Pace();
  #surface?: Promise<Surface>;
  #scene?: Scene;
  #camera?: Camera;
  /** The camera follows the data and the size until the user moves it, or the data is replaced. */
  #fitted = true;
  #fittedTo?: unknown[];
  /** All that went into the frame on the canvas, if it is a full one. */
  #finished?: unknown[];
  #finishing?: ReturnType<typeof setTimeout>;
  #version = 0;
  #latest = Promise.resolve(true);
  #disposed = false;

  /** `onDrawn` is given the number of source rows that a draw call has just covered. */
  constructor(private readonly onDrawn: (rows: number) => void) {
    this.#frame.element.append(this.#outline.element, this.#partial);
  }

  async gpu(): Promise<Gpu> {
    return (await this.#open()).filter;
  }

  paint(scene: Scene, mode: 'preview' | 'auto' | 'full'): Promise<boolean> {
    const [before, after] = [this.#scene?.points, scene.points];
    if (JSON.stringify(before?.position) !== JSON.stringify(after?.position)) this.#fitted = true;
    else if (before && after && before !== after && this.#camera) {
      const hadPicture = before.fixed.length / 2 > (before.missing?.count ?? 0) && !before.problem;
      if (this.#scene?.complete && hadPicture) this.#fitted = false;
      if (after.position.kind === 'plot') this.#camera = carryOver(this.#camera, before.extents, after.extents);
    }
    this.#scene = scene;
    this.element.dataset.kind = after?.position.kind ?? 'none';
    return this.#draw(mode === 'preview' || (mode === 'auto' && this.#pace.isSlow(scene.kept.count)));
  }

  dispose(): void {
    this.#disposed = true;
    this.#scene = this.#fittedTo = this.#finished = undefined;
    clearTimeout(this.#finishing);
    this.#frame.dispose();
    this.#close();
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
    this.#camera = camera;
    this.#fitted = !camera;
    this.#gesture();
  }

  #reshow(): void {
    if (!this.#scene) return;
    // A first picture is not held back by a preview.
    if (this.#camera) this.#gesture();
    else this.#draw(!this.#scene.complete);
  }

  async #gesture(): Promise<void> {
    const drawing = this.#draw(true);
    const version = this.#version;
    if ((await drawing) || version !== this.#version || !this.#scene?.complete) return;
    this.#finishing = setTimeout(() => this.#draw(false), GESTURE_MS);
  }

  /** Resolves to whether all was drawn. A full frame that is overtaken waits for the gesture to end. */
  async #draw(preview: boolean): Promise<boolean> {
    clearTimeout(this.#finishing);
    this.#latest = this.#drawFrame(preview, ++this.#version);
    let all = await this.#latest;
    while (!preview && !all && !this.#disposed) {
      await pause();
      all = await this.#latest;
      if (!this.#scene?.complete) break;
    }
    return all;
  }

  async #drawFrame(preview: boolean, version: number): Promise<boolean> {
    const scene = this.#scene;
    const surface = await this.#open().catch(() => undefined);
    const measured = (size: number[]): boolean =>
      document.hidden || surface?.webgl.isLost || size.includes(0) || surface?.hasSize(size) !== false;
    if (!preview) await until(() => version !== this.#version || measured(this.#frame.measure()), MEASURE_MS);
    if (version !== this.#version) return false;
    if (!scene || !surface || this.#disposed) return true;
    const {points, source, selection, slice, colors, sizeCodes, rows, complete} = scene;
    const size = this.#frame.measure();
    const finishedBefore = this.#finished;
    this.#finished = undefined;
    if (!points || points.problem) surface.setProps({layers: []});
    // Off the page there is nothing to draw on, and the frame says when there is.
    if (!points || points.problem || size.includes(0)) return true;

    const fittedTo = [points, ...size];
    if (!this.#camera || (this.#fitted && !same(fittedTo, this.#fittedTo))) {
      this.#camera = fitCamera(points, source, size);
    }
    this.#fittedTo = this.#fitted ? fittedTo : undefined;
    const camera = this.#camera;
    const kept = scene.kept.count;
    const look = lookOf(scene, kept);
    const inputs = [surface, points, selection, `${slice}`, colors, sizeCodes, camera, ...size, ...Object.values(look)];
    if (same(inputs, finishedBefore)) {
      this.#finished = inputs;
      return true;
    }
    let drawn: number | undefined;
    const layer = new PointLayer({
      id: 'points',
      positions: points.fixed,
      selection,
      slice,
      colorCodes: colors.codes ?? null,
      palette: colors.palette,
      sizeCodes: sizeCodes ?? null,
      ...look,
      limit: preview ? this.#pace.limit : Infinity,
      onDraw: count => {
        drawn = count;
        setText(this.#partial, count < kept ? `Drawing ${commas(count)} of ${commas(kept)} points…` : '');
        if (!complete || count === kept) this.onDrawn(rows);
      }
    });
    surface.setProps({layers: [layer], ...viewProps(points.position.kind, camera)});
    this.#axes.show(points, camera, size);

    let started = 0;
    // The shader links in the background, and draws nothing until it has.
    await until(() => {
      if (drawn !== undefined || version !== this.#version || surface.webgl.isLost) return true;
      started = performance.now();
      surface.drawNow();
      return drawn !== undefined;
    }, LINK_MS);
    if (version !== this.#version) return false;
    if (drawn === undefined) return true;
    const outlined = this.#outline.show(points.position.kind === 'map' ? camera : undefined, size);
    if (!complete) return false;
    await finished(surface.webgl);
    this.#pace.record(drawn, performance.now() - started);
    await outlined;
    if (drawn === kept && version === this.#version) this.#finished = inputs;
    return drawn === kept;
  }
}
