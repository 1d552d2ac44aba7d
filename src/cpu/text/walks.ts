/** Three ways to take strings through a table of states. Each gives a bit for every outcome that it wrote. */
import type {Packed} from '../../columns/variable-width.js';
import {
  type Code,
  doWhile,
  i8x16,
  i32,
  ifElse,
  type Operand,
  select,
  times,
  v128,
  when,
  whileLoop
} from '../../wasm/instructions.js';
import {countUp, increase, kernel, type Local, type Locals, V128} from '../../wasm/kernel.js';
import {copyIn, copyOut, heap, resident} from '../../wasm/memory.js';
import {BYTES, eachPiece, MAX_STRING_BYTES, offsetOf} from '../../wasm/strings.js';

/** What a text comes to. */
export const [UNTRIED, IS_FALSE, IS_TRUE, IS_NULL, UNSURE] = [0, 1, 2, 3, 4];

/**
 * A place is a state's number times 1,024, which is where its row of the table lies. It also has the outcome of a
 * string that ends there, and whether no further byte can change that. State 0 is the start.
 */
export const [OUTCOME, FINAL] = [7, 8];

export interface States {
  /** For each state, the place after each byte. */
  next: Int32Array;
  start: number;
}

/** Addresses. */
const [NEEDLE, FOUND, OUT, KEEP, PLACES] = [0, 16, 64, 1 << 16, 1 << 17];

/** The parameters of all three, and what they have in common. */
function parts(locals: Locals) {
  const [count, shift, table, start, last] = locals.parameters;
  const [row, seen, place, at, end] = times(5, () => locals.add());
  const after = (state: Operand, byte: Code): Code => i32.load(0, i32.add(i32.add(table, i32.shl(byte, 2)), state));
  const record = (reached: Code): Code => [
    place.set(i32.and(reached, OUTCOME)),
    i32.store8(OUT, row, place),
    seen.set(i32.or(seen, i32.shl(1, place)))
  ];
  /** It stops reading the string at a final place. */
  const walkRow: Code = [
    at.set(i32.add(offsetOf(row), shift)),
    end.set(i32.add(offsetOf(row, 1), shift)),
    place.set(start),
    whileLoop(
      i32.and(i32.lt_u(at, end), i32.eqz(i32.and(place, FINAL))),
      place.set(after(i32.and(place, -16), i32.load8_u(0, at))),
      increase(at, 1)
    ),
    record(place)
  ];
  return {count, shift, start, last, row, seen, end, after, record, walkRow};
}

/** Where most strings are settled by their first byte. */
function walkEach(locals: Locals): Code {
  const {count, shift, row, seen, after, record, walkRow} = parts(locals);
  const first = locals.add();
  const isSettled = i32.and(i32.ne(i32.and(first, FINAL), 0), i32.ne(offsetOf(row), offsetOf(row, 1)));
  const perRow = [
    first.set(after(0, i32.load8_u(0, i32.add(offsetOf(row), shift)))),
    ifElse(isSettled, record(first), walkRow)
  ];
  return [countUp(row, count, 1, perRow), seen];
}

/** Walks only the strings in which a needle's first and last bytes occur at the right distance, in either ASCII case. */
function walkFound(locals: Locals): Code {
  const {count, shift, last, row, seen, end, walkRow} = parts(locals);
  const [at, stop, hits, offset, found] = times(5, () => locals.add());
  const [head, tail, anyCase] = times(3, () => locals.add(V128));
  const fits = (from: number, address: Code, wanted: Code): Code =>
    i8x16.eq(v128.or(v128.load(from, address), anyCase), wanted);
  const search = (from: number): Code =>
    i8x16.bitmask(v128.and(fits(from, at, head), fits(from, i32.add(at, last), tail)));
  const walkHit: Code = [
    increase(at, i32.ctz(hits)),
    offset.set(i32.sub(at, shift)),
    when(
      i32.lt_u(at, stop),
      whileLoop(i32.and(i32.lt_s(i32.add(row, 8), count), i32.lt_s(offsetOf(row, 8), offset)), increase(row, 8)),
      whileLoop(i32.eqz(i32.lt_s(offset, offsetOf(row, 1))), increase(row, 1)),
      walkRow,
      increase(found, 1),
      at.set(end)
    ),
    increase(at, -32)
  ];
  return [
    anyCase.set(i8x16.splat(0x20)),
    [head, tail].map((byte, i) => byte.set(v128.or(i8x16.load_splat(NEEDLE + i, 0), anyCase))),
    at.set(BYTES),
    stop.set(i32.sub(i32.add(offsetOf(count), shift), last)),
    countUp(at, stop, 32, hits.set(i32.or(search(0), i32.shl(search(16), 16))), when(hits, walkHit)),
    i32.store(FOUND, 0, found),
    seen
  ];
}

/** The length is not a power of two, so that the runs do not compete for the same lines of the cache. */
const [RUNS, RUN_BYTES] = [7, 3136];

/**
 * Reads every byte, which is quicker where few strings reach a final place. Each lookup waits for the one before, so
 * several runs of bytes are taken at once. A run that begins within a string is wrong until the next one starts, and the
 * run before it goes on for as long as the longest string, to put that right.
 */
function walkAll(locals: Locals): Code {
  const {count, shift, start, row, seen, end, after, record} = parts(locals);
  const [at, longest, length] = times(3, () => locals.add());
  const places = times(RUNS, () => locals.add());
  const step = (place: Local, run: number): Code => [
    place.set(after(i32.and(place, i32.load8_s(KEEP + run * RUN_BYTES, at)), i32.load8_u(BYTES + run * RUN_BYTES, at))),
    i32.store8(PLACES + run * RUN_BYTES, at, place)
  ];
  return [
    increase(shift, -BYTES),
    // A byte's mask keeps the state before it, unless a string starts there.
    countUp(at, (RUNS + 1) * RUN_BYTES, 16, v128.store(KEEP, at, i8x16.splat(-16))),
    countUp(
      row,
      count,
      1,
      i32.store8(KEEP, i32.add(offsetOf(row), shift), 0),
      length.set(i32.sub(offsetOf(row, 1), offsetOf(row))),
      when(i32.lt_s(longest, length), longest.set(length))
    ),
    at.set(0),
    increase(longest, RUN_BYTES),
    doWhile([places.map(step), increase(at, 1)], i32.lt_s(at, longest)),
    row.set(0),
    countUp(
      row,
      count,
      1,
      end.set(offsetOf(row, 1)),
      record(select(start, i32.load8_u(PLACES - 1, i32.add(end, shift)), i32.eq(end, offsetOf(row))))
    ),
    seen
  ];
}

const WALKS = {each: walkEach, found: walkFound, all: walkAll};
const PIECE_BYTES = RUNS * RUN_BYTES;

/** Writes each string's outcome. With a needle, those that lack it are FALSE, and `found` counts the rest. */
export function walk(
  states: States,
  strings: Packed,
  out: Uint8Array,
  how: 'each' | 'all' | Uint8Array
): {seen: number; found: number} {
  const needle = typeof how === 'string' ? undefined : how.subarray(0, 255);
  const kernelOf = (name: keyof typeof WALKS) => kernel(`walk ${name}`, WALKS[name]);
  const usual = kernelOf(needle ? 'found' : (how as 'each'));
  let [seen, found] = [0, 0];
  if (needle) copyIn(NEEDLE, Uint8Array.of(needle[0], needle[needle.length - 1]));
  eachPiece(strings, how === 'all' ? PIECE_BYTES : MAX_STRING_BYTES, (from, to, shift) => {
    if (shift === undefined) {
      out[from] = UNSURE;
      seen |= 1 << UNSURE;
      return;
    }
    if (needle) heap().bytes.fill(IS_FALSE, OUT, OUT + to - from);
    const run = how === 'all' && to - from < RUNS ? kernelOf('each') : usual;
    seen |= run(to - from, shift, resident(states.next), states.start, needle ? needle.length - 1 : 0);
    if (needle) found += heap().words[FOUND / 4];
    copyOut(OUT, out.subarray(from, to));
  });
  return {seen, found};
}
