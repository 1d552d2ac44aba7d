/** Functions that take text, lists, maps and structs apart, and those on the bits of integers. */
import {textOf} from '../../functions/bound.js';
import {cases, characterList, type Form, type Forms, lambda, named, sharing} from './forms.js';
import {textSql, ticksSql} from './values.js';

const known = (list: string): string => `filter(${list}, ${lambda(x => `${x} IS NOT NULL`)})`;

/** Spark's own takes a regular expression, so the separator must be constant, to be quoted. */
const split: Form = ([text], {args: [, given]}) => {
  const separator = textOf(given);
  if (!separator) return separator === '' ? characterList(text) : undefined;
  return `split(${text}, ${textSql(separator.replace(/[!-/:-@[-`{-~]/g, '\\$&'))}, -1)`;
};

const splitPart: Form = (args, node) => {
  const parts = split(args, node);
  const part = (text: string, n: string): string =>
    cases([
      `${text} IS NOT NULL AND ${n} IS NOT NULL`,
      `coalesce(${cases([`${n} <> 0 AND ${n} BETWEEN -2147483647 AND 2147483647`, `try_element_at(${split([text], node)}, int(${n}))`])}, '')`
    ]);
  return parts && sharing([args[0], args[2]], part);
};

const pad: Form = (args, {op}) =>
  sharing(args, (text, size, fill) =>
    cases([`${fill} <> '' OR ${size} <= length(${text})`, `${op}(${text}, ${size}, ${fill})`])
  );

/** Spark's `array_contains` is unsure of a list that holds a NULL. */
const overlap =
  (test: string): Form =>
  (args, node) =>
    node.args[0].type.kind === 'list' && node.args[0].type.item.kind === 'null'
      ? undefined
      : sharing(args, (a, b) =>
          cases([`${a} IS NOT NULL`, `${test}(${known(b)}, ${lambda(x => `array_contains(${a}, ${x}) IS TRUE`)})`])
        );

const COMPARISONS = ['=', '<>', '<', '<=', '>', '>='];

const quantified =
  (test: string, sign: string, ofNone: string): Form =>
  (args, {args: [{type}]}) =>
    type.kind === 'list'
      ? undefined
      : sharing(args, (x, list) =>
          cases([`${list} IS NULL`, ofNone, `${test}(${list}, ${lambda(item => `${x} ${sign} ${item}`)})`])
        );

const slice: Form = (args, {type}) =>
  sharing(args, (whole, from, to) => {
    const size = `bigint(${type.kind === 'text' ? 'length' : 'array_size'}(${whole}))`;
    const place = (n: string, least: number): string =>
      `int(least(greatest(${cases([`${n} < 0`, `${size} + ${n} + 1`, n])}, ${least}L), ${size} + 1))`;
    const cut = `${type.kind === 'text' ? 'substr' : 'slice'}(${whole}, ${place(from, 1)}, greatest(0, ${place(to, 0)} - ${place(from, 1)} + 1))`;
    return cases([`${from} IS NOT NULL AND ${to} IS NOT NULL`, cut]);
  });

const onLongs =
  (sign: string): Form =>
  ([a, b], {type}) =>
    type.kind === 'int' && type.bits === 64 ? `(${a} ${sign} ${b})` : undefined;

/** Keys that are dates or times are held in Spark's own types, and our constants are not. */
const byKey =
  (read: (map: string, key: string) => string): Form =>
  ([map, key], {args, type}) =>
    ticksSql(key, args[1].type) === key ? ticksSql(read(map, key), type) : undefined;

const extreme: Form = ([list], {op, type}) => (type.kind === 'list' ? undefined : `array_${op.slice(-3)}(${list})`);

export const PARTS: Forms = {
  string_split: split,
  split_part: splitPart,
  strpos: args =>
    `bigint(${sharing(args, (text, part) => cases([`${part} = '' AND ${text} IS NOT NULL`, '1', `instr(${text}, ${part})`]))})`,
  concat_ws: named('concat_ws'),
  lpad: pad,
  rpad: pad,
  strlen: ([text]) => `bigint(octet_length(${text}))`,
  ascii: ([text]) => `bigint(ascii(${text}))`,
  levenshtein: ([a, b]) => `bigint(levenshtein(${a}, ${b}))`,
  list_has_any: overlap('exists'),
  list_has_all: overlap('forall'),
  ...Object.fromEntries(COMPARISONS.map(sign => [`any ${sign}`, quantified('exists', sign, 'FALSE')])),
  ...Object.fromEntries(COMPARISONS.map(sign => [`all ${sign}`, quantified('forall', sign, 'TRUE')])),
  list_slice: slice,
  list_min: extreme,
  list_max: extreme,
  list_count: ([list]) => `bigint(array_size(${known(list)}))`,
  array_to_string: ([list, separator]) =>
    sharing([list], x =>
      cases([`array_size(${x}) = 0 OR array_size(${known(x)}) > 0`, `array_join(${x}, ${separator})`])
    ),
  struct_extract: ([struct, name], {type}) => ticksSql(`${struct}[${name}]`, type),
  map_extract_value: byKey((map, key) => `try_element_at(${map}, ${key})`),
  map_contains: byKey((map, key) => `map_contains_key(${map}, ${key})`),
  map_keys: ([map], {type}) => ticksSql(`map_keys(${map})`, type),
  map_values: ([map], {type}) => ticksSql(`map_values(${map})`, type),
  cardinality: args => sharing(args, map => cases([`${map} IS NOT NULL`, `bigint(cardinality(${map}))`])),
  '&': onLongs('&'),
  '|': onLongs('|'),
  xor: onLongs('^')
};
