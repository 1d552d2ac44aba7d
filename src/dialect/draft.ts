/** Edits to a clause that is not valid yet, which keep all that was typed. */
import {WhereError} from '../predicate/diagnostics.js';
import {addCondition} from './edit.js';
import {parse} from './parse.js';
import * as T from './tokens.js';

const K = T.Keyword;

/** The stretches of text between the ANDs that join terms, found without parsing. A bare OR makes it all one. */
function termSpans(draft: string): {spans: [number, number][]; hasBareOr: boolean} {
  const all = T.tokenize(draft).tokens;
  const tokens = T.withoutWhere(all);
  const start = tokens[0]?.startOffset ?? draft.length;
  const spans: [number, number][] = [[start, draft.length]];
  let [depth, isInBetween] = [0, false];
  for (const token of tokens) {
    depth +=
      Number(T.isOneOf(token, T.Open, T.OpenList, K.CASE)) - Number(T.isOneOf(token, T.Close, T.CloseList, K.END));
    if (depth > 0) continue;
    if (T.isOneOf(token, K.OR)) return {spans: [[start, draft.length]], hasBareOr: true};
    if (T.isOneOf(token, K.AND) && !isInBetween) {
      spans[spans.length - 1][1] = token.startOffset;
      spans.push([T.spanOf(token).end, draft.length]);
    }
    if (T.isOneOf(token, K.AND, K.BETWEEN)) isInBetween = T.isOneOf(token, K.BETWEEN);
  }
  return {spans, hasBareOr: false};
}

function isWhole(term: string): boolean {
  try {
    parse(`(${term}\n)`);
    return true;
  } catch (error) {
    if (error instanceof WhereError) return false;
    throw error;
  }
}

/** The closing bracket goes before any comment at the end. */
function bracketed(text: string): string {
  const last = T.tokenize(text).tokens.findLast(token => !T.isOneOf(token, T.Semicolon));
  const end = last ? T.spanOf(last).end : 0;
  return `(${text.slice(0, end)})${text.slice(end)}`;
}

/** The clause with an AND and any brackets that one more term needs. That term goes after all its comments. */
function beforeLastTerm(clause: string, unusedName: string): string {
  const whole = addCondition(clause, unusedName);
  const at = whole.lastIndexOf(unusedName);
  const comments = whole.slice(at + unusedName.length).trim();
  return whole.slice(0, at) + (comments && `${comments}\n`);
}

/**
 * Applies `change`, which needs a clause that parses, to the whole terms of a draft. The others keep their text, and
 * one at the end stays there, to be typed on. `mistakeAt` marks a term as unfinished even if it parses.
 */
export function changeDraft(draft: string, change: (clause: string) => string, mistakeAt = -1): string {
  const {spans, hasBareOr} = termSpans(draft);
  const isUnfinished = ([start, end]: [number, number]): boolean =>
    (start <= mistakeAt && mistakeAt <= end) || !isWhole(draft.slice(start, end));
  const [lastStart] = spans[spans.length - 1];
  const tail = isUnfinished(spans[spans.length - 1]) ? draft.slice(lastStart).trimStart() : undefined;
  if (tail !== undefined) spans.pop();
  // While the change is made, a name that the draft does not hold stands in for each unfinished term.
  let standIn = 'unfinished';
  while (draft.includes(standIn)) standIn += '_';
  const hidden: string[] = [];
  const texts = spans.map(span => {
    const text = draft.slice(...span);
    return isUnfinished(span) ? ` ${standIn}${hidden.push(text) - 1} ` : text;
  });
  const prefix = draft.slice(0, spans[0]?.[0] ?? lastStart);
  const head =
    prefix + texts.map((text, i) => (i > 0 ? draft.slice(spans[i - 1][1], spans[i][0]) : '') + text).join('');
  const changed = change(head);
  if (changed === head) return draft;
  const lead = tail === undefined ? changed : beforeLastTerm(changed, standIn);
  const unhide = (_: string, i: string): string => hidden[Number(i)].replace(/^[ \t]+/, '');
  const text = lead.replace(new RegExp(`${standIn}(\\d+) *`, 'g'), unhide).trimStart();
  return text + (tail !== undefined && hasBareOr ? bracketed(tail) : (tail ?? ''));
}
