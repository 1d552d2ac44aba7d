// The count and the density that an engine gives.
import {sum} from 'd3-array';
import {type Aggregate, areaOf, type Grid} from '../../../src/data/aggregate.js';
import {WORLD} from '../../../src/layers/fixed-point.js';
import type {ResolvedLayer} from '../../../src/spec/resolve.js';
import type {Answers} from './answers.js';
import type {QueryControl} from './client.js';
import {NOWHERE, type Placing} from './questions.js';
import {COUNT, type Columns, type Topic, topicOf} from './topics.js';

/** The engine counts this many cells beyond the view, so that a pan back need not be to the very pixel. */
const MARGIN = 12;
const KEPT_GRIDS = 256;

/** Of all the table's matching rows. */
export interface Count {
  rows: number;
  unplaced?: number;
}

export interface Density {
  aggregate: Aggregate<Grid>;
  inView: number;
  count: Count;
  /** It is from an aggregate that was prepared for a control's moves. */
  isPrepared?: boolean;
}

function withMargin(grid: Grid): Grid {
  const {side, first, cells, repeats} = grid;
  // A row is counted once, so the grid must not go right round the world.
  const margins = [repeats && (cells[0] + 2 * MARGIN) * side[0] >= WORLD ? 0 : MARGIN, MARGIN];
  return {
    ...grid,
    first: first.map((cell, axis) => cell - margins[axis]),
    cells: cells.map((count, axis) => count + 2 * margins[axis])
  };
}

/** Zooming out and in again may change the last digit of a side. */
const covers = (outer: Grid, {side, first, cells, repeats}: Grid): boolean =>
  outer.repeats === repeats &&
  [0, 1].every(
    axis =>
      Math.abs(outer.side[axis] / side[axis] - 1) < 1e-13 &&
      outer.first[axis] <= first[axis] &&
      outer.first[axis] + outer.cells[axis] >= first[axis] + cells[axis]
  );

/** Cuts the view's grid out of an answer for the `asked` one. */
function densityFrom(columns: Columns, asked: Grid, grid: Grid): Density {
  const [cells, totals] = columns as ArrayLike<number>[];
  const [across, up] = grid.cells;
  const [width, height] = asked.cells;
  const [left, bottom] = grid.first.map((first, axis) => first - asked.first[axis]);
  const counts = new Float64Array(across * up);
  let [rows, unplaced, inView] = [0, 0, 0];
  for (let i = 0; i < cells.length; i++) {
    const cell = cells[i];
    rows += totals[i];
    if (cell === NOWHERE) unplaced += totals[i];
    if (cell < 0) continue;
    // The engine's grid has a spare cell all round, and a row that rounding put there belongs just inside.
    const row = Math.floor(cell / (width + 2));
    const x = Math.min(Math.max(cell - row * (width + 2) - 1, 0), width - 1) - left;
    const y = Math.min(Math.max(row - 1, 0), height - 1) - bottom;
    if (x < 0 || x >= across || y < 0 || y >= up) continue;
    counts[y * across + x] += totals[i];
    inView += totals[i];
  }
  return {aggregate: {keys: grid, counts}, inView, count: {rows, unplaced}};
}

/** A count is kept as `[[rows], [unplaced]]`, and one that was prepared comes by code. */
export class Densities {
  /** Those that the engine has been asked about. */
  readonly #grids: Grid[] = [];

  constructor(private readonly answers: Answers) {}

  /** With `onlyInView`, the engine may skip the other rows, and they are not counted. */
  topicFor(placing: Placing, grid: Grid, onlyInView = false): Topic {
    const asked = this.#around(grid);
    return topicOf({kind: 'density', placing, area: areaOf(asked), cells: asked.cells, onlyInView});
  }

  isPreparing(layer: ResolvedLayer): boolean {
    return this.answers.preparer.isPreparing(layer);
  }

  /** These two give what the page knows already. */
  knownCount(layer: ResolvedLayer): Count | undefined {
    const [rows, unplaced] = (this.answers.earlier(COUNT, layer) ?? []) as number[][];
    if (rows) return {rows: rows[0], unplaced: unplaced?.[0]};
    const prepared = this.answers.preparer.read(COUNT, layer);
    return prepared && {rows: sum(prepared[1] as Float64Array)};
  }

  known(layer: ResolvedLayer, placing: Placing, grid: Grid): Density | undefined {
    if (!this.#grids.some(each => covers(each, grid))) return undefined;
    const [asked, topic] = [this.#around(grid), this.topicFor(placing, grid)];
    const prepared = this.answers.preparer.read(topic, layer);
    const whole = prepared ?? this.answers.earlier(topic, layer);
    if (whole) return {...densityFrom(whole, asked, grid), isPrepared: prepared !== undefined};
    const part = this.answers.earlier(this.topicFor(placing, grid, true), layer);
    const count = part && this.knownCount(layer);
    return count && {...densityFrom(part, asked, grid), count};
  }

  async count(layer: ResolvedLayer, control: QueryControl): Promise<Count> {
    if (!this.knownCount(layer)) await this.answers.ask(COUNT, layer, control);
    return this.knownCount(layer) as Count;
  }

  /** One scan gives the count too, unless that is known. */
  async density(layer: ResolvedLayer, placing: Placing, grid: Grid, control: QueryControl): Promise<Density> {
    const known = this.known(layer, placing, grid);
    if (known) return known;
    const [asked, count] = [this.#around(grid), this.knownCount(layer)];
    const topic = this.topicFor(placing, grid, count !== undefined && !this.isPreparing(layer));
    const density = densityFrom(await this.answers.ask(topic, layer, control), asked, grid);
    if (count) return {...density, count};
    this.answers.keep(COUNT, layer, [[density.count.rows], [density.count.unplaced]]);
    return {...density, isPrepared: !this.answers.earlier(topic, layer)};
  }

  /** Whatever the clause. */
  async everyRow(placing: Placing, grid: Grid, control: QueryControl): Promise<Aggregate<Grid>> {
    const asked = this.#around(grid);
    return densityFrom(await this.answers.ask(this.topicFor(placing, grid, true), undefined, control), asked, grid)
      .aggregate;
  }

  /** The earliest that will do, so that a view that is come back to is asked about as it was before. */
  #around(grid: Grid): Grid {
    const found = this.#grids.find(each => covers(each, grid));
    if (found) return found;
    if (this.#grids.length === KEPT_GRIDS) this.#grids.shift();
    this.#grids.push(withMargin(grid));
    return this.#grids[this.#grids.length - 1];
  }
}
