/** Finds the terms of a clause that test one column, or one expression, against constants and parameters. */
import {conditionsOf, setCondition} from '../dialect/edit.js';
import {format} from '../dialect/format.js';
import {and, type Expr, or, type Params} from '../predicate/expr.js';
import {paramsIn, partsOf} from '../spec/controls.js';

/** What a gesture reads and changes. */
export interface Filter {
  clause: string;
  params: Params;
}

const MIRRORED: Record<string, string> = {'<': '>', '<=': '>=', '>': '<', '>=': '<=', '=': '='};

export const sameExpr = (a: Expr, b: Expr): boolean => format(a).toLowerCase() === format(b).toLowerCase();
export const hasParams = (expr: Expr): boolean => paramsIn(expr).length > 0;
export const paramName = ({node}: Expr): string | undefined => (node.kind === 'param' ? node.name : undefined);
export const termsOf = (clause: string): Expr[] => conditionsOf(clause).map(({expr}) => expr);

/** What `op` joins, or else the expression alone. */
export const operandsOf = (op: 'and' | 'or', expr: Expr): readonly Expr[] =>
  expr.node.kind === 'call' && expr.node.op === op ? expr.node.args : [expr];

export const negated = ({node}: Expr): Expr | undefined =>
  node.kind === 'call' && node.op === 'not' ? node.args[0] : undefined;

const readsNoColumn = (expr: Expr): boolean => ![...partsOf(expr)].some(({node}) => node.kind === 'column');

/** The operator and the other operands of a term such as `subject < 3`, or `$least <= subject`. */
export function comparisonOn(subject: Expr, {node}: Expr): {op: string; operands: Expr[]} | undefined {
  if (node.kind !== 'call' || node.args.length === 0) return undefined;
  const isMirrored = Object.hasOwn(MIRRORED, node.op) && readsNoColumn(node.args[0]);
  const [first, ...operands] = isMirrored ? node.args.toReversed() : node.args;
  const op = isMirrored ? MIRRORED[node.op] : node.op;
  return sameExpr(first, subject) && operands.every(readsNoColumn) ? {op, operands} : undefined;
}

export const isNullTest = (subject: Expr, term: Expr): boolean => comparisonOn(subject, term)?.op === 'is null';

function testsOnly(subject: Expr, term: Expr): boolean {
  const {node} = term;
  if (comparisonOn(subject, term)) return true;
  return node.kind === 'call' && /^(and|or|not)$/.test(node.op) && node.args.every(arg => testsOnly(subject, arg));
}

/**
 * Takes out the alternatives that a legend's `missing` and `other` join by OR to a column's main test, so that
 * `(x > 1 OR x IS NULL)` leaves `x > 1`. An `other` is an alternative only beside a parameter.
 */
export function splitAlternatives(clause: string, subject: Expr): {main: string; alternatives: Expr[]} {
  let main = clause;
  const alternatives: Expr[] = [];
  for (const term of termsOf(clause).filter(each => testsOnly(subject, each))) {
    const parts = operandsOf('or', term);
    const isOther = (part: Expr): boolean => negated(part) !== undefined && !hasParams(part) && hasParams(term);
    const taken = parts.filter(part => isNullTest(subject, part) || isOther(part));
    if (taken.length === 0) continue;
    const left = parts.filter(part => !taken.includes(part));
    alternatives.push(...taken);
    main = setCondition(main, each => sameExpr(each, term), left.length > 0 ? format(or(...left)) : undefined);
  }
  return {main, alternatives};
}

/** Makes one term of all the tests of `subject`, with the alternatives joined to it by OR. */
export function joinAlternatives(main: string, subject: Expr, alternatives: readonly Expr[]): string {
  if (alternatives.length === 0) return main;
  const isOwn = (term: Expr): boolean => testsOnly(subject, term);
  const tests = termsOf(main).filter(term => isOwn(term) && !isNullTest(subject, negated(term) ?? term));
  return setCondition(main, isOwn, format(or(...(tests.length > 0 ? [and(...tests)] : []), ...alternatives)));
}

/** Changes the main test of `subject`, and keeps its alternatives. */
export function withMainTest(filter: Filter, subject: Expr, change: (main: Filter) => Filter): Filter {
  const {main, alternatives} = splitAlternatives(filter.clause, subject);
  const {clause, params} = change({...filter, clause: main});
  return {clause: clause === main ? filter.clause : joinAlternatives(clause, subject, alternatives), params};
}
