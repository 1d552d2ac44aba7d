/** Copies byte strings into the scratch space, a piece at a time. */
import {type Code, i32, type Operand} from './instructions.js';
import {copyIn} from './memory.js';

/** Addresses. Those below the first are the kernel's own, and there is room to read past the last string. */
export const [OFFSETS, BYTES] = [1 << 20, (1 << 20) + (1 << 16)];

/** No kernel reads a longer string. */
export const MAX_STRING_BYTES = 1 << 20;

/** A row's offset, or with `next` 1, that of the row after it. */
export const offsetOf = (row: Operand, next = 0): Code => i32.load(OFFSETS + 4 * next, i32.shl(row, 2));

/**
 * Copies in runs of at most `size` bytes, or one longer string, and gives each to `visit` as its rows `[from, to)`.
 * Adding `shift` to an offset gives an address, and it is undefined for a string that is too long to copy.
 */
export function eachPiece(
  {bytes, offsets}: {bytes: Uint8Array; offsets: Int32Array},
  size: number,
  visit: (from: number, to: number, shift: number | undefined) => void
): void {
  const count = offsets.length - 1;
  for (let from = 0, to = 0; from < count; from = to) {
    for (let stride = 8192; stride > 0; stride >>= 1)
      if (to + stride <= count && offsets[to + stride] - offsets[from] <= size) to += stride;
    to = Math.max(to, from + 1);
    const fits = offsets[to] - offsets[from] <= MAX_STRING_BYTES;
    if (fits) {
      copyIn(OFFSETS, offsets.subarray(from, to + 1));
      copyIn(BYTES, bytes.subarray(offsets[from], offsets[to]));
    }
    visit(from, to, fits ? BYTES - offsets[from] : undefined);
  }
}
