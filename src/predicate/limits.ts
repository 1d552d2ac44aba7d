import {type Span, WhereError} from './diagnostics.js';

/** Set above real use, and below what would exhaust the stack or hold the page for long. */
export const LIMITS = {
  /** Characters in a clause. */
  length: 2_000_000,
  /** Levels of brackets and operators. A chain of AND or of OR is one level. */
  depth: 200,
  /** Items in a list, or terms in a chain of AND or of OR. */
  items: 100_000
} as const;

const COUNTED = {length: 'characters in a clause', depth: 'levels of nesting', items: 'items in a list'};

export function checkLimit(limit: keyof typeof LIMITS, size: number, span?: Span): void {
  if (size <= LIMITS[limit]) return;
  throw new WhereError('limit', `The limit is ${LIMITS[limit]} ${COUNTED[limit]}.`, span);
}
