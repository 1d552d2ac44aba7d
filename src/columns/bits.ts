import type {Data} from 'apache-arrow';

export const bitAt = (bytes: Uint8Array, index: number): boolean => ((bytes[index >>> 3] >>> (index & 7)) & 1) === 1;

/** The chunk's validity bitmap, whose first bit is at `chunk.offset`, if it has any NULL. */
export function validityOf(chunk: Data): Uint8Array | undefined {
  return chunk.nullBitmap?.length > 0 && chunk.nullCount > 0 ? chunk.nullBitmap : undefined;
}

/** Writes `count` bits into `target`, whose bits from `at` on must be clear. With no `source` they are ones. */
export function copyBits(
  source: Uint8Array | undefined,
  from: number,
  count: number,
  target: Int32Array,
  at: number
): void {
  let done = 0;
  if (source && (from & 7) === 0 && (at & 31) === 0 && count >= 256) {
    done = count & ~31;
    new Uint8Array(target.buffer, target.byteOffset).set(source.subarray(from >>> 3, (from + done) >>> 3), at >>> 3);
  }
  while (done < count) {
    const shift = (at + done) & 31;
    const size = Math.min(32 - shift, 24, count - done);
    const byte = (from + done) >>> 3;
    const bits = source
      ? (source[byte] | (source[byte + 1] << 8) | (source[byte + 2] << 16) | (source[byte + 3] << 24)) >>>
        ((from + done) & 7)
      : -1;
    target[(at + done) >>> 5] |= (bits & ((1 << size) - 1)) << shift;
    done += size;
  }
}

export function bitmapOf(length: number, test: (index: number) => boolean): Uint8Array {
  const bytes = new Uint8Array(Math.ceil(length / 64) * 8);
  for (let i = 0; i < length; i++) bytes[i >>> 3] |= Number(test(i)) << (i & 7);
  return bytes;
}

/** The same memory, to be read in words at any offset. */
export const wordsOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** The same memory as another kind of array. */
export function viewAs<T>(
  Kind: {new (buffer: ArrayBuffer, offset: number, length: number): T; BYTES_PER_ELEMENT: number},
  array: ArrayBufferView
): T {
  return new Kind(array.buffer as ArrayBuffer, array.byteOffset, Math.floor(array.byteLength / Kind.BYTES_PER_ELEMENT));
}
