/** Writes the JavaScript that gives an expression's value in one row. No user text enters it: values go in by reference. */
import {viewAs} from '../columns/bits.js';
import type {Column} from '../columns/column.js';
import {readLong} from '../columns/fixed-width.js';
import type {Reader} from '../columns/storage.js';
import type {Bound, BoundCall, Constant, Run} from '../functions/bound.js';
import {rowValues} from '../geometry/read.js';
import {exact, multiply} from '../types/exact.js';
import type {Type, Value} from '../types/type.js';
import {type Columns, columnAt} from './columns.js';
import {customForm} from './custom.js';

/** A row's value, as expressions in the loop. Booleans are 0 or 1. Under a NULL there may be anything. */
export interface Slot {
  value: string;
  /** 1 for NULL and otherwise 0. Absent where it is never NULL. */
  missing?: string;
}

/** Gives a reader for a call that is quicker to compute a block at a time. */
export type ReaderOf = (node: BoundCall) => Reader | undefined;

const bitOf = (word: string): string => `((${word} >>> i) & 1)`;

/** As operators' own forms take it, and as results are given. */
export const asValue = ({value}: Slot, type: Type): string => (type.kind === 'boolean' ? `${value} === 1` : value);

export class Generator {
  readonly references: unknown[] = [];
  /** Statements for each block, for each 32 rows (word `w`), and for each row (`i`). */
  readonly setup: string[] = [];
  readonly perWord: string[] = [];
  readonly body: string[] = [];
  readonly #slots = new Map<Bound | Column, Slot>();
  #names = 0;

  constructor(
    private readonly table: Columns,
    private readonly readerOf?: ReaderOf
  ) {}

  define(expression: string, where = this.body): string {
    const name = `v${this.#names++}`;
    where.push(`const ${name} = ${expression};`);
    return name;
  }

  refer(value: unknown): string {
    return this.define(`references[${this.references.push(value) - 1}]`, this.setup);
  }

  emit(node: Bound): Slot {
    const key = node.kind === 'column' ? columnAt(this.table, node.path) : node;
    const slot = this.#slots.get(key) ?? this.#fresh(node);
    this.#slots.set(key, slot);
    return slot;
  }

  #fresh(node: Bound): Slot {
    switch (node.kind) {
      case 'constant':
        if (node.value === null) return {value: '0', missing: '1'};
        return {value: typeof node.value === 'boolean' ? `${Number(node.value)}` : this.refer(node.value)};
      case 'column':
        return this.#column(columnAt(this.table, node.path));
      case 'custom':
        return this.#run(node.type, 'custom', ...customForm(node), false);
      case 'call':
        return this.#call(node);
    }
  }

  #column(column: Column): Slot {
    const {storage, dictionary, factor = 1} = column.layout;
    if (!storage || dictionary) {
      const read = this.refer((start: number, end: number) => rowValues(column, start, end));
      return this.#taken(`${this.define(`${read}(start, start + rows)`, this.setup)}[i]`, column.type);
    }
    const slot = this.#read(column.reader);
    return factor === 1 ? slot : {...slot, value: this.define(`${this.refer(multiply)}(${slot.value}, ${factor})`)};
  }

  #read(reader: Reader): Slot {
    const {storage} = reader;
    // Naming the storage keeps the engine from sharing compiled code among kinds of array.
    const block = this.define(`${this.refer(reader)}.block(start) /* ${storage} */`, this.setup);
    const wordOf = (bitmap: string): string => this.define(`${this.define(bitmap, this.setup)}[w]`, this.perWord);
    const missing = reader.nullable ? this.define(bitOf(`~${wordOf(`${block}.valid`)}`)) : undefined;
    if (storage === 'bit') return {value: this.define(bitOf(wordOf(`${block}.values`))), missing};
    const values = this.define(
      storage === 'i64' ? `${this.refer(viewAs)}(Int32Array, ${block}.values)` : `${block}.values`,
      this.setup
    );
    if (storage === 'i64') return {value: this.define(`${this.refer(readLong)}(${values}, i)`), missing};
    return {value: this.define(storage === 'u64' ? `${this.refer(exact)}(${values}[i])` : `${values}[i]`), missing};
  }

  #call(node: BoundCall): Slot {
    const {op, type, args, seesNulls = false} = node;
    const reader = this.readerOf?.(node);
    if (reader) return this.#read(reader);
    return this.#byLabel(node) ?? this.#run(type, op, args, node.compile(args), seesNulls);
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
    const answers = this.refer([...labels.values(0, labels.length), null].map(answer));
    const {value, missing = '0'} = this.#read(column.reader);
    return this.#taken(`${answers}[${missing} === 1 ? ${answers}.length - 1 : ${value}]`, node.type);
  }

  #run(type: Type, op: string, args: readonly Bound[], run: Run, seesNulls: boolean): Slot {
    const slots = args.map(arg => this.emit(arg));
    const values = slots.map((slot, i) => {
      const value = asValue(slot, args[i].type);
      return seesNulls && slot.missing ? `${slot.missing} === 1 ? null : ${value}` : value;
    });
    // Naming the operator and type keeps the engine from sharing compiled code among different expressions.
    const call = `${this.refer(run)}(${values.join(', ')}) /* ${op} ${type.kind} */`;
    const skips = seesNulls ? [] : slots.flatMap(slot => slot.missing ?? []);
    return this.#taken(call, type, [...new Set(skips)].join(' | '));
  }

  /** Takes a `Value` apart. Unless `skip` is 0 it is NULL, and the expression is not evaluated. */
  #taken(expression: string, type: Type, skip = ''): Slot {
    const [value, missing] = [`v${this.#names++}`, `v${this.#names++}`];
    this.body.push(`let ${value} = ${type.kind === 'text' ? "''" : 0}, ${missing} = 1;
      if ((${skip || 0}) === 0) {
        const t = ${expression};
        if (t !== null) { ${value} = ${type.kind === 'boolean' ? '+t' : 't'}; ${missing} = 0; }
      }`);
    return {value, missing};
  }
}
