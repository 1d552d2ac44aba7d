// What may be asked of a table that stays in its engine. docs/wire.md lists the answers.

import type {GroupKeys} from '../../../src/data/groups/keys.js';
import type {Sort} from '../../../src/data/row-order.js';
import {type Bound, isCall, paramsOf} from '../../../src/functions/bound.js';
import type {Box} from '../../../src/geometry/measures.js';
import type {Extent} from '../../../src/layers/fixed-point.js';
import type {Params} from '../../../src/predicate/expr.js';
import type {Category} from '../../../src/scales/sample.js';
import type {Slice} from '../../../src/spec/options/rows.js';
import type {PositionOptions} from '../../../src/spec/positions.js';

/** The rows that a question is about. By default, all. */
export interface RowFilter {
  where?: string;
  params?: Params;
  slice?: Slice | null;
}

/** How rows are placed on the world square. */
export interface Placing {
  position: PositionOptions;
  /** Those that a plot's axes use. */
  params?: Params;
  /** Of a plot's axes. */
  extents?: readonly Extent[];
  /** Some longitudes are beyond 180 degrees. */
  wraps?: boolean;
}

/** A widening of the clause, and a narrowing to part of the world square. */
export interface Scope {
  /** The terms that use these parameters are left out. */
  without?: readonly string[];
  area?: Box;
}

/** Expressions for a row's track and its time. Rows that are asked for with them come with their step along it. */
export interface Along {
  time: string;
  track?: string;
}

/**
 * Asks for an aggregate once for each step of a subject's values, without the terms that only compare that subject with
 * constants. The edges are values of its type, each as its `String`. An answer of over `most` rows is not sent.
 */
export interface Stepping {
  subject: string;
  edges: readonly string[];
  most: number;
}

/** The aggregates of matching rows that a view shows. Those of `groups` and `stats` are figures, and the rest counts. */
export type AggregateQuestion =
  | {kind: 'counts'; scopes: readonly Scope[]; placing?: Placing}
  | {kind: 'density'; placing: Placing; area: Box; cells: readonly number[]; onlyInView?: boolean}
  | {kind: 'histogram'; subject: string; limits: readonly number[]}
  | {kind: 'tally'; subject: string; values: readonly Category[]}
  | {kind: 'groups'; placing: Placing; keys: GroupKeys; subjects: readonly string[]; category?: string}
  | {kind: 'stats'; subject: string};

/**
 * A `subject` is an expression, which may use the `params`. A `share` below 1 asks for a random sample. Rows come with
 * the values of the aggregates in their clause and their `subjects`.
 */
export type Question = RowFilter &
  (
    | (AggregateQuestion & {steps?: Stepping})
    | {
        kind: 'rows';
        columns: readonly string[];
        scope?: Scope;
        placing?: Placing;
        sort?: Sort;
        subjects?: readonly string[];
        along?: Along;
      }
    | {kind: 'filter'}
    | {kind: 'extent'; placing: Placing}
    | {kind: 'range'; subject: string}
    | {kind: 'sample' | 'categories'; subject: string; share: number}
    | {kind: 'order'; subject: string; limits: readonly number[]}
  );

/** In a density's answer, the cells of rows that are out of view, and of those with no position. */
export const [ELSEWHERE, NOWHERE] = [-1, -2];

/** With steps, each count's key is `step * codesOf(question) + code - FIRST_CODE`. */
export const FIRST_CODE = NOWHERE;
export const codesOf = (question: AggregateQuestion): number =>
  (question.kind === 'density' ? (question.cells[0] + 2) * (question.cells[1] + 2) : 256) - FIRST_CODE;

export const MAX_EDGES = 2000;
/** One lies before the first edge, and one more is for NULL. */
export const stepsFor = (edges: readonly unknown[]): number => edges.length + 2;

/** The terms that a clause joins by AND, less those that use any of the parameters in `without`. */
export function termsOf(root: Bound, without: readonly string[] = []): Bound[] {
  if (isCall(root, 'and')) return root.args.flatMap(term => termsOf(term, without));
  const isTrue = root.kind === 'constant' && root.value === true;
  return isTrue || (without.length > 0 && paramsOf(root).some(name => without.includes(name))) ? [] : [root];
}
