/** Edits to a clause's top-level conditions that leave the rest of its text as it was typed. */
import type {Span} from '../predicate/diagnostics.js';
import {and, type Expr} from '../predicate/expr.js';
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

/** The terms that a valid clause joins with AND. One with a bare OR is a single term. */
export function conditionsOf(clause: string): Condition[] {
  const tokens = T.withoutWhere(T.tokenize(clause).tokens).filter(token => token.tokenType !== T.Semicolon);
  if (tokens.length === 0) return [];
  const root = parse(clause);
  const op = root.node.kind === 'call' ? root.node.op : '';
  const terms = root.node.kind === 'call' && (op === 'and' || op === 'or') ? root.node.args : [root];
  // The tree has lost its brackets. A joint is a word between two of its terms that no bracket encloses.
  const cuts = [{token: -1, term: 0}];
  let [depth, term] = [0, 0];
  for (const [token, {tokenType, startOffset}] of tokens.entries()) {
    while (term < terms.length && (terms[term].span as Span).end <= startOffset) term++;
    depth += Number(tokenType === T.Open) - Number(tokenType === T.Close);
    const between = startOffset < (terms[term]?.span?.start ?? 0);
    if (between && depth === 0 && tokenType !== T.Close) cuts.push({token, term});
  }
  if (op !== 'and') return [{expr: root, span: T.spanOf(tokens[0], tokens.at(-1)), loose: cuts.length > 1}];
  return cuts.map((cut, i) => {
    const next = cuts[i + 1] ?? {token: tokens.length, term: terms.length};
    return {
      expr: and(...terms.slice(cut.term, next.term)),
      span: T.spanOf(tokens[cut.token + 1], tokens[next.token - 1]),
      joint: i > 0 ? T.spanOf(tokens[cut.token]) : undefined,
      loose: false
    };
  });
}

const splice = (text: string, {start, end}: Span, insert: string): string =>
  text.slice(0, start) + insert + text.slice(end);

/** Takes the spaces on one side too. A line break stays unless the whole line goes, since it may end a comment. */
function erase(text: string, {start, end}: Span, side: 'before' | 'after'): string {
  let [head, tail] = [text.slice(0, start), text.slice(end)];
  if (side === 'before') head = head.replace(/(?<![ \t])[ \t]+$/, '');
  else tail = tail.replace(/^[ \t]+/, '');
  if (/(^|\n)$/.test(head) && /^\r?\n/.test(tail)) return head + tail.replace(/^\r?\n/, '');
  if (tail === '') return head.replace(/\r?\n$/, '');
  return /\S$/.test(head) && /^[^\s;]/.test(tail) ? `${head} ${tail}` : head + tail;
}

function remove(clause: string, {span, joint}: Condition): string {
  if (joint) {
    const together = clause.slice(joint.end, span.start).trim() === '';
    if (together) return erase(clause, {start: joint.start, end: span.end}, 'before');
    return erase(erase(clause, span, 'before'), joint, 'before');
  }
  const next = conditionsOf(clause)[1]?.joint;
  return erase(next ? erase(clause, next, 'after') : clause, span, 'after');
}

const bracketed = (condition: string): string => (conditionsOf(condition)[0].loose ? `(${condition})` : condition);

export function addCondition(clause: string, condition: string): string {
  const last = conditionsOf(clause).at(-1);
  if (!last) {
    const at = T.tokenize(clause).tokens.find(token => token.tokenType === T.Semicolon)?.startOffset ?? clause.length;
    const head = clause.slice(0, at);
    const gap = head.includes('--', head.lastIndexOf('\n')) ? '\n' : /\S$/.test(head) ? ' ' : '';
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
  const all = conditionsOf(clause);
  const found = all.filter(({expr}) => matches(expr));
  const rest = found.slice(condition === undefined ? 0 : 1).reduceRight(remove, clause);
  if (condition === undefined) return rest;
  if (found.length === 0) return addCondition(clause, condition);
  const left = conditionsOf(rest);
  const {span} = left[all.indexOf(found[0])];
  const before = /[^\s]$/.test(rest.slice(0, span.start)) ? ' ' : '';
  const after = /^[^\s;]/.test(rest.slice(span.end)) ? ' ' : '';
  return splice(rest, span, before + (left.length > 1 ? bracketed(condition) : condition) + after);
}
