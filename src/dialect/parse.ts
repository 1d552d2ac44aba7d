import {EOF, type IRecognitionException, type IToken, tokenMatcher} from 'chevrotain';
import {closest, WhereError} from '../predicate/diagnostics.js';
import {type Expr, lit} from '../predicate/expr.js';
import {checkLimit} from '../predicate/limits.js';
import {withCheckedFix} from './fixes.js';
import {Grammar} from './grammar.js';
import {rejectHabits} from './habits.js';
import {Name, RESERVED, Semicolon, spanOf, tokenize, withoutWhere} from './tokens.js';

let grammar: Grammar | undefined;

function syntaxError({message: expected, token}: IRecognitionException, tokens: IToken[], clause: string): WhereError {
  if (token.tokenType === EOF) {
    const last = tokens[tokens.length - 1];
    const end = spanOf(last).end;
    const message = `The clause ends after ${last.image}, where ${expected} should follow.`;
    return new WhereError('syntax', message, {start: end, end}, /^[)\]]$/.test(expected) ? expected : undefined);
  }
  const message = `Expected ${expected}, but found ${token.image}.`;
  if (!tokenMatcher(token, Name)) return new WhereError('syntax', message, spanOf(token));
  if (/^(order|group|limit|having)$/i.test(token.image)) {
    return new WhereError(
      'unsupported',
      `A clause is only a condition, so it cannot hold ${token.image}.`,
      spanOf(token)
    );
  }
  const isOwnWord = /^(xor|nor|nand|on|if|as|to|at|for)$/i.test(token.image);
  const keyword = isOwnWord ? undefined : closest(token.image, [...RESERVED, 'THEN', 'WHEN', 'ELSE', 'END']);
  const before = tokens[tokens.indexOf(token) - 1];
  if (keyword || !before || !tokenMatcher(before, Name))
    return new WhereError('syntax', message, spanOf(token), keyword);
  const span = spanOf(before, token);
  const words = clause.slice(span.start, span.end);
  return new WhereError(
    'syntax',
    `${message} A name with spaces needs double quotes, and text single ones.`,
    span,
    `"${words}"`
  );
}

/** As `parse`, but an error's suggestion has not been tried. */
export function readTree(clause: string): Expr {
  checkLimit('length', clause.length);
  const tokens = withoutWhere(tokenize(clause).tokens);
  if (tokens.every(token => token.tokenType === Semicolon)) return lit(true);
  rejectHabits(tokens, clause);
  grammar ??= new Grammar();
  const expr = grammar.read(tokens, clause);
  if (grammar.errors.length > 0) throw syntaxError(grammar.errors[0], tokens, clause);
  return expr;
}

/** Reads a clause into a predicate tree. An empty clause is TRUE. */
export function parse(clause: string): Expr {
  return withCheckedFix(clause, readTree);
}

/** What the API accepts wherever it takes a predicate. */
export type Where = string | Expr;

export function toExpr(where: Where): Expr {
  if (typeof where === 'string') return parse(where);
  if (where?.node) return where;
  throw new WhereError('type', 'Expected a clause as text, or a predicate such as col("a").gt(1).');
}
