import {MAX_NESTING} from '../types/type.js';
import {type Span, WhereError} from './diagnostics.js';

/** Set above real use, and below what would exhaust the stack or hold the page for long. */
export const LIMITS = {
  length: 2_000_000,
  depth: 200,
  items: 100_000,
  terms: 10_000,
  nodes: 250_000,
  calls: 10_000,
  values: 2_000_000,
  growth: 2_000_000,
  collections: MAX_NESTING
} as const;

const COUNTED = {
  length: 'characters in a clause',
  depth: 'levels of nesting',
  items: 'items in a list',
  terms: 'terms in one AND, OR, CASE or function call',
  nodes: 'operations in a clause',
  calls: 'operations in one value or test',
  values: 'values in a clause and its parameters',
  growth: 'characters that replace adds to one text, or that padding or repeating does',
  collections: 'levels of nesting in a geometry'
};

export function checkLimit(limit: keyof typeof LIMITS, size: number, span?: Span): void {
  if (size <= LIMITS[limit]) return;
  throw new WhereError('limit', `The limit is ${LIMITS[limit]} ${COUNTED[limit]}.`, span);
}

/** How many `values` a text counts as. */
export const valuesInText = (length: number): number => 1 + Math.floor(length / 100);
