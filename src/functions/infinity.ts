/** `'infinity'` and `'-infinity'` as a date or timestamp. They can be compared with, and nothing else. */
import {WhereError} from '../predicate/diagnostics.js';
import {negate} from '../types/exact.js';
import {rangeOf, type Type} from '../types/type.js';
import type {Bound, Constant} from './bound.js';

export const isInfinite = (node: Bound): node is Constant & {infinite: true} =>
  node.kind === 'constant' && node.infinite === true;

export function refuseInfinite({span}: Bound): never {
  throw new WhereError('unsupported', 'An infinite date or timestamp can only be compared with.', span);
}

/** As in DuckDB, it is the greatest value of the type, or the opposite of that. */
export function infinityAs(node: Constant, to: Type, negative = (node.value as number) < 0): Constant {
  if (to.kind !== 'date' && to.kind !== 'timestamp') refuseInfinite(node);
  const [, greatest] = rangeOf(to);
  return {...node, type: to, value: negative ? negate(greatest) : greatest, literal: false, infinite: true};
}
