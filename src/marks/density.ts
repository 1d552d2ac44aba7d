import {inSlices} from '../cpu/work.js';
import {countAt, countCells, type Density, gridFor} from '../data/cells.js';
import {html} from '../dom/elements.js';
import {type Pixel, pixelAt} from '../layers/mercator.js';
import {type Camera, placeAt} from '../render/camera.js';
import {densityColors} from '../scales/colors.js';
import type {Selection} from '../selection/selection.js';
import {same} from '../types/same.js';

export interface HeatInput {
  fixed: Uint32Array;
  kept: Selection;
  /** Counted elsewhere, by an engine. */
  given?: Density;
  camera: Camera;
  size: readonly number[];
}

const keysOf = ({fixed, kept, given, camera, size}: HeatInput): unknown[] =>
  given ? [given] : [fixed, kept, camera, ...size];

/** The density mark: a pixel for each cell, stretched. While it is counted again, the old one follows the camera. */
export class Heat {
  readonly element = html('canvas', 'heat');
  /** What is on the canvas. */
  density?: Density;
  #wanted?: HeatInput;
  #counted?: HeatInput;
  #counting?: Promise<void>;

  constructor(private readonly onPaint: () => void) {}

  /** Resolves when the counts on the canvas are those of the latest input. */
  show(input: HeatInput): Promise<void> {
    this.#wanted = input;
    this.#place();
    this.#counting ??= this.#count().finally(() => {
      this.#counting = undefined;
    });
    return this.#counting;
  }

  clear(): void {
    this.#wanted = this.#counted = this.density = undefined;
    this.element.remove();
  }

  countAt(pixel: Pixel): number {
    const view = this.#wanted;
    return view && this.density ? countAt(this.density, placeAt(view.camera, view.size, ...pixel)) : 0;
  }

  async #count(): Promise<void> {
    for (let input = this.#wanted; input; input = this.#wanted) {
      if (this.#counted && same(keysOf(input), keysOf(this.#counted))) return;
      const density = await (input.given ??
        inSlices(countCells(input.fixed, input.kept, gridFor(input.camera, input.size))));
      if (!this.#wanted) return;
      [this.density, this.#counted] = [density, input];
      this.#paint(density);
      this.#place();
      this.onPaint();
    }
  }

  #paint({cells: [across, up], counts, most}: Density): void {
    const colorOf = densityColors(most);
    const image = new ImageData(across, up);
    const pixels = new Uint32Array(image.data.buffer);
    for (let y = 0; y < up; y++) {
      for (let x = 0; x < across; x++) {
        const count = counts[y * across + x];
        if (count > 0) pixels[(up - 1 - y) * across + x] = colorOf(count);
      }
    }
    Object.assign(this.element, {width: across, height: up});
    // In memory, so that painting it waits for no graphics process.
    this.element.getContext('2d', {willReadFrequently: true})?.putImageData(image, 0, 0);
  }

  #place(): void {
    if (!this.density || !this.#wanted) return;
    const {camera, size} = this.#wanted;
    const {side, first, cells} = this.density;
    const [left, bottom] = pixelAt(
      camera,
      size,
      side.map((length, axis) => first[axis] * length)
    );
    const [right, top] = pixelAt(
      camera,
      size,
      side.map((length, axis) => (first[axis] + cells[axis]) * length)
    );
    this.element.style.cssText = `left: ${left}px; top: ${top}px; width: ${right - left}px; height: ${bottom - top}px`;
  }
}
