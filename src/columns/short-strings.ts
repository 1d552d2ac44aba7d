/** A hash table from strings of up to 16 bytes to their codes, in WebAssembly, where such a string is one vector. */
import {type Code, i8x16, i32, i32x4, select, times, v128, when, whileLoop} from '../wasm/instructions.js';
import {countUp, increase, kernel, type Locals, V128} from '../wasm/kernel.js';
import {copyOut, heap, resident} from '../wasm/memory.js';
import {eachPiece, MAX_STRING_BYTES, offsetOf} from '../wasm/strings.js';
import type {Packed} from './variable-width.js';

/** An entry has 32 bytes: the string, its length plus 1, and its code. */
const [LENGTH, CODE] = [16, 20];
const ENTRY_BITS = 15;

/** Addresses. */
const [CODES, MISSES] = [0, 1 << 16];

/** Writes the codes of rows `[row, count)`, lists those that have none, and gives how many. With a `code`, it adds. */
function look(locals: Locals, adds: boolean): Code {
  const [count, shift, table, row, code] = locals.parameters;
  const [length, slot, entry, missed] = times(4, () => locals.add());
  const [text, mixed, places, mix] = times(4, () => locals.add(V128));
  const lanes = (...words: number[]): Code => [0xfd, 12, [...new Uint8Array(Int32Array.from(words).buffer)]];
  const fold = (order: number[]): Code => mixed.set(i32x4.add(mixed, i32x4.shuffle(mixed, mixed, order)));
  const differs = i32.or(i32.xor(i32.load(LENGTH, entry), length), v128.any_true(v128.xor(v128.load(0, entry), text)));
  const nextEntry = entry.set(i32.add(table, i32.shl(i32.shr_u(slot, 32 - ENTRY_BITS), 5)));
  const perRow: Code = [
    length.set(i32.sub(offsetOf(row, 1), offsetOf(row))),
    text.set(v128.and(v128.load(0, i32.add(offsetOf(row), shift)), i8x16.gt_s(i8x16.splat(length), places))),
    increase(length, 1),
    mixed.set(i32x4.mul(text, mix)),
    fold([2, 3, 0, 1]),
    fold([1, 0, 3, 2]),
    slot.set(i32x4.extract_lane(mixed, 0)),
    nextEntry,
    when(
      differs,
      whileLoop(select(differs, 0, i32.load(LENGTH, entry)), increase(slot, 1 << (32 - ENTRY_BITS)), nextEntry),
      when(differs, i32.store(MISSES, i32.shl(missed, 2), row), increase(missed, 1))
    ),
    adds ? [v128.store(0, entry, text), i32.store(LENGTH, entry, length), i32.store(CODE, entry, code)] : [],
    i32.store(CODES, i32.shl(row, 2), i32.load(CODE, entry))
  ];
  return [
    places.set(lanes(0x03020100, 0x07060504, 0x0b0a0908, 0x0f0e0d0c)),
    mix.set(lanes(0x9e3779b1, 0x85ebca6b, 0xc2b2ae35, 0x27d4eb2f)),
    countUp(row, count, 1, perRow),
    missed
  ];
}

export class ShortStrings {
  /** Only its copy in the kernels' memory is written to. If that is dropped, strings are found the slow way again. */
  readonly #entries = new Uint8Array(32 << ENTRY_BITS);
  #size = 0;

  /** Writes each string's code. It asks `codeOf` about those that it does not hold, which is undefined for a NULL. */
  look(strings: Packed, codes: Uint32Array, codeOf: (row: number) => number | undefined): void {
    const [find, add] = [false, true].map(adds => kernel(`strings ${adds}`, locals => look(locals, adds)));
    const {offsets} = strings;
    eachPiece(strings, MAX_STRING_BYTES, (from, to, shift) => {
      if (shift === undefined) {
        codes[from] = codeOf(from) ?? 0;
        return;
      }
      const table = resident(this.#entries);
      const missed = find(to - from, shift, table, 0);
      copyOut(CODES, codes.subarray(from, to));
      for (const miss of heap().words.slice(MISSES / 4, MISSES / 4 + missed)) {
        const [row, code] = [from + miss, codeOf(from + miss)];
        codes[row] = code ?? 0;
        const hasRoom = this.#size < 1 << (ENTRY_BITS - 1);
        if (code !== undefined && hasRoom && offsets[row + 1] - offsets[row] <= 16)
          this.#size += add(miss + 1, shift, table, miss, code);
      }
    });
  }
}
