/** Two ways to take strings through a table of states. Each gives a bit for every outcome that it wrote. */
import type {Packed} from '../columns/variable-width.js';

/** A place is a state's number times 256. Those below this one are final, and lead to themselves. */
export const START = 5 << 8;

export interface States {
  /** The entry at `place + byte` is the next place. */
  next: Int32Array;
  /** For each state, the outcome of a string that ends there. */
  outcomes: Uint8Array;
}

/** Writes the outcome of each of `rows`, or else of every string. It stops reading a string at a final place. */
export function walkEach(
  {next, outcomes}: States,
  {bytes, offsets}: Packed,
  out: Uint8Array,
  rows?: Int32Array
): number {
  let seen = 0;
  for (let i = 0, count = rows ? rows.length : out.length; i < count; i++) {
    const row = rows ? rows[i] : i;
    const end = offsets[row + 1];
    let place = START;
    for (let at = offsets[row]; place >= START && at < end; at++) place = next[place | bytes[at]];
    const outcome = outcomes[place >> 8];
    out[row] = outcome;
    seen |= 1 << outcome;
  }
  return seen;
}

const PIECE_BYTES = 1 << 14;

/** A piece's bytes, with START added to each string's first; and the place after each. */
const symbols = new Uint16Array(2 * PIECE_BYTES);
const places = new Int32Array(2 * PIECE_BYTES);

function step(next: Int32Array, from: number, at: number): number {
  const symbol = symbols[at];
  const place = next[(from & ((symbol - 256) >> 31)) | symbol];
  places[at] = place;
  return place;
}

/** Each lookup waits for the one before, so four runs of strings are taken at once. One may run on into the next. */
function walkFour(next: Int32Array, b: number, c: number, d: number, steps: number): void {
  for (let i = 0, p = 0, q = 0, r = 0, s = 0; i < steps; i++) {
    p = step(next, p, i);
    q = step(next, q, b + i);
    r = step(next, r, c + i);
    s = step(next, s, d + i);
  }
}

function collect(outcomes: Uint8Array, offsets: Int32Array, out: Uint8Array): number {
  let seen = 0;
  for (let i = 0, before = offsets[0] + 1; i < out.length; i++) {
    const outcome = outcomes[(offsets[i + 1] > offsets[i] ? places[offsets[i + 1] - before] : START) >> 8];
    out[i] = outcome;
    seen |= 1 << outcome;
  }
  return seen;
}

function walkPiece(states: States, {bytes, offsets}: Packed, out: Uint8Array): number {
  const [base, count] = [offsets[0], out.length];
  symbols.set(bytes.subarray(base, offsets[count]));
  for (let i = 0; i < count; i++) symbols[offsets[i] - base] |= START;
  const [b, c, d, end] = [1, 2, 3, 4].map(quarter => offsets[(count * quarter) >> 2] - base);
  walkFour(states.next, b, c, d, Math.max(b, c - b, d - c, end - d));
  return collect(states.outcomes, offsets, out);
}

/** As `walkEach` on every string, but reading every byte, which is quicker where few strings reach a final place. */
export function walkAll(states: States, {bytes, offsets}: Packed, out: Uint8Array): number {
  let seen = 0;
  for (let from = 0, to = 0; from < out.length; from = to) {
    for (let stride = 1024; stride > 0; stride >>= 1) {
      while (to + stride <= out.length && offsets[to + stride] - offsets[from] <= PIECE_BYTES) to += stride;
    }
    const walk = to - from < 4 ? walkEach : walkPiece;
    to = Math.max(to, from + 1);
    seen |= walk(states, {bytes, offsets: offsets.subarray(from)}, out.subarray(from, to));
  }
  return seen;
}
