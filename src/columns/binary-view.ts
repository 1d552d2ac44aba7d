import type {Data} from 'apache-arrow';
import {viewAs} from './bits.js';
import {ID} from './schema.js';
import {INLINE_BYTES, offsetsOf, VIEW_BYTES} from './variable-width.js';

const NOTHING = new Uint8Array();

/** A run of bytes within a buffer that it does not own. Whoever keeps one past its batch calls `copy()`. */
export class BinaryView {
  #numbers: DataView | undefined;

  constructor(
    public buffer: Uint8Array = NOTHING,
    public offset = 0,
    public length = buffer.length - offset
  ) {}

  /** Gives a function that points one reused view at a row of a binary, large binary or binary view chunk. */
  static cursor(chunk: Data): (row: number) => BinaryView {
    const view = new BinaryView();
    const typeId: number = chunk.type.typeId;
    const {values, stride} = chunk;
    if (typeId === ID.fixedBinary) return row => view.#point(values, row * stride, stride);
    if (typeId === ID.binaryView) {
      const fields = viewAs(Int32Array, values);
      return row => {
        const length = fields[4 * row];
        if (length <= INLINE_BYTES) return view.#point(values, row * VIEW_BYTES + 4, length);
        return view.#point(chunk.variadicBuffers[fields[4 * row + 2]] ?? NOTHING, fields[4 * row + 3], length);
      };
    }
    const offsets = offsetsOf(chunk, 0, chunk.length);
    return row => view.#point(values, offsets[row], offsets[row + 1] - offsets[row]);
  }

  #point(buffer: Uint8Array, offset: number, length: number): this {
    if (offset < 0 || length < 0 || offset + length > buffer.length) throw new RangeError('it lies outside its buffer');
    if (buffer !== this.buffer) this.#numbers = undefined;
    this.buffer = buffer;
    this.offset = offset;
    this.length = length;
    return this;
  }

  /** Checks that `size` bytes at `at` lie within the view. */
  #reach(at: number, size: number): DataView {
    if (at < 0 || at + size > this.length) throw new RangeError('it ends too soon');
    this.#numbers ??= new DataView(this.buffer.buffer, this.buffer.byteOffset, this.buffer.length);
    return this.#numbers;
  }

  uint8(at: number): number {
    return this.#reach(at, 1).getUint8(this.offset + at);
  }

  int32(at: number, littleEndian = true): number {
    return this.#reach(at, 4).getInt32(this.offset + at, littleEndian);
  }

  uint32(at: number, littleEndian = true): number {
    return this.int32(at, littleEndian) >>> 0;
  }

  int64(at: number, littleEndian = true): bigint {
    return this.#reach(at, 8).getBigInt64(this.offset + at, littleEndian);
  }

  float32(at: number, littleEndian = true): number {
    return this.#reach(at, 4).getFloat32(this.offset + at, littleEndian);
  }

  float64(at: number, littleEndian = true): number {
    return this.#reach(at, 8).getFloat64(this.offset + at, littleEndian);
  }

  /** Reads `count` doubles that lie end to end into `target`, from its index `to` on. */
  float64s(at: number, count: number, littleEndian: boolean, target: Float64Array, to: number): void {
    const numbers = this.#reach(at, count * 8);
    const start = this.offset + at;
    for (let i = 0; i < count; i++) target[to + i] = numbers.getFloat64(start + i * 8, littleEndian);
  }

  /** A view of a part of the same bytes. Negative positions count from the end. */
  slice(start = 0, end = this.length): BinaryView {
    const [from, to] = [start, end].map(at => Math.min(Math.max(at < 0 ? this.length + at : at, 0), this.length));
    return new BinaryView(this.buffer, this.offset + from, Math.max(0, to - from));
  }

  /** Negative, zero or positive, by unsigned bytes and then by length. */
  compare(other: BinaryView): number {
    for (let i = 0; i < this.length && i < other.length; i++) {
      const difference = this.buffer[this.offset + i] - other.buffer[other.offset + i];
      if (difference !== 0) return difference;
    }
    return this.length - other.length;
  }

  equals(other: BinaryView): boolean {
    return this.length === other.length && this.compare(other) === 0;
  }

  /** A view of bytes of its own. */
  copy(): BinaryView {
    return new BinaryView(new Uint8Array(this.buffer.subarray(this.offset, this.offset + this.length)));
  }
}
