import type {Bound, BoundCustom, Run} from '../functions/bound.js';
import {cast} from '../functions/cast.js';
import {toJs} from '../functions/to-js.js';
import {WhereError} from '../predicate/diagnostics.js';
import {FLOAT} from '../types/type.js';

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
