/** Order comparisons on values that do not have their type's usual order: see `Ordering` in types/type.ts. */
import {closest, WhereError} from '../predicate/diagnostics.js';
import {nameText, quoteText} from '../predicate/quoting.js';
import {same} from '../types/same.js';
import {toText} from '../types/to-text.js';
import {hasOwnOrder, INTEGER, type Type, type Value, withUsualOrder} from '../types/type.js';
import {type Bound, type Constant, constant, literal, type Variant, walk} from './bound.js';
import {cast} from './cast.js';
import {membership} from './comparison.js';
import {resultsOf} from './logic.js';
import {type Site, sqlCall} from './operator.js';
import {unify} from './unify.js';

const LISTED = 12;
const AS_TEXT = 'To compare by the alphabet, cast it to VARCHAR.';

const isOrdered = (node: Bound): boolean => node.type.categories !== undefined;
const isNull = (node: Bound): boolean => node.kind === 'constant' && node.value === null;

function columnName(node: Bound): string {
  const column = [...walk(node)].find(part => part.kind === 'column' && hasOwnOrder(part.type));
  return column?.kind === 'column' ? column.path.map(nameText).join('.') : 'this value';
}

/** The categories as values of the type, in order. */
function valuesOf(type: Type): readonly Value[] {
  const {categories = []} = type;
  if (type.kind === 'text') return categories;
  return categories.map(label => (cast(literal({kind: 'text'}, label), withUsualOrder(type)) as Constant).value);
}

/** Where a constant stands among the categories of `ordered`, from 0. It is -1 for any other value. */
function positionOf(node: Constant, ordered: Bound, site: Site): number {
  const {type} = ordered;
  const [, wanted] = unify([ordered, node], 'order') as Constant[];
  const position = valuesOf(type).findIndex(
    value => (cast(constant(type, value), wanted.type) as Constant).value === wanted.value
  );
  if (position >= 0) site.namesCategory(type.categories?.[position] as string);
  return position;
}

function notACategory({value, type, span}: Constant, ordered: Bound): WhereError {
  const {categories = [], kind} = ordered.type;
  const spell = kind === 'text' ? quoteText : String;
  const text = toText(value, type);
  const listed = categories.slice(0, LISTED).map(spell).join(' < ') + (categories.length > LISTED ? ' < …' : '');
  const near = kind === 'text' ? closest(text, categories) : undefined;
  const message = `${spell(text)} is not one of the ordered categories of ${columnName(ordered)}: ${listed || 'none'}.`;
  return new WhereError('literal', message, span, near && quoteText(near));
}

/** The position of each row's category, from 1. */
function rank(node: Bound, labels: Constant, site: Site): Bound {
  const ranks = new Map((labels.value as Value[]).map((value, i) => [value, i + 1]));
  const compile = () => (_: Value, x: Value) => ranks.get(x) ?? null;
  return site.make({type: INTEGER, args: [labels, node], compile, sql: sqlCall('list_position')}, 'list_position');
}

/** Says why one of these values has no order, if that is so. */
export function whyUnordered(args: readonly Bound[]): string | undefined {
  const node = args.find(arg => arg.type.unordered);
  return node && `${columnName(node)} cannot be put in order: ${node.type.unordered}`;
}

/** Binds `<`, BETWEEN, `least` and the like. Undefined if every argument has its type's usual order. */
export function bindInOwnOrder(op: string, args: readonly Bound[], site: Site): Bound | undefined {
  const refusal = whyUnordered(args);
  if (refusal) throw new WhereError('type', refusal, site.span);
  const ordered = args.find(isOrdered);
  if (!ordered) return undefined;
  const values = valuesOf(ordered.type);
  const item = withUsualOrder(ordered.type);
  const labels = constant({kind: 'list', item}, values);
  const ranks = args.map(arg => {
    if (isNull(arg)) return constant(INTEGER, null);
    if (arg.kind === 'constant') {
      const position = positionOf(arg, ordered, site);
      if (position < 0) throw notACategory(arg, ordered);
      return constant(INTEGER, position + 1);
    }
    if (same(ordered.type.categories ?? [], arg.type.categories)) return rank(arg, labels, site);
    const message = `${columnName(ordered)} has ordered categories, and this does not have the same ones. ${AS_TEXT}`;
    throw new WhereError('type', message, arg.span);
  });
  const byRank = site.call(op, ...ranks);
  if (byRank.type.kind !== 'boolean') return {...site.call('list_extract', labels, byRank), type: ordered.type};
  if (args.some(arg => arg !== ordered && (arg.kind !== 'constant' || isNull(arg)))) return byRank;
  // Against constants, it is a list of the categories that pass. An engine can test that in its scan.
  const {compile, args: operands} = byRank as Variant;
  const test = compile(operands);
  const passing = values.filter((_, i) => test(...ranks.map(node => (node.kind === 'constant' ? node.value : i + 1))));
  const params = args.flatMap(arg => (arg.kind === 'constant' && arg.params) || []);
  return membership([ordered, ...passing.map((value): Bound => ({kind: 'constant', type: item, value, params}))], site);
}

/** The type of a call. It keeps its arguments' own order only if it chooses one of them, as `coalesce` does. */
export function resultType(op: string, {type, args}: Variant, site: Site): Type {
  if (!args.some(arg => hasOwnOrder(arg.type))) return type;
  const results = resultsOf(op, args).filter(node => !isNull(node));
  const first = results.find(node => node.type.unordered) ?? results.find(isOrdered);
  if (!first) return withUsualOrder(type);
  const fits = (node: Bound): boolean =>
    node.kind === 'constant'
      ? positionOf(node, first, site) >= 0
      : same(first.type.categories ?? [], node.type.categories);
  if (first.type.unordered || results.every(fits)) return first.type;
  return {...withUsualOrder(type), unordered: `its categories are mixed with other values here. ${AS_TEXT}`};
}
