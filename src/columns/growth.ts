/** The array itself if it holds `length` elements, and otherwise a copy with at least twice the room. */
export function withRoom<T extends Uint8Array | Int32Array | Uint32Array | Float64Array>(array: T, length: number): T {
  if (length <= array.length) return array;
  const larger = new (array.constructor as new (length: number) => T)(Math.max(length, array.length * 2));
  larger.set(array);
  return larger;
}
