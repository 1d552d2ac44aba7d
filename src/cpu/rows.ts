/** Compiles an expression to one loop over a block's rows. No user text enters the code: values go in by reference. */

import {viewAs} from '../columns/bits.js';
import type {Column} from '../columns/column.js';
import {readLong, readThousands} from '../columns/fixed-width.js';
import {searcher} from '../columns/search.js';
import {BLOCK_ROWS, type Storage} from '../columns/storage.js';
import {type Bound, type BoundCall, type BoundColumn, type BoundCustom, isCall, type Run} from '../functions/bound.js';
import {cast, widening} from '../functions/cast.js';
import {toJs} from '../functions/to-js.js';
import {type Points, pointsOf, rowValues} from '../geometry/read.js';
import {WhereError} from '../predicate/diagnostics.js';
import {exact, multiply} from '../types/exact.js';
import {FLOAT, isSpatial, type Type, type Value} from '../types/type.js';

export interface Columns {
  readonly numRows: number;
  column(path: readonly string[]): Column;
}

/** As `table.column`, but a column of points has the fields `x` and `y`, however it is encoded. */
export function columnAt(table: Columns, path: readonly string[]): Column {
  const parent = path.length > 1 ? table.column(path.slice(0, -1)) : undefined;
  return parent && isSpatial(parent.type)
    ? (pointsOf(parent) as Points)[path[path.length - 1] as 'x' | 'y']
    : table.column(path);
}

/** Writes the block's results into `out` and, if that is a typed array, sets the bits of `valid`, which start clear. */
export type RowLoop = (start: number, out: ArrayBufferView | Value[], valid?: Int32Array) => void;

/** A computed value in the generated code. `missing` is a condition, absent where it is never NULL. */
interface Slot {
  value: string;
  missing?: string;
}

/** The arguments that a JavaScript predicate gets, and the function to call with them. */
export function customForm({test, glsl, args}: BoundCustom): [readonly Bound[], Run] {
  if (!test) {
    throw new WhereError(
      'unsupported',
      'A glsl predicate with no JavaScript twin runs only on a GPU, and only under AND, OR and NOT. Give it a twin: glsl(columns, source, twin).'
    );
  }
  const given = glsl === undefined ? args : args.map(arg => (arg.type.kind === 'boolean' ? arg : cast(arg, FLOAT)));
  const run: Run = (...values) => {
    const result = test(...values.map((value, i) => toJs(value, given[i].type)));
    return result === null ? null : Boolean(result);
  };
  return [given, run];
}

/** What a variable holds while its value is NULL: something of the same kind, so that it need not be boxed. */
const placeholder = ({kind}: Type): string => (kind === 'boolean' ? 'false' : kind === 'text' ? "''" : '0');

/** The column that a node is, seen through casts that leave its values as they are. */
function storedAs(node: Bound): BoundColumn | undefined {
  if (node.kind === 'column') return node;
  const how = isCall(node, 'cast') && widening(node.args[0].type, node.type);
  return how && how !== 'rounds' && how.factor === 1 ? storedAs(node.args[0]) : undefined;
}

class Generator {
  readonly references: unknown[] = [];
  readonly setup: string[] = [];
  readonly body: string[] = [];
  #next = 0;
  readonly #slots = new Map<unknown, Slot>();

  constructor(private readonly table: Columns) {}

  refer(value: unknown): string {
    return `r${this.references.push(value) - 1}`;
  }

  emit(node: Bound): Slot {
    const key = node.kind === 'column' ? columnAt(this.table, node.path) : node;
    let slot = this.#slots.get(key);
    if (slot) return slot;
    const nanos = isCall(node, 'floor_to_micros') && storedAs(node.args[0]);
    if (nanos && !columnAt(this.table, nanos.path).layout.dictionary) slot = this.#column(nanos, true);
    else if (node.kind === 'constant')
      slot = {value: this.refer(node.value), missing: node.value === null ? 'true' : undefined};
    else if (node.kind === 'column') slot = this.#column(node);
    else if (node.kind === 'custom') slot = this.#call(node.type, 'custom', ...customForm(node), false);
    else
      slot = this.#call(
        node.type,
        node.op,
        node.args,
        node.compile(node.args),
        node.seesNulls === true,
        this.#searched(node)
      );
    this.#slots.set(key, slot);
    return slot;
  }

  #decoded(read: (start: number, end: number) => Value[]): Slot {
    const id = this.#next++;
    this.setup.push(`const a${id} = ${this.refer(read)}(start, start + rows);`);
    this.body.push(`const v${id} = a${id}[i];`);
    return {value: `v${id}`, missing: `v${id} === null`};
  }

  #searched({needs, args: [subject]}: BoundCall): Slot | undefined {
    const column = needs && subject.kind === 'column' && this.table.column(subject.path);
    return column && !column.layout.dictionary ? this.#decoded(searcher(column, needs)) : undefined;
  }

  /** `inMicros` reads nanoseconds as whole microseconds, which spares every row a bigint. */
  #column({path}: BoundColumn, inMicros = false): Slot {
    const column = columnAt(this.table, path);
    const {storage, dictionary, factor: stored = 1} = column.layout;
    const factor = inMicros && stored > 1 ? stored / 1000 : stored;
    if (!storage || dictionary) return this.#decoded((start, end) => rowValues(column, start, end));
    const id = this.#next++;
    const values = storage === 'i64' ? `${this.refer(viewAs)}(Int32Array, b${id}.values)` : `b${id}.values`;
    this.setup.push(
      `const b${id} = ${this.refer(column.reader)}.block(start), a${id} = ${values}, m${id} = b${id}.valid;`
    );
    const bit = (words: string): string => `((${words}[i >>> 5] >>> i) & 1)`;
    const reads = {
      bit: () => `${bit(`a${id}`)} === 1`,
      i64: () => `${this.refer(inMicros && stored === 1 ? readThousands : readLong)}(a${id}, i)`,
      u64: () => `${this.refer(exact)}(a${id}[i])`
    };
    const read = storage in reads ? reads[storage as 'bit']() : `a${id}[i]`;
    this.body.push(
      `const v${id} = ${factor === 1 ? read : `${this.refer(multiply)}(${read}, ${factor})`}; /* ${storage} */`
    );
    return {value: `v${id}`, missing: column.reader.nullable ? `${bit(`m${id}`)} === 0` : undefined};
  }

  #call(type: Type, op: string, args: readonly Bound[], run: Run, seesNulls: boolean, first?: Slot): Slot {
    const slots = args.map((arg, i) => (i === 0 && first) || this.emit(arg));
    const id = this.#next++;
    const values = slots.map(({value, missing}) => (seesNulls && missing ? `${missing} ? null : ${value}` : value));
    const skips = seesNulls ? [] : slots.flatMap(slot => slot.missing ?? []);
    // Naming the operator and type keeps the engine from sharing compiled code among different expressions.
    this.body.push(`let v${id} = ${placeholder(type)}, n${id} = true; // ${op} ${type.kind}
      if (!(${skips.join(' || ') || 'false'})) {
        const t = ${this.refer(run)}(${values.join(', ')});
        if (t !== null) { v${id} = t; n${id} = false; }
      }`);
    return {value: `v${id}`, missing: `n${id}`};
  }
}

const [LONG_MIN, LONG_MAX] = [-(2n ** 63n), 2n ** 63n - 1n];

function store(value: string, storage: Storage): string {
  if (storage === 'bit') return `out[i >>> 5] |= ${value} << i;`;
  if (storage !== 'i64' && storage !== 'u64') return `out[i] = ${value};`;
  const saturated =
    storage === 'u64'
      ? value
      : `${value} < ${LONG_MIN}n ? ${LONG_MIN}n : ${value} > ${LONG_MAX}n ? ${LONG_MAX}n : ${value}`;
  return `if (typeof ${value} === 'number') { words[2 * i] = ${value}; words[2 * i + 1] = Math.floor(${value} / 4294967296); }
    else out[i] = ${saturated};`;
}

/** With no storage, the results go into a plain array as `Value`s. */
export function compileRows(expr: Bound, table: Columns, storage?: Storage): RowLoop {
  const generator = new Generator(table);
  const {value, missing = 'false'} = generator.emit(expr);
  const write = storage
    ? `if (${missing}) continue; valid[i >>> 5] |= 1 << i; ${store(value, storage)}`
    : `out[i] = ${missing} ? null : ${value};`;
  if (storage) generator.setup.push(`const words = ${generator.refer(viewAs)}(Int32Array, out);`);
  const source = `const [${generator.references.map((_, i) => `r${i}`)}] = references;
    return (start, out, valid) => { /* ${storage} */
      const rows = Math.min(${BLOCK_ROWS}, length - start);
      ${generator.setup.join('\n')}
      for (let i = 0; i < rows; i++) {
        ${generator.body.join('\n')}
        ${write}
      }
    };`;
  return new Function('references', 'length', source)(generator.references, table.numRows);
}

/** The expression's value in a row where every column is NULL. */
export function valueOnNull(node: Bound): Value {
  if (node.kind !== 'call') return node.kind === 'constant' ? node.value : null;
  const values = node.args.map(valueOnNull);
  return !node.seesNulls && values.includes(null) ? null : node.compile(node.args)(...values);
}
