import type {Values} from '../columns/storage.js';
import {withBitmap, wordsAt} from './bitmaps.js';
import type {Sieve} from './kernels.js';

/** Sets the bits of a block's values that pass or, if `flip` is -1, that fail. */
export function sift(sieve: Sieve, flip: number, values: Values, bits: Int32Array): void {
  withBitmap(undefined, bitmap => {
    const own = wordsAt(bitmap).fill(-1);
    sieve(bitmap, flip, values);
    bits.set(own.subarray(0, bits.length));
  });
}
