/** A suggestion is offered only if the clause is accepted once it is taken. */
import {type Diagnostic, WhereError} from '../predicate/diagnostics.js';

/** Each try reads the clause again, so a long clause gets fewer. */
const [MAX_TRIES, MAX_CHARACTERS] = [12, 2_000_000];

type Fix = Pick<Diagnostic, 'span' | 'suggestion'>;

const applied = (text: string, {span, suggestion}: Fix): string | undefined =>
  span && suggestion !== undefined ? text.slice(0, span.start) + suggestion + text.slice(span.end) : undefined;

/** One fix that has the effect of several, each of which was made on the text that the one before left. */
function joined(clause: string, fixed: string, fixes: readonly Fix[]): Fix {
  let [head, tail, length] = [Infinity, Infinity, clause.length];
  for (const {span = {start: 0, end: 0}, suggestion = ''} of fixes) {
    [head, tail] = [Math.min(head, span.start), Math.min(tail, length - span.end)];
    length += suggestion.length - (span.end - span.start);
  }
  return {span: {start: head, end: clause.length - tail}, suggestion: fixed.slice(head, fixed.length - tail)};
}

/** The fix that makes the clause acceptable, if there is one. A fix may bring to light another mistake that has one. */
function wholeFix(clause: string, first: Fix, read: (text: string) => unknown): Fix | undefined {
  const fixes = [first];
  let text = applied(clause, first);
  while (text !== undefined && fixes.length <= Math.min(MAX_TRIES, MAX_CHARACTERS / clause.length)) {
    let next: Fix | undefined;
    try {
      // `x = None` is not mended by `x = NULL`, whose hint has the rest of the fix.
      const {hints = []} = Object(read(text)) as {hints?: Diagnostic[]};
      if (fixes.at(-1)?.suggestion === 'NULL') next = hints.find(hint => hint.suggestion?.endsWith('NULL'));
    } catch (error) {
      if (!(error instanceof WhereError)) throw error;
      // A parameter may be given its value along with the fix.
      const lacksValue = error.code === 'parameter' && error.reason.endsWith('has no value.');
      if (!lacksValue) next = error;
    }
    if (!next) return joined(clause, text, fixes);
    fixes.push(next);
    text = applied(text, next);
  }
  return undefined;
}

/** Gives `read(clause)`. If that throws, the error has a suggestion only if `read` accepts the clause that it makes. */
export function withCheckedFix<Result>(clause: string, read: (text: string) => Result): Result {
  try {
    return read(clause);
  } catch (error) {
    if (!(error instanceof WhereError) || error.suggestion === undefined || !error.span) throw error;
    const fix = wholeFix(clause, error, read);
    throw new WhereError(error.code, error.reason, fix?.span ?? error.span, fix?.suggestion);
  }
}
