/** Writes the code that gives an expression's value in one row. */
import {viewAs} from '../columns/bits.js';
import type {Column} from '../columns/column.js';
import {readLong} from '../columns/fixed-width.js';
import type {Reader} from '../columns/storage.js';
import type {Bound, BoundCall, Constant, Run} from '../functions/bound.js';
import {rowValues} from '../geometry/read.js';
import {exact, floorDivide, modulo, multiply} from '../types/exact.js';
import {BIGINT, type Type, type Value} from '../types/type.js';
import {anyMissing, Code, inNanos, isExact, type Slot} from './code.js';
import {type Columns, columnAt} from './columns.js';
import {customForm} from './custom.js';
import {inline} from './inline.js';
import {fromWords, whole} from './nanos.js';
import {textReader} from './text.js';

const bitOf = (word: string): string => `((${word} >>> i) & 1)`;

export class Generator {
  readonly code = new Code();
  readonly #slots = new Map<Bound | Column, Slot>();

  /** `quick` code keeps every integer in a double, and gives up on a block where one does not fit. */
  constructor(
    private readonly table: Columns,
    private readonly quick: boolean
  ) {}

  emit(node: Bound): Slot {
    const key = node.kind === 'column' ? columnAt(this.table, node.path) : node;
    const slot = this.#slots.get(key) ?? this.#fresh(node);
    this.#slots.set(key, slot);
    return slot;
  }

  /** As operators' own forms take it, and as results are given. */
  asValue(slot: Slot, type: Type): string {
    return type.kind === 'boolean' ? `${slot.value} === 1` : whole(this.code, slot).value;
  }

  #fresh(node: Bound): Slot {
    switch (node.kind) {
      case 'constant':
        return this.#constant(node);
      case 'column':
        return this.#column(columnAt(this.table, node.path));
      case 'custom':
        return this.#run(node.type, 'custom', ...customForm(node), false);
      case 'call':
        return this.#call(node);
    }
  }

  #constant({type, value}: Constant): Slot {
    const {code} = this;
    if (value === null) return {value: '0', missing: '1'};
    if (typeof value === 'boolean') return {value: `${Number(value)}`};
    if (typeof value === 'number') return {value: code.number(value)};
    if (!this.quick || typeof value !== 'bigint') return {value: code.refer(value)};
    const [ticks, nanos] = inNanos(type) ? [floorDivide(value, 1000), modulo(value, 1000)] : [value];
    return {...code.exact(code.number(Number(ticks)), BIGINT), nanos: nanos === undefined ? nanos : code.number(nanos)};
  }

  #column(column: Column): Slot {
    const {code} = this;
    const {storage, dictionary, factor = 1} = column.layout;
    if (!storage || dictionary) {
      const read = code.refer((start: number, end: number) => rowValues(column, start, end));
      return this.#taken(`${code.define(`${read}(start, start + rows)`, code.setup)}[i]`, column.type);
    }
    const slot = this.#read(column.reader, inNanos(column.type) && factor === 1, column.type.kind === 'decimal');
    if (factor === 1) return slot;
    if (!this.quick) return {...slot, value: code.define(`${code.refer(multiply)}(${slot.value}, ${factor})`)};
    const splits = inNanos(column.type);
    const scaled = code.exact(`${slot.value} * ${splits ? factor / 1000 : factor}`, BIGINT, slot.missing);
    return splits ? {...scaled, nanos: '0'} : scaled;
  }

  #read(reader: Reader, splits = false, mayStride = false): Slot {
    const {code, quick} = this;
    const {storage} = reader;
    // Naming the storage keeps the engine from sharing compiled code among kinds of array.
    const block = code.define(`${code.refer(reader)}.block(start, ${mayStride}) /* ${storage} */`, code.setup);
    const wordOf = (bitmap: string): string => code.define(`${code.define(bitmap, code.setup)}[w]`, code.perWord);
    const missing = reader.nullable ? code.define(bitOf(`~${wordOf(`${block}.valid`)}`)) : undefined;
    if (storage === 'bit') return {value: code.define(bitOf(wordOf(`${block}.values`))), missing};
    const at = mayStride ? code.define(`i * ${code.define(`${block}.stride`, code.setup)}`) : 'i';
    const inWords = storage === 'i64' || (storage === 'u64' && quick);
    const values = code.define(
      inWords ? `${code.refer(viewAs)}(Int32Array, ${block}.values)` : `${block}.values`,
      code.setup
    );
    if (!inWords)
      return {
        value: code.define(storage === 'u64' ? `${code.refer(exact)}(${values}[i])` : `${values}[${at}]`),
        missing
      };
    if (!quick) return {value: code.define(`${code.refer(readLong)}(${values}, ${at})`), missing};
    const [low, high] = [
      `${values}[2 * ${at}]`,
      code.define(`${values}[2 * ${at} + 1]${storage === 'u64' ? ' >>> 0' : ''}`)
    ];
    return splits
      ? fromWords(code, high, low, missing)
      : code.exact(`${high} * 4294967296 + (${low} >>> 0)`, BIGINT, missing);
  }

  #call(node: BoundCall): Slot {
    const {op, type, args, seesNulls = false} = node;
    const scanned = textReader(node, this.table);
    if (scanned) return this.#read(scanned);
    const shortcut =
      this.quick &&
      (this.#byLabel(node) ??
        inline(
          this.code,
          node,
          args.map(arg => this.emit(arg))
        ));
    return shortcut || this.#run(type, op, args, node.compile(args), seesNulls);
  }

  /** A call on one dictionary-coded column and constants runs once for each label. */
  #byLabel(node: BoundCall): Slot | undefined {
    const [subject, ...others] = node.args;
    const column = subject?.kind === 'column' && columnAt(this.table, subject.path);
    const labels =
      column && column.type.kind === 'text' && others.every(arg => arg.kind === 'constant') && column.labels;
    if (!column || !labels) return undefined;
    const run = node.compile(node.args);
    const rest = others.map(arg => (arg as Constant).value);
    const answer = (label: Value): Value =>
      !node.seesNulls && (label === null || rest.includes(null)) ? null : run(label, ...rest);
    const answers = this.code.refer([...labels.values(0, labels.length), null].map(answer));
    const {value, missing = '0'} = this.#read(column.reader);
    return this.#taken(`${answers}[${missing} === 1 ? ${answers}.length - 1 : ${value}]`, node.type);
  }

  #run(type: Type, op: string, args: readonly Bound[], run: Run, seesNulls: boolean): Slot {
    const slots = args.map(arg => this.emit(arg));
    const values = slots.map((slot, i) => {
      const value = this.asValue(slot, args[i].type);
      return seesNulls && slot.missing ? `${slot.missing} === 1 ? null : ${value}` : value;
    });
    // Naming the operator and type keeps the engine from sharing compiled code among different expressions.
    const call = `${this.code.refer(run)}(${values.join(', ')}) /* ${op} ${type.kind} */`;
    return this.#taken(call, type, seesNulls ? undefined : anyMissing(slots));
  }

  /** Takes a `Value` apart. Unless `skip` is 0 it is NULL, and the expression is not evaluated. */
  #taken(expression: string, type: Type, skip = '0'): Slot {
    const {code} = this;
    const [value, missing] = [code.name(), code.name()];
    const tooLarge = this.quick && isExact(type) ? "if (typeof t !== 'number') return false;" : '';
    code.body.push(`let ${value} = ${type.kind === 'text' ? "''" : 0}, ${missing} = 1;
      if (${skip} === 0) {
        const t = ${expression};
        if (t !== null) { ${tooLarge} ${value} = ${type.kind === 'boolean' ? '+t' : 't'}; ${missing} = 0; }
      }`);
    return {value, missing};
  }
}
