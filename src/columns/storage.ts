/** How values lie in memory when they are scanned. `bit` is a bitmap. */
export type Storage = 'bit' | 'i8' | 'u8' | 'i16' | 'u16' | 'i32' | 'u32' | 'i64' | 'u64' | 'f32' | 'f64';

export const ARRAY_OF = {
  bit: Int32Array,
  i8: Int8Array,
  u8: Uint8Array,
  i16: Int16Array,
  u16: Uint16Array,
  i32: Int32Array,
  u32: Uint32Array,
  i64: BigInt64Array,
  u64: BigUint64Array,
  f32: Float32Array,
  f64: Float64Array
};

export type Values = InstanceType<(typeof ARRAY_OF)[Storage]>;

export const bitsOf = (storage: Storage): number => (storage === 'bit' ? 1 : Number(storage.slice(1)));
export const isFloat = (storage: Storage): boolean => storage[0] === 'f';

export function allocate(storage: Storage, rows: number): Values {
  return new ARRAY_OF[storage](storage === 'bit' ? Math.ceil(rows / 32) : rows);
}

/** All that a plan needs to know about how a column is stored. */
export interface Layout {
  /** Absent where values have no fixed width that tests can read: plain text, lists, wide decimals. */
  storage?: Storage;
  /** The stored values are codes into a list of labels. */
  dictionary?: boolean;
  /** Each stored tick is this many ticks of the declared unit. */
  factor?: number;
  /** A geometry column of single points, whose coordinates can be read as its fields `x` and `y`. */
  points?: boolean;
}

/** Rows are scanned this many at a time, so that all that a block needs stays in the processor's cache. */
export const BLOCK_ROWS = 8192;

/** How many rows an array needs to hold any block of a column of this length. */
export const blockRoom = (length: number): number => Math.min(BLOCK_ROWS, Math.ceil(length / 32) * 32);

/**
 * Some rows of a column. Both arrays may run on past the last row with anything at all, and may be
 * overwritten by the next read.
 */
export interface Block {
  /** At least as long as the rows rounded up to a multiple of 32. Under a NULL there may be anything. */
  values: Values;
  /** A set bit for each row that is not NULL. Absent when no row of the block is. */
  valid?: Int32Array;
  /** Only if the reader was told that it may: row `i` is element `i * stride`. */
  stride?: number;
}

/** Fixed-width values that tests read: a stored column, or one that is computed block by block. */
export interface Reader {
  readonly storage: Storage;
  readonly length: number;
  /** False promises that no row is NULL. */
  readonly nullable: boolean;
  /** `start` is a multiple of BLOCK_ROWS. Gives BLOCK_ROWS rows, or as many as are left. */
  block(start: number, mayStride?: boolean): Block;
}
