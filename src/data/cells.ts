/** Counts points in the cells of a grid. */
import type {View} from '../camera/view.js';
import type {Work} from '../cpu/work.js';
import {NO_POSITION, STEPS, WORLD} from '../layers/fixed-point.js';
import {Selection} from '../selection/selection.js';
import {f64x2, i64x2} from '../wasm/doubles.js';
import {type Code, i32, i32x4, select, times, v128} from '../wasm/instructions.js';
import {countUp, eachBit, increase, kernel, type Locals, V128} from '../wasm/kernel.js';
import {copyIn, heap} from '../wasm/memory.js';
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

/** Up to this many cells are numbered in 16 bits, with one number left for the rows that are in none. */
const MAX_CODED = 2 ** 16 - 1;
const SLICE_ROWS = 1 << 14;

/** Addresses. Five pairs of constants come first. */
const [WORDS, FOUND, POSITIONS] = [128, 4 * SLICE_ROWS, 8 * SLICE_ROWS];

/** Lists the cell of each selected row, and gives how many. A row's x and y are the two lanes of a vector. */
function findCells(locals: Locals): Code {
  const [rows, origin, across, outside, listsOutside] = locals.parameters;
  const [row, bits, at, isInside, found] = times(5, () => locals.add());
  const [scale, corner, low, high, toLowBits, shift, point] = times(7, () => locals.add(V128));
  const fixed = i32x4.sub(v128.load(POSITIONS, at), shift);
  const isWithin = i32.eq(i64x2.bitmask(v128.and(f64x2.le(low, point), f64x2.lt(point, high))), 3);
  const cell = i32.add(i32.mul(i32x4.extract_lane(point, 2), across), i32x4.extract_lane(point, 0));
  const perRow = [
    at.set(i32.shl(i32.add(row, i32.ctz(bits)), 3)),
    point.set(f64x2.sub(f64x2.mul(f64x2.convert_low_i32x4_u(fixed), scale), corner)),
    isInside.set(i32.and(isWithin, i32.ne(i32.load(POSITIONS, at), NO_POSITION | 0))),
    point.set(f64x2.add(f64x2.trunc(point), toLowBits)),
    i32.store(FOUND, i32.shl(found, 2), select(cell, outside, isInside)),
    increase(found, i32.or(isInside, listsOutside))
  ];
  return [
    [scale, corner, low, high, toLowBits].map((pair, i) => pair.set(v128.load(16 * i, 0))),
    shift.set(i64x2.shr_u(i32x4.splat(origin), 32)),
    countUp(row, rows, 32, bits.set(i32.load(WORDS, i32.shr_u(row, 3))), eachBit(bits, perRow)),
    found
  ];
}

/** Gives `use` the cells of each slice's selected rows. If it `listsOutside`, a row in none gets the number of cells. */
function* locate(
  fixed: Uint32Array,
  {words, length}: Selection,
  {side, first, cells: [across, up], repeats}: Grid,
  listsOutside: boolean,
  use: (cells: Int32Array, start: number) => void
): Work<void> {
  const [perX, perY] = side.map(size => WORLD / STEPS / size);
  // On a map, x is measured from the grid's left side in 32 bits, which wrap round as the world does.
  const origin = repeats ? Math.ceil(first[0] / perX) : 0;
  const corner = [first[0] - origin * perX, first[1]];
  const pairs = Float64Array.of(perX, perY, ...corner, -1e-6, 0, across, up, 2 ** 52, 2 ** 52);
  const find = kernel('cells', findCells);
  for (let start = 0; start < length; start += SLICE_ROWS) {
    copyIn(0, pairs);
    copyIn(WORDS, words.subarray(start / 32, (start + SLICE_ROWS) / 32));
    copyIn(POSITIONS, fixed.subarray(2 * start, 2 * (start + SLICE_ROWS)));
    const found = find(Math.min(SLICE_ROWS, length - start), origin, across, across * up, Number(listsOutside));
    use(heap().words.subarray(FOUND / 4, FOUND / 4 + found), start);
    yield;
  }
}

function tally(cells: Int32Array, counts: Uint32Array): void {
  for (let i = 0; i < cells.length; i++) counts[cells[i]]++;
}

/** The grid that some positions were last counted on and, from its second use, the cell of each row. */
const lastGrids = new WeakMap<Uint32Array, {key: string; codes?: Uint16Array}>();

/** Every selected row in the grid is counted, in exactly one cell. */
export function* countCells(fixed: Uint32Array, selection: Selection, grid: Grid): Work<Uint32Array> {
  const [key, last, size] = [JSON.stringify(grid), lastGrids.get(fixed), grid.cells[0] * grid.cells[1]];
  if (last?.key !== key || size > MAX_CODED) {
    lastGrids.set(fixed, {key});
    const counts = new Uint32Array(size);
    yield* locate(fixed, selection, grid, false, cells => tally(cells, counts));
    return counts;
  }
  if (!last.codes) {
    const codes = new Uint16Array(selection.length);
    yield* locate(fixed, Selection.all(selection.length), grid, true, (cells, start) => codes.set(cells, start));
    last.codes = codes;
  }
  return (yield* countCodes(last.codes, selection)).subarray(0, size);
}
