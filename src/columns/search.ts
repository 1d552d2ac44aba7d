import {wordsOf} from './bits.js';
import {BLOCK_ROWS} from './storage.js';
import type {Packed} from './variable-width.js';

const ANY_CASE = ~0x20202020;
const found = new Int32Array(BLOCK_ROWS);

/**
 * The strings, of at most a block, that may hold the needle: those where its first and last bytes occur at the
 * right distance, in either ASCII case. All their bytes are searched at once. The next call overwrites the result.
 */
export function rowsHolding({bytes, offsets}: Packed, needle: Uint8Array): Int32Array {
  const last = needle.length - 1;
  const end = offsets[offsets.length - 1];
  const [head, tail] = [needle[0], needle[last]];
  const heads = Math.imul(head, 0x01010101);
  const tails = Math.imul(tail, 0x01010101);
  const words = wordsOf(bytes);
  const stop = end - 8;
  let count = 0;
  let row = 0;
  for (let at = offsets[0] + last; at < end; ) {
    for (; at <= stop; at += 8) {
      const a = ((words.getInt32(at, true) ^ tails) | (words.getInt32(at - last, true) ^ heads)) & ANY_CASE;
      const b = ((words.getInt32(at + 4, true) ^ tails) | (words.getInt32(at + 4 - last, true) ^ heads)) & ANY_CASE;
      // Whether either has a zero byte.
      if ((((((a - 0x01010101) | 0) & ~a) | (((b - 0x01010101) | 0) & ~b)) & 0x80808080) !== 0) break;
    }
    while (at < end && (((bytes[at] ^ tail) | (bytes[at - last] ^ head)) & ANY_CASE) !== 0) at++;
    if (at >= end) break;
    while (offsets[row + 1] <= at - last) row++;
    found[count++] = row;
    at = offsets[row + 1] + last;
  }
  return found.subarray(0, count);
}
