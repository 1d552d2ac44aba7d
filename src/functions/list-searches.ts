/** Functions that read all of a list's items. */
import {add, type Exact} from '../types/exact.js';
import {type Order, orderOf} from '../types/order.js';
import {
  BIGINT,
  BOOLEAN,
  DOUBLE,
  HUGEINT,
  INTEGER,
  isNumeric,
  isSpatial,
  TEXT,
  type Type,
  type Value
} from '../types/type.js';
import {type Bound, constant, type Run} from './bound.js';
import {cast} from './cast.js';
import {characters, joined} from './characters.js';
import {finder} from './comparison.js';
import {itemType} from './lists.js';
import {isReadable} from './nested.js';
import {type Operator, type Site, sqlCall} from './operator.js';
import {defined, nameIn} from './scalar.js';
import {coerce, unify} from './unify.js';

const listOf = (item: Type): Type => ({kind: 'list', item});
const known = (items: Value[]): Value[] => items.filter(item => item !== null);

/** The type that the lists' items and any other values are compared in. */
function sharedItem(lists: Bound[], site: Site, ...values: Bound[]): Type {
  const items = lists.map(list => constant(itemType(list, site), null, list.span));
  if (!items.every(({type}) => isReadable(type))) site.mismatch();
  return unify([...items, ...values], 'mix')[0].type;
}

function overlap(name: string, test: 'some' | 'every'): Operator['bind'] {
  return (lists, site) => {
    const item = sharedItem(lists, site);
    const compile = ([list]: readonly Bound[]): Run => {
      const has = finder(list, item);
      return (items, wanted: Value[]) => known(wanted)[test](value => has(items, value));
    };
    return site.make(
      {type: BOOLEAN, args: lists.map(list => cast(list, listOf(item))), compile, sql: sqlCall(name)},
      name
    );
  };
}

/** `reduce` is given the items that are not NULL, in the type that `takes` chooses. */
function summary(
  syntax: string,
  doc: string,
  takes: (item: Type) => Type | false,
  reduce: (items: Value[], item: Type) => Value,
  result?: Type
): Operator {
  return defined(syntax, doc, ([list], site) => {
    const item = takes(sharedItem([list], site)) || site.mismatch();
    const sql = (x: string): string =>
      result === BIGINT ? `CAST(${nameIn(syntax)}(${x}) AS BIGINT)` : `${nameIn(syntax)}(${x})`;
    return site.make({
      type: result ?? item,
      args: [cast(list, listOf(item))],
      compile: () => items => reduce(known(items), item),
      sql
    });
  });
}

const asIs = (item: Type): Type | false => !item.categories && item;
const extreme = (sign: number) => (items: Value[], item: Type) => {
  const order = orderOf(item);
  return items.reduce((best, value) => (best === null || order(value, best) * sign > 0 ? value : best), null);
};
const total = (items: Value[], {kind}: Type): Value =>
  items.length === 0
    ? null
    : (items as number[]).reduce(kind === 'float' ? (a, b) => a + b : (a, b) => add(a, b) as number);

function slice<Items extends string | unknown[]>(items: Items, from: Exact, to: Exact): Items {
  const place = (n: Exact): number => Math.max(0, Number(n) + (n < 0 ? items.length + 1 : 0));
  return items.slice(Math.max(0, place(from) - 1), place(to)) as Items;
}

function bindSlice([whole, ...ends]: Bound[], site: Site): Bound {
  const isText = whole.type.kind === 'text';
  if (!isText) itemType(whole, site);
  const run: Run = isText ? (text, from, to) => joined(slice(characters(text), from, to)) : slice;
  const args = [whole, ...ends.map(end => coerce(end, BIGINT, site))];
  return site.make({type: isText ? TEXT : whole.type, args, compile: () => run, sql: sqlCall('list_slice')});
}

function bindPosition([list, wanted]: Bound[], site: Site): Bound {
  const item = sharedItem([list], site, wanted);
  const order = orderOf(item);
  const run: Run = (items: Value[] | null, x) =>
    (items ?? []).findIndex(own => (own === null || x === null ? own === x : order(own, x) === 0)) + 1 || null;
  const args = [cast(list, listOf(item)), unify([constant(item, null), wanted], 'mix')[1]];
  return site.make({type: INTEGER, args, seesNulls: true, compile: () => run, sql: sqlCall('list_position')});
}

const sorted = (items: Value[], order: Order): Value[] => [
  ...known(items).sort(order),
  ...items.filter(item => item === null)
];
const distinct = (items: Value[], order: Order): Value[] =>
  sorted(known(items), order).filter((x, i, all) => i === 0 || order(all[i - 1], x) !== 0);

/** DuckDB gives a set's items in no fixed order, so SQL for one that `isSet` sorts them. */
function rearranged(
  syntax: string,
  doc: string,
  run: (items: Value[], order: Order, others: Value[]) => Value,
  aliases: string[],
  isSet = false
): Operator {
  const bind: Operator['bind'] = (lists, site) => {
    if (lists.some(list => itemType(list, site).categories)) site.mismatch();
    const item = sharedItem(lists, site);
    const order = orderOf(item);
    const call = sqlCall(nameIn(syntax));
    const sql = (...texts: string[]): string =>
      isSet ? `list_sort(list_distinct(${call(...texts)}))` : call(...texts);
    const args = lists.map(list => cast(list, listOf(item)));
    return site.make({type: listOf(item), args, compile: () => (items, others) => run(items, order, others), sql});
  };
  return defined(syntax, doc, bind, aliases);
}

const hasAny = overlap('list_has_any', 'some');
const hasAll = overlap('list_has_all', 'every');

export const LIST_SEARCHES: Operator[] = [
  defined(
    'list_has_any(a, b)',
    'Whether the lists share an item that is not NULL; also `a && b`.',
    (args, site) =>
      args.some(({type}) => isSpatial(type)) ? site.call('st_intersects_extent', ...args) : hasAny(args, site),
    ['array_has_any', '&&']
  ),
  defined('list_has_all(a, b)', 'Whether a holds every item of b that is not NULL; also `a @> b`.', hasAll, [
    'array_has_all',
    '@>'
  ]),
  {
    name: '<@',
    syntax: 'a <@ b',
    doc: '`list_has_all(b, a)`.',
    arity: [2, 2],
    bind: (args, site) => hasAll(args.toReversed(), site)
  },
  defined('list_position(list, x)', 'Where x first occurs, from 1, or NULL.', bindPosition, [
    'array_position',
    'list_indexof'
  ]),
  defined(
    'list_slice(list, from, to)',
    'Those items or characters, both ends included; also `list[from:to]`.',
    bindSlice,
    ['array_slice']
  ),
  defined('list_first(list)', '`list[1]`.', ([list], site) => site.call('list_extract', list, constant(BIGINT, 1))),
  defined('list_last(list)', '`list[-1]`.', ([list], site) => site.call('list_extract', list, constant(BIGINT, -1))),
  summary('list_min(list)', 'The least item. This and the next five pass over NULLs.', asIs, extreme(-1)),
  summary('list_max(list)', 'The greatest item.', asIs, extreme(1)),
  summary(
    'list_sum(list)',
    'The total.',
    item =>
      isNumeric(item) && (item.kind === 'int' ? HUGEINT : item.kind === 'decimal' ? {...item, precision: 38} : DOUBLE),
    total
  ),
  summary(
    'list_avg(list)',
    'The mean.',
    item => isNumeric(item) && DOUBLE,
    (items, item) => (items.length > 0 ? (total(items, item) as number) / items.length : null)
  ),
  summary(
    'list_count(list)',
    'The number of items.',
    item => item,
    items => items.length,
    BIGINT
  ),
  summary(
    'list_unique(list)',
    'The number of distinct items.',
    item => item.kind !== 'list' && item.kind !== 'binary' && item,
    items => new Set(items).size,
    BIGINT
  ),
  defined('list_any_value(list)', 'The first item that is not NULL.', ([list], site) =>
    site.make({
      type: sharedItem([list], site),
      args: [list],
      compile: () => items => known(items)[0] ?? null,
      sql: sqlCall('list_any_value')
    })
  ),
  rearranged('list_sort(list)', 'In order, NULLs last.', sorted, ['array_sort']),
  rearranged('list_reverse(list)', 'Backwards.', items => items.toReversed(), ['array_reverse']),
  rearranged('list_distinct(list)', 'Each item that is not NULL, once, in order.', distinct, ['array_distinct'], true),
  rearranged(
    'list_intersect(a, b)',
    'The same, of the items that both have.',
    (items, order, others) => distinct(items, order).filter(x => known(others).some(y => order(x, y) === 0)),
    ['array_intersect'],
    true
  ),
  defined(
    'list_concat(a, b)',
    'The items of both. A NULL list counts as empty.',
    (lists, site) => {
      const type = listOf(sharedItem(lists, site));
      const run: Run = (a, b) => [...(a ?? []), ...(b ?? [])];
      return site.make({
        type,
        args: lists.map(list => cast(list, type)),
        seesNulls: true,
        compile: () => run,
        sql: sqlCall('list_concat')
      });
    },
    ['list_cat', 'array_concat']
  ),
  defined(
    'array_to_string(list, separator)',
    'The items joined as text, passing over NULLs.',
    ([list, separator], site) => {
      itemType(list, site);
      const args = [cast(list, listOf(TEXT)), coerce(separator, TEXT, site)];
      if (args[1].kind !== 'constant' || args[1].value === null) site.mismatch('The separator is constant text.');
      const run: Run = (items, between) =>
        items.length > 0 && known(items).length === 0 ? null : known(items).join(between);
      return site.make({type: TEXT, args, compile: () => run, sql: sqlCall('array_to_string')});
    }
  )
];
