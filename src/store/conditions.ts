/** The conditions that gestures write, and how they are found again in the text. */

import {conditionsOf, setCondition} from '../dialect/edit.js';
import {format} from '../dialect/format.js';
import {and, type Expr, or} from '../predicate/expr.js';
import type {Entry, Range} from '../scales/legend.js';
import {placeOf, scalarAt} from '../scales/literals.js';
import type {Category} from '../scales/sample.js';
import {partsOf} from '../spec/controls.js';
import type {Type} from '../types/type.js';

const isWrittenOut = (expr: Expr): boolean => ![...partsOf(expr)].some(({node}) => /column|param/.test(node.kind));
export const sameExpr = (a: Expr, b: Expr): boolean => format(a).toLowerCase() === format(b).toLowerCase();

/** The operator and constants of a term such as `subject < 3`. One with a parameter belongs to its control. */
function comparisonOn(subject: Expr, {node}: Expr): {op: string; constants: Expr[]} | undefined {
  if (node.kind !== 'call' || node.args.length === 0) return undefined;
  const [first, ...constants] = node.args;
  return sameExpr(first, subject) && constants.every(isWrittenOut) ? {op: node.op, constants} : undefined;
}

function rangeIn(term: Expr, subject: Expr, type: Type): Range | undefined {
  const test = comparisonOn(subject, term);
  if (!test) return undefined;
  const [a, b] = test.constants.map(constant => placeOf(constant, type));
  const step = type.kind === 'int' ? 1 : 0;
  const ranges: Record<string, Range> = {
    '>=': [a, Infinity],
    '>': [a + step, Infinity],
    '<': [-Infinity, a],
    '<=': [-Infinity, a + step],
    '=': [a, a + step],
    between: [a, b + step]
  };
  return Object.hasOwn(ranges, test.op) ? ranges[test.op] : undefined;
}

/** What the clause's plain comparisons leave of `subject`, if it has any. */
export function rangeOf(clause: string, subject: Expr, type: Type): Range | undefined {
  const ranges = conditionsOf(clause).flatMap(({expr}) => [rangeIn(expr, subject, type)].filter(range => !!range));
  if (ranges.length === 0) return undefined;
  return [Math.max(...ranges.map(([from]) => from)), Math.min(...ranges.map(([, to]) => to))];
}

function rangeTest(subject: Expr, type: Type, [from, to]: Range): Expr | undefined {
  if (type.kind === 'int' && Number.isSafeInteger(from) && Number.isSafeInteger(to))
    return to - from === 1 ? subject.eq(from) : subject.between(from, to - 1);
  const tests = [
    ...(from > -Infinity ? [subject.ge(scalarAt(from, type))] : []),
    ...(to < Infinity ? [subject.lt(scalarAt(to, type))] : [])
  ];
  return tests.length > 0 ? and(...tests) : undefined;
}

export function withRange(clause: string, subject: Expr, type: Type, range?: Range): string {
  const test = range && rangeTest(subject, type, range);
  return setCondition(clause, term => rangeIn(term, subject, type) !== undefined, test && format(test));
}

/** Some categories, with null for the missing; or all but some, which is what `other` on a legend means. */
export interface Chosen {
  values: (Category | null)[];
  except?: boolean;
}

function chosenIn(term: Expr, subject: Expr): Chosen | undefined {
  const {node} = term;
  if (node.kind === 'call' && (node.op === 'or' || node.op === 'not')) {
    const parts = node.args.map(arg => chosenIn(arg, subject));
    if (!parts.every(part => part && !part.except)) return undefined;
    const values = parts.flatMap(part => part?.values ?? []);
    return node.op === 'or' ? {values} : values.includes(null) ? undefined : {values, except: true};
  }
  const test = comparisonOn(subject, term);
  if (test?.op === 'is null') return {values: [null]};
  if (test?.op !== '=' && test?.op !== 'in') return undefined;
  const values = test.constants.flatMap(({node}) =>
    node.kind === 'literal' && node.value !== null ? [node.value] : []
  );
  return values.length === test.constants.length ? {values} : undefined;
}

export function chosenOf(clause: string, subject: Expr): Chosen | undefined {
  return conditionsOf(clause)
    .map(({expr}) => chosenIn(expr, subject))
    .find(Boolean);
}

function withChosen(clause: string, subject: Expr, {values, except}: Chosen): string {
  const named = values.filter(value => value !== null);
  const tests = [
    ...(named.length === 0 ? [] : [named.length > 1 || except ? subject.isIn(named) : subject.eq(named[0])]),
    ...(values.includes(null) ? [subject.isNull()] : [])
  ];
  const test = tests.length === 0 ? undefined : format(except ? or(...tests).not() : or(...tests));
  return setCondition(clause, term => chosenIn(term, subject) !== undefined, test);
}

const isOther = (entry: Entry): entry is {except: Category[]} => typeof entry === 'object' && entry !== null;

export function isChosen(chosen: Chosen | undefined, entry: Entry): boolean {
  if (isOther(entry)) return Boolean(chosen?.except) && entry.except.every(value => chosen?.values.includes(value));
  return chosen !== undefined && !chosen.except && chosen.values.includes(entry);
}

/** Adds the entry to those that the clause keeps, or takes it out again. */
export function toggleEntry(clause: string, subject: Expr, entry: Entry): string {
  const chosen = chosenOf(clause, subject);
  const on = isChosen(chosen, entry);
  if (isOther(entry)) return withChosen(clause, subject, {values: on ? [] : entry.except, except: true});
  const values = chosen && !chosen.except ? chosen.values : [];
  return withChosen(clause, subject, {values: on ? values.filter(value => value !== entry) : [...values, entry]});
}
