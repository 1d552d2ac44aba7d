/** Functions and methods of Postgres, PostGIS, Spark and pandas, each with our spelling of the same thing. */
import {OPERATORS} from '../functions/catalog.js';
import {type Span, WhereError} from '../predicate/diagnostics.js';
import type {Expr} from '../predicate/expr.js';

/** Keys hold names, and `$1` stands for the first argument. `$*` stands for them all. */
function table(entries: Record<string, string>): ReadonlyMap<string, string> {
  return new Map(Object.entries(entries).flatMap(([names, sql]) => names.split(' ').map(name => [name, sql] as const)));
}

const RELATIONS = 'intersects within touches crosses overlaps disjoint covers'.split(' ');

const FUNCTIONS = table({
  'nvl fillna': 'coalesce($*)',
  'iif iff': 'if($*)',
  'isna isnull': '$1 IS NULL',
  'notna notnull isnotnull': '$1 IS NOT NULL',
  isin: '$1 IN $2',
  between: '$1 BETWEEN $2 AND $3',
  'startswith str.startswith': 'starts_with($1, $2)',
  'endswith str.endswith': 'ends_with($1, $2)',
  includes: 'contains($1, $2)',
  'str.contains regexp_like regexp_contains rlike': 'regexp_matches($*)',
  'str.match': "regexp_matches($1, '^(?:' || $2 || ')')",
  'str.fullmatch': 'regexp_full_match($1, $2)',
  'tolower tolowercase str.lower': 'lower($1)',
  'toupper touppercase str.upper': 'upper($1)',
  'btrim strip str.strip': 'trim($*)',
  'lstrip str.lstrip': 'ltrim($*)',
  'rstrip str.rstrip': 'rtrim($*)',
  'str.len size': 'length($1)',
  'str.replace': 'replace($1, $2, $3)',
  'str.split': 'string_split($1, $2)',
  'str.isdigit': String.raw`regexp_full_match($1, '\d+')`,
  'charindex locate': 'strpos($2, $1)',
  regexp_substr: 'regexp_extract($1, $2)',
  unaccent: 'strip_accents($1)',
  editdistance: 'levenshtein($1, $2)',
  'dt.strftime': 'strftime($1, $2)',
  'dt.day_name': 'dayname($1)',
  'dt.month_name': 'monthname($1)',
  'dt.tz_convert': '($1 AT TIME ZONE $2)',
  'dt.total_seconds total_seconds unix_timestamp': 'epoch($1)',
  'from_unixtime timestamp_seconds': 'to_timestamp($1)',
  to_date: 'date($1)',
  to_datetime: 'CAST($1 AS TIMESTAMP)',
  'getdate sysdate': 'now()',
  curdate: 'today()',
  get_json_object: 'json_extract_string($1, $2)',
  arrays_overlap: 'list_has_any($1, $2)',
  'approx_quantile percentile percentile_approx': 'quantile_cont($1, $2)',
  std: 'stddev($1)',
  clip: 'CASE WHEN $1 < $2 THEN $2 WHEN $1 > $3 THEN $3 ELSE $1 END',
  ...Object.fromEntries(RELATIONS.map(name => [name, `ST_${name[0].toUpperCase()}${name.slice(1)}($1, $2)`])),
  distance: 'ST_Distance($1, $2)',
  buffer: 'ST_Buffer($1, $2)',
  st_distancesphere: 'ST_Distance_Sphere($1, $2)',
  st_distancespheroid: 'ST_Distance_Spheroid($1, $2)',
  st_lengthspheroid: 'ST_Length_Spheroid($1)',
  'st_geogfromtext st_geographyfromtext': 'ST_GeomFromText($1)::GEOGRAPHY',
  'st_geomfromewkt st_geometryfromtext': 'ST_GeomFromText($*)',
  geometrytype: 'ST_GeometryType($1)',
  'geo_to_h3 latlng_to_cell': 'h3_latlng_to_cell_string($1, $2, $3)'
});

/** As methods these are pandas', whose names SQL gives another meaning. */
const METHODS = table({quantile: 'quantile_cont($1, $2)'});

/** Those that stand between two values, as in `name contains 'x'`. */
const WORDS = table({
  'contains includes': 'contains($1, $2)',
  'startswith starts_with': 'starts_with($1, $2)',
  'endswith ends_with': 'ends_with($1, $2)',
  'regexp rlike matches': 'regexp_matches($1, $2)',
  isin: '$1 IN $2',
  mod: 'mod($1, $2)',
  div: '($1 // $2)',
  'intersects within': 'ST_$0($1, $2)'
});

/** What pandas and GeoPandas write after a dot. */
const ATTRIBUTES = table({
  'year month day hour minute second quarter dayofyear date': '$0($1)',
  'dayofweek weekday day_of_week': '(isodow($1) - 1)',
  'x y area centroid': 'ST_$0($1)',
  is_empty: 'ST_IsEmpty($1)',
  is_valid: 'ST_IsValid($1)'
});

function filled(sql: string, name: string, args: readonly string[]): string {
  const own = sql.startsWith('ST_') ? name[0].toUpperCase() + name.slice(1) : name;
  return sql.replace(/\$([\d*])/g, (_, at) => (at === '*' ? args.join(', ') : at === '0' ? own : args[at - 1]));
}

const textOf = ({span}: Expr, clause: string): string => clause.slice(span?.start, span?.end);

/** The text of each argument. One that is not a name, a value or a call is bracketed if `sql` has it beside an operator. */
function textsOf(args: readonly Expr[], sql: string, clause: string): string[] {
  const isCall = /^\w+\([$*\d, ]*\)$/.test(sql.replace('$0', 'f'));
  return args.map(arg => {
    const text = textOf(arg, clause);
    const isOperation = arg.node.kind === 'call' && !/^(\w+|row)$/.test(arg.node.op.replace(/^(and|or|not|in)$/, ' '));
    return isOperation && !isCall ? `(${text})` : text;
  });
}

function spelled(sql: string, name: string, args: readonly Expr[], clause: string): string | undefined {
  const count = Math.max(0, ...Array.from(sql.matchAll(/\$(\d)/g), ([, at]) => Number(at)));
  // Python's `case=False` reads as a comparison, and has no spelling here.
  const hasKeyword = args.slice(1).some(({node}) => node.kind === 'call' && node.op === '=');
  if (hasKeyword || (args.length !== count && !sql.includes('$*'))) return undefined;
  return filled(sql, name, textsOf(args, sql, clause));
}

const isGeography = ({node}: Expr): boolean => node.kind === 'cast' && node.type.startsWith('GEOGRAPHY');

/** PostGIS measures in metres on `::geography`. */
function rejectGeography(name: string, args: readonly Expr[], clause: string, span: Span): void {
  const measure = /^st_(distance|dwithin|area|length|perimeter)$/.test(name) && OPERATORS.get(`${name}_spheroid`);
  if (!measure || !args.some(isGeography)) return;
  const bare = args.map(arg => textOf(isGeography(arg) && arg.node.kind === 'cast' ? arg.node.arg : arg, clause));
  const sql = `${measure.syntax.split('(')[0]}(${bare.join(', ')})`;
  throw new WhereError('habit', 'Metres need no cast to GEOGRAPHY, but a function of their own.', span, sql);
}

/** Throws if the call is one that only another language has. `name` is in lower case. */
export function rejectForeignCall(
  name: string,
  args: readonly Expr[],
  isMethod: boolean,
  clause: string,
  span: Span
): void {
  rejectGeography(name, args, clause, span);
  const sql = (isMethod && METHODS.get(name)) || FUNCTIONS.get(name);
  if (!sql && !name.includes('.')) return;
  const example =
    name === 'isin'
      ? 'x IN (1, 2)'
      : sql && filled(sql, name, ['x', 'a', 'b'].slice(0, args.length).concat(sql.includes('$*') ? [] : ['a', 'b']));
  const message = `A clause has no ${isMethod ? 'method .' : 'function '}${name}().${example ? ` Write ${example}.` : ''}`;
  throw new WhereError('habit', message, span, sql && spelled(sql, name, args, clause));
}

export const isWordOperator = (word: string): boolean => WORDS.has(word);

export function wordOperatorError(
  word: string,
  sides: readonly Expr[],
  isNegated: boolean,
  clause: string,
  span: Span
): WhereError {
  const name = word.toLowerCase();
  const sql = spelled(WORDS.get(name) as string, name, sides, clause);
  return new WhereError('habit', `${word} is not an operator in SQL.`, span, sql && (isNegated ? `NOT ${sql}` : sql));
}

/** Our spelling of `subject.dt.year` or `subject.area`, given the words after the subject. */
export function attributeSpelling(subject: string, words: readonly string[]): string | undefined {
  const name = words.join('.').replace(/^dt\./, '');
  const sql = ATTRIBUTES.get(name);
  return sql && filled(sql, name, [subject]);
}
