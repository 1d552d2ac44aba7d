import {distance} from 'fastest-levenshtein';

/** `[start, end)` in the clause, in UTF-16 units. */
export interface Span {
  start: number;
  end: number;
}

export type DiagnosticCode =
  | 'syntax'
  | 'habit'
  | 'unknown-column'
  | 'unknown-function'
  | 'parameter'
  | 'type'
  | 'literal'
  | 'unsupported'
  | 'limit';

export interface Diagnostic {
  code: DiagnosticCode;
  message: string;
  /** Absent when the predicate was built in code. */
  span?: Span;
  /** Text to put in place of the span. */
  suggestion?: string;
}

/** A message may quote a token of any length. */
const clipped = (text: string): string => (text.length > 1000 ? `${text.slice(0, 700)}…${text.slice(-200)}` : text);

/** A clause, parameter or predicate that cannot be run. */
export class WhereError extends Error implements Diagnostic {
  override readonly name = 'WhereError';

  constructor(
    readonly code: DiagnosticCode,
    /** The message, without the suggestion. */
    readonly reason: string,
    readonly span?: Span,
    readonly suggestion?: string
  ) {
    super(clipped(suggestion ? `${reason} Did you mean ${suggestion.trim()}?` : reason));
  }
}

/** The candidate that `word` is most likely a slip for. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  const plain = (text: string): string => text.toLowerCase().replace(/[\s_-]/g, '');
  const letters = (text: string): string => [...text].sort().join('');
  const typed = plain(word);
  let best: string | undefined;
  let least = Math.max(1, Math.floor(typed.length / 3)) + 1;
  for (const candidate of candidates) {
    const meant = plain(candidate);
    if (typed.length - meant.length > least) continue;
    let cost = distance(typed, meant);
    const swapped = cost === 2 && letters(typed) === letters(meant);
    if (swapped) cost = 1;
    else if (typed.length >= 3 && meant.startsWith(typed)) cost = Math.min(cost, 1.5);
    if (cost < least && cost < Math.max(typed.length, meant.length)) [best, least] = [candidate, cost];
  }
  return best;
}
