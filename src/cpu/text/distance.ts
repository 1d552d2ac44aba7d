/** Levenshtein distances from one short ASCII text, by Myers' algorithm, which keeps a column of the table in two words. */
import type {Packed} from '../../columns/variable-width.js';
import {type Code, i32, select, times} from '../../wasm/instructions.js';
import {countUp, kernel, type Locals} from '../../wasm/kernel.js';
import {copyIn, copyOut} from '../../wasm/memory.js';
import {eachPiece, MAX_STRING_BYTES, offsetOf} from '../../wasm/strings.js';

/** Addresses. */
const [MATCHES, OUT] = [0, 1024];

function distances(locals: Locals): Code {
  const [count, shift, used] = locals.parameters;
  const [row, at, end, byte, bytes, equal, up, down, vertical, across, right, left] = times(12, () => locals.add());
  const nor = (a: Code, b: Code): Code => i32.xor(i32.or(a, b), -1);
  const step: Code = [
    byte.set(i32.load8_u(0, at)),
    bytes.set(i32.or(bytes, byte)),
    equal.set(i32.load(MATCHES, i32.shl(byte, 2))),
    vertical.set(i32.or(equal, down)),
    across.set(i32.or(i32.xor(i32.add(i32.and(equal, up), up), up), equal)),
    right.set(i32.or(i32.shl(i32.or(down, nor(across, up)), 1), 1)),
    left.set(i32.shl(i32.and(up, across), 1)),
    up.set(i32.or(left, nor(vertical, right))),
    down.set(i32.and(right, vertical))
  ];
  const climb = i32.sub(i32.popcnt(i32.and(up, used)), i32.popcnt(i32.and(down, used)));
  const distance = i32.add(i32.sub(offsetOf(row, 1), offsetOf(row)), climb);
  const perRow: Code = [
    [at, end].map((edge, next) => edge.set(i32.add(offsetOf(row, next), shift))),
    [up.set(-1), down.set(0), bytes.set(0)],
    countUp(at, end, 1, step),
    i32.store(OUT, i32.shl(row, 2), select(-1, distance, i32.and(bytes, 128)))
  ];
  return [countUp(row, count, 1, perRow), row];
}

/** Writes -1 for a string that it cannot measure. Undefined if the text is too long, or not ASCII. */
export function distanceFrom(text: string): ((strings: Packed, out: Int32Array) => void) | undefined {
  if (!/^[ -~]{1,32}$/.test(text)) return undefined;
  const matches = new Int32Array(256);
  for (let i = 0; i < text.length; i++) matches[text.charCodeAt(i)] |= 1 << i;
  const run = kernel('levenshtein', distances);
  return (strings, out) =>
    eachPiece(strings, MAX_STRING_BYTES, (from, to, shift) => {
      if (shift === undefined) out[from] = -1;
      else {
        copyIn(MATCHES, matches);
        run(to - from, shift, -1 >>> (32 - text.length));
        copyOut(OUT, out.subarray(from, to));
      }
    });
}
