// Counts by code and step, as running totals over the steps. So a range of steps costs two reads for each code.
import type {Column} from '../../../src/columns/column.js';
import {readNumbers} from '../../../src/columns/numbers.js';
import {BLOCK_ROWS} from '../../../src/columns/storage.js';
import type {Work} from '../../../src/cpu/work.js';
import {FIRST_CODE} from './questions.js';

export interface CountsShape {
  codes: number;
  steps: number;
  /** No total is more than this. */
  rows: number;
  mostBytes: number;
}

/** For each flag that is set, how many before it are. One more gives their number. */
function ranks(flags: Uint8Array): Int32Array {
  const before = new Int32Array(flags.length + 1);
  for (let i = 0; i < flags.length; i++) before[i + 1] = before[i] + flags[i];
  return before;
}

function markUsed(keys: Float64Array, codes: number, hasCode: Uint8Array, hasStep: Uint8Array): void {
  for (let i = 0; i < keys.length; i++) {
    const step = Math.floor(keys[i] / codes);
    hasStep[step] = 1;
    hasCode[keys[i] - step * codes] = 1;
  }
}

export class StepCounts {
  /** Row `rowOf[step]` of `totals` has each code's count over all the steps before that one. Empty steps share a row. */
  private constructor(
    private readonly codes: Int32Array,
    private readonly rowOf: Int32Array,
    private readonly totals: Uint32Array | Float64Array
  ) {}

  /** From an engine's answer. Undefined if they would take too many bytes. */
  static *from([keys, counts]: readonly Column[], shape: CountsShape): Work<StepCounts | undefined> {
    const [hasCode, hasStep] = [new Uint8Array(shape.codes), new Uint8Array(shape.steps)];
    for (let start = 0; start < keys.length; start += BLOCK_ROWS) {
      markUsed(readNumbers(keys, start), shape.codes, hasCode, hasStep);
      yield;
    }
    const [placeOf, rowOf] = [hasCode, hasStep].map(ranks);
    const [width, height] = [placeOf[shape.codes], rowOf[shape.steps] + 1];
    const Totals = shape.rows < 2 ** 32 ? Uint32Array : Float64Array;
    if (width * height * Totals.BYTES_PER_ELEMENT > shape.mostBytes) return undefined;
    const codes = new Int32Array(width);
    for (let code = 0; code < shape.codes; code++) if (hasCode[code]) codes[placeOf[code]] = code + FIRST_CODE;
    const made = new StepCounts(codes, rowOf, new Totals(width * height));
    for (let start = 0; start < keys.length; start += BLOCK_ROWS) {
      made.#place(readNumbers(keys, start), readNumbers(counts, start), placeOf);
      yield;
    }
    for (let row = 2; row < height; row++) {
      made.#addRowBefore(row);
      yield;
    }
    return made;
  }

  get bytes(): number {
    return this.totals.byteLength;
  }

  /** The codes, and their counts over the steps that are kept. Some may be 0. */
  read(kept: readonly boolean[]): [Int32Array, Float64Array] {
    const {codes, rowOf, totals} = this;
    const counts = new Float64Array(codes.length);
    for (let first = kept.indexOf(true); first >= 0; ) {
      const gap = kept.indexOf(false, first);
      const end = gap < 0 ? kept.length : gap;
      const [from, to] = [rowOf[first] * codes.length, rowOf[end] * codes.length];
      if (from < to) for (let i = 0; i < counts.length; i++) counts[i] += totals[to + i] - totals[from + i];
      first = kept.indexOf(true, end);
    }
    return [codes, counts];
  }

  #place(keys: Float64Array, counts: Float64Array, placeOf: Int32Array): void {
    const {rowOf, totals} = this;
    const [codes, width] = [placeOf.length - 1, this.codes.length];
    for (let i = 0; i < keys.length; i++) {
      const step = Math.floor(keys[i] / codes);
      totals[rowOf[step + 1] * width + placeOf[keys[i] - step * codes]] = counts[i];
    }
  }

  #addRowBefore(row: number): void {
    const [{totals}, width] = [this, this.codes.length];
    for (let at = row * width, end = at + width; at < end; at++) totals[at] += totals[at - width];
  }
}
