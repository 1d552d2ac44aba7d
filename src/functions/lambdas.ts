/** `list_filter` and `list_transform`, which apply an expression to each item of a list. */
import {WhereError} from '../predicate/diagnostics.js';
import {type Type, typeName, type Value} from '../types/type.js';
import {argsOf, type Bound, type BoundCall, isCall, isSpatialCall, type Run, walk} from './bound.js';
import {itemType} from './lists.js';
import {isReadable} from './nested.js';
import type {Operator, Site} from './operator.js';
import {defined} from './scalar.js';
import {asCondition} from './unify.js';

/** What a lambda's parameter is bound to. `depth` tells apart the SQL names of those that are nested. */
export function itemOf(list: Bound, depth: number, site: Site): BoundCall {
  const type = itemType(list, site);
  if (!isReadable(type)) site.mismatch();
  return {kind: 'call', op: 'item', type, args: [], compile: () => () => null, sql: () => `wheredeck_${depth}`};
}

/**
 * Each part of the body that does not read the item becomes an argument of the call. So columns, parameters and
 * aggregates in it are found, planned and printed like any others.
 */
function bindEach(
  name: string,
  [list, item, body]: Bound[],
  type: Type,
  gather: (items: Value[], results: Value[]) => Value,
  site: Site
): Bound {
  const readsItem = (node: Bound): boolean => node === item || argsOf(node).some(readsItem);
  const outer: Bound[] = [];
  const collect = (node: Bound): void => void (readsItem(node) ? argsOf(node).forEach(collect) : outer.push(node));
  collect(body);
  const unfit = [...walk(body)].find(
    node => ((node.kind === 'call' && node.reduces) || isSpatialCall(node)) && readsItem(node)
  );
  if (unfit)
    throw new WhereError('unsupported', "A spatial function or an aggregate cannot read a lambda's item.", unfit.span);

  /** Goes through the body with a meaning for the item, the arguments and the calls between. */
  function over<Result>(
    ofItem: Result,
    ofOuter: (index: number) => Result,
    ofCall: (call: BoundCall, args: Result[]) => Result
  ): Result {
    const visit = (node: Bound): Result =>
      node === item
        ? ofItem
        : readsItem(node)
          ? ofCall(node as BoundCall, argsOf(node).map(visit))
          : ofOuter(outer.indexOf(node));
    return visit(body);
  }

  function compile(args: readonly Bound[]): Run {
    type Step = (item: Value, others: Value[]) => Value;
    const step = over<Step>(
      value => value,
      index => (_, others) => others[index],
      (call, steps) => {
        const run = call.compile(call.args.map(arg => (outer.includes(arg) ? args[1 + outer.indexOf(arg)] : arg)));
        return (value, others) => {
          const values = steps.map(each => each(value, others));
          return !call.seesNulls && values.includes(null) ? null : run(...values);
        };
      }
    );
    return (items: Value[] | null, ...others) =>
      items &&
      gather(
        items,
        items.map(value => step(value, others))
      );
  }

  const variable = (item as BoundCall).sql();
  const sql = (items: string, ...texts: string[]): string => {
    const call = ({op, sql, fails}: BoundCall, args: string[]): string =>
      op === 'list' ? sql(...args) : `${fails ? 'TRY' : ''}(${sql(...args)})`;
    return `${name}(${items}, lambda ${variable}: ${over(variable, index => texts[index], call)})`;
  };
  // The operator's name tells one body from another. It goes into generated code, so it holds only safe characters.
  const shape = over('x', String, ({op, type}, args) => `${encodeURIComponent(`${op}:${typeName(type)}`)}(${args})`);
  return site.make({type, args: [list, ...outer], seesNulls: true, compile, sql}, `${name} ${shape}`);
}

function lambdaFunction(syntax: string, doc: string, aliases: string[], bind: Operator['bind']): Operator {
  const operator = defined(
    syntax,
    doc,
    (args, site) => (args.length === 3 && isCall(args[1], 'item') ? bind(args, site) : site.mismatch()),
    aliases
  );
  return {...operator, arity: [2, 3]};
}

/** The binder gives these the list, the item and the body. */
export const LAMBDAS: Operator[] = [
  lambdaFunction(
    'list_filter(list, lambda x: test)',
    'The items that pass; also with `x -> test`.',
    ['array_filter', 'filter'],
    ([list, item, body], site) =>
      bindEach(
        'list_filter',
        [list, item, asCondition(body)],
        list.type,
        (items, kept) => items.filter((_, i) => kept[i]),
        site
      )
  ),
  lambdaFunction(
    'list_transform(list, lambda x: value)',
    'The value for each item.',
    ['array_transform', 'list_apply'],
    (args, site) => bindEach('list_transform', args, {kind: 'list', item: args[2].type}, (_, results) => results, site)
  )
];
