import type {Box} from '../geometry/measures.js';
import {type Extent, WORLD} from '../layers/fixed-point.js';

/** The view from across the antimeridian is taken if it is this much narrower. */
const NARROWER = 0.8;

const nothing = (): Box => [Infinity, Infinity, -Infinity, -Infinity];

function grow(box: Box, left: number, bottom: number, right: number, top: number): void {
  if (left < box[0]) box[0] = left;
  if (bottom < box[1]) box[1] = bottom;
  if (right > box[2]) box[2] = right;
  if (top > box[3]) box[3] = top;
}

/** The box around some marks, kept for each hemisphere so that a map can be fitted across the antimeridian. */
export class Bounds {
  readonly #west = nothing();
  readonly #east = nothing();

  /** Adds a box to the hemisphere that its middle is in. One with NaN sides is left out. */
  include(left: number, bottom: number, right: number, top: number): this {
    grow(left + right < WORLD ? this.#west : this.#east, left, bottom, right, top);
    return this;
  }

  add(other: Bounds): this {
    grow(this.#west, ...other.#west);
    grow(this.#east, ...other.#east);
    return this;
  }

  /** Undefined if there are no marks. */
  get box(): Box | undefined {
    const box: Box = [...this.#west];
    grow(box, ...this.#east);
    return box[0] <= box[2] ? box : undefined;
  }

  /** What a camera should show, across and up. On a map, it may run east past the antimeridian. */
  extents(isMap: boolean): Extent[] {
    const whole: Extent = [0, WORLD];
    const {box} = this;
    if (!box) return [whole, [WORLD * 0.3, WORLD * 0.8]];
    const [west, east] = [this.#west, this.#east];
    const pacific: Extent = [Math.min(east[0], west[0] + WORLD), Math.max(east[2], west[2] + WORLD)];
    const isPacific = isMap && pacific[1] - pacific[0] < Math.min(box[2] - box[0], WORLD) * NARROWER;
    const across: Extent = isPacific ? pacific : [box[0], box[2]];
    return [across[1] - across[0] > WORLD ? whole : across, [box[1], box[3]]];
  }
}
