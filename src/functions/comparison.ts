import {checkLimit} from '../predicate/limits.js';
import {orderOf} from '../types/order.js';
import {BOOLEAN, type Type, type Value} from '../types/type.js';
import {type Bound, constant, type Run} from './bound.js';
import {isClamped} from './far-dates.js';
import type {Operator, Site} from './operator.js';
import {unify} from './unify.js';

export type Comparison = '=' | '<>' | '<' | '<=' | '>' | '>=';

/** Whether `===` and `Set` tell the type's values apart, NaN aside. */
const isPrimitive = (type: Type): boolean => type.kind !== 'list' && type.kind !== 'binary';

export function comparer(op: Comparison, type: Type): Run {
  const order = orderOf(type);
  if ((op === '=' || op === '<>') && isPrimitive(type) && type.kind !== 'float') {
    return op === '=' ? (a, b) => a === b : (a, b) => a !== b;
  }
  const tests: Record<Comparison, Run> = {
    '=': (a, b) => order(a, b) === 0,
    '<>': (a, b) => order(a, b) !== 0,
    '<': (a, b) => order(a, b) < 0,
    '<=': (a, b) => order(a, b) <= 0,
    '>': (a, b) => order(a, b) > 0,
    '>=': (a, b) => order(a, b) >= 0
  };
  return tests[op];
}

function hintAtNull(op: Comparison, [left, right]: Bound[], site: Site): void {
  const isNull = (node: Bound): boolean => node.kind === 'constant' && node.literal === true && node.value === null;
  if (!isNull(left) && !isNull(right)) return;
  const sql = op === '<>' ? 'IS NOT NULL' : 'IS NULL';
  const fixable = (op === '=' || op === '<>') && isNull(right) && left.span && right.span;
  site.hint({
    code: 'habit',
    message: `${op} NULL is never true. Write ${sql} to test for a missing value.`,
    span: fixable ? {start: left.span?.end as number, end: right.span?.end as number} : site.span,
    suggestion: fixable ? ` ${sql}` : undefined
  });
}

function comparison(name: Comparison, doc: string): Operator {
  const orders = name !== '=' && name !== '<>';
  return {
    name,
    syntax: `a ${name} b`,
    doc,
    arity: [2, 2],
    orders,
    bind(given, site) {
      hintAtNull(name, given, site);
      const args = unify(given, orders ? 'order' : 'equality');
      return site.make({
        type: BOOLEAN,
        args,
        compile: () => comparer(name, args[0].type),
        sql: (a, b) => `${a} ${name} ${b}`
      });
    }
  };
}

/** Whether a list holds a value. A constant list is indexed first. */
export function finder(list: Bound, type: Type): (items: Value[], value: Value) => boolean {
  if (list.kind === 'constant' && list.value !== null && isPrimitive(type)) {
    const members = new Set(list.value as Value[]);
    return (_, value) => members.has(value);
  }
  const order = orderOf(type);
  return (items, value) => items.some(item => item !== null && order(item, value) === 0);
}

/** `items` already share a type. */
export function listOf(items: Bound[], item: Type, site: Site): Bound {
  if (items.some(node => node.kind !== 'constant')) checkLimit('terms', items.length, site.span);
  const variant = {
    type: {kind: 'list', item} as const,
    args: items,
    seesNulls: true,
    compile:
      () =>
      (...values: Value[]) =>
        values,
    sql: (...parts: string[]) => `[${parts.join(', ')}]`
  };
  return site.make(variant, 'list');
}

/** The items go in one list argument, because there may be more of them than a call can take. */
export function membership(given: readonly Bound[], site: Site): Bound {
  const [subject, ...items] = unify(given, 'equality');
  if (isClamped(subject) && items.some(isClamped))
    return site.call('or', ...given.slice(1).map(item => site.call('=', given[0], item)));
  const list = listOf(items, subject.type, site);
  return site.make(
    {
      type: BOOLEAN,
      args: [subject, list],
      repeats: items.length === 0 ? 2 : list.kind === 'constant' ? 1 : items.length,
      compile([, list]) {
        const has = finder(list, subject.type);
        const miss = (values: Value[]): Value => (values.includes(null) ? null : false);
        if (list.kind !== 'constant') return (x, values) => has(values, x) || miss(values);
        const otherwise = miss(list.value as Value[]);
        return (x, values) => has(values, x) || otherwise;
      },
      sql: (x, list) => (items.length ? `${x} IN (${list.slice(1, -1)})` : `${x} <> ${x}`)
    },
    'in'
  );
}

/** `x IN [a, b]`, which in DuckDB passes over NULL items rather than being unsure about them. */
export function listedMembership(subject: Bound, items: readonly Bound[], site: Site): Bound {
  if (items.length === 0) return constant(BOOLEAN, false, site.span);
  if (items.some(item => item.kind !== 'constant'))
    return site.call('list_contains', site.call('list', ...items), subject);
  return membership([subject, ...items.filter(item => item.kind === 'constant' && item.value !== null)], site);
}

const TESTS: Operator[] = [
  comparison('=', 'Equal; also `==`. NaN equals NaN, and -0 equals 0.'),
  comparison('<>', 'Not equal; also `!=`.'),
  comparison(
    '<',
    'Less. NaN is above every number. Text goes by its UTF-8 bytes, and an ordered category by its order.'
  ),
  comparison('<=', 'Less or equal.'),
  comparison('>', 'Greater.'),
  comparison('>=', 'Greater or equal.'),
  {
    name: 'is distinct from',
    syntax: 'a IS [NOT] DISTINCT FROM b',
    doc: 'Not equal, with NULL as one more value.',
    arity: [2, 2],
    bind(given, site) {
      const args = unify(given, 'equality');
      const differ = comparer('<>', args[0].type);
      return site.make({
        type: BOOLEAN,
        args,
        seesNulls: true,
        compile: () => (a, b) => (a === null || b === null ? a !== b : differ(a, b)),
        sql: (a, b) => `${a} IS DISTINCT FROM ${b}`
      });
    }
  },
  {
    name: 'between',
    syntax: 'x [NOT] BETWEEN low AND high',
    doc: 'Both ends are included.',
    arity: [3, 3],
    orders: true,
    bind(given, site) {
      const args = unify(given, 'order');
      if (args.filter(isClamped).length > 1)
        return site.call('and', site.call('>=', given[0], given[1]), site.call('<=', given[0], given[2]));
      const order = orderOf(args[0].type);
      return site.make({
        type: BOOLEAN,
        args,
        seesNulls: true,
        repeats: 2,
        compile: () => (x, low, high) => {
          if (x === null) return null;
          if ((low !== null && order(x, low) < 0) || (high !== null && order(x, high) > 0)) return false;
          return low === null || high === null ? null : true;
        },
        sql: (x, low, high) => `${x} BETWEEN ${low} AND ${high}`
      });
    }
  },
  {
    name: 'in',
    syntax: 'x [NOT] IN (a, b, …)',
    doc: 'Equal to any of them. If one is NULL, NOT IN is never true.',
    arity: [1, Infinity],
    bind: membership
  },
  {
    name: 'in list',
    syntax: 'x [NOT] IN $list',
    doc: 'In a list parameter, list column or `[a, b]`. NULL items are passed over.',
    arity: [2, 2],
    bind: ([subject, list], site) =>
      list.type.kind === 'list' || list.type.kind === 'null' || (list.type.kind === 'text' && list.kind !== 'constant')
        ? site.call(list.type.kind === 'text' ? 'contains' : 'list_contains', list, subject)
        : site.mismatch('IN needs a list, such as (1, 2).')
  }
];

export const COMPARISONS: Operator[] = TESTS.map(operator => ({...operator, compares: operator.name !== 'in list'}));
