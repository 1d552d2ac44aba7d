import type {BinaryView} from '../columns/binary-view.js';
import {checkNesting, type ShapeBuilder} from './builder.js';
import {COLLECTION, POINT, POLYGON} from './shapes.js';

const [EWKB_Z, EWKB_M, EWKB_SRID] = [0x80000000, 0x40000000, 0x20000000];

/** Reads ISO WKB and EWKB, in either byte order, straight into a builder. */
export class WkbReader {
  #bytes!: BinaryView;
  #at = 0;

  constructor(private readonly builder: ShapeBuilder) {}

  /** Gives the geometry's type. */
  read(bytes: BinaryView): number {
    this.#bytes = bytes;
    this.#at = 0;
    const type = this.#geometry(0);
    if (this.#at < bytes.length) throw new Error(`${bytes.length - this.#at} bytes follow the end of the geometry`);
    return type;
  }

  /** A count is checked against the bytes left before anything is allocated for it. */
  #count(little: boolean, bytesEach: number): number {
    const count = this.#bytes.uint32(this.#at, little);
    this.#at += 4;
    if (count * bytesEach > this.#bytes.length - this.#at)
      throw new Error(`it claims ${count} items, but ends too soon`);
    return count;
  }

  #geometry(depth: number): number {
    const {builder} = this;
    const order = this.#bytes.uint8(this.#at);
    if (order > 1) throw new Error(`${order} is not a byte order`);
    checkNesting(depth);
    const little = order === 1;
    const code = this.#bytes.int32(this.#at + 1, little);
    this.#at += code & EWKB_SRID ? 9 : 5;
    const iso = code & 0x1fffffff;
    const type = iso % 1000;
    const axes = (iso / 1000) | 0;
    if (type < POINT || type > COLLECTION || axes > 3) throw new Error(`the geometry type ${iso} is not supported`);
    if (type > POLYGON) {
      for (let left = this.#count(little, 9); left > 0; left--) {
        const inner = this.#geometry(depth + 1);
        if (type !== COLLECTION && inner !== type - 3) throw new Error('a multi-geometry holds a part of another type');
      }
      return type;
    }
    const hasZ = (code & EWKB_Z) !== 0 || (axes & 1) !== 0;
    const hasM = (code & EWKB_M) !== 0 || (axes & 2) !== 0;
    for (let rings = type === POLYGON ? this.#count(little, 4) : 1; rings > 0; rings--) {
      this.#vertices(type === POINT ? 1 : this.#count(little, 16), little, hasZ, hasM);
      builder.endRing(type);
    }
    builder.endPart(type);
    return type;
  }

  #vertices(count: number, little: boolean, hasZ: boolean, hasM: boolean): void {
    const {builder} = this;
    const bytes = this.#bytes;
    const first = builder.extend(count);
    const size = 16 + (hasZ ? 8 : 0) + (hasM ? 8 : 0);
    const start = this.#at;
    this.#at += count * size;
    if (size === 16) {
      bytes.float64s(start, 2 * count, little, builder.xy, 2 * first);
      return;
    }
    for (let i = 0, at = start; i < count; i++, at += size) {
      bytes.float64s(at, 2, little, builder.xy, 2 * (first + i));
      if (hasZ) builder.set('z', first + i, bytes.float64(at + 16, little));
      if (hasM) builder.set('m', first + i, bytes.float64(at + size - 8, little));
    }
  }
}
