/** Edits to a clause's top-level conditions that leave the rest of its text as it was typed. */
import type {IToken} from 'chevrotain';
import type {Span} from '../predicate/diagnostics.js';
import type {Expr} from '../predicate/expr.js';
import {parse} from './parse.js';
import * as T from './tokens.js';

export interface Condition {
  expr: Expr;
  span: Span;
  /** The AND that comes before it. */
  joint?: Span;
  /** It has an OR outside any brackets. */
  loose: boolean;
}

const K = T.Keyword;
const OPENS = [T.Open, T.OpenList, K.CASE];
const CLOSES = [T.Close, T.CloseList, K.END];

function bodyOf(clause: string): IToken[] {
  const {tokens} = T.tokenize(clause);
  const comparesWhere = tokens[1]?.tokenType === T.Operator && !'+-'.includes(tokens[1].image);
  const start = tokens[0]?.tokenType === K.WHERE && !comparesWhere ? 1 : 0;
  return tokens.slice(start).filter(token => token.tokenType !== T.Semicolon);
}

/** The terms that a valid clause joins with AND. One with a bare OR is a single term. */
export function conditionsOf(clause: string): Condition[] {
  const tokens = bodyOf(clause);
  if (tokens.length === 0) return [];
  const joints: number[] = [];
  let [depth, betweens, loose] = [0, 0, false];
  for (const [i, {tokenType}] of tokens.entries()) {
    if (tokens[i - 1]?.tokenType === T.Dot) continue;
    if (OPENS.includes(tokenType)) depth++;
    else if (CLOSES.includes(tokenType)) depth = Math.max(0, depth - 1);
    else if (depth > 0) continue;
    else if (tokenType === K.OR) loose = true;
    else if (tokenType === K.BETWEEN) betweens++;
    else if (tokenType === K.AND && betweens > 0) betweens--;
    else if (tokenType === K.AND) joints.push(i);
  }
  const cuts = [-1, ...(loose ? [] : joints), tokens.length];
  return cuts.slice(1).map((cut, i) => {
    const span = T.spanOf(tokens[cuts[i] + 1], tokens[cut - 1]);
    const joint = i > 0 ? T.spanOf(tokens[cuts[i]]) : undefined;
    return {expr: parse(clause.slice(span.start, span.end)), span, joint, loose};
  });
}

const splice = (text: string, {start, end}: Span, insert: string): string =>
  text.slice(0, start) + insert + text.slice(end);

/** Takes the spaces on one side too. A line break stays unless the whole line goes, since it may end a comment. */
function erase(text: string, {start, end}: Span, side: 'before' | 'after'): string {
  let [head, tail] = [text.slice(0, start), text.slice(end)];
  if (side === 'before') head = head.replace(/[ \t]+$/, '');
  else tail = tail.replace(/^[ \t]+/, '');
  if (/(^|\n)$/.test(head) && /^\r?\n/.test(tail)) return head + tail.replace(/^\r?\n/, '');
  if (tail === '') return head.replace(/\r?\n$/, '');
  return /\S$/.test(head) && /^[^\s;]/.test(tail) ? `${head} ${tail}` : head + tail;
}

function remove(clause: string, index: number): string {
  const conditions = conditionsOf(clause);
  const {span, joint} = conditions[index];
  const next = conditions[index + 1]?.joint;
  if (joint) {
    const together = clause.slice(joint.end, span.start).trim() === '';
    if (together) return erase(clause, {start: joint.start, end: span.end}, 'before');
    return erase(erase(clause, span, 'before'), joint, 'before');
  }
  return erase(next ? erase(clause, next, 'after') : clause, span, 'after');
}

const bracketed = (condition: string): string => (conditionsOf(condition)[0].loose ? `(${condition})` : condition);

export function addCondition(clause: string, condition: string): string {
  const last = conditionsOf(clause).at(-1);
  if (!last) {
    const at = T.tokenize(clause).tokens.find(token => token.tokenType === T.Semicolon)?.startOffset ?? clause.length;
    const head = clause.slice(0, at);
    const gap = /--[^\n]*$/.test(head) ? '\n' : /\S$/.test(head) ? ' ' : '';
    return head + gap + condition + clause.slice(at);
  }
  const kept = clause.slice(last.span.start, last.span.end);
  return splice(clause, last.span, `${last.loose ? `(${kept})` : kept} AND ${bracketed(condition)}`);
}

/**
 * Puts `condition` where the first term that `matches` is, or at the end, and removes the other terms that
 * match. With no `condition`, it only removes.
 */
export function setCondition(clause: string, matches: (term: Expr) => boolean, condition?: string): string {
  const found = conditionsOf(clause).flatMap(({expr}, index) => (matches(expr) ? [index] : []));
  const rest = found.slice(condition === undefined ? 0 : 1).reduceRight(remove, clause);
  if (condition === undefined) return rest;
  if (found.length === 0) return addCondition(clause, condition);
  const left = conditionsOf(rest);
  const {span} = left[found[0]];
  const before = /[^\s]$/.test(rest.slice(0, span.start)) ? ' ' : '';
  const after = /^[^\s;]/.test(rest.slice(span.end)) ? ' ' : '';
  return splice(rest, span, before + (left.length > 1 ? bracketed(condition) : condition) + after);
}
