import {BLOCK_ROWS, type Values} from '../columns/storage.js';
import {withRows} from './bitmaps.js';
import type {Sieve} from './kernels.js';

/** Sets the bits of a block's values that pass or, if `flip` is -1, that fail. */
export function sift(sieve: Sieve, flip: number, values: Values, bits: Int32Array): void {
  withRows(BLOCK_ROWS, (bitmap, own) => {
    sieve(bitmap, flip, values);
    bits.set(own.subarray(0, bits.length));
  });
}
