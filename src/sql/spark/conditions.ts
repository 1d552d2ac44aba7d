import {type Bound, type BoundCall, isCall} from '../../functions/bound.js';
import type {Value} from '../../types/type.js';
import {cases, type Form, type Forms, lambda, named, sharing, unbracketed} from './forms.js';
import {momentSql, nameSql} from './values.js';

const valuesOf = (node: Bound): Value[] =>
  node.kind !== 'constant' ? [] : Array.isArray(node.value) ? node.value : [node.value];

/** A date or timestamp column against constants, in Spark's own types, so that the test reaches the scan. */
function asHeld({args}: BoundCall): string[] | undefined {
  const {type} = args[0];
  if (type.kind !== 'date' && type.kind !== 'timestamp') return undefined;
  if (type.kind === 'timestamp' && type.unit !== 'us') return undefined;
  const texts = args.map(arg => {
    if (arg.kind === 'column') return nameSql(arg);
    if (arg.kind !== 'constant') return undefined;
    const items = valuesOf(arg).map(value => momentSql(value, type));
    if (items.includes(undefined)) return undefined;
    return arg.type.kind === 'list' ? `array(${items.join(', ')})` : items[0];
  });
  return texts.includes(undefined) ? undefined : (texts as string[]);
}

function isFloatColumn(node: Bound): boolean {
  return node.type.kind === 'float' && (isCall(node, 'cast') ? isFloatColumn(node.args[0]) : node.kind === 'column');
}

/**
 * Scans skip rows by statistics that leave NaN out and dictionaries that tell -0 from 0. So the answer for NaN is
 * spelled out, and a comparison with zero or NaN is kept from the scan.
 */
function onFloatColumn(node: BoundCall, args: string[], at: number, test: (args: string[]) => string): string {
  const values = node.args.flatMap(valuesOf);
  if (values.some(value => !value)) return test(args.with(at, `(${args[at]} + 0Y)`));
  const row = node.args.map(arg => (arg.kind === 'constant' ? arg.value : Number.NaN));
  const keepsNan = node.compile(node.args)(...row);
  return `(${unbracketed(test(args))} ${keepsNan ? 'OR' : 'AND NOT'} isnan(${args[at]}))`;
}

function comparison(test: (args: string[]) => string): Form {
  return (args, node) => {
    const at = node.args.findIndex(isFloatColumn);
    if (at >= 0 && node.args.every((arg, i) => i === at || arg.kind === 'constant'))
      return onFloatColumn(node, args, at, test);
    return test(asHeld(node) ?? args);
  };
}

/** Spark puts a list's NULL items first, and we put them last. */
const nullsLast = (list: string): string =>
  `transform(${list}, ${lambda(x => `named_struct('missing', ${x} IS NULL, 'item', ${x})`)})`;

const ordering =
  (form: Form): Form =>
  (args, node) => {
    const {type} = node.args[0];
    if (type.kind !== 'list') return form(args, node);
    return type.item.kind === 'list' || node.type.kind === 'list' ? undefined : form(args.map(nullsLast), node);
  };

const infix = (sign: string): Form => comparison(([a, b]) => `(${a} ${sign} ${b})`);
const postfix =
  (words: string): Form =>
  ([x]) =>
    `(${x} ${words})`;
const several =
  (name: string): Form =>
  (args, node) =>
    args.length === 1 ? args[0] : named(name)(args, node);

export const CONDITIONS: Forms = {
  '=': infix('='),
  '<>': infix('<>'),
  ...Object.fromEntries(['<', '<=', '>', '>='].map(sign => [sign, ordering(infix(sign))])),
  'is distinct from': infix('IS DISTINCT FROM'),
  between: ordering(comparison(([value, low, high]) => sharing([value], x => `(${x} >= ${low} AND ${x} <= ${high})`))),
  in: comparison(([x, list]) =>
    list === 'array()' || list.startsWith('CAST(') ? `(${x} <> ${x})` : `(${x} IN ${list.slice('array'.length)})`
  ),
  and: args => `(${args.map(term => (term.includes(' OR ') ? term : unbracketed(term))).join(' AND ')})`,
  or: args => `(${args.map(unbracketed).join(' OR ')})`,
  not: ([x]) => `(NOT ${x})`,
  'is null': ([x], {args: [arg]}) => `(${arg.kind === 'column' ? nameSql(arg) : x} IS NULL)`,
  'is true': postfix('IS TRUE'),
  'is false': postfix('IS FALSE'),
  case: cases,
  coalesce: named('coalesce'),
  nullif: ([equal, x]) => cases([equal, 'NULL', x]),
  least: ordering(several('least')),
  greatest: ordering(several('greatest')),
  list: named('array'),
  array_length: ([list]) => `bigint(array_size(${list}))`,
  list_extract: ([list, position]) =>
    sharing([position], n =>
      cases([`${n} <> 0 AND ${n} BETWEEN -2147483647 AND 2147483647`, `try_element_at(${list}, int(${n}))`])
    ),
  list_contains: (args, node) =>
    node.args[1].type.kind === 'null'
      ? 'CAST(NULL AS BOOLEAN)'
      : sharing(args.slice(0, 2), (list, x) =>
          cases([`${list} IS NOT NULL AND ${x} IS NOT NULL`, `(array_contains(${list}, ${x}) IS TRUE)`])
        )
};
