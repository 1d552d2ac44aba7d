// Outside a WHERE, DuckDB compares each row with every item of an IN list. So a long list goes to a hash table:
// Arrow's for rows in memory, or else that of a join.
import type {Bound, BoundCall} from '../../../src/functions/bound.js';
import {sqlType} from '../../../src/functions/sql-types.js';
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

const itemsOf = ({op, args: [, list]}: BoundCall): Value[] =>
  op === 'in' && list.kind === 'constant' ? ((list.value ?? []) as Value[]) : [];

/** Within AND, OR and NOT. DuckDB does as much itself for a term of a WHERE, and takes no subquery in a lambda or a TRY. */
export function withJoins(node: Bound, isTerm = true): Bound {
  if (node.kind !== 'call' || node.fails) return node;
  if (/^(and|or|not|is .*)$/.test(node.op))
    return {...node, args: node.args.map(arg => withJoins(arg, isTerm && node.op === 'and'))};
  const [items, [subject, list]] = [itemsOf(node), node.args];
  if (isTerm || items.length <= LONG_LIST) return node;
  // Under another name, the list is printed with its type.
  const join = {...node, op: 'is among'};
  if (subject.type.kind !== 'int') return {...join, sql: (x, listed) => `${x} IN (SELECT unnest(${listed}))`};
  // DuckDB reads numbers from one text several times as fast as it parses them.
  const listed = `CAST('[${items.map(item => item ?? 'NULL').join(',')}]' AS ${sqlType(list.type)})`;
  return {...join, args: [subject], sql: x => `${x} IN (SELECT unnest(${listed}))`};
}

/** Puts a column in place of each such test. `add` is given its subject and the rest, and names that column. */
export function withLookups(node: Bound, add: (subject: Bound, lookup: Omit<Lookup, 'sql'>) => string): Bound {
  if (node.kind !== 'call') return node;
  const args = node.args.map(arg => withLookups(arg, add));
  const [[subject], items] = [args, itemsOf(node)];
  const type = items.length > LONG_LIST && arrowName(subject.type);
  // Arrow tells one NaN from another by its bits.
  if (!type || items.includes(Number.NaN)) return {...node, args};
  const among = items.map(item => (item === null ? null : String(item)));
  return {kind: 'column', type: BOOLEAN, path: [add(subject, {type, among})]};
}
