import type {IToken} from 'chevrotain';
import {AGGREGATE_NAMES, FUNCTIONS} from '../functions/catalog.js';
import {TYPE_NAMES} from '../functions/sql-types.js';
import type {Span} from '../predicate/diagnostics.js';
import {LIMITS} from '../predicate/limits.js';
import {nameText, quoteText} from '../predicate/quoting.js';
import {type Field, typeName} from '../types/type.js';
import * as T from './tokens.js';

export interface Completion {
  /** What to put in place of the span. */
  text: string;
  kind: 'column' | 'function' | 'keyword' | 'parameter' | 'type' | 'value';
  /** A column's type, or how a function is called. */
  detail?: string;
}

export interface CompletionContext {
  fields: readonly Field[];
  params?: readonly string[];
  /** The categories of a text column, offered after `=` and IN. Those that do not hold `typed` may be left out. */
  valuesOf?(column: string, typed: string): Iterable<string>;
}

/** A completion, and the plain word that what has been typed is matched against. */
type Candidate = [word: string, completion: Completion];

const K = T.Keyword;
const is = T.isOneOf;
const nameOf = (token: IToken): string => (is(token, T.QuotedName) ? T.unquote(token) : token.image);
const named = (fields: readonly Field[], token?: IToken): Field | undefined =>
  token && is(token, T.Name, T.QuotedName)
    ? fields.find(field => field.name.toLowerCase() === nameOf(token).toLowerCase())
    : undefined;

const keywords = (list: string, kind: Completion['kind'] = 'keyword'): Candidate[] =>
  list.split(',').map(text => [text, {text, kind}]);
const columns = (fields: readonly Field[]): Candidate[] =>
  fields.map(({name, type}) => [name, {text: nameText(name), kind: 'column', detail: typeName(type)}]);

function endsOperand(tokens: readonly IToken[]): boolean {
  const last = tokens[tokens.length - 1];
  const introduces = is(last, K.CASE, K.WHEN, K.THEN, K.ELSE, K.FROM, K.WHERE, K.ESCAPE, K.INTERVAL);
  return (
    !introduces &&
    is(last, T.Name, T.QuotedName, T.Text, T.Numeral, T.Parameter, T.Close, T.CloseList, K.NULL, K.TRUE, K.FALSE)
  );
}

function endsAggregate(tokens: readonly IToken[]): boolean {
  let [at, depth] = [tokens.length, 0];
  do depth += Number(is(tokens[--at], T.Close)) - Number(is(tokens[at], T.Open));
  while (depth > 0 && at > 0);
  return is(tokens[at], T.Open) && AGGREGATE_NAMES.has(tokens[at - 1]?.image.toLowerCase());
}

/** The fields of the struct that the tokens end with, dot included. */
function fieldsAfterDot(tokens: readonly IToken[], fields: readonly Field[]): readonly Field[] {
  const end = tokens.length - 1;
  if (!is(tokens[end], T.Dot)) return fields;
  const isItem = is(tokens[end - 1], T.CloseList);
  const name = (isItem ? tokens.findLastIndex(token => is(token, T.OpenList)) : end) - 1;
  const outer = named(fieldsAfterDot(tokens.slice(0, Math.max(name, 0)), fields), tokens[name])?.type;
  const type = isItem && outer?.kind === 'list' ? outer.item : outer;
  return type?.kind === 'struct' ? type.fields : [];
}

/** The categories of the column in `name = `, or in `name IN ('a', `. */
function categories(tokens: readonly IToken[], typed: string, {fields, valuesOf}: CompletionContext): Candidate[] {
  const at = tokens.findLastIndex(token => !is(token, T.Text, T.Comma, T.Open));
  if (!is(tokens[at], T.Operator, K.IN, K.LIKE, K.ILIKE)) return [];
  const field = named(fields, tokens[at - (is(tokens[at - 1], K.NOT) ? 2 : 1)]);
  const values = field?.type.kind === 'text' ? (valuesOf?.(field.name, typed) ?? []) : [];
  return Array.from(values, value => [value, {text: quoteText(value), kind: 'value'}]);
}

/** What has been typed of a word, without its opening mark, and with doubled quotes made single. */
function typedIn(token?: IToken): string {
  const [, mark, text] = /^(['"`$:]?)(.*)$/s.exec(token?.image ?? '') as string[];
  return /['"`]/.test(mark) ? text.replaceAll(mark + mark, mark) : text;
}

/**
 * Where the word or quoted text that starts at `start` ends, which may be past the position. A quote further on
 * closes it only if that does not look like the opening of other text, as it is in `a = 'x AND b = 'y'`.
 */
function endOfWord(clause: string, start: number, position: number): number {
  const {tokens} = T.tokenize(clause.slice(start));
  const end = Math.max(position, start + tokens[0].image.length);
  if (!is(tokens[0], T.Text, T.QuotedName, T.Unclosed)) return end;
  const rest = clause.slice(position, end - 1);
  const opens = /[\s=<>(,|[]$/.test(rest) || /^[\p{L}\p{N}_]/u.test(clause.slice(end, end + 2));
  const isBalanced = !is(tokens.at(-1), T.Unclosed);
  if (!is(tokens[0], T.Unclosed) && !opens && (isBalanced || !/\s/.test(rest)) && !/\s--/.test(rest)) return end;
  return position + (/^[\p{L}\p{M}\p{N}_]*/u.exec(clause.slice(position)) as string[])[0].length;
}

function candidates(tokens: readonly IToken[], typing: IToken | undefined, context: CompletionContext): Candidate[] {
  const [before, last] = [tokens[tokens.length - 2], tokens[tokens.length - 1]];
  const mark = typing?.image[0];
  const params = (context.params ?? []).map((name): Candidate => [name, {text: `$${name}`, kind: 'parameter'}]);
  if (mark === "'") return categories(tokens, typedIn(typing), context);
  if (mark === '$' || mark === ':') return params;
  if (is(last, T.Dot) || mark === '"' || mark === '`')
    return columns(fieldsAfterDot(tokens.slice(-LIMITS.depth), context.fields));
  if (is(last, T.DoubleColon, K.AS)) return keywords(TYPE_NAMES.join(), 'type');
  if (is(last, K.IS)) return keywords('NULL,NOT NULL,TRUE,FALSE,DISTINCT FROM');
  if (is(last, K.NOT) && is(before, K.IS)) return keywords('NULL,TRUE,FALSE,DISTINCT FROM');
  if (is(last, K.NOT) && endsOperand(tokens.slice(0, -1))) return keywords('IN,BETWEEN,LIKE,ILIKE,SIMILAR TO');
  if (endsOperand(tokens)) {
    if (endsAggregate(tokens)) return keywords('OVER ()');
    const inCase = tokens.filter(token => is(token, K.CASE)).length > tokens.filter(token => is(token, K.END)).length;
    return keywords(
      `AND,OR,IN,BETWEEN,LIKE,ILIKE,SIMILAR TO,IS NULL,IS NOT NULL,NOT,AT TIME ZONE${inCase ? ',THEN,WHEN,ELSE,END' : ''}`
    );
  }
  return [
    ...categories(tokens, typedIn(typing), context),
    ...columns(context.fields),
    ...params,
    ...FUNCTIONS.map(
      ({name, syntax}): Candidate => [name, {text: syntax.slice(0, name.length + 1), kind: 'function', detail: syntax}]
    ),
    ...keywords('NOT,CASE,CAST,ANY,ALL,current_date,DATE,TIMESTAMP,INTERVAL,TRUE,FALSE,NULL')
  ];
}

/** What may come at `position` of a clause that need not be finished or valid, best first. */
export function complete(
  clause: string,
  position: number,
  context: CompletionContext
): {span: Span; options: Completion[]} {
  if (clause.length > LIMITS.length) return {span: {start: position, end: position}, options: []};
  const {tokens, comments} = T.tokenize(clause.slice(0, position));
  const touches = (token?: IToken): boolean => token !== undefined && T.spanOf(token).end === position;
  const last = tokens[tokens.length - 1];
  const typing =
    touches(last) && (is(last, T.Unclosed, T.Parameter) || /^[\p{L}_$]/u.test(last.image)) ? tokens.pop() : undefined;
  const start = typing?.startOffset ?? position;
  if (touches(comments[comments.length - 1]) || typing?.image.startsWith('/*'))
    return {span: {start, end: position}, options: []};
  const end = typing ? endOfWord(clause, start, position) : position;
  const typed = typedIn(typing).toLowerCase();
  const matches = candidates(tokens, typing, context)
    .map(([word, completion]) => ({at: word.toLowerCase().indexOf(typed), completion}))
    .filter(({at, completion}) => at === 0 || (at > 0 && completion.kind !== 'keyword'));
  matches.sort((a, b) => Math.sign(a.at) - Math.sign(b.at));
  return {span: {start, end}, options: matches.map(match => match.completion)};
}
