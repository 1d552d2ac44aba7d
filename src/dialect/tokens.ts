import {createToken, type IToken, Lexer, type TokenType, tokenMatcher} from 'chevrotain';
import type {Span} from '../predicate/diagnostics.js';
import {NUMERAL} from '../predicate/expr.js';

// Anything outside ASCII is a letter, as in DuckDB, but for spaces and the marks that habits.ts explains.
const LETTER = String.raw`A-Za-z_\u00a1-\u1fff\u200c-\u2011\u2020-\u202e\u2030-\u2211\u2213-\u225f\u2266-\u2fff\u3001-\ufefe\uff00-\uffff`;
export const WORD = `[${LETTER}][${LETTER}\\d$]*`;

const token = (name: string, pattern: RegExp | string, label = `${pattern}`): TokenType =>
  createToken({name, pattern, label, line_breaks: false});

/** A column, function or type name: an identifier, or a keyword where only a name could stand. */
export const Name = createToken({name: 'Name', pattern: Lexer.NA, label: 'a name'});
const Identifier = createToken({name: 'Identifier', pattern: new RegExp(WORD), categories: Name, line_breaks: false});

function keywords<Word extends string>(words: readonly Word[], categories: TokenType[]): Record<Word, TokenType> {
  const entries = words.map(name => [
    name,
    createToken({name, pattern: new RegExp(name, 'i'), longer_alt: Identifier, categories, line_breaks: false})
  ]);
  return Object.fromEntries(entries);
}

export const RESERVED = ['AND', 'OR', 'NOT', 'IN', 'IS', 'BETWEEN', 'LIKE', 'ILIKE', 'NULL', 'TRUE', 'FALSE'] as const;
// biome-ignore format: a word list
const UNRESERVED = [
  'CASE', 'WHEN', 'THEN', 'ELSE', 'END', 'CAST', 'TRY_CAST', 'AS', 'EXTRACT', 'FROM', 'DISTINCT', 'ESCAPE',
  'INTERVAL', 'ISNULL', 'NOTNULL', 'WHERE', 'SELECT', 'SIMILAR'
] as const;

export const Keyword = {...keywords(RESERVED, []), ...keywords(UNRESERVED, [Name])};

/** Reads up to a closing quote that is not doubled. A regular expression would overflow on long text. */
function quoted(name: string, quotes: string, label: string): TokenType {
  const pattern = (text: string, start: number): [string] | null => {
    const quote = text[start];
    if (!quotes.includes(quote)) return null;
    let end = text.indexOf(quote, start + 1);
    while (end >= 0 && text[end + 1] === quote) end = text.indexOf(quote, end + 2);
    return end < 0 ? null : [text.slice(start, end + 1)];
  };
  return createToken({name, pattern, label, line_breaks: false, start_chars_hint: [...quotes]});
}

export const Text = quoted('Text', "'", 'text in single quotes');
export const QuotedName = quoted('QuotedName', '"`', 'a name');
export const Numeral = token('Numeral', NUMERAL, 'a number');
// The colon in `list[2:n]` starts no parameter.
export const Parameter = token('Parameter', new RegExp(String.raw`(?:\$|:(?<!\[[^[\],]{0,60}[\w)]:))${WORD}|\$\d+`));
export const Unclosed = token('Unclosed', /(?:['"`]|\/\*)[\s\S]*/);
export const Comment = createToken({
  name: 'Comment',
  pattern: /--[^\n\r]*|\/\*[\s\S]*?\*\//,
  group: 'comments',
  line_breaks: false
});
/** Not SQL, and caught before parsing. */
export const Foreign = token('Foreign', /[\s\S]/);
const LongForeign = createToken({name: 'LongForeign', pattern: /===|!==|=>|=<|=~/, categories: Foreign});
// `<@name` is pandas' way to compare with a variable.
export const Operator = token(
  'Operator',
  /->>?|<->|<@(?!\w)|@>|\^@|<<|>>|&&|<=|>=|<>|!=|==|\|\||\/\/|\*\*|[=<>+*/%^&|-]/
);
/** Postgres' spellings of LIKE and of a regular expression's match. */
export const Tilde = token('Tilde', /!?~~?\*?/);
export const Colon = token('Colon', ':');
export const DoubleColon = token('DoubleColon', '::');
export const Open = token('Open', '(');
export const Close = token('Close', ')');
export const OpenList = token('OpenList', '[');
export const CloseList = token('CloseList', ']');
export const Comma = token('Comma', ',');
export const Dot = token('Dot', '.');
export const Semicolon = token('Semicolon', ';');

/** They are tried in turn, so those that fill long lists come first. */
export const TOKENS = [
  Comma,
  Numeral,
  createToken({name: 'Space', pattern: /[\s\u200b]+/, group: Lexer.SKIPPED, line_breaks: false}),
  Comment,
  Text,
  QuotedName,
  Unclosed,
  ...Object.values(Keyword).sort((a, b) => b.name.length - a.name.length),
  Identifier,
  Name,
  DoubleColon,
  Parameter,
  Colon,
  LongForeign,
  Operator,
  Tilde,
  Open,
  Close,
  OpenList,
  CloseList,
  Dot,
  Semicolon,
  Foreign
];

// Safe mode skips a table of first characters, which for Unicode names takes longer to build than it saves.
const lexer = new Lexer(TOKENS, {positionTracking: 'onlyOffset', safeMode: true, skipValidations: true});

/** Never fails: what is not SQL comes back as `Foreign` or `Unclosed`. */
export function tokenize(text: string): {tokens: IToken[]; comments: IToken[]} {
  const {tokens, groups} = lexer.tokenize(text);
  return {tokens, comments: groups.comments};
}

/** Without a leading WHERE, unless that is a column being compared. */
export function withoutWhere(tokens: IToken[]): IToken[] {
  const compared = tokens[1]?.tokenType === Operator && !'+-'.includes(tokens[1].image);
  return tokens[0]?.tokenType === Keyword.WHERE && !compared ? tokens.slice(1) : tokens;
}

export function isOneOf(token: IToken | undefined, ...types: TokenType[]): boolean {
  return token !== undefined && types.some(type => tokenMatcher(token, type));
}

export function spanOf(first: IToken, last = first): Span {
  return {start: first.startOffset, end: last.startOffset + last.image.length};
}

export function unquote({image}: IToken): string {
  return image.slice(1, -1).replaceAll(image[0] + image[0], image[0]);
}
