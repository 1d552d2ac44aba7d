import {type Span, WhereError} from './diagnostics.js';

/** Set above real use, and below what would exhaust the stack or hold the page for long. */
export const LIMITS = {
  /** Characters in a clause. */
  length: 2_000_000,
  /** Levels of brackets and operators. A chain of AND or of OR is one level. */
  depth: 200,
  items: 100_000,
  terms: 10_000,
  nodes: 250_000
} as const;

const COUNTED = {
  length: 'characters in a clause',
  depth: 'levels of nesting',
  items: 'items in a list',
  terms: 'terms in one AND, OR, CASE or function call',
  nodes: 'operations in a clause'
};

export function checkLimit(limit: keyof typeof LIMITS, size: number, span?: Span): void {
  if (size <= LIMITS[limit]) return;
  throw new WhereError('limit', `The limit is ${LIMITS[limit]} ${COUNTED[limit]}.`, span);
}
