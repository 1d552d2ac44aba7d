/** Finds what a test reads, and sees through the casts that stand on it. */
import {bitsOf, type Layout, type Storage} from '../columns/storage.js';
import {type Bound, type BoundColumn, isCall, keyOf, type Run} from '../functions/bound.js';
import {widening} from '../functions/cast.js';
import {type Exact, multiply} from '../types/exact.js';
import type {Type} from '../types/type.js';
import type {Derived, Input, Scan} from './nodes.js';

export type LayoutOf = (path: readonly string[]) => Layout;

/** An input, and how its stored values become those of the expression. The way there never changes their order. */
export interface View {
  input: Input;
  /** The type of the input's own values. */
  type: Type;
  /** Stored values are multiplied by this... */
  factor: Exact;
  /** ...and then, if there are any, go through these casts, of which the first rounds to a float. */
  roundings: Run[];
}

/** How a computed value of this type is stored, if it can be. */
export function storageFor(type: Type): Storage | undefined {
  switch (type.kind) {
    case 'boolean':
      return 'bit';
    case 'float':
      return `f${type.bits}`;
    case 'int':
      return type.bits === 128 ? 'i64' : `${type.signed ? 'i' : 'u'}${type.bits}`;
    case 'date':
      return 'i32';
    case 'decimal':
    case 'time':
    case 'timestamp':
    case 'duration':
      return 'i64';
    default:
      return undefined;
  }
}

/** Whether values of the type may lie beyond 64 bits, and so be stored as the nearest that fits. */
export function saturates(type: Type): boolean {
  return (type.kind === 'int' && type.bits === 128) || (type.kind === 'decimal' && type.precision > 18);
}

export function derive(expr: Bound): Derived {
  return {kind: 'derived', key: keyOf(expr), expr, storage: storageFor(expr.type) as Storage};
}

export function scan(column: BoundColumn, layout: Layout, coercions: readonly Type[] = []): Scan {
  const {path, type} = column;
  return {kind: 'scan', key: keyOf(column), path, type, layout, storage: layout.storage as Storage, coercions};
}

export function derivedView(expr: Bound): View {
  return {input: derive(expr), type: expr.type, factor: 1, roundings: []};
}

/** `expr` has a type that `storageFor` knows. */
export function viewOf(expr: Bound, layoutOf: LayoutOf): View {
  const how = isCall(expr, 'cast') && widening(expr.args[0].type, expr.type);
  if (how) {
    const view = viewOf(expr.args[0], layoutOf);
    const {input} = view;
    view.input = input.kind === 'scan' ? {...input, coercions: [...input.coercions, expr.type]} : input;
    if (how === 'rounds') view.roundings.push(expr.compile(expr.args));
    else view.factor = multiply(view.factor, how.factor);
    return view;
  }
  if (expr.kind !== 'column') return derivedView(expr);
  const layout = expr.layout ?? layoutOf(expr.path);
  if (!layout.storage || layout.dictionary) return derivedView(expr);
  return {input: scan(expr, layout), type: expr.type, factor: layout.factor ?? 1, roundings: []};
}

/** Whether two inputs' stored values can be compared as they lie. */
export function comparable(a: View, b: View): boolean {
  if (a.factor !== b.factor || [a, b].some(view => saturates(view.type) || view.roundings.length > 0)) return false;
  const storages = [a.input.storage, b.input.storage];
  if (storages.some(storage => storage[0] === 'f')) return storages[0] === storages[1];
  return (
    storages.every(storage => bitsOf(storage) > 1) &&
    !(storages.includes('u64') && storages.some(storage => storage[0] === 'i'))
  );
}
