import {withRoom} from '../columns/growth.js';
import {compareFloats} from '../types/order.js';
import {MAX_NESTING} from '../types/type.js';
import {POINT, POLYGON, type Shape, type Shapes} from './shapes.js';

export class TooNested extends RangeError {}

export function checkNesting(depth: number): void {
  if (depth > MAX_NESTING) throw new TooNested(`the limit is ${MAX_NESTING} levels of nesting`);
}

/** Collects Shapes. Vertices are added first; then their ring, part and row are ended in turn. */
export class ShapeBuilder {
  xy: Float64Array;
  vertices = 0;
  readonly #extra: {z?: Float64Array; m?: Float64Array} = {};
  readonly #types: Uint8Array;
  readonly #rowStarts: Uint32Array;
  #kinds: Uint8Array;
  #partStarts: Uint32Array;
  #ringStarts: Uint32Array;
  #rows = 0;
  #parts = 0;
  #rings = 0;

  constructor(rows: number, expectedVertices = rows) {
    this.xy = new Float64Array(2 * expectedVertices);
    this.#types = new Uint8Array(rows);
    this.#kinds = new Uint8Array(rows);
    this.#rowStarts = new Uint32Array(rows + 1);
    this.#partStarts = new Uint32Array(rows + 1);
    this.#ringStarts = new Uint32Array(rows + 1);
  }

  /** Makes room for vertices that the caller writes into `xy`, and gives the index of the first. */
  extend(count: number): number {
    this.vertices += count;
    if (2 * this.vertices > this.xy.length) this.xy = withRoom(this.xy, 2 * this.vertices);
    return this.vertices - count;
  }

  add(x: number, y: number): number {
    const vertex = this.extend(1);
    this.xy[2 * vertex] = x;
    this.xy[2 * vertex + 1] = y;
    return vertex;
  }

  set(axis: 'z' | 'm', vertex: number, value: number): void {
    this.#reach(axis, vertex + 1)[vertex] = value;
  }

  #reach(axis: 'z' | 'm', length: number): Float64Array {
    const old = this.#extra[axis] ?? new Float64Array();
    if (length <= old.length) return old;
    this.#extra[axis] = withRoom(old, length).fill(Number.NaN, old.length);
    return this.#extra[axis];
  }

  /** Drops a ring with no vertices and a point with no position, and closes a polygon's ring if it is open. */
  endRing(kind: number): void {
    const first = this.#ringStarts[this.#rings];
    const {xy, vertices} = this;
    if (vertices === first) return;
    const x = xy[2 * first];
    const y = xy[2 * first + 1];
    if (kind === POINT && (Number.isNaN(x) || Number.isNaN(y))) {
      for (const values of Object.values(this.#extra)) values[first] = Number.NaN;
      this.vertices = first;
      return;
    }
    if (kind === POLYGON && (compareFloats(xy[2 * vertices - 2], x) || compareFloats(xy[2 * vertices - 1], y)))
      this.add(x, y);
    if (++this.#rings === this.#ringStarts.length) this.#ringStarts = withRoom(this.#ringStarts, this.#rings + 1);
    this.#ringStarts[this.#rings] = this.vertices;
  }

  endPart(kind: number): void {
    if (this.#rings === this.#partStarts[this.#parts]) return;
    if (this.#parts === this.#kinds.length) {
      this.#kinds = withRoom(this.#kinds, this.#parts + 1);
      this.#partStarts = withRoom(this.#partStarts, this.#kinds.length + 1);
    }
    this.#kinds[this.#parts++] = kind;
    this.#partStarts[this.#parts] = this.#rings;
  }

  /** `type` is 0 for NULL. */
  endRow(type: number): void {
    this.#types[this.#rows++] = type;
    this.#rowStarts[this.#rows] = this.#parts;
  }

  addBox(west: number, south: number, east: number, north: number): void {
    this.add(west, south);
    this.add(east, south);
    this.add(east, north);
    this.add(west, north);
    this.add(west, south);
    this.endRing(POLYGON);
    this.endPart(POLYGON);
  }

  finish(): Shapes {
    const extra = (axis: 'z' | 'm'): Float64Array | undefined =>
      this.#extra[axis] && this.#reach(axis, this.vertices).subarray(0, this.vertices);
    return {
      length: this.#rows,
      types: this.#types,
      rowStarts: this.#rowStarts,
      kinds: this.#kinds.subarray(0, this.#parts),
      partStarts: this.#partStarts.subarray(0, this.#parts + 1),
      ringStarts: this.#ringStarts.subarray(0, this.#rings + 1),
      xy: this.xy.subarray(0, 2 * this.vertices),
      z: extra('z'),
      m: extra('m')
    };
  }
}

/** `fill` adds one geometry's parts and gives its type. */
export function buildShape(fill: (builder: ShapeBuilder) => number): Shape {
  const builder = new ShapeBuilder(1);
  builder.endRow(fill(builder));
  return {shapes: builder.finish(), row: 0};
}
