/** Spellings from pandas, JavaScript and word processors, each answered with the SQL for it. */
import type {IToken, TokenType} from 'chevrotain';
import type {Span} from '../predicate/diagnostics.js';
import {WhereError} from '../predicate/diagnostics.js';
import {
  Dot,
  Foreign,
  isOneOf,
  Keyword,
  Name,
  Numeral,
  Open,
  OpenList,
  QuotedName,
  spanOf,
  Text,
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

const SQL_FOR_METHOD = new Map(
  Object.entries({
    isin: 'x IN (1, 2)',
    isna: 'x IS NULL',
    isnull: 'x IS NULL',
    notna: 'x IS NOT NULL',
    notnull: 'x IS NOT NULL',
    between: 'x BETWEEN 1 AND 2',
    startswith: "starts_with(x, 'a')",
    endswith: "ends_with(x, 'a')",
    includes: "contains(x, 'a')",
    tolowercase: 'lower(x)',
    touppercase: 'upper(x)'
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
  if (image === '@' || image === '?') return new WhereError('habit', 'A parameter is written $name.', span);
  return new WhereError('syntax', `${image} has no meaning in a clause.`, span);
}

/** For `a < b < c`. `first` and `middle` are where `a` and `b` stand. */
export function chainError(clause: string, first: Span, middle: Span, operators: [string, string]): WhereError {
  const text = clause.slice(middle.start, middle.end);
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
    if (token.image === '~' && is(i + 1, Text)) {
      throw new WhereError('habit', "A regular expression is matched with regexp_matches(text, 'pattern').", span);
    }
    if (is(i, Foreign)) throw foreignError(token, clause);
    if (is(i, Unclosed)) {
      const closer = token.image[0] === '/' ? '*/' : token.image[0];
      throw new WhereError('syntax', `The closing ${closer} is missing.`, span, token.image + closer);
    }
    if (is(i, Keyword.SELECT) && (is(i + 1, Name, QuotedName, Numeral, Text, Open) || tokens[i + 1]?.image === '*')) {
      const message =
        i === 0
          ? 'Write only the condition that follows WHERE, without SELECT and FROM.'
          : 'A subquery (SELECT) cannot be used here. Pass its result as a parameter: x IN $values.';
      throw new WhereError('unsupported', message, span);
    }
    if (is(i - 1, Dot) && is(i + 1, Open)) {
      const sql = SQL_FOR_METHOD.get(token.image.toLowerCase()) ?? `${token.image}(x)`;
      throw new WhereError('habit', `A clause has no methods such as .${token.image}(). Write ${sql}.`, span);
    }
    if (is(i, Name) && is(i + 1, OpenList) && is(i + 2, Text, QuotedName) && token.tokenType.name === 'Identifier') {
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
