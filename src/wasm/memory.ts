/**
 * The one memory that all kernels share. Its size is fixed: a block is copied in, worked on, and its result copied
 * out, so nothing in the scratch space outlives a call.
 */

/** Addresses from 0 are scratch space. Then comes a stack of bitmaps, and the rest is for lookup tables. */
export const [SCRATCH_BYTES, STACK_BYTES] = [4 << 20, 1 << 20];
const TABLES = SCRATCH_BYTES + STACK_BYTES;
const MEMORY_BYTES = 24 << 20;

interface Heap {
  memory: WebAssembly.Memory;
  bytes: Uint8Array;
  words: Int32Array;
}

let made: Heap | undefined;

function reserve(): WebAssembly.Memory {
  try {
    return new WebAssembly.Memory({initial: MEMORY_BYTES >> 16, maximum: MEMORY_BYTES >> 16});
  } catch (cause) {
    throw new Error(
      'wheredeck needs WebAssembly, and could not get its memory. Under ulimit -v, run Node with --disable-wasm-trap-handler.',
      {cause}
    );
  }
}

/** Made on first use, because an engine reserves gigabytes of addresses for it. */
export function heap(): Heap {
  if (!made) {
    const memory = reserve();
    made = {memory, bytes: new Uint8Array(memory.buffer), words: new Int32Array(memory.buffer)};
  }
  return made;
}

const bytesOf = (array: ArrayBufferView): Uint8Array =>
  new Uint8Array(array.buffer, array.byteOffset, array.byteLength);

export const copyIn = (address: number, array: ArrayBufferView): void => heap().bytes.set(bytesOf(array), address);

/** Fills `array`. */
export const copyOut = (address: number, array: ArrayBufferView): void =>
  bytesOf(array).set(heap().bytes.subarray(address, address + array.byteLength));

let addresses = new WeakMap<ArrayBufferView, number>();
let free = TABLES;

/**
 * The address of a copy of a lookup table, which is good until the next call. Copies stay from block to block, and
 * all are dropped when there is no more room.
 */
export function resident(table: ArrayBufferView): number {
  let address = addresses.get(table);
  if (address === undefined) {
    if (free + table.byteLength > MEMORY_BYTES) [addresses, free] = [new WeakMap(), TABLES];
    address = free;
    copyIn(address, table);
    addresses.set(table, address);
    free += (table.byteLength + 63) & ~63;
  }
  return address;
}
