import {subtract} from '../types/exact.js';
import {BIGINT, BOOLEAN, isZoned, NULL, type Type} from '../types/type.js';
import {isZone} from '../types/zones.js';
import {type Bound, constant, type Run} from './bound.js';
import {cast, inWorkingUnit} from './cast.js';
import {finder, listOf} from './comparison.js';
import {type Operator, type Site, sqlCall} from './operator.js';
import {coerce, unify} from './unify.js';

function itemType({type}: Bound, site: Site): Type {
  return type.kind === 'list' ? type.item : type.kind === 'null' ? NULL : site.mismatch();
}

const isReadable = (item: Type): boolean =>
  item.kind !== 'duration' && item.kind !== 'unsupported' && !(isZoned(item) && !isZone(item.zone));

export const LISTS: Operator[] = [
  {
    name: 'list',
    aliases: ['list_value'],
    syntax: '[a, b, …]',
    doc: 'A list.',
    arity: [0, Infinity],
    bind(given, site) {
      const items = unify(given, 'mix');
      return listOf(items, items[0]?.type ?? NULL, site);
    }
  },
  {
    name: 'list_contains',
    aliases: ['list_has', 'array_contains'],
    syntax: 'list_contains(list, x)',
    doc: 'Whether the list holds x. NULL items are passed over.',
    arity: [2, 2],
    bind([given, wanted], site) {
      const item = itemType(given, site);
      if (!isReadable(item)) site.mismatch();
      const [, value] = unify([constant(item, null, given.span), wanted], 'mix');
      return site.make({
        type: BOOLEAN,
        args: [cast(given, {kind: 'list', item: value.type}), value, value],
        compile: ([list]) => finder(list, value.type),
        // For a NULL x, DuckDB answers FALSE if all the lists in a batch are empty, and otherwise NULL.
        sql: (list, x, again) => `CASE WHEN ${again} IS NOT NULL THEN list_contains(${list}, ${x}) END`
      });
    }
  },
  {
    name: 'list_extract',
    aliases: ['list_element', 'array_extract'],
    syntax: 'list_extract(list, n)',
    doc: 'An item; also `list[n]`. The first is 1 and the last is -1. NULL past either end.',
    arity: [2, 2],
    bind([list, position], site) {
      if (list.type.kind === 'text') return site.call('substr', list, position, constant(BIGINT, 1));
      const type = itemType(list, site);
      if (!isReadable(type)) site.mismatch();
      const run: Run = (items, n) => (n === 0 ? null : (items.at(Number(n > 0 ? subtract(n, 1) : n)) ?? null));
      const args = [list, coerce(position, BIGINT, site)];
      return inWorkingUnit(site.make({type, args, compile: () => run, sql: sqlCall('list_extract')}));
    }
  },
  {
    name: 'array_length',
    syntax: 'len(list)',
    doc: 'The number of items, NULLs included.',
    arity: [1, 1],
    bind(args, site) {
      itemType(args[0], site);
      return site.make({type: BIGINT, args, compile: () => list => list.length, sql: sqlCall('len')});
    }
  }
];
