/** A block's bitmaps, which lie on a stack in the kernels' memory while the block goes through its tests. */
import {BLOCK_ROWS} from '../columns/storage.js';
import {clearFrom} from '../selection/selection.js';
import {type Code, i8x16, i32, times, v128} from '../wasm/instructions.js';
import {countUp, increase, type Kernel, kernel, V128} from '../wasm/kernel.js';
import {heap, SCRATCH_BYTES, STACK_BYTES} from '../wasm/memory.js';

/** The address of a bit for each row of a block. Those past the table's end are clear. */
export type Bitmap = number;

const BLOCK_WORDS = BLOCK_ROWS / 32;
const BYTES = BLOCK_ROWS / 8;

let top = SCRATCH_BYTES;

function lend<Result>(use: (bitmap: Bitmap) => Result): Result {
  const bitmap = top;
  if (bitmap === SCRATCH_BYTES + STACK_BYTES) throw new RangeError('Filters are nested too deeply.');
  top += BYTES;
  try {
    return use(bitmap);
  } finally {
    top = bitmap;
  }
}

/** Lends a copy of a bitmap. */
export function withCopy(original: Bitmap, use: (copy: Bitmap) => void): void {
  lend(copy => {
    heap().bytes.copyWithin(copy, original, original + BYTES);
    use(copy);
  });
}

const views: Int32Array[] = [];

export function wordsAt(bitmap: Bitmap): Int32Array {
  const depth = (bitmap - SCRATCH_BYTES) / BYTES;
  views[depth] ??= heap().words.subarray(bitmap / 4, bitmap / 4 + BLOCK_WORDS);
  return views[depth];
}

/** Lends a bitmap whose first `rows` bits are set, with a view of it. */
export const withRows = <Result>(rows: number, use: (bitmap: Bitmap, words: Int32Array) => Result): Result =>
  lend(bitmap => {
    const words = wordsAt(bitmap).fill(-1);
    if (rows < BLOCK_ROWS) clearFrom(words, rows);
    return use(bitmap, words);
  });

export function clear(bitmap: Bitmap): void {
  heap().bytes.fill(0, bitmap, bitmap + BYTES);
}

let intersecting: Kernel | undefined;
let counting: Kernel | undefined;

/** Keeps the bits that `other` has or, if `flip` is -1, those that it lacks. Gives whether any are left. */
export function intersect(live: Bitmap, other: Bitmap, flip = 0): boolean {
  intersecting ??= kernel('intersect', locals => {
    const [[target, source, sense], at, both, any] = [
      locals.parameters,
      locals.add(),
      locals.add(V128),
      locals.add(V128)
    ];
    const word = (bitmap: Code): Code => v128.load(0, i32.add(bitmap, at));
    const step = [
      both.set(v128.and(word(target), v128.xor(word(source), i8x16.splat(sense)))),
      v128.store(0, i32.add(target, at), both),
      any.set(v128.or(any, both))
    ];
    return [countUp(at, BYTES, 16, step), v128.any_true(any)];
  });
  return intersecting(live, other, flip) !== 0;
}

export const isAnySet = (live: Bitmap): boolean => intersect(live, live);

/** As `intersect`, with bits from outside. Absent ones are all set. */
export function intersectWords(live: Bitmap, words: Int32Array | undefined, flip = 0): void {
  if (words) {
    heap().words.set(words);
    intersect(live, 0, flip);
  } else if (flip) clear(live);
}

export function countSet(bitmap: Bitmap): number {
  counting ??= kernel('count', locals => {
    const [[start], at, total] = [locals.parameters, locals.add(), locals.add()];
    const step = times(8, i => increase(total, i32.popcnt(i32.load(4 * i, i32.add(start, at)))));
    return [countUp(at, BYTES, 32, step), total];
  });
  return counting(bitmap);
}
