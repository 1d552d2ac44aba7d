/** Compiles an expression to one WebAssembly SIMD loop over a block's rows. It keeps every integer in a double. */
import type {Column} from '../../columns/column.js';
import {BLOCK_ROWS, bitsOf, type Reader, type Storage} from '../../columns/storage.js';
import {type Bound, type BoundCall, type Constant, walk} from '../../functions/bound.js';
import {floorDivide, modulo} from '../../types/exact.js';
import {BIGINT, type Type} from '../../types/type.js';
import {i64x2} from '../../wasm/doubles.js';
import {type Code, doWhile, i32, i32x4, select, v128, ZEROS} from '../../wasm/instructions.js';
import {flatten, host, increase, kernel, V128} from '../../wasm/kernel.js';
import {copyIn, copyOut, heap, resident, SCRATCH_BYTES} from '../../wasm/memory.js';
import {type Columns, columnAt} from '../columns.js';
import {byPeriod, periodic} from './calendar.js';
import {either, inNanos, isExact, Lanes, NUMBERS, NUMBERS_BYTES, ONES, REMEMBERED, type Slot} from './lanes.js';
import {fromTicks} from './nanos.js';
import {isScalar, NULL, shortcutFor} from './shortcuts.js';
import {load, store} from './transfers.js';

const BITMAP_BYTES = BLOCK_ROWS / 8;
/** Addresses. */
const OUT_VALID = NUMBERS + NUMBERS_BYTES;
const OUT = OUT_VALID + BITMAP_BYTES;
const INPUTS = OUT + 8 * BLOCK_ROWS + 64;

/** A larger expression is cut into several kernels, each of which an engine can still optimise quickly. */
const MAX_NODES = 2000;
const MAX_TABLES = 16;

export interface VectorLoop {
  /** Gives false if a value was too large, and the block has to be done another way. */
  (start: number, out: ArrayBufferView, valid: Int32Array): boolean;
  /** No value is ever NULL or too large. */
  isTotal?: boolean;
}

/** Where a kernel gets the values of what it does not compute. */
export interface Operands {
  /** A reader that is quicker than any kernel. */
  preferred(node: BoundCall): Reader | undefined;
  other(node: Bound): Reader;
}

interface Input {
  reader: Reader;
  mayStride: boolean;
  /** Of the stride. The bitmap of rows that are not NULL follows, and then the values. */
  address: number;
}

const [VALID, VALUES] = [64, 64 + BITMAP_BYTES];

const isPlain = ({layout, type}: Column): boolean => !!layout.storage && !layout.dictionary && isScalar(type);
const periodicScalar = (node: BoundCall) =>
  isExact(node.type) || node.type.kind === 'boolean' ? periodic(node) : undefined;

class Writer {
  readonly lanes = new Lanes();
  readonly inputs: Input[] = [];
  free = INPUTS;
  readonly #slots = new Map<Bound | Column, Slot>();

  constructor(
    private readonly table: Columns,
    private readonly operands: Operands
  ) {}

  emit(node: Bound): Slot {
    const key = node.kind === 'column' ? columnAt(this.table, node.path) : node;
    const slot = this.#slots.get(key) ?? this.#own(node) ?? this.#read(this.operands.other(node), node.type);
    this.#slots.set(key, slot);
    return slot;
  }

  #own(node: Bound): Slot | undefined {
    if (node.kind === 'constant') return this.#constant(node);
    if (node.kind === 'column') return this.#column(columnAt(this.table, node.path));
    if (node.kind === 'custom') return undefined;
    const preferred = this.operands.preferred(node);
    if (preferred) return this.#read(preferred, node.type);
    const period = periodicScalar(node);
    if (period) return byPeriod(this.lanes, node, period, this.emit(period.time));
    return shortcutFor(node)?.(
      this.lanes,
      node.args.map(arg => this.emit(arg))
    );
  }

  #constant({type, value}: Constant): Slot {
    const {lanes} = this;
    if (value === null || !isScalar(type)) return NULL;
    if (typeof value === 'boolean') return {value: value ? ONES : ZEROS};
    if (typeof value === 'number') return {value: lanes.parameter(value), most: Math.abs(value)};
    const ticks = value as bigint;
    if (!inNanos(type)) return lanes.exact(lanes.parameter(Number(ticks)), BIGINT);
    const micros = lanes.exact(lanes.parameter(Number(floorDivide(ticks, 1000))), BIGINT);
    return {...micros, nanos: lanes.parameter(modulo(ticks, 1000))};
  }

  #column(column: Column): Slot | undefined {
    if (!isPlain(column)) return undefined;
    const {type, reader, layout} = column;
    const {factor = 1} = layout;
    if (factor === 1) return this.#read(reader, type, type.kind === 'decimal');
    const ticks = this.#read(reader, BIGINT);
    if (inNanos(type)) return fromTicks(this.lanes, ticks, factor);
    return this.lanes.exact(this.lanes.times(ticks.value, factor), BIGINT, ticks.missing);
  }

  #read(reader: Reader, type: Type, mayStride = false): Slot {
    const {lanes, free: address} = this;
    const {storage} = reader;
    this.inputs.push({reader, mayStride, address});
    this.free += VALUES + (mayStride ? 32 : bitsOf(storage) / 8) * BLOCK_ROWS;
    const isClear = (bitmap: number): Code =>
      lanes.isClear(lanes.define(i32x4.load_splat(address + bitmap, i32.shr_u(lanes.row, 3)), lanes.perWord));
    const missing = reader.nullable ? isClear(VALID) : undefined;
    if (storage === 'bit') return {value: v128.not(isClear(VALUES)), missing};
    const stride = mayStride ? lanes.locals.add() : undefined;
    if (stride) lanes.setup.push(stride.set(i32.load(address, 0)));
    return load(lanes, {storage, address: address + VALUES, stride, splits: inNanos(type), missing});
  }
}

function functionBody(lanes: Lanes, result: Slot, storage: Storage): Code {
  const {locals, row, probe, perWord, body} = lanes;
  const [rows] = locals.parameters;
  /** Gathers a mask of each row into a word. */
  const gathered = (mask: Code): Code => {
    const bits = lanes.define(ZEROS, perWord);
    body.push(bits.set(v128.or(bits, v128.and(mask, probe))));
    return i32.or(i32x4.extract_lane(bits, 0), i32x4.extract_lane(bits, 2));
  };
  const [word, left, failed, firstProbe] = [locals.add(), locals.add(), locals.add(), locals.add(V128)];
  const present = select(i32.sub(i32.shl(1, left), 1), -1, i32.lt_s(left, 32));
  const afterWord = [i32.store(OUT_VALID, word, result.missing ? i32.xor(gathered(result.missing), -1) : -1)];
  if (storage === 'bit') afterWord.push(i32.store(OUT, word, gathered(result.value)));
  else body.push(store(lanes, result, storage, OUT));
  if (lanes.failures.length > 0)
    afterWord.push(failed.set(i32.or(failed, i32.and(gathered(either(lanes.failures)), present))));
  return [
    lanes.setup,
    firstProbe.set(i32x4.shuffle(i32x4.splat(1), i32x4.splat(2), [0, 0, 4, 4])),
    firstProbe.set(i64x2.shr_u(firstProbe, 32)),
    doWhile(
      [
        word.set(i32.shr_u(row, 3)),
        left.set(i32.sub(rows, row)),
        probe.set(firstProbe),
        perWord,
        doWhile([body, probe.set(i64x2.shl(probe, 2)), increase(row, 2)], i32.and(row, 31)),
        afterWord
      ],
      i32.lt_s(row, rows)
    ),
    failed
  ];
}

function isWorthwhile(expr: Bound, table: Columns): boolean {
  let count = 0;
  // A user's function must see each row once, which it would not in a block that was given up.
  for (const node of walk(expr)) if (node.kind === 'custom' || ++count > MAX_NODES) return false;
  if (expr.kind === 'column') return isPlain(columnAt(table, expr.path));
  return expr.kind === 'call' && !!(shortcutFor(expr) ?? periodicScalar(expr));
}

/** Undefined unless the expression's last step has a shortcut, or it has a `reader` of its own. */
export function vectorLoop(expr: Bound, table: Columns, storage: Storage, operands: Operands): VectorLoop | undefined {
  if (!isWorthwhile(expr, table) && !(expr.kind === 'call' && operands.preferred(expr))) return undefined;
  const writer = new Writer(table, operands);
  const {lanes, inputs} = writer;
  const result = writer.emit(expr);
  const code = functionBody(lanes, result, storage);
  if (writer.free > SCRATCH_BYTES || lanes.tables > MAX_TABLES || lanes.numbers.length * 8 > NUMBERS_BYTES)
    return undefined;
  const run = kernel(`${lanes.locals.types} ${flatten(code)}`, () => code, lanes.locals);
  const numbers = Float64Array.from(lanes.numbers);
  const tables = new Float64Array(lanes.tables * REMEMBERED * 2).fill(Number.NaN);
  const answer = (which: number, value: number): number => lanes.callbacks[which](value);
  const loop: VectorLoop = (start, out, valid) => {
    // An operand may use the scratch space itself, so all are read before any is copied in.
    const blocks = inputs.map(({reader, mayStride}) => reader.block(start, mayStride));
    copyIn(NUMBERS, numbers);
    inputs.forEach(({reader, address}, i) => {
      const {values, valid: known, stride = 1} = blocks[i];
      heap().words[address / 4] = stride * values.BYTES_PER_ELEMENT;
      if (reader.nullable) copyIn(address + VALID, known as Int32Array);
      copyIn(address + VALUES, values);
    });
    host.answer = answer;
    const failed = run(Math.min(BLOCK_ROWS, table.numRows - start), resident(tables));
    host.answer = undefined;
    copyOut(OUT, out);
    copyOut(OUT_VALID, valid);
    return failed === 0;
  };
  loop.isTotal = !result.missing && lanes.failures.length === 0;
  return loop;
}
