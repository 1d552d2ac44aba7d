/** What the Spark spellings are built from. Each takes and gives SQL that can be an operand with no more brackets. */
import type {BoundCall} from '../../functions/bound.js';
import type {Exact} from '../../types/exact.js';

/** Gives nothing for a variant that Spark cannot be made to match. */
export type Form = (args: string[], node: BoundCall) => string | undefined;
export type Forms = Record<string, Form>;

export const named =
  (name: string): Form =>
  args =>
    `${name}(${args.join(', ')})`;

/** For where no brackets are needed. */
export const unbracketed = (x: string): string => (x.startsWith('(') ? x.slice(1, -1) : x);

const MOST_NESTED = 9;

/** Tests and results in turn, and perhaps a last result. A few are spelled as calls, which cost Spark less to parse. */
export function cases(parts: readonly string[]): string {
  if (parts.length < 2) return parts[0] ?? 'NULL';
  if (parts.length <= MOST_NESTED) return `if(${parts[0]}, ${parts[1]}, ${cases(parts.slice(2))})`;
  const words = parts.map((part, i) => `${i % 2 ? 'THEN' : i === parts.length - 1 ? 'ELSE' : 'WHEN'} ${part}`);
  return `CASE ${words.join(' ')} END`;
}

const LONGEST_REPEATED = 200;
let depth = 0;

/** `x -> body`, with a name that no enclosing lambda has. */
export function lambda(body: (...names: string[]) => string, count = 1): string {
  const names = Array.from({length: count}, () => `wheredeck_${++depth}`);
  try {
    return `${count === 1 ? names[0] : `(${names.join(', ')})`} -> ${body(...names)}`;
  } finally {
    depth -= count;
  }
}

/**
 * For a body that uses values more than once. A long one gets a name, or nesting would grow the text exponentially.
 * A short one is repeated, because Spark interprets a lambda rather than compiling it.
 */
export function sharing(values: readonly string[], body: (...values: string[]) => string): string {
  const long = values.findIndex(value => value.length > LONGEST_REPEATED);
  if (long < 0) return body(...values);
  return `transform(array(${values[long]}), ${lambda(name => sharing(values.with(long, name), body))})[0]`;
}

/** For a positive constant divisor. */
export const floorDivided = (value: string, by: Exact): string =>
  by === 1 ? value : sharing([value], x => `(${x} div ${by}L - int(${x} % ${by}L < 0))`);

/** Spark's own `split` gives one item for empty text. */
export const characterList = (text: string): string => `regexp_extract_all(${text}, '(?s).', 0)`;
