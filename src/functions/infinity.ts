/** `'infinity'` and `'-infinity'` as a date or timestamp. They can be compared, and nothing else. */
import {WhereError} from '../predicate/diagnostics.js';
import {type Exact, negate} from '../types/exact.js';
import {rangeOf, type Type} from '../types/type.js';
import {type Bound, type Constant, isCall} from './bound.js';

const isMoment = ({kind}: Type): boolean => kind === 'date' || kind === 'timestamp';

/** As in DuckDB, it is the greatest value of the type, or the opposite of that. */
function endOf(type: Type, negative: boolean): Exact {
  const [, greatest] = rangeOf(type);
  return negative ? negate(greatest) : greatest;
}

export function parseInfinity(text: string, type: Type): Exact | null {
  const match = isMoment(type) && /^(-?)inf(inity)?$/i.exec(text.trim());
  return match ? endOf(type, match[1] === '-') : null;
}

export const isInfinite = (node: Bound): node is Constant & {infinite: true} =>
  node.kind === 'constant' && node.infinite === true;

export function refuseInfinite({span}: Bound): never {
  throw new WhereError('unsupported', 'An infinite date or timestamp can only be compared with.', span);
}

export function castInfinite(node: Constant, to: Type): Constant {
  if (!isMoment(to)) refuseInfinite(node);
  return {...node, type: to, value: endOf(to, (node.value as Exact) < 0)};
}

/** A cast of a column of text gives NULL for an infinity, as `year()` of one must. This makes it keep them. */
export function keepingInfinities(node: Bound): Bound {
  if (!isCall(node, 'cast') || node.args[0].type.kind !== 'text' || !isMoment(node.type)) return node;
  const finite = node.compile(node.args);
  return {...node, compile: () => text => finite(text) ?? parseInfinity(text, node.type)};
}
