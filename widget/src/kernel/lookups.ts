// Outside a WHERE, DuckDB compares each row with every item of an IN list. A long list goes to Arrow's hash table.
import type {Bound} from '../../../src/functions/bound.js';
import {BOOLEAN, type Type, type Value} from '../../../src/types/type.js';

/** What `_look_up` in widget/wheredeck/matching.py computes: whether the values of `sql` are among some items. */
export interface Lookup {
  sql: string;
  /** pyarrow's name for a type that holds both. */
  type: string;
  among: (string | null)[];
}

const LONG_LIST = 32;

function arrowName(type: Type): string | undefined {
  if (type.kind === 'int') return type.bits > 64 ? undefined : type.signed ? 'int64' : 'uint64';
  return {text: 'large_string', float: 'float64', date: 'date32'}[type.kind as string];
}

/** Puts a column in place of each such test. `add` is given its subject and the rest, and names that column. */
export function withLookups(node: Bound, add: (subject: Bound, lookup: Omit<Lookup, 'sql'>) => string): Bound {
  if (node.kind !== 'call') return node;
  const args = node.args.map(arg => withLookups(arg, add));
  const [subject, list] = args;
  const items = node.op === 'in' && list.kind === 'constant' ? ((list.value ?? []) as Value[]) : [];
  const type = items.length > LONG_LIST && arrowName(subject.type);
  // Arrow tells one NaN from another by its bits.
  if (!type || items.includes(Number.NaN)) return {...node, args};
  const among = items.map(item => (item === null ? null : String(item)));
  return {kind: 'column', type: BOOLEAN, path: [add(subject, {type, among})]};
}
