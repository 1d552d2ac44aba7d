// Figures by group and step. A least value has no running total, and that of a sum of floats would lose digits, so
// each move goes over the steps that it keeps.
import type {Column} from '../../../src/columns/column.js';
import {readNumbers} from '../../../src/columns/numbers.js';
import {BLOCK_ROWS} from '../../../src/columns/storage.js';
import type {Work} from '../../../src/cpu/work.js';
import type {Value} from '../../../src/types/type.js';

/** The entries of some steps that follow each other. */
type Span = [from: number, to: number];

/** A subject's figures are the count of its values, their sum, the least and the greatest. */
const FIGURES = 4;

/** Numbers each distinct row of the key columns, and gives the keys of each number. */
function* groupsOf(columns: readonly Column[], length: number): Work<{groupOf: Int32Array; keys: Value[][]}> {
  const groupOf = new Int32Array(length);
  let keys: Value[][] = [[]];
  for (const column of columns) {
    const finer: Value[][] = [];
    const numbers = keys.map(() => new Map<Value, number>());
    for (let start = 0; start < length; start += BLOCK_ROWS) {
      for (const [i, value] of column.values(start, Math.min(start + BLOCK_ROWS, length)).entries()) {
        const coarse = groupOf[start + i];
        if (!numbers[coarse].has(value)) numbers[coarse].set(value, finer.push([...keys[coarse], value]) - 1);
        groupOf[start + i] = numbers[coarse].get(value) as number;
      }
      yield;
    }
    keys = finer;
  }
  return {groupOf, keys};
}

/** Where each entry goes when they are sorted by step, and where each step then starts. */
function* sortedBy(column: Column, steps: number): Work<{placeOf: Int32Array; starts: Int32Array}> {
  const [placeOf, starts] = [new Int32Array(column.length), new Int32Array(steps + 1)];
  for (let start = 0; start < column.length; start += BLOCK_ROWS) {
    for (const step of readNumbers(column, start)) starts[step + 1]++;
    yield;
  }
  for (let step = 0; step < steps; step++) starts[step + 1] += starts[step];
  const next = starts.slice();
  for (let start = 0; start < column.length; start += BLOCK_ROWS) {
    const block = readNumbers(column, start);
    for (let i = 0; i < block.length; i++) placeOf[start + i] = next[block[i]]++;
    yield;
  }
  return {placeOf, starts};
}

export class StepFigures {
  private constructor(
    private readonly keys: readonly Value[][],
    private readonly parts: number,
    private readonly starts: Int32Array,
    private readonly groupOf: Int32Array,
    /** The count of rows, and then each subject's figures, with NaN for NULL. */
    private readonly figures: readonly Float64Array[]
  ) {}

  /** From an engine's answer, which has the figures of so many `subjects`. */
  static *from([step, ...columns]: readonly Column[], subjects: number, steps: number): Work<StepFigures> {
    const parts = columns.length - 1 - FIGURES * subjects;
    const {groupOf, keys} = yield* groupsOf(columns.slice(0, parts), step.length);
    const {placeOf, starts} = yield* sortedBy(step, steps);
    function* sort(into: Int32Array | Float64Array, blockAt: (start: number) => ArrayLike<number>): Work<void> {
      for (let start = 0; start < into.length; start += BLOCK_ROWS) {
        const block = blockAt(start);
        for (let i = 0; i < block.length; i++) into[placeOf[start + i]] = block[i];
        yield;
      }
    }
    const groups = new Int32Array(step.length);
    yield* sort(groups, start => groupOf.subarray(start, start + BLOCK_ROWS));
    const figures = columns.slice(parts).map(() => new Float64Array(step.length));
    for (const [i, into] of figures.entries()) yield* sort(into, start => readNumbers(columns[parts + i], start));
    return new StepFigures(keys, parts, starts, groups, figures);
  }

  get bytes(): number {
    return this.groupOf.length * (4 + 8 * this.figures.length) + this.keys.length * (32 + 8 * this.parts);
  }

  /** As the engine would answer for the steps that are kept, but that a figure of no values is not NULL. */
  read(kept: readonly boolean[]): ArrayLike<Value>[] {
    const {starts, figures, keys} = this;
    const spans = kept.flatMap((isKept, step): Span[] => (isKept ? [[starts[step], starts[step + 1]]] : []));
    const totals = figures.map((values, i) => {
      const figure = (i - 1) % FIGURES;
      if (figure > 1) return this.#extremes(values, spans, figure === 2 ? -1 : 1);
      return this.#sums(values, spans, figure === 1 ? figures[i - 1] : values);
    });
    const shown = [...keys.keys()].filter(group => totals[0][group] > 0 || this.parts === 0);
    return [
      ...Array.from({length: this.parts}, (_, part) => shown.map(group => keys[group][part])),
      ...totals.map(values => shown.map(group => values[group]))
    ];
  }

  /** A sum may be NaN itself, so it is the count of its values that tells whether it is NULL. */
  #sums(values: Float64Array, spans: readonly Span[], present: Float64Array): Float64Array {
    const [{groupOf}, sums] = [this, new Float64Array(this.keys.length)];
    for (const [from, to] of spans) for (let i = from; i < to; i++) if (present[i] > 0) sums[groupOf[i]] += values[i];
    return sums;
  }

  /** The greatest of each group, or with a `sign` of -1 the least. */
  #extremes(values: Float64Array, spans: readonly Span[], sign: number): Float64Array {
    const [{groupOf}, found] = [this, new Float64Array(this.keys.length).fill(-Infinity)];
    for (const [from, to] of spans)
      for (let i = from; i < to; i++) if (values[i] * sign > found[groupOf[i]]) found[groupOf[i]] = values[i] * sign;
    return found.map(value => value * sign);
  }
}
