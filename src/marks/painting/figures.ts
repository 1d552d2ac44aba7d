/** Paints fills and hairlines into pixels, as FillLayer draws them. The camera has no pitch. */
import type {Work} from '../../cpu/work.js';
import {POINT, POLYGON} from '../../geometry/shapes.js';
import type {Figures} from '../../layers/figures.js';
import type {Canvas, Picture} from './pictures.js';

/** An RGBA word for each part. */
export interface FigureColors {
  fills?: Uint32Array;
  edges?: Uint32Array;
  fillOpacity: number;
  edgeOpacity: number;
}

/** Two channels of an RGBA word, which one multiplication scales together. */
const PAIR = 0xff00ff;
const HALVES = 0x800080;
const BATCH_VERTICES = 4096;

/** Each channel times `weight` / 256. */
const scaled = (word: number, weight: number): number =>
  (((Math.imul(word & PAIR, weight) + HALVES) >>> 8) & PAIR) |
  ((Math.imul((word >>> 8) & PAIR, weight) + HALVES) & ~PAIR);

/** The first pixel whose centre is at or past `place`, kept within 0 and `length`. */
const pixelFrom = (place: number, length: number): number =>
  place <= 0 ? 0 : place < length ? length - ((length - place + 0.5) | 0) : length;

/** Covers the pixels whose centres are inside a polygon, or nearest to a line, with one colour at a time. */
class Brush {
  readonly words: Int32Array;
  readonly #width: number;
  readonly #height: number;
  /** The vertices of the part in hand, in pixels. */
  #xy = new Float64Array(0);
  /** Where a polygon's edges cross each row of pixels, as linked lists: a column, and the place of the next. */
  #crossings = new Int32Array(0);
  readonly #heads: Int32Array;
  #sorted = new Int32Array(0);
  #color = 0;
  #rest = 0;

  constructor(
    private readonly figures: Figures,
    private readonly canvas: Canvas
  ) {
    [this.#width, this.#height] = canvas.pixels;
    this.words = new Int32Array(this.#width * this.#height);
    this.#heads = new Int32Array(this.#height);
  }

  /** Gives the number of vertices that it painted. */
  paint(part: number, color: number, opacity: number, isFill: boolean): number {
    const {kinds, partStarts, ringStarts} = this.figures.shapes;
    const alpha = ((color >>> 24) * opacity * (256 / 255) + 0.5) | 0;
    if (alpha === 0 || (isFill ? kinds[part] !== POLYGON : kinds[part] === POINT)) return 0;
    this.#color = scaled(color | 0xff000000, alpha);
    this.#rest = 256 - alpha;
    const first = ringStarts[partStarts[part]];
    const count = ringStarts[partStarts[part + 1]] - first;
    this.#project(first, count);
    if (isFill) this.#fill(part, first);
    else {
      for (let ring = partStarts[part]; ring < partStarts[part + 1]; ring++)
        this.#trace((ringStarts[ring] - first) * 2, (ringStarts[ring + 1] - first) * 2);
    }
    return count;
  }

  #project(first: number, count: number): void {
    if (this.#xy.length < count * 2) this.#xy = new Float64Array(count * 4);
    const from = this.figures.shapes.xy;
    const to = this.#xy;
    const m = this.canvas.matrix;
    const width = this.#width / m[8];
    const height = this.#height / m[8];
    for (let i = 0, at = first * 2; i < count * 2; i += 2, at += 2) {
      to[i] = (m[0] * from[at] + m[1] * from[at + 1] + m[2]) * width;
      to[i + 1] = (m[3] * from[at] + m[4] * from[at + 1] + m[5]) * height;
    }
  }

  /** By the even-odd rule. An edge is always followed upwards, so two polygons that share it leave no gap. */
  #fill(part: number, first: number): void {
    const {partStarts, ringStarts} = this.figures.shapes;
    const xy = this.#xy;
    const heads = this.#heads;
    const width = this.#width;
    const height = this.#height;
    let crossings = this.#crossings;
    let used = 2;
    let bottom = height;
    let top = 0;
    for (let ring = partStarts[part]; ring < partStarts[part + 1]; ring++) {
      const start = (ringStarts[ring] - first) * 2;
      let row = pixelFrom(xy[start + 1], height);
      for (let i = start, end = (ringStarts[ring + 1] - first - 1) * 2; i < end; i += 2) {
        const last = row;
        row = pixelFrom(xy[i + 3], height);
        if (row === last) continue;
        const low = row > last ? i : i + 2;
        const from = Math.min(row, last);
        const to = row + last - from;
        if (from < bottom) bottom = from;
        if (to > top) top = to;
        if (used + (to - from) * 2 > crossings.length) crossings = this.#grow(used + (to - from) * 2);
        const slope = (xy[i + 2] - xy[i]) / (xy[i + 3] - xy[i + 1]);
        const x = xy[low] + (0.5 - xy[low + 1]) * slope;
        for (let y = from; y < to; y++, used += 2) {
          crossings[used] = pixelFrom(x + y * slope, width);
          crossings[used + 1] = heads[y];
          heads[y] = used;
        }
      }
    }
    for (let y = bottom; y < top; y++) {
      const one = heads[y];
      const two = crossings[one + 1];
      heads[y] = 0;
      if (crossings[two + 1] !== 0) this.#spans(y, one);
      else this.#span(y, Math.min(crossings[one], crossings[two]), Math.max(crossings[one], crossings[two]));
    }
  }

  #grow(length: number): Int32Array<ArrayBuffer> {
    const grown = new Int32Array(length * 2);
    grown.set(this.#crossings);
    this.#crossings = grown;
    this.#sorted = new Int32Array(length);
    return grown;
  }

  /** For a row with more than two crossings. */
  #spans(y: number, head: number): void {
    const sorted = this.#sorted;
    let count = 0;
    for (let at = head; at !== 0; at = this.#crossings[at + 1]) sorted[count++] = this.#crossings[at];
    sorted.subarray(0, count).sort();
    for (let i = 1; i < count; i += 2) this.#span(y, sorted[i - 1], sorted[i]);
  }

  #span(y: number, from: number, to: number): void {
    const {words} = this;
    const color = this.#color;
    const rest = this.#rest;
    const start = Math.imul(y, this.#width);
    for (let at = start + from, end = start + to; at < end; at++) words[at] = color + scaled(words[at], rest);
  }

  /** Each edge gets one pixel in each column that it crosses, or in each row if it is steep. */
  #trace(start: number, end: number): void {
    const {words} = this;
    const xy = this.#xy;
    const width = this.#width;
    const height = this.#height;
    const color = this.#color;
    const rest = this.#rest;
    for (let i = start; i < end - 2; i += 2) {
      const steep = Number(Math.abs(xy[i + 3] - xy[i + 1]) > Math.abs(xy[i + 2] - xy[i]));
      const along = i + steep;
      const aside = i + 1 - steep;
      const length = width + steep * (height - width);
      const breadth = width + height - length;
      const step = 1 + steep * (width - 1);
      const sideStep = width + 1 - step;
      const a = pixelFrom(xy[along], length);
      const b = pixelFrom(xy[along + 2], length);
      const slope = (xy[aside + 2] - xy[aside]) / (xy[along + 2] - xy[along]);
      const offset = xy[aside] + (0.5 - xy[along]) * slope;
      for (let place = Math.min(a, b), last = Math.max(a, b); place < last; place++) {
        const side = offset + place * slope;
        if (!(side >= 0 && side < breadth)) continue;
        const at = Math.imul(place, step) + Math.imul(side | 0, sideStep);
        words[at] = color + scaled(words[at], rest);
      }
    }
  }
}

/** `parts` are those to paint, in order. */
export function* paintFigures(
  parts: Uint32Array,
  figures: Figures,
  colors: FigureColors,
  canvas: Canvas
): Work<Picture> {
  const brush = new Brush(figures, canvas);
  /** Gives where the next batch starts. */
  const batch = (from: number, words: Uint32Array, opacity: number, isFill: boolean): number => {
    let next = from;
    for (let vertices = 0; next < parts.length && vertices < BATCH_VERTICES; next++)
      vertices += 1 + brush.paint(parts[next], words[parts[next]], opacity, isFill);
    return next;
  };
  const passes = [
    [colors.fills, colors.fillOpacity, true],
    [colors.edges, colors.edgeOpacity, false]
  ] as const;
  for (const [words, opacity, isFill] of passes) {
    for (let next = 0; words && next < parts.length; next = batch(next, words, opacity, isFill)) yield;
  }
  return {colors: new Uint32Array(brush.words.buffer), margin: 0};
}
