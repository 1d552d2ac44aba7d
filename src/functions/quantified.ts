/** Comparisons with more than one value on a side: rows such as `(a, b)`, and `ANY` and `ALL` of a list. */
import {WhereError} from '../predicate/diagnostics.js';
import {BOOLEAN, type Value} from '../types/type.js';
import {type Bound, constant, keyOf, type Run} from './bound.js';
import {cast} from './cast.js';
import {type Comparison, comparer} from './comparison.js';
import {itemType} from './lists.js';
import {isReadable} from './nested.js';
import type {Operator, Site} from './operator.js';
import {unify} from './unify.js';

function junction(op: 'and' | 'or', terms: Bound[], site: Site): Bound {
  return terms.length > 1 ? site.call(op, ...terms) : (terms[0] ?? constant(BOOLEAN, op === 'and', site.span));
}

const isNull = (node: Bound): boolean => node.kind === 'constant' && node.value === null;

/** Within a row, DuckDB takes NULL as one more value, above the others. So the answer is never NULL. */
function same(a: Bound, b: Bound, site: Site): Bound {
  return site.call('not', site.call('is distinct from', a, b));
}

/** Rows that share their first value are tested together, so that a long list makes few tests. */
export function rowIn(subject: Bound[], rows: Bound[][], site: Site): Bound {
  const [first, ...rest] = subject;
  if (rest.length === 0) {
    const isListed = ([value]: Bound[]): boolean => value.kind === 'constant' && !isNull(value);
    const listed = rows.filter(isListed).flat();
    const terms = rows.filter(row => !isListed(row)).map(([value]) => same(first, value, site));
    return junction(
      'or',
      listed.length > 0 ? [site.call('is true', site.call('in', first, ...listed)), ...terms] : terms,
      site
    );
  }
  const groups = new Map<string, Bound[][]>();
  for (const row of rows) {
    const key = keyOf(row[0]);
    if (!groups.get(key)?.push(row)) groups.set(key, [row]);
  }
  const terms = [...groups.values()].map(group =>
    site.call(
      'and',
      same(first, group[0][0], site),
      rowIn(
        rest,
        group.map(row => row.slice(1)),
        site
      )
    )
  );
  return junction('or', terms, site);
}

export function compareRows(op: Comparison, left: Bound[], right: Bound[], site: Site): Bound {
  if (op === '=') return rowIn(left, [right], site);
  if (op === '>') return compareRows('<', right, left, site);
  if (op !== '<') return site.call('not', compareRows(op === '<>' ? '=' : op === '<=' ? '>' : '<', left, right, site));
  const [[a, ...leftRest], [b, ...rightRest]] = [left, right];
  const isLess = site.call(
    'or',
    site.call('is true', site.call('<', a, b)),
    site.call('and', site.call('is null', b), site.call('not', site.call('is null', a)))
  );
  if (leftRest.length === 0) return isLess;
  return site.call('or', isLess, site.call('and', same(a, b, site), compareRows('<', leftRest, rightRest, site)));
}

/** Against items that are written out. */
export function compareWithEach(op: string, subject: Bound, items: Bound[], isAll: boolean, site: Site): Bound {
  if (items.length > 0 && op === (isAll ? '<>' : '=')) {
    const isIn = site.call('in', subject, ...items);
    return isAll ? site.call('not', isIn) : isIn;
  }
  return junction(
    isAll ? 'and' : 'or',
    items.map(item => site.call(op, subject, item)),
    site
  );
}

/** Against a list that differs by row. A NULL list counts as an empty one. */
export function compareWithList(op: Comparison, subject: Bound, list: Bound, isAll: boolean, site: Site): Bound {
  const item = itemType(list, site);
  if (!isReadable(item) || item.categories || subject.type.categories) site.mismatch();
  const [, value] = unify([constant(item, null, list.span), subject], 'mix');
  const test = comparer(op, value.type);
  const run: Run = (x, items: Value[] | null) => {
    const answers = (items ?? []).map(each => (x === null || each === null ? null : test(x, each)));
    return answers.includes(!isAll) ? !isAll : answers.includes(null) ? null : isAll;
  };
  // DuckDB reads ANY as a subquery, which cannot stand inside TRY().
  const sql = (x: string, items: string): string => {
    const answers = `list_transform(${items}, lambda wheredeck_item: ${x} ${op} wheredeck_item)`;
    const [decisive, otherwise] = isAll ? ['FALSE', 'TRUE'] : ['TRUE', 'FALSE'];
    return `CASE WHEN list_contains(${answers}, ${decisive}) THEN ${decisive} WHEN list_count(${answers}) < len(${items}) THEN NULL ELSE ${otherwise} END`;
  };
  const args = [value, cast(list, {kind: 'list', item: value.type})];
  return site.make(
    {type: BOOLEAN, args, seesNulls: true, repeats: 2, compile: () => run, sql},
    `${isAll ? 'all' : 'any'} ${op}`
  );
}

/** The binder takes these apart where they are compared, so they are bound by themselves only by mistake. */
function onlyCompared(name: string, syntax: string, doc: string, aliases?: string[]): Operator {
  const bind = (_: Bound[], {span}: Site): never => {
    throw new WhereError('type', `This can only be compared with, as in ${syntax}.`, span);
  };
  return {name, aliases, syntax, doc, arity: [0, Infinity], bind};
}

export const QUANTIFIED: Operator[] = [
  onlyCompared(
    'row',
    '(a, b) IN ((1, 2), (3, 4))',
    'Several values at once; also with `=`, `<` and the rest, or a list of pairs as a parameter. NULL equals NULL here.'
  ),
  onlyCompared('any', 'x = ANY(list)', 'Whether the comparison, or LIKE, holds for some item.', ['some']),
  onlyCompared('all', 'x <> ALL(list)', 'Whether it holds for every item.')
];
