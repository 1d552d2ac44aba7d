import {WhereError} from '../predicate/diagnostics.js';
import {quoteText} from '../predicate/quoting.js';
import {subtract} from '../types/exact.js';
import {BIGINT, BOOLEAN, NULL, type Type} from '../types/type.js';
import {type Bound, constant, type Run, textOf} from './bound.js';
import {cast, inWorkingUnit} from './cast.js';
import {finder, listOf} from './comparison.js';
import {isMap, isReadable} from './nested.js';
import {type Operator, type Site, sqlCall} from './operator.js';
import {coerce, unify} from './unify.js';

export function itemType({type}: Bound, site: Site): Type {
  return type.kind === 'list' && !type.isMap ? type.item : type.kind === 'null' ? NULL : site.mismatch();
}

export const LISTS: Operator[] = [
  {
    name: 'list',
    aliases: ['list_value', 'list_pack'],
    syntax: '[a, b, …]',
    doc: 'A list; also `ARRAY[a, b]`.',
    arity: [0, Infinity],
    bind(given, site) {
      const items = unify(given, 'mix');
      return listOf(items, items[0]?.type ?? NULL, site);
    }
  },
  {
    name: 'list_contains',
    aliases: ['list_has', 'array_contains', 'array_has'],
    syntax: 'list_contains(list, x)',
    doc: 'Whether the list holds x. NULL items are passed over.',
    arity: [2, 2],
    bind([given, wanted], site) {
      if (isMap(given.type)) return site.call('map_contains', given, wanted);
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
      if (isMap(list.type) || list.type.kind === 'struct') return site.call('struct_extract', list, position);
      if (list.type.kind === 'text' && position.type.kind === 'text') {
        const span = list.span && position.span && site.span && {start: list.span.end, end: site.span.end};
        const key = textOf(position);
        throw new WhereError(
          'type',
          'This is text. If it holds JSON, ->> reads a key.',
          span,
          key && ` ->> ${quoteText(key)}`
        );
      }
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
    arity: [1, 2],
    bind([list, dimension], site) {
      if (dimension && (dimension.kind !== 'constant' || dimension.value !== 1)) site.mismatch();
      itemType(list, site);
      const args = [list];
      return site.make({type: BIGINT, args, compile: () => list => list.length, sql: sqlCall('len')});
    }
  }
];
