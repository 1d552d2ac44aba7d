import {call, castAt, col, type Expr} from '../predicate/expr.js';
import type {Field} from '../types/type.js';

/** A column of longitudes or latitudes as numbers. Text is read with a point or a comma as its decimal mark. */
export function degreesIn({name, type}: Field): Expr {
  return type.kind === 'text' ? castAt(call('replace', col(name), ',', '.'), 'DOUBLE', true) : col(name);
}
