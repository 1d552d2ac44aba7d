import type {Work} from '../cpu/work.js';
import {NO_POSITION, STEPS, WORLD} from '../layers/fixed-point.js';
import type {Camera} from '../render/camera.js';
import {Selection} from '../selection/selection.js';
import {countCodes} from './bins.js';

const CELL_PX = 4;

/** Cells over what a camera sees. They are fixed to the world, so a pan does not change their counts. */
export interface Grid {
  /** For each axis: a cell's side in the world square, the number of the first cell, and how many there are. */
  side: number[];
  first: number[];
  cells: number[];
}

export interface Density extends Grid {
  /** By rows, from the bottom. */
  counts: Uint32Array;
  most: number;
}

export function gridFor({center, zoom}: Camera, size: readonly number[]): Grid {
  const side = zoom.map(level => CELL_PX / 2 ** level);
  const first = side.map((length, axis) => Math.floor(center[axis] / length - size[axis] / CELL_PX / 2));
  return {side, first, cells: size.map(pixels => Math.ceil(pixels / CELL_PX) + 1)};
}

/** The code of a row that is in no cell. */
const OUTSIDE = 2 ** 16 - 1;
const SLICE_WORDS = 2048;

/** Counts the selected rows of some words, and notes the cell of each in `codes`. */
function countWords(
  fixed: Uint32Array,
  words: Int32Array,
  from: number,
  {side, first, cells}: Grid,
  counts: Uint32Array,
  codes?: Uint16Array
): void {
  const [perX, perY] = side.map(length => WORLD / STEPS / length);
  const [left, bottom] = first;
  const [across, up] = cells;
  for (let word = from, to = Math.min(from + SLICE_WORDS, words.length); word < to; word++) {
    for (let bits = words[word]; bits !== 0; bits &= (bits - 1) | 0) {
      const row = word * 32 + 31 - Math.clz32(bits & ~(bits - 1));
      const x = fixed[row * 2] * perX - left;
      const y = fixed[row * 2 + 1] * perY - bottom;
      if (!(x >= 0 && x < across && y >= 0 && y < up) || fixed[row * 2] === NO_POSITION) continue;
      const cell = (y | 0) * across + (x | 0);
      counts[cell]++;
      if (codes) codes[row] = cell;
    }
  }
}

function* locate(fixed: Uint32Array, {words}: Selection, grid: Grid, codes?: Uint16Array): Work<Uint32Array> {
  const counts = new Uint32Array(grid.cells[0] * grid.cells[1]);
  for (let from = 0; from < words.length; from += SLICE_WORDS) {
    countWords(fixed, words, from, grid, counts, codes);
    yield;
  }
  return counts;
}

/** The grid that some positions were last counted on and, from its second use, the cell of each row. */
const lastGrids = new WeakMap<Uint32Array, {key: string; codes?: Uint16Array}>();

function* countsOn(fixed: Uint32Array, selection: Selection, grid: Grid): Work<Uint32Array> {
  const [key, last, size] = [JSON.stringify(grid), lastGrids.get(fixed), grid.cells[0] * grid.cells[1]];
  if (last?.key !== key || size > OUTSIDE) {
    lastGrids.set(fixed, {key});
    return yield* locate(fixed, selection, grid);
  }
  if (!last.codes) {
    const codes = new Uint16Array(selection.length).fill(OUTSIDE);
    yield* locate(fixed, Selection.all(selection.length), grid, codes);
    last.codes = codes;
  }
  return (yield* countCodes(last.codes, selection)).subarray(0, size);
}

/** Every selected row is counted, in exactly one cell. */
export function* countCells(fixed: Uint32Array, selection: Selection, grid: Grid): Work<Density> {
  const counts = yield* countsOn(fixed, selection, grid);
  return {...grid, counts, most: counts.reduce((a, b) => Math.max(a, b), 0)};
}

/** At a place in the world square. */
export function countAt({side, first, cells, counts}: Density, place: readonly number[]): number {
  const [x, y] = place.map((at, axis) => Math.floor(at / side[axis] - first[axis]));
  return x >= 0 && x < cells[0] ? (counts[y * cells[0] + x] ?? 0) : 0;
}
