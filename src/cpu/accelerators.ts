/** Shares an expression out among the readers of text and lists, vector kernels, and the operators' own forms. */
import {allocate, blockRoom, type Reader, type Storage} from '../columns/storage.js';
import type {Bound, BoundCall} from '../functions/bound.js';
import {saturates, storageFor} from '../plan/inputs.js';
import type {Selection} from '../selection/selection.js';
import type {Value} from '../types/type.js';
import type {Columns} from './columns.js';
import {listReader} from './lists.js';
import {blockReducer} from './reducers.js';
import {type RowLoop, scalarLoop} from './scalar-loop.js';
import {textReader} from './text/readers.js';
import {inNanos} from './vector/lanes.js';
import {type Operands, type VectorLoop, vectorLoop} from './vector/loop.js';

/** Each has buffers of its own, so the parts of a huge expression past these run by the operators' own forms. */
const MAX_KERNELS = 256;

class Compiler implements Operands {
  readonly #preferred = new Map<BoundCall, Reader | undefined>();
  #kernels = 0;

  constructor(private readonly table: Columns) {}

  preferred(node: BoundCall): Reader | undefined {
    if (!this.#preferred.has(node))
      this.#preferred.set(node, textReader(node, this.table) ?? listReader(node, this.table));
    return this.#preferred.get(node);
  }

  other(node: Bound): Reader {
    const storage = storageFor(node.type) as Storage;
    return this.#reader(this.#scalar(node, storage), storage);
  }

  loop(expr: Bound, storage?: Storage): RowLoop {
    const reader = storage === 'bit' && expr.kind === 'call' && this.preferred(expr);
    if (!reader) return (storage && this.#vector(expr, storage)) || this.#scalar(expr, storage);
    return (start, out, valid) => {
      const block = reader.block(start);
      (out as Int32Array).set(block.values as Int32Array);
      valid?.set(block.valid as Int32Array);
    };
  }

  #scalar(expr: Bound, storage?: Storage): RowLoop {
    return scalarLoop(expr, this.table, storage, node => {
      // The operator that comes next needs the true value, which a storage that saturates may not hold.
      const own = saturates(node.type) ? undefined : storageFor(node.type);
      const loop = own && !this.preferred(node) && this.#vector(node, own);
      return loop ? this.#reader(loop, own) : this.preferred(node);
    });
  }

  /** A block in which a value is too large for a double is done again by the operators' own forms. */
  #vector(expr: Bound, storage: Storage): RowLoop | undefined {
    const quick = this.#kernels < MAX_KERNELS && vectorLoop(expr, this.table, storage, this);
    if (!quick) return undefined;
    this.#kernels++;
    let general: RowLoop | undefined;
    let credit = 2;
    return (start, out, valid) => {
      const done = credit > 0 && quick(start, out as ArrayBufferView, valid as Int32Array);
      credit += done ? 1 : -1;
      if (done) return;
      general ??= scalarLoop(expr, this.table, storage, node => this.preferred(node));
      general(start, out, valid);
    };
  }

  #reader(loop: RowLoop, storage: Storage): Reader {
    const {numRows: length} = this.table;
    const block = {values: allocate(storage, blockRoom(length)), valid: new Int32Array(blockRoom(length) / 32)};
    return {
      storage,
      length,
      nullable: true,
      block(start) {
        loop(start, block.values, block.valid);
        return block;
      }
    };
  }
}

export const acceleratedLoop = (expr: Bound, table: Columns, storage?: Storage): RowLoop =>
  new Compiler(table).loop(expr, storage);

/** For the aggregate of a number, a function from a block's first row to what stands for its rows. */
export function acceleratedReducer(
  reduces: string,
  expr: Bound,
  table: Columns,
  rows: Selection
): ((start: number) => Value[] | undefined) | undefined {
  const {type} = expr;
  if ((storageFor(type) ?? 'bit') === 'bit' || inNanos(type)) return undefined;
  const compiler = new Compiler(table);
  const quick = vectorLoop(expr, table, 'f64', compiler);
  // Any block of floats fits in doubles, however it is computed.
  const floats = type.kind === 'float' && !quick?.isTotal && compiler.loop(expr, 'f64');
  if (!floats) return quick && blockReducer(reduces, type, quick, rows);
  const loop: VectorLoop = (...block) => {
    floats(...block);
    return true;
  };
  return blockReducer(reduces, type, loop, rows);
}
