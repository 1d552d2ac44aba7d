import type {Texture} from '@luma.gl/core';
import type {WebGLDevice} from '@luma.gl/core/webgl';
import type {Reader} from '../columns/storage.js';
import type {Table} from '../columns/table.js';
import {readerFor} from '../cpu/inputs.js';
import type {Analysis, Input} from '../plan/nodes.js';
import {bytesOf, createColumn, GpuUnavailable, heightOf, widthFor, writeColumn} from './columns.js';
import {memoryFailures, takeErrors} from './memory.js';
import {TextureCache} from './texture-cache.js';

/** The most that the columns of one clause may take. */
const MAX_CLAUSE_BYTES = 1 << 30;
/** Past this, columns that the latest clause did not read are freed. */
const KEPT_BYTES = 256 << 20;

export interface Uploaded {
  reader: Reader;
  texture: Texture;
}

/** The columns that are on a device. */
export class ColumnTextures {
  /** How often memory has run out. WebGL does not say whose write failed, so every run in progress fails. */
  failures = 0;
  readonly #cache = new TextureCache<Reader>(KEPT_BYTES, 1024);
  #isUnchecked = false;
  #flagged = 0;

  constructor(private readonly device: WebGLDevice) {}

  checkSize(inputs: readonly Input[], {numRows: length}: Table): void {
    const width = widthFor(this.device, length);
    const lines = inputs.reduce((total, {storage}) => total + heightOf({length, storage, nullable: true}, width), 0);
    if (lines * width * 16 > MAX_CLAUSE_BYTES) {
      throw new GpuUnavailable(`its columns are past the limit of ${MAX_CLAUSE_BYTES >> 30} GiB of GPU memory`);
    }
  }

  /** Yields wherever it may be paused. The next `trim` or `check` may free the texture. */
  *load(input: Input, table: Table, analysis?: Analysis): Generator<void, Uploaded> {
    const started = performance.now();
    const reader = readerFor(input, table);
    let texture = this.#cache.get(reader);
    const bytes = texture ? 0 : bytesOf(reader);
    if (!texture) {
      if (this.device.isLost) throw new GpuUnavailable('the WebGL context was lost');
      texture = createColumn(this.device, reader);
      const {failures} = this;
      try {
        yield* writeColumn(texture, reader);
        this.#checkSince(failures);
      } catch (error) {
        texture.destroy();
        throw error;
      }
      this.#cache.set(reader, texture, texture.width * texture.height * 16);
      this.#isUnchecked = true;
    }
    if (!analysis?.has(input)) analysis?.set(input, {rows: reader.length, bytes, ms: performance.now() - started});
    return {reader, texture};
  }

  get(input: Input, table: Table, analysis?: Analysis): Uploaded {
    const loading = this.load(input, table, analysis);
    for (;;) {
      const step = loading.next();
      if (step.done) return step.value;
    }
  }

  trim(): void {
    this.#cache.trim();
  }

  /** After a run has been read back: frees every column, and throws, if memory ran out. */
  check(isSealed: boolean, failuresBefore: number): void {
    // Clear the error flags, or the renderer would take this failure for its own.
    if (!isSealed) takeErrors(this.device);
    // SEAL (see shader.ts) shows that each texture exists, but not that every write to it succeeded.
    const flagged = this.#isUnchecked ? memoryFailures(this.device) : this.#flagged;
    if (!isSealed || flagged > this.#flagged) {
      this.failures++;
      this.#cache.clear();
    }
    [this.#flagged, this.#isUnchecked] = [flagged, false];
    this.#checkSince(failuresBefore);
  }

  #checkSince(failuresBefore: number): void {
    if (this.failures > failuresBefore) throw new GpuUnavailable('the GPU is out of memory');
  }
}
