/** Finds the polygons that a point is in or on, as GeoPandas' `sjoin` does. */
import {locator} from '../../geometry/locate.js';
import {boundsOf} from '../../geometry/measures.js';
import {POLYGON, type Shapes} from '../../geometry/shapes.js';

/** Polygons are listed for each square of a coarse grid. A finer one remembers the answer where no edge passes. */
const [COARSE, FINE] = [256, 2048];
const [UNSEEN, CROSSED] = [-2, -3];

export class RegionIndex {
  /** Each distinct list of rows that has been found. */
  readonly sets: number[][] = [];
  readonly #numbers = new Map<number | string, number>();
  readonly #candidates: (number[] | undefined)[] = new Array(COARSE * COARSE);
  readonly #known = new Int32Array(FINE * FINE).fill(UNSEEN);
  readonly #locators: ReturnType<typeof locator>[] = [];
  readonly #box = [Infinity, Infinity, -Infinity, -Infinity];
  readonly #perUnit: number[];

  constructor(private readonly shapes: Shapes) {
    const {length, rowStarts, kinds, xy} = shapes;
    const box = this.#box;
    for (let i = 0; i < xy.length; i++) {
      if (xy[i] < box[i & 1]) box[i & 1] = xy[i];
      if (xy[i] > box[2 + (i & 1)]) box[2 + (i & 1)] = xy[i];
    }
    this.#perUnit = [0, 1].map(axis => (FINE - 0.5) / (box[axis + 2] - box[axis] || 1));
    for (let row = 0; row < length; row++) {
      if (!kinds.subarray(rowStarts[row], rowStarts[row + 1]).includes(POLYGON)) continue;
      const [left, bottom, right, top] = boundsOf({shapes, row}).map((side, i) =>
        Math.floor((this.#square(side, i & 1) * COARSE) / FINE)
      );
      for (let y = bottom; y <= top; y++) {
        for (let x = left; x <= right; x++) {
          this.#candidates[y * COARSE + x] ??= [];
          this.#candidates[y * COARSE + x]?.push(row);
        }
      }
    }
    this.#markEdges();
  }

  /** The number of the point's list in `sets`, or -1 if it is in no polygon. */
  find(x: number, y: number): number {
    const box = this.#box;
    if (!(x >= box[0] && x <= box[2] && y >= box[1] && y <= box[3])) return -1;
    const across = this.#square(x, 0);
    const up = this.#square(y, 1);
    const known = this.#known[up * FINE + across];
    if (known >= -1) return known;
    const rows: number[] = [];
    for (const row of this.#candidates[(((up * COARSE) / FINE) | 0) * COARSE + (((across * COARSE) / FINE) | 0)] ??
      []) {
      this.#locators[row] ??= locator({shapes: this.shapes, row});
      if (this.#locators[row](x, y) >= 0) rows.push(row);
    }
    const key = rows.length === 1 ? rows[0] : rows.join();
    if (rows.length > 0 && !this.#numbers.has(key)) this.#numbers.set(key, this.sets.push(rows) - 1);
    const found = this.#numbers.get(key) ?? -1;
    if (known === UNSEEN) this.#known[up * FINE + across] = found;
    return found;
  }

  #square(at: number, axis: number): number {
    return ((at - this.#box[axis]) * this.#perUnit[axis]) | 0;
  }

  /** A long edge is taken a square at a time, with one square's margin for rounding. */
  #markEdges(): void {
    const {ringStarts, xy} = this.shapes;
    for (let ring = 0; ring + 1 < ringStarts.length; ring++) {
      for (let i = ringStarts[ring] * 2; i < ringStarts[ring + 1] * 2; i += 2) {
        const next = i + 2 < ringStarts[ring + 1] * 2 ? i + 2 : i;
        const [dx, dy] = [xy[next] - xy[i], xy[next + 1] - xy[i + 1]];
        const steps = Math.ceil(Math.max(Math.abs(dx) * this.#perUnit[0], Math.abs(dy) * this.#perUnit[1])) || 1;
        for (let step = 0; step <= steps; step++) {
          const x = this.#square(xy[i] + (dx * step) / steps, 0);
          const y = this.#square(xy[i + 1] + (dy * step) / steps, 1);
          for (let row = Math.max(0, y - 1); row <= Math.min(FINE - 1, y + 1); row++)
            this.#known.fill(CROSSED, row * FINE + Math.max(0, x - 1), row * FINE + Math.min(FINE, x + 2));
        }
      }
    }
  }
}
