import {withCheckedFix} from '../dialect/fixes.js';
import {readTree, toExpr, type Where} from '../dialect/parse.js';
import type {Expr, Params} from '../predicate/expr.js';
import type {Field} from '../types/type.js';
import {type Binding, bind} from './bind.js';

/** Parses and binds. An error's suggestion, if it has one, gives a clause that binds. */
export function bindClause(where: Where, fields: readonly Field[], params: Params = {}): Binding {
  if (typeof where !== 'string') return bind(toExpr(where), fields, params);
  return withCheckedFix(where, text => bind(readTree(text), fields, params));
}

/** Only parses, but a syntax error's suggestion is held to the same test. */
export function parseClause(text: string, fields: readonly Field[], params: Params): Expr {
  try {
    return readTree(text);
  } catch (error) {
    bindClause(text, fields, params);
    throw error;
  }
}
