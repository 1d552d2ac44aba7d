import type {Work} from '../cpu/work.js';
import type {Box} from '../geometry/measures.js';
import {NO_POSITION, STEPS, WORLD} from '../layers/fixed-point.js';
import {Selection, setRows, wordsFor} from '../selection/selection.js';

/** Tiles on a side. */
const SIDE = 128;
const SAMPLE = 8192;
const MARKS = 1 << 16;
const SLICE_ROWS = 1 << 16;

/** One axis, cut into strips that hold about as many points each, however they cluster. */
class Strips {
  readonly #least: number;
  readonly #scale: number;
  /** The strip at each of many even marks along the axis. */
  readonly #strips = new Uint8Array(MARKS);

  constructor(sample: Uint32Array) {
    sample.sort();
    this.#least = sample[0] ?? 0;
    this.#scale = MARKS / ((sample.at(-1) ?? 0) - this.#least + 1);
    for (let strip = 1; strip < SIDE; strip++)
      this.#strips.fill(strip, this.#markOf(sample[Math.floor((strip / SIDE) * sample.length)]));
  }

  #markOf(position: number): number {
    const mark = (position - this.#least) * this.#scale;
    return mark < 0 ? 0 : mark < MARKS ? mark | 0 : MARKS - 1;
  }

  of(position: number): number {
    return this.#strips[this.#markOf(position)];
  }
}

/** Points sorted into tiles, so that those in a small area are found without reading the rest. */
export class TileIndex {
  readonly #positions: Uint32Array;
  readonly #across: Strips;
  readonly #up: Strips;
  /** Where each tile's rows start in `#rows`. One more tile, which no area has, holds the rows with no position. */
  readonly #starts = new Int32Array(SIDE * SIDE + 2);
  readonly #rows: Uint32Array;

  private constructor(positions: Uint32Array) {
    this.#positions = positions;
    const length = positions.length / 2;
    const sample = Uint32Array.from({length: SAMPLE}, (_, i) => (i / SAMPLE) * length).filter(
      row => positions[row * 2] !== NO_POSITION
    );
    [this.#across, this.#up] = [0, 1].map(axis => new Strips(sample.map(row => positions[row * 2 + axis])));
    this.#rows = new Uint32Array(length);
  }

  static *build(positions: Uint32Array): Work<TileIndex> {
    const index = new TileIndex(positions);
    const starts = index.#starts;
    yield* index.#tally(starts.subarray(1));
    for (let tile = 1; tile < starts.length; tile++) starts[tile] += starts[tile - 1];
    yield* index.#tally(starts.slice(), index.#rows);
    return index;
  }

  /** Adds one to each row's tile in `places`. With `sorted`, the row is first put at that place. */
  *#tally(places: Int32Array, sorted?: Uint32Array): Work<void> {
    const [positions, across, up, {length}] = [this.#positions, this.#across, this.#up, this.#rows];
    const slice = (from: number): void => {
      for (let row = from, end = Math.min(from + SLICE_ROWS, length); row < end; row++) {
        const x = positions[row * 2];
        const place = places[x === NO_POSITION ? SIDE * SIDE : up.of(positions[row * 2 + 1]) * SIDE + across.of(x)]++;
        if (sorted) sorted[place] = row;
      }
    };
    for (let from = 0; from < length; from += SLICE_ROWS) yield slice(from);
  }

  /** The tiles that some areas of the world square touch, as runs of the index: a start and an end for each. */
  runsIn(areas: readonly Box[]): number[] {
    return areas.flatMap(area => {
      const [left, bottom, right, top] = area.map((side, i) =>
        (i % 2 ? this.#up : this.#across).of((side / WORLD) * STEPS + (i < 2 ? -1 : 1))
      );
      const strips = Array.from({length: top - bottom + 1}, (_, i) => (bottom + i) * SIDE);
      return strips.flatMap(first => [this.#starts[first + left], this.#starts[first + right + 1]]);
    });
  }

  /** The kept rows in those runs. */
  select(runs: readonly number[], kept: Selection): Selection {
    const words = new Int32Array(wordsFor(kept.length));
    for (let run = 0; run < runs.length; run += 2) setRows(words, this.#rows.subarray(runs[run], runs[run + 1]));
    return new Selection(words, kept.length).and(kept);
  }
}
