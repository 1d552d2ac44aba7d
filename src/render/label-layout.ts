/** Finds room for labels, so that none covers another. */
import type {Pixel} from '../camera/view.js';
import {svg} from '../dom/elements.js';
import {type Box, boxesMeet} from '../geometry/measures.js';

const LINE_PX = 13;

/** Where a label's middle may go, in units of its half width and half height beyond the mark's radius. */
export const BESIDE = [
  [1, 0],
  [-1, 0],
  [0, -1],
  [0, 1],
  [0.8, -0.8],
  [-0.8, 0.8]
];
export const ON_TOP = [[0, 0]];

export class LabelLayout {
  readonly #taken: Box[] = [];
  readonly #ruler = document.createElement('canvas').getContext('2d') as CanvasRenderingContext2D;

  /** `size` is the picture's, and `font` the labels' in CSS. */
  constructor(
    private readonly size: readonly number[],
    font: string
  ) {
    this.#ruler.font = font;
  }

  widthOf(text: string): number {
    return this.#ruler.measureText(text).width;
  }

  /** Keeps labels off a box. */
  reserve(box: Box): void {
    this.#taken.push(box);
  }

  /** The label at the first of the `sides` that is in the picture and `gap` pixels clear of all before it. */
  place(text: string, [x, y]: Pixel, radius: number, sides: readonly number[][], gap = 2): SVGElement | undefined {
    const [across, down] = [this.widthOf(text) / 2, LINE_PX / 2];
    for (const [east, south] of sides) {
      const middle = [
        x + east * (radius + 3) + Math.sign(east) * across,
        y + south * (radius + 1) + Math.sign(south) * down
      ];
      const box: Box = [middle[0] - across, middle[1] - down, middle[0] + across, middle[1] + down];
      const isInside = box[0] >= 2 && box[1] >= 2 && box[2] <= this.size[0] - 2 && box[3] <= this.size[1] - 2;
      if (!isInside || this.#taken.some(other => boxesMeet(other, box, gap))) continue;
      this.reserve(box);
      return svg('text', {x: middle[0].toFixed(1), y: (middle[1] + 4).toFixed(1), 'text-anchor': 'middle'}, text);
    }
    return undefined;
  }
}
