import {distance} from 'fastest-levenshtein';
import {FUNCTIONS} from '../functions/catalog.js';
import {type Span, WhereError} from '../predicate/diagnostics.js';

/** Real functions that we lack, whose names are a slip away from one of ours. */
const LOOKALIKES =
  /^(st_[zm]\w*|decode|last|[fw](avg|sum|mod)|mode|rank|range|row_\w+|list_(has|mad|sem|sort)|to_(json|hex|base)|array_\w+|[a-z]*date|.{0,3})$/;

const ADVICE: [RegExp, string][] = [
  [/^(random|rand|uuid)$/, 'It would give other rows each time. For a sample, test a column of random numbers.'],
  [/^(to_char|date_format)$/, "strftime(t, '%Y-%m-%d') writes a time as text."]
];

const letters = (text: string): string => [...text].sort().join('');

/** Only a slip of one letter is mended. A name that is further off, such as `epoch_us` from `epoch`, means another thing. */
function mistyped(name: string): string | undefined {
  const bare = name.replaceAll('_', '');
  const isSlip = (own: string): boolean => {
    const edits = distance(name, own);
    return !LOOKALIKES.test(name) && (edits === 1 || (edits === 2 && letters(name) === letters(own)));
  };
  const spaced = FUNCTIONS.filter(({name: own}) => own.replaceAll('_', '') === bare);
  const near = spaced.length > 0 ? spaced : FUNCTIONS.filter(({name: own}) => isSlip(own));
  return near.length === 1 ? near[0].syntax.slice(0, near[0].name.length) : undefined;
}

/** `start` is where its first argument starts, which for a method is where the call does. */
export function unknownFunction(name: string, span?: Span, start?: number): WhereError {
  const advice = ADVICE.find(([names]) => names.test(name))?.[1];
  const message = `There is no function called ${name}.${advice ? ` ${advice}` : ''}`;
  if (span && start === span.start) return new WhereError('unknown-function', message, span);
  const word = span && {start: span.start, end: span.start + name.length};
  return new WhereError('unknown-function', message, word, name.length < 100 ? mistyped(name) : undefined);
}
