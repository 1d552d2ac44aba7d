import type {Data} from 'apache-arrow';
import {copyBits, validityOf} from './bits.js';
import {copyLowWords, isWide, valuesOf, wideValues} from './fixed-width.js';
import {allocate, BLOCK_ROWS, type Block, blockRoom, type Reader, type Storage, type Values} from './storage.js';

/** Chunks laid end to end. */
export class Chunked {
  readonly chunks: readonly Data[];
  /** The first row of each chunk, then the number of rows. */
  readonly starts: number[] = [0];

  constructor(chunks: readonly Data[]) {
    this.chunks = chunks.filter(chunk => chunk.length > 0);
    for (const chunk of this.chunks) this.starts.push(this.length + chunk.length);
  }

  get length(): number {
    return this.starts[this.starts.length - 1];
  }

  /** Visits the part `[from, to)` of each chunk that has rows in `[start, end)`; `at` counts the rows before it. */
  each(start: number, end: number, visit: (chunk: Data, from: number, to: number, at: number) => void): void {
    const {starts, chunks} = this;
    let index = 0;
    for (let above = chunks.length; above - index > 1; ) {
      const middle = (index + above) >>> 1;
      if (starts[middle] <= start) index = middle;
      else above = middle;
    }
    for (; index < chunks.length && starts[index] < end; index++) {
      const first = Math.max(start, starts[index]);
      visit(chunks[index], first - starts[index], Math.min(end, starts[index + 1]) - starts[index], first - start);
    }
  }
}

/** Fills `words` with a set bit for each of the rows `[start, end)` that is not NULL. */
export function readValidity(rows: Chunked, start: number, end: number, words: Int32Array): Int32Array {
  words.fill(0);
  rows.each(start, end, (chunk, from, to, at) =>
    copyBits(validityOf(chunk), chunk.offset + from, to - from, words, at)
  );
  return words;
}

/** A block within one chunk is a view of it. Only one that spans chunks is gathered, into a reused array. */
export class ChunkReader implements Reader {
  readonly length: number;
  readonly nullable: boolean;
  #gathered: Values | undefined;
  readonly #valid: Int32Array | undefined;

  constructor(
    private readonly rows: Chunked,
    readonly storage: Storage
  ) {
    this.length = rows.length;
    this.nullable = rows.chunks.some(validityOf);
    this.#valid = this.nullable ? new Int32Array(BLOCK_ROWS / 32) : undefined;
  }

  block(start: number, mayStride = false): Block {
    const end = Math.min(start + BLOCK_ROWS, this.length);
    const values = this.#values(start, end, mayStride);
    const valid = this.#valid && readValidity(this.rows, start, end, this.#valid);
    return {values, valid, stride: Math.ceil(values.length / BLOCK_ROWS)};
  }

  #scratch(): Values {
    this.#gathered ??= allocate(this.storage, blockRoom(this.length));
    return this.#gathered;
  }

  #values(start: number, end: number, mayStride: boolean): Values {
    if (this.storage === 'bit') {
      const words = (this.#scratch() as Int32Array<ArrayBuffer>).fill(0);
      this.rows.each(start, end, (chunk, from, to, at) =>
        copyBits(chunk.values, chunk.offset + from, to - from, words, at)
      );
      return words;
    }
    let view: Values | undefined;
    this.rows.each(start, end, (chunk, from, to, at) => {
      const isWhole = to - from === BLOCK_ROWS;
      if (!isWide(chunk, this.storage)) {
        const part = valuesOf(chunk).subarray(from, to);
        if (isWhole) view = part;
        else this.#scratch().set(part as never, at);
      } else if (isWhole && mayStride) view = wideValues(chunk, from, to, this.storage);
      else copyLowWords(wideValues(chunk, from, to, this.storage), this.#scratch().subarray(at, at + to - from));
    });
    return view ?? this.#scratch();
  }
}
