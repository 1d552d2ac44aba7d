import type {Layout} from '../columns/storage.js';
import {valueText} from '../geometry/text.js';
import type {Span} from '../predicate/diagnostics.js';
import type {RowTest} from '../predicate/expr.js';
import {NotLoaded} from '../types/on-demand.js';
import {isSpatial, type Type, typeName, type Value} from '../types/type.js';

/** A value for each row, with names resolved, a type on every node, and every cast spelled out. */
export type Bound = BoundColumn | Constant | BoundCall | BoundCustom;

interface Typed {
  type: Type;
  span?: Span;
}

export interface BoundColumn extends Typed {
  kind: 'column';
  /** The column's exact name, then any struct fields. */
  path: readonly string[];
  /** For each struct field in `path`, its position from 1 if another's name differs from it only by case. */
  positions?: readonly (number | undefined)[];
  /** Known without asking the table, for the coordinates of a column of points. */
  layout?: Layout;
}

export interface Constant extends Typed {
  kind: 'constant';
  value: Value;
  /** Bare text or a bare integer, which takes the type of what it meets. */
  literal?: boolean;
  /** Written as `'infinity'` or `'-infinity'`. */
  infinite?: boolean;
  /** The parameters that went into it. */
  params?: readonly string[];
}

// biome-ignore lint/suspicious/noExplicitAny: each operator knows the values of the types that it bound
export type Run = (...values: any[]) => Value;

/** One variant of an operator, chosen for its arguments' types. */
export interface Variant {
  type: Type;
  args: readonly Bound[];
  /** The CPU form. It is made late, when constant arguments are known and can be prepared. */
  compile(args: readonly Bound[]): Run;
  /** The DuckDB spelling. Each argument comes bracketed if it needs to be. */
  sql(...args: string[]): string;
  /** By default any NULL argument gives NULL, and the CPU form never sees one. */
  seesNulls?: boolean;
  /** It may give NULL for a row where DuckDB would raise an error, so its SQL goes inside TRY(). */
  fails?: boolean;
  /** It reads a zone's rules, so it is left for the plan to fold: printed SQL then names the zone. */
  zoned?: boolean;
  /** How many times its SQL or a plan of it holds the first argument, if more than once. */
  repeats?: number;
  /** It is one value for the whole table, and is replaced by that before it runs: see aggregates.ts. */
  reduces?: string;
}

export interface BoundCall extends Variant, Typed {
  kind: 'call';
  op: string;
  /** For an implicit cast to nanoseconds, what becomes of a value beyond their range: NULL, or the nearer end. */
  overflow?: 'null' | 'clamp';
}

export interface BoundCustom extends Typed {
  kind: 'custom';
  /** As the caller wrote them, which is what the GLSL variables are called. */
  names: readonly string[];
  args: readonly Bound[];
  test?: RowTest;
  glsl?: string;
}

export function constant(type: Type, value: Value, span?: Span): Constant {
  return {kind: 'constant', type, value, span};
}

export function literal(type: Type, value: Value, span?: Span): Constant {
  return {kind: 'constant', type, value, span, literal: true};
}

/** The text of a constant, if it is one. */
export function textOf(node: Bound | undefined): string | undefined {
  return node?.kind === 'constant' && typeof node.value === 'string' ? node.value : undefined;
}

export function isCall<Op extends string>(node: Bound, op: Op): node is BoundCall & {op: Op} {
  return node.kind === 'call' && node.op === op;
}

/** An engine has none of these, so it calls back for them: see widget/src/kernel/runnable.ts. */
export function isSpatialCall(node: Bound): node is BoundCall {
  return node.kind === 'call' && (/^(st|h3)_/.test(node.op) || isSpatial(node.type));
}

export function argsOf(node: Bound): readonly Bound[] {
  return 'args' in node ? node.args : [];
}

export function* walk(node: Bound): Generator<Bound> {
  const stack = [node];
  for (let next = stack.pop(); next; next = stack.pop()) {
    yield next;
    for (const arg of argsOf(next).toReversed()) stack.push(arg);
  }
}

export function paramsOf(node: Bound): string[] {
  const names = new Set<string>();
  // The walk is slow on a long list, whose items have no parts.
  const isFlat = node.kind === 'call' && node.args.every(({kind}) => kind === 'constant');
  for (const part of isFlat ? node.args : walk(node))
    if (part.kind === 'constant' && part.params) for (const name of part.params) names.add(name);
  return [...names];
}

/** Computes a call whose arguments are all constant; any other call comes back as it is. */
export function fold(call: BoundCall): Bound {
  if (call.reduces) return call;
  const values: Value[] = [];
  for (const arg of call.args) {
    if (arg.kind !== 'constant') return call;
    values.push(arg.value);
  }
  try {
    const value =
      !call.seesNulls && values.includes(null)
        ? null
        : call.op === 'list'
          ? values
          : call.compile(call.args)(...values);
    // Not by spreading, which gives each object a hidden class of its own and makes long lists slow.
    return {kind: 'constant', type: call.type, value, span: call.span, params: paramsOf(call)};
  } catch (error) {
    // The plan folds it, once the library has loaded.
    if (error instanceof NotLoaded) return call;
    throw error;
  }
}

const testIds = new WeakMap<RowTest, number>();
let nextTestId = 0;

/** Equal for two trees just when they compute the same thing. */
export function keyOf(node: Bound): string {
  switch (node.kind) {
    case 'column':
      return JSON.stringify(node.path);
    case 'constant': {
      if (isSpatial(node.type)) return valueText(node.value, node.type);
      const exactly = (_: string, value: unknown): unknown =>
        typeof value === 'bigint' || typeof value === 'number' ? (Object.is(value, -0) ? '-0' : `${value}`) : value;
      return `${typeName(node.type)}:${JSON.stringify(node.value, exactly)}`;
    }
    case 'call':
      return `${node.op}${node.overflow === 'clamp' ? ' clamped' : ''}:${typeName(node.type)}(${node.args.map(keyOf)})`;
    case 'custom':
      if (node.test && !testIds.has(node.test)) testIds.set(node.test, nextTestId++);
      return `custom ${node.test && testIds.get(node.test)}(${node.args.map(keyOf)})`;
  }
}
