/**
 * The count and sum of each tally. A move of a slider changes few rows, so only those are added or taken away.
 *
 * Taking a float away would leave its rounding behind. So each value is cut into three parts of 27 bits, on grids that
 * the whole column shares. Their sums are never rounded, and the result is the same whatever came before.
 */
import type {Work} from '../../cpu/work.js';
import {countBits, type Selection} from '../../selection/selection.js';
import type {Assignment} from './assign.js';
import type {Figures} from './groups.js';

const SLICE_WORDS = 4096;
const PART_BITS = 27;
/** The sum of so many parts still fits in a double. */
const MAX_ROWS = 2 ** (53 - PART_BITS);
/** A tally's rows, those with no value and its three sums lie together, so that a row touches little of the cache. */
const STRIDE = 5;

/** Adding one of these and taking it away again rounds a number to a part's grid. Undefined if a value has bits to spare. */
function* roundersFor(values: Float64Array): Work<number[] | undefined> {
  const slices = function* (): Generator<Float64Array> {
    for (let at = 0; at < values.length; at += SLICE_WORDS * 32) yield values.subarray(at, at + SLICE_WORDS * 32);
  };
  let largest = 2 ** -900;
  for (const slice of slices()) {
    largest = largestOf(slice, largest);
    yield;
  }
  if (largest > 2 ** 900 || values.length > MAX_ROWS) return undefined;
  const top = Math.floor(Math.log2(largest)) + 1;
  const rounders = [1, 2, 3].map(part => 1.5 * 2 ** (52 + top - part * PART_BITS));
  for (const slice of slices()) {
    if (!fits(slice, rounders)) return undefined;
    yield;
  }
  return rounders;
}

function largestOf(values: Float64Array, least: number): number {
  let largest = least;
  for (let i = 0; i < values.length; i++) if (Math.abs(values[i]) > largest) largest = Math.abs(values[i]);
  return largest;
}

function fits(values: Float64Array, [first, second, third]: readonly number[]): boolean {
  for (let i = 0; i < values.length; i++) {
    const rest = values[i] - (values[i] + first - first);
    const last = rest - (rest + second - second);
    if (Math.abs(last + third - third - last) > 0) return false;
  }
  return true;
}

export class RunningTotals {
  #rounders?: number[];
  /** It is taken out while it is being changed. */
  #last?: {kept: Selection; totals: Float64Array};

  private constructor(
    private readonly assignment: Assignment,
    private readonly values?: Float64Array
  ) {}

  /** With no values, it only counts. */
  static *of(assignment: Assignment, values?: Float64Array): Work<RunningTotals> {
    const made = new RunningTotals(assignment, values);
    made.#rounders = values ? yield* roundersFor(values) : [0, 0];
    return made;
  }

  *over(kept: Selection): Work<Figures & {counts: Float64Array}> {
    const {size} = this.assignment;
    const {words} = kept;
    const last = this.#last;
    this.#last = undefined;
    let changed = words;
    if (last && this.#rounders) {
      const before = last.kept.words;
      changed = new Int32Array(words.length);
      for (let i = 0; i < words.length; i++) changed[i] = words[i] ^ before[i];
      if (countBits(changed) >= kept.count) changed = words;
    }
    const totals = last && changed !== words ? last.totals : new Float64Array((size + 1) * STRIDE);
    for (let from = 0; from < words.length; from += SLICE_WORDS) {
      this.#add(changed, words, from, totals);
      yield;
    }
    this.#last = {kept, totals};
    const [counts, present, sum] = [0, 1, 2].map(() => new Float64Array(size));
    for (let tally = 0, at = 0; tally < size; tally++, at += STRIDE) {
      counts[tally] = totals[at];
      present[tally] = totals[at] - totals[at + 1];
      sum[tally] = this.#rounders ? totals[at + 2] + totals[at + 3] + totals[at + 4] : totals[at + 2];
    }
    return {counts, present, sum};
  }

  /** Adds each changed row that is kept, and takes away each that is not. With no grids, the first part is the whole. */
  #add(changed: Int32Array, kept: Int32Array, from: number, totals: Float64Array): void {
    const [{tallyOf}, values] = [this.assignment, this.values];
    const [first, second] = this.#rounders ?? [0, 0];
    for (let word = from, to = Math.min(from + SLICE_WORDS, kept.length); word < to; word++) {
      for (let bits = changed[word]; bits !== 0; bits &= (bits - 1) | 0) {
        const bit = 31 - Math.clz32(bits & ~(bits - 1));
        const sign = ((kept[word] >>> bit) & 1) * 2 - 1;
        const at = tallyOf[word * 32 + bit] * STRIDE;
        totals[at] += sign;
        if (!values) continue;
        const value = values[word * 32 + bit];
        if (Number.isNaN(value)) {
          totals[at + 1] += sign;
          continue;
        }
        const high = value + first - first;
        const middle = value - high + second - second;
        totals[at + 2] += sign * high;
        totals[at + 3] += sign * middle;
        totals[at + 4] += sign * (value - high - middle);
      }
    }
  }
}
