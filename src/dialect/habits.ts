/** Spellings from pandas, JavaScript and word processors, each answered with the SQL for it. */
import type {IToken, TokenType} from 'chevrotain';
import {AGGREGATE_NAMES} from '../functions/catalog.js';
import type {Span} from '../predicate/diagnostics.js';
import {WhereError} from '../predicate/diagnostics.js';
import type {Expr} from '../predicate/expr.js';
import {
  Close,
  CloseList,
  Foreign,
  isOneOf,
  Keyword,
  Name,
  Numeral,
  Open,
  OpenList,
  Parameter,
  QuotedName,
  spanOf,
  Text,
  tokenize,
  Unclosed
} from './tokens.js';

const SQL_FOR = new Map(
  Object.entries({
    '&': 'AND',
    '&&': 'AND',
    '|': 'OR',
    '!': 'NOT',
    '~': 'NOT',
    '===': '=',
    '=~': '~',
    '!==': '<>',
    '=>': '>=',
    '=<': '<=',
    '≥': '>=',
    '≤': '<=',
    '≠': '<>',
    '−': '-',
    '–': '-'
  })
);

function foreignError(token: IToken, clause: string): WhereError {
  const span = spanOf(token);
  const {image} = token;
  const sql = SQL_FOR.get(image);
  if (sql) {
    const gap = (at: number): string => (/\w/.test(sql) && /\S/.test(clause[at] ?? ' ') ? ' ' : '');
    const spaced = gap(span.start - 1) + sql + gap(span.end);
    return new WhereError('habit', `${image} is written ${sql} in SQL.`, span, spaced);
  }
  if ('‘’“”„'.includes(image)) {
    const inside = /^([^‘’“”'"]*)[‘’“”'"]/.exec(clause.slice(span.end));
    const whole = {start: span.start, end: span.end + (inside?.[0].length ?? 0)};
    const message = "Curly quotes are not SQL: text goes in straight single quotes (').";
    return new WhereError('habit', message, whole, inside ? `'${inside[1]}'` : "'");
  }
  if (image === '@' || image === '?') {
    const [name] = /^\w*/.exec(clause.slice(span.end, span.end + 200)) as string[];
    const whole = {start: span.start, end: span.end + name.length};
    return new WhereError('habit', 'A parameter is written $name.', whole, name ? `$${name}` : undefined);
  }
  return new WhereError('syntax', `${image} has no meaning in a clause.`, span);
}

const CONDITION = /^([=<>]{1,2}|and|or|not|in|in list|between|i?like|is .*)$/;
const isCondition = ({node}: Expr): boolean =>
  node.kind === 'call' && CONDITION.test(node.op) && !/<<|>>/.test(node.op);

/** `&` and `|` work on the bits of integers, and `&&` on lists. Beside anything else they stand for AND and OR. */
export function rejectAsLogic(operator: IToken, sides: readonly Expr[], clause: string): void {
  const isUnfit = (side: Expr): boolean =>
    isCondition(side) || side.node.kind === 'literal' || (operator.image === '&&' && side.node.kind === 'number');
  if (SQL_FOR.has(operator.image) && sides.some(isUnfit)) throw foreignError(operator, clause);
}

/** The index of the bracket that closes the one at `open`, or -1. */
function closerOf(tokens: readonly IToken[], open: number): number {
  for (let at = open, depth = 0; at < tokens.length; at++) {
    depth += Number(isOneOf(tokens[at], Open)) - Number(isOneOf(tokens[at], Close));
    if (depth === 0) return at;
  }
  return -1;
}

/** `(SELECT avg(x) FROM t)` has a spelling of ours. Any other subquery has none. */
function subqueryError(tokens: readonly IToken[], select: number, clause: string): WhereError {
  const close = isOneOf(tokens[select - 1], Open) ? closerOf(tokens, select - 1) : -1;
  const inner = tokens.slice(select + 1, Math.max(close, 0));
  const from = inner.findLastIndex(token => isOneOf(token, Keyword.FROM));
  const value = from < 0 ? inner : inner.slice(0, from);
  const ends = value.flatMap(({image}, at) =>
    AGGREGATE_NAMES.has(image.toLowerCase()) && isOneOf(value[at + 1], Open) ? [closerOf(value, at + 1)] : []
  );
  const isOfWholeTable = inner
    .slice(value.length + 1)
    .every(token => !/^(where|group|join|limit|\(|,)$/i.test(token.image));
  if (ends.length === 0 || ends.includes(-1) || !isOfWholeTable) {
    const message = 'A subquery (SELECT) cannot be used here. Pass its result as a parameter: x IN $values.';
    return new WhereError('unsupported', message, spanOf(tokens[select]));
  }
  const text = value
    .map((token, at) => {
      const gap = at > 0 ? clause.slice(spanOf(value[at - 1]).end, token.startOffset) : '';
      return gap + token.image + (ends.includes(at) ? ' OVER ()' : '');
    })
    .join('');
  const isBare = closerOf(value, 1) === value.length - 1 && !isOneOf(tokens[select - 2], Keyword.IN, Name);
  const message = 'A subquery (SELECT) cannot be used here, but an aggregate over the whole table can.';
  return new WhereError('unsupported', message, spanOf(tokens[select - 1], tokens[close]), isBare ? text : `(${text})`);
}

/** For `a < b < c`. `first` and `middle` are where `a` and `b` stand. */
export function chainError(clause: string, first: Span, middle: Span, operators: [string, string]): WhereError {
  const text = clause.slice(middle.start, middle.end);
  const logic = tokenize(text).tokens.find(({image}) => /^(&&?|\|)$/.test(image));
  if (logic) return foreignError({...logic, startOffset: middle.start + logic.startOffset}, clause);
  if (text.includes('||')) {
    const at = middle.start + text.indexOf('||');
    return new WhereError('habit', '|| joins text in SQL; it does not mean OR.', {start: at, end: at + 2}, 'OR');
  }
  const joined = `${clause.slice(first.start, first.end)} ${operators[0]} ${text} AND ${text} ${operators[1]} …`;
  const message = `Comparisons cannot be chained. Join them with AND (${joined}), or use BETWEEN.`;
  return new WhereError('habit', message, middle, `${text} AND ${text}`);
}

export function rejectHabits(tokens: readonly IToken[], clause: string): void {
  const is = (index: number, ...types: TokenType[]): boolean => isOneOf(tokens[index], ...types);

  tokens.forEach((token, i) => {
    const span = spanOf(token);
    const endsValue = is(i - 1, Name, QuotedName, Text, Numeral, Parameter, Close, CloseList, Keyword.NULL);
    if (is(i, Foreign) || (token.image === '~' && !endsValue)) throw foreignError(token, clause);
    if (is(i, Unclosed)) {
      const closer = token.image[0] === '/' ? '*/' : token.image[0];
      throw new WhereError('syntax', `The closing ${closer} is missing.`, span, token.image + closer);
    }
    if (is(i, Keyword.SELECT) && (is(i + 1, Name, QuotedName, Numeral, Text, Open) || tokens[i + 1]?.image === '*')) {
      if (i > 0) throw subqueryError(tokens, i, clause);
      throw new WhereError(
        'unsupported',
        'Write only the condition that follows WHERE, without SELECT and FROM.',
        span
      );
    }
    if (/^g?df$/.test(token.image) && is(i + 1, OpenList) && is(i + 2, Text, QuotedName) && is(i + 3, CloseList)) {
      const name = `"${tokens[i + 2].image.slice(1, -1)}"`;
      throw new WhereError('habit', 'A column is written by its name alone.', spanOf(token, tokens[i + 3]), name);
    }
    if (
      /^(none|nan|undefined)$/i.test(token.image) &&
      (is(i - 1, Keyword.IS) || (is(i - 2, Keyword.IS) && is(i - 1, Keyword.NOT)))
    ) {
      throw new WhereError('habit', 'A missing value is NULL in SQL.', span, 'NULL');
    }
  });
}
