import type {Diagnostic, Span} from '../predicate/diagnostics.js';
import type {Bound, Variant} from './bound.js';

/** One use of an operator in a clause. */
export interface Site {
  readonly span?: Span;
  /** The node for this use, folded if its arguments are constant. `op` tells apart an operator's variants. */
  make(variant: Variant, op?: string): Bound;
  /** Another operator, for those that are defined through others. */
  call(op: string, ...args: Bound[]): Bound;
  /** Throws the error for arguments whose types fit no variant. */
  mismatch(advice?: string): never;
  /** The instant at which the clause was set, in the zone of the columns that it reads. */
  now(): Bound;
  hint(diagnostic: Diagnostic): void;
  /** Records that the clause relies on this label's place among ordered categories. */
  namesCategory(label: string): void;
}

/** All that is known of one function or operator. The function reference is generated from these. */
export interface Operator {
  name: string;
  aliases?: readonly string[];
  /** How it is written. */
  syntax: string;
  doc: string;
  /** The fewest and most arguments. */
  arity: readonly [number, number];
  /** It only compares its arguments, so they may be infinite dates. */
  compares?: boolean;
  /** Its answer depends on its arguments' order, which ordered categories have their own of. */
  orders?: boolean;
  /** Checks the types, adds the casts and picks the variant. */
  bind(args: Bound[], site: Site): Bound;
}

/** The SQL for a function that DuckDB knows by this name. */
export const sqlCall =
  (name: string) =>
  (...args: string[]): string =>
    `${name}(${args.join(', ')})`;
