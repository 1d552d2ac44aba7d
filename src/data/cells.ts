/** Counts points in the cells of a grid. */
import type {View} from '../camera/view.js';
import type {Work} from '../cpu/work.js';
import {NO_POSITION, STEPS, WORLD} from '../layers/fixed-point.js';
import {Selection} from '../selection/selection.js';
import type {Grid} from './aggregate.js';
import {countCodes} from './bins.js';

const CELL_PX = 4;
/** A pitched view sees far, and its cells are made larger to stay under this many on a side. */
const MAX_CELLS = 2040;

/** Cells over what a view sees. They are fixed to the world, so a pan does not change their counts. */
export function gridFor({area, camera, isMap, seesWholeWorld}: View): Grid {
  const spans = [0, 1].map(axis => (axis === 0 && seesWholeWorld ? [0, WORLD] : [area[axis], area[axis + 2]]));
  const side = spans.map(([from, to], axis) => Math.max(CELL_PX / 2 ** camera.zoom[axis], (to - from) / MAX_CELLS));
  const first = spans.map(([from], axis) => Math.floor(from / side[axis]));
  // The slack is for rounding, which would otherwise change their number during a pan.
  const cells = spans.map(([from, to], axis) => Math.ceil((to - from) / side[axis] - 1e-3) + 1);
  if (isMap) cells[0] = Math.min(cells[0], Math.ceil(WORLD / side[0]));
  return {kind: 'cells', side, first, cells, repeats: isMap};
}

/** The code of a row that is in no cell. */
const OUTSIDE = 2 ** 16 - 1;
const SLICE_WORDS = 2048;

/** Counts the selected rows of some words, and notes the cell of each in `codes`. */
function countWords(
  fixed: Uint32Array,
  words: Int32Array,
  from: number,
  {side, first, cells, repeats}: Grid,
  counts: Uint32Array,
  codes?: Uint16Array
): void {
  const [perX, perY] = side.map(length => WORLD / STEPS / length);
  const [across, up] = cells;
  // On a map, x is measured from the grid's left side in 32 bits, which wrap round as the world does.
  const origin = repeats ? Math.ceil(first[0] / perX) : 0;
  const left = first[0] - origin * perX;
  const bottom = first[1];
  const wrappedOrigin = origin | 0;
  for (let word = from, to = Math.min(from + SLICE_WORDS, words.length); word < to; word++) {
    for (let bits = words[word]; bits !== 0; bits &= (bits - 1) | 0) {
      const row = word * 32 + 31 - Math.clz32(bits & ~(bits - 1));
      const x = ((fixed[row * 2] - wrappedOrigin) >>> 0) * perX - left;
      const y = fixed[row * 2 + 1] * perY - bottom;
      if (!(x > -1e-6 && x < across && y >= 0 && y < up) || fixed[row * 2] === NO_POSITION) continue;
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

/** Every selected row in the grid is counted, in exactly one cell. */
export function* countCells(fixed: Uint32Array, selection: Selection, grid: Grid): Work<Uint32Array> {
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
