import type {Box} from '../geometry/measures.js';
import {type Extent, NO_POSITION, STEPS, WORLD} from '../layers/fixed-point.js';
import type {Marks} from '../marks/placement.js';
import type {Selection} from '../selection/selection.js';

const FIT_SAMPLE = 1 << 20;
/** The view from across the antimeridian is taken if it is this much narrower. */
const NARROWER = 0.8;
/** Rounding puts data that was cut at the antimeridian a little past it. */
const OVERHANG = 0.01;

/** The box on the world square around some marks. */
export class Bounds {
  #left = Infinity;
  #right = -Infinity;
  #bottom = Infinity;
  #top = -Infinity;
  /** The sides, if the western hemisphere is put east of the eastern. */
  #pacificLeft = Infinity;
  #pacificRight = -Infinity;

  /** Takes in the marks of `rows`, or of every row. */
  add({points, figures}: Marks, rows?: Selection): this {
    const fixed = points?.fixed ?? [];
    const step = rows ? 1 : Math.ceil(fixed.length / 2 / FIT_SAMPLE);
    for (let row = 0; row * 2 < fixed.length; row += step) {
      if (fixed[row * 2] === NO_POSITION || rows?.has(row) === false) continue;
      const x = fixed[row * 2] * (WORLD / STEPS);
      const y = fixed[row * 2 + 1] * (WORLD / STEPS);
      this.#include(x, x, y, y);
    }
    figures?.rows.forEach((row, part) => {
      const {boxes} = figures;
      const at = part * 4;
      if (rows?.has(row) !== false) this.#include(boxes[at], boxes[at + 1], boxes[at + 2], boxes[at + 3]);
    });
    return this;
  }

  addBox(box: Box | undefined): this {
    if (box) this.#include(box[0], box[2], box[1], box[3]);
    return this;
  }

  get isEmpty(): boolean {
    return this.#left > this.#right;
  }

  /** On a map, whether the marks or the best view of them cross the antimeridian. */
  get wraps(): boolean {
    return this.#isPacific || this.#left < -OVERHANG || this.#right > WORLD + OVERHANG;
  }

  extents(isMap: boolean): Extent[] {
    const whole: Extent = [0, WORLD];
    if (this.isEmpty) return [whole, [WORLD * 0.3, WORLD * 0.8]];
    const across: Extent =
      isMap && this.#isPacific ? [this.#pacificLeft, this.#pacificRight] : [this.#left, this.#right];
    return [across[1] - across[0] > WORLD ? whole : across, [this.#bottom, this.#top]];
  }

  get #isPacific(): boolean {
    return this.#pacificRight - this.#pacificLeft < Math.min(this.#right - this.#left, WORLD) * NARROWER;
  }

  #include(left: number, right: number, bottom: number, top: number): void {
    const shift = left + right < WORLD ? WORLD : 0;
    if (left < this.#left) this.#left = left;
    if (right > this.#right) this.#right = right;
    if (bottom < this.#bottom) this.#bottom = bottom;
    if (top > this.#top) this.#top = top;
    if (left + shift < this.#pacificLeft) this.#pacificLeft = left + shift;
    if (right + shift > this.#pacificRight) this.#pacificRight = right + shift;
  }
}
