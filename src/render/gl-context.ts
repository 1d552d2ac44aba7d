import {signal} from '@preact/signals-core';
import type {Camera} from '../camera/camera.js';
import {html} from '../dom/elements.js';
import {GpuUnavailable} from '../gpu/columns.js';
import type {GpuFilter} from '../gpu/filter.js';
import {DeckCanvas} from './deck-canvas.js';

/** Keeps more pictures in view than there are contexts from taking them from each other at full speed. */
const REOPEN_MS = 1000;
/** Giving up a context frees all that it holds, so a picture that found no memory gets this many new ones. */
const MEMORY_RETRIES = 2;

/** An explorer's WebGL context. It is made when first wanted, and made again if it is lost. */
export class GlContext {
  /** Goes up when there is reason to draw again. */
  readonly losses = signal(0);
  /** Every try at drawing these rows has run out of memory. */
  readonly isOutOfMemory = signal(false);
  onMove: (camera: Camera) => void = () => {};
  readonly #sightings: IntersectionObserver;
  #canvas?: HTMLCanvasElement;
  #opening?: Promise<DeckCanvas>;
  #reopening?: ReturnType<typeof setTimeout>;
  #shortages = 0;
  #isDisposed = false;

  /** `pixelRatio` is the canvas's pixels for each CSS pixel. By default it is the screen's. */
  constructor(
    private readonly parent: HTMLElement,
    readonly pixelRatio?: number
  ) {
    this.#sightings = new IntersectionObserver(entries => {
      if (!entries.at(-1)?.isIntersecting) return;
      this.#sightings.disconnect();
      this.losses.value++;
    });
  }

  /** Rejects with GpuUnavailable if there can be none. */
  open(): Promise<DeckCanvas> {
    if (this.#isDisposed) return Promise.reject(new GpuUnavailable('this explorer has been disposed of'));
    if (this.isOutOfMemory.peek()) return Promise.reject(new GpuUnavailable('the GPU is out of memory'));
    this.#opening ??= this.#create();
    return this.#opening;
  }

  async gpu(): Promise<GpuFilter> {
    return (await this.open()).filter;
  }

  /** Other rows may fit where the last did not. */
  forgetShortages(): void {
    this.#shortages = 0;
    this.isOutOfMemory.value = false;
  }

  dispose(): void {
    this.#isDisposed = true;
    clearTimeout(this.#reopening);
    this.#sightings.disconnect();
    this.#close();
  }

  /** A canvas whose context is lost cannot be given another, so each context has a canvas of its own. */
  async #create(): Promise<DeckCanvas> {
    this.#canvas = html('canvas', '', {role: 'img', 'aria-label': 'A picture of the matching rows'});
    this.parent.prepend(this.#canvas);
    const deck: DeckCanvas = await DeckCanvas.open(this.#canvas, this.pixelRatio ?? true, {
      onMove: camera => this.onMove(camera),
      onMemory: isEnough => {
        this.#shortages = isEnough ? 0 : this.#shortages + 1;
        if (this.#shortages > MEMORY_RETRIES) this.isOutOfMemory.value = true;
        if (!isEnough) deck.webgl.loseDevice();
      }
    });
    // Browsers keep about 16 contexts. One that is taken away is made again when its picture is next in view.
    deck.webgl.lost.then(() => {
      if (this.#isDisposed) return;
      this.#close();
      this.#reopening = setTimeout(() => this.#sightings.observe(this.parent), REOPEN_MS);
    });
    return deck;
  }

  #close(): void {
    this.#canvas?.remove();
    this.#opening?.then(
      deck => deck.finalize(),
      () => {}
    );
    this.#opening = undefined;
  }
}
