/** The least and greatest value of each block, which settle a test of clustered rows without reading them again. */
import {elementReader} from '../columns/fixed-width.js';
import {ARRAY_OF, BLOCK_ROWS, bitsOf, isFloat, type Reader, type Storage} from '../columns/storage.js';
import type {Range} from '../plan/bounds.js';
import {access, type Code, floats, i32, integers, times, v128, ZEROS} from '../wasm/instructions.js';
import {countUp, eachBit, kernel, type Locals, V128} from '../wasm/kernel.js';
import {copyIn, heap} from '../wasm/memory.js';
import {intersectWords, withRows} from './bitmaps.js';

const MIN_BLOCKS = 4;
const SAMPLED_BLOCKS = 8;

/** Addresses. */
const [ENDS, VALUES] = [0, 64];

/** Leaves a vector of least values and one of greatest values at ENDS, and gives whether it met NaN. */
function findEnds(locals: Locals, storage: Storage): Code {
  const [bits, size] = [bitsOf(storage), bitsOf(storage) / 8];
  const [[present, knownRow], row, absent, at] = [locals.parameters, ...times(3, () => locals.add())];
  const [known, top, nans, x] = times(4, () => locals.add(V128));
  const [lows, highs] = times(2, () => times(4, () => locals.add(V128)));
  const {load_splat, gt_s, shl} = integers(bits);
  const isBelow = (a: Code, b: Code): Code =>
    isFloat(storage) ? floats(bits).lt(a, b) : gt_s(v128.xor(b, top), v128.xor(a, top));
  const widen = (i: number, low: Code, high: Code): Code => [
    lows[i].set(v128.bitselect(low, lows[i], isBelow(low, lows[i]))),
    highs[i].set(v128.bitselect(high, highs[i], isBelow(highs[i], high)))
  ];
  const step = (i: number): Code => [
    x.set(v128.load(VALUES + 16 * i, at)),
    isFloat(storage) ? nans.set(v128.or(nans, floats(bits).ne(x, x))) : [],
    widen(i, x, x)
  ];
  const storeLane = access(0xfd, 88 + Math.log2(size));
  return [
    storage[0] === 'u' ? top.set(shl(v128.not(ZEROS), bits - 1)) : [],
    known.set(load_splat(VALUES, i32.mul(knownRow, size))),
    // NULLs, and rows past the end, take a value that another row has.
    countUp(
      row,
      BLOCK_ROWS,
      32,
      absent.set(i32.xor(i32.load(0, i32.add(present, i32.shr_u(row, 3))), -1)),
      eachBit(absent, storeLane(VALUES, i32.mul(i32.add(row, i32.ctz(absent)), size), known), [0])
    ),
    [...lows, ...highs].map(end => end.set(known)),
    countUp(at, BLOCK_ROWS * size, 64, times(4, step)),
    times(4, i => widen(0, lows[i], highs[i])),
    v128.store(ENDS, 0, lows[0]),
    v128.store(ENDS + 16, 0, highs[0]),
    v128.any_true(nans)
  ];
}

/** Null for a block with NaN, or with only NULLs. */
function boundsOfBlock(reader: Reader, start: number): Range | null {
  const {storage} = reader;
  const {values, valid} = reader.block(start);
  const isBounded = withRows(Math.min(BLOCK_ROWS, reader.length - start), (present, words) => {
    intersectWords(present, valid);
    const word = words.findIndex(bits => bits !== 0);
    if (word < 0) return false;
    copyIn(VALUES, values);
    const run = kernel(`ends ${storage}`, locals => findEnds(locals, storage));
    return !run(present, word * 32 + 31 - Math.clz32(words[word]));
  });
  if (!isBounded) return null;
  const count = 256 / bitsOf(storage);
  const read = elementReader(new ARRAY_OF[storage](heap().memory.buffer, ENDS, count), storage);
  let [low, high] = [read(0), read(0)];
  for (let i = 1; i < count; i++) {
    if (read(i) < low) low = read(i);
    if (read(i) > high) high = read(i);
  }
  return [low, high];
}

/** Gives the bounds of the block that starts at a row. They are found when first asked for, and kept. */
export type BoundsAt = (start: number) => Range | null;

/** In shuffled data every block spans nearly all the values, so its bounds would settle nothing. */
function looksClustered(boundsAt: BoundsAt, blocks: number): boolean {
  const count = Math.min(SAMPLED_BLOCKS, blocks);
  const samples = times(count, i => boundsAt(Math.floor((i * blocks) / count) * BLOCK_ROWS));
  const apart = samples.filter(a => a && samples.some(b => b && (a[1] < b[0] || b[1] < a[0])));
  return apart.length * 2 >= count;
}

const known = new WeakMap<Reader, BoundsAt | undefined>();

/** Undefined where bounds would not help. */
export function blockBounds(reader: Reader): BoundsAt | undefined {
  if (!known.has(reader)) {
    const blocks = Math.ceil(reader.length / BLOCK_ROWS);
    const bounds = new Array<Range | null | undefined>(blocks);
    const boundsAt: BoundsAt = start => {
      const block = start / BLOCK_ROWS;
      if (bounds[block] === undefined) bounds[block] = boundsOfBlock(reader, start);
      return bounds[block];
    };
    known.set(reader, blocks >= MIN_BLOCKS && looksClustered(boundsAt, blocks) ? boundsAt : undefined);
  }
  return known.get(reader);
}
