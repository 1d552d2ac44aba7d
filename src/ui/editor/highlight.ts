import {Decoration, type DecorationSet, EditorView} from '@codemirror/view';
import type {IToken} from 'chevrotain';
import * as T from '../../dialect/tokens.js';

/** Longer text is pasted, not read, and lexing it on every key would be felt. */
const MAX_LEXED = 20_000;
const KEYWORDS = new Set(Object.values(T.Keyword));
const KINDS = new Map([
  [T.Text, 'text'],
  [T.Unclosed, 'text'],
  [T.Numeral, 'number'],
  [T.Parameter, 'param'],
  [T.Comment, 'comment']
]);

function kindOf({tokenType, image}: IToken, next?: IToken): string | undefined {
  if (KEYWORDS.has(tokenType)) return 'keyword';
  if (KINDS.has(tokenType) || !/^\w/.test(image)) return KINDS.get(tokenType);
  return next?.tokenType === T.Open ? 'function' : next?.tokenType === T.Text ? 'keyword' : undefined;
}

function marksFor(text: string): DecorationSet {
  const {tokens, comments} = T.tokenize(text);
  const marks = [...tokens, ...comments].flatMap((token, i) => {
    const kind = kindOf(token, tokens[i + 1]);
    const {start, end} = T.spanOf(token);
    return kind ? [Decoration.mark({class: `wheredeck-sql-${kind}`}).range(start, end)] : [];
  });
  return Decoration.set(marks, true);
}

export const highlighting = EditorView.decorations.compute(['doc'], ({doc}) => marksFor(doc.sliceString(0, MAX_LEXED)));
