/** A plan's inputs on a table: stored and derived columns, and the cache of what is computed from them. */
import type {Column} from '../columns/column.js';
import {allocate, BLOCK_ROWS, type Block, blockRoom, type Reader, type Storage} from '../columns/storage.js';
import {type Bound, walk} from '../functions/bound.js';
import type {Input} from '../plan/nodes.js';
import {recent} from '../types/recent.js';
import {type Columns, columnAt} from './columns.js';
import {compileRows} from './rows.js';
import type {RowLoop} from './scalar-loop.js';

type Computed = Required<Omit<Block, 'stride'>>;

/** Computed a block at a time. Bitmaps are kept at once, and wider values from their second use on. */
class DerivedReader implements Reader {
  readonly nullable = true;
  readonly length: number;
  readonly #loop: RowLoop;
  readonly #kept = new Map<number, Block>();
  readonly #seen = new Set<number>();
  #scratch: Computed | undefined;
  #bitmaps: Int32Array<ArrayBuffer> | undefined;

  constructor(
    expr: Bound,
    table: Columns,
    readonly storage: Storage
  ) {
    this.length = table.numRows;
    this.#loop = compileRows(expr, table, storage);
  }

  block(start: number): Block {
    const known = this.#kept.get(start);
    if (known) return known;
    const keep = this.storage === 'bit' || this.#seen.has(start);
    const block = this.storage === 'bit' ? this.#bitsAt(start) : (!keep && this.#scratch) || this.#room();
    this.#loop(start, block.values, block.valid);
    if (keep) this.#kept.set(start, block);
    else this.#scratch = block;
    this.#seen.add(start);
    return block;
  }

  #room(): Computed {
    const rows = blockRoom(this.length);
    return {values: allocate(this.storage, rows), valid: new Int32Array(rows / 32)};
  }

  /** Views of one array, since allocating two for each block would take as long as a quick test. */
  #bitsAt(start: number): Computed {
    const [words, at] = [blockRoom(this.length) / 32, start / 16];
    this.#bitmaps ??= new Int32Array(2 * words * Math.ceil(this.length / BLOCK_ROWS));
    return {values: this.#bitmaps.subarray(at, at + words), valid: this.#bitmaps.subarray(at + words, at + 2 * words)};
  }
}

const CACHED_PER_COLUMN = 16;
const caches = new WeakMap<object, Map<string, unknown>>();

/** What is cached lives no longer than its owner, and the least recently used goes first. */
export function cached<T>(owner: object, key: string, make: () => T): T {
  const cache = caches.get(owner) ?? new Map<string, unknown>();
  caches.set(owner, cache);
  return recent(cache, CACHED_PER_COLUMN, key, make) as T;
}

const columnIds = new WeakMap<Column, number>();
let nextColumnId = 0;

function idOf(column: Column): number {
  if (!columnIds.has(column)) columnIds.set(column, nextColumnId++);
  return columnIds.get(column) as number;
}

/** Keeps what is made from the columns that `expr` reads, for as long as `owner` or else the first of them lives. */
export function cachedFor<T>(expr: Bound, table: Columns, key: string, make: () => T, owner?: object): T {
  const columns = [...walk(expr)].flatMap(node => (node.kind === 'column' ? [columnAt(table, node.path)] : []));
  return cached(owner ?? columns[0] ?? table, `${columns.map(idOf)} ${key}`, make);
}

/** Gives the same object for the same values, for as long as they are cached. */
export function readerFor(input: Input, table: Columns): Reader {
  if (input.kind === 'scan') return columnAt(table, input.path).reader;
  return cachedFor(input.expr, table, input.key, () => new DerivedReader(input.expr, table, input.storage));
}

export interface Lookup {
  /** A bit for each code. */
  bits: Int32Array;
  /** Whether a row with no code is kept. */
  whenNull: boolean;
}
