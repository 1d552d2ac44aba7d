import {NO_POSITION, STEPS, WORLD} from '../layers/fixed-point.js';
import type {Selection} from '../selection/selection.js';
import type {Camera} from './camera.js';
import type {Work} from './stats/slices.js';

export const CELL_PX = 4;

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

function countWords(
  fixed: Uint32Array,
  words: Int32Array,
  from: number,
  to: number,
  {side, first, cells}: Grid,
  counts: Uint32Array
): void {
  const [perX, perY] = side.map(length => WORLD / STEPS / length);
  const [left, bottom] = first;
  const [across, up] = cells;
  for (let word = from; word < to; word++) {
    for (let bits = words[word]; bits !== 0; bits &= bits - 1) {
      const at = (word * 32 + 31 - Math.clz32(bits & -bits)) * 2;
      const x = fixed[at] * perX - left;
      const y = fixed[at + 1] * perY - bottom;
      if (x >= 0 && x < across && y >= 0 && y < up && fixed[at] !== NO_POSITION) counts[(y | 0) * across + (x | 0)]++;
    }
  }
}

/** Every selected row is counted, in exactly one cell. */
export function* countCells(fixed: Uint32Array, {words}: Selection, grid: Grid): Work<Density> {
  const counts = new Uint32Array(grid.cells[0] * grid.cells[1]);
  for (let from = 0; from < words.length; from += 2048) {
    countWords(fixed, words, from, Math.min(from + 2048, words.length), grid, counts);
    yield;
  }
  return {...grid, counts, most: counts.reduce((a, b) => Math.max(a, b), 0)};
}

/** At a place in the world square. */
export function countAt({side, first, cells, counts}: Density, place: readonly number[]): number {
  const [x, y] = place.map((at, axis) => Math.floor(at / side[axis] - first[axis]));
  return x >= 0 && x < cells[0] ? (counts[y * cells[0] + x] ?? 0) : 0;
}
