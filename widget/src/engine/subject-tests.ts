// The terms of a clause that only compare one subject with constants, and the values at which their answers change.
import {type Bound, type BoundCall, isCall, keyOf, walk} from '../../../src/functions/bound.js';
import {widening} from '../../../src/functions/cast.js';
import {orderOf} from '../../../src/types/order.js';
import type {Value} from '../../../src/types/type.js';
import {firstWhere, leastOf, successor} from './ordinals.js';
import {termsOf} from './questions.js';

type Run = (value: Value) => Value;

/** A term, as a function of the subject's value. */
export interface SubjectTest {
  run: Run;
  /** `run` is the same for all values from one of these up to the next. They are in no order. */
  edges(): Value[];
  sides: Side[];
}

/** Whether the answer changes at a constant, or just after it. */
type Side = 'at' | 'after';
const BOTH: Side[] = ['at', 'after'];
const ORDERING: Record<string, Side> = {'<': 'at', '>=': 'at', '>': 'after', '<=': 'after'};
const COMPARISON = /^(=|<>|<=?|>=?|between|in|is distinct from|is null)$/;
const CONNECTIVE = /^(and|or|not|is true|is false)$/;

/** The binder leaves a constant unfolded if it reads a zone's rules. */
const isFixed = (node: Bound): boolean =>
  [...walk(node)].every(part => part.kind === 'constant' || (part.kind === 'call' && !part.reduces));

function applied(node: BoundCall, args: readonly Run[]): Run {
  const run = node.compile(node.args);
  return value => {
    const values = args.map(arg => arg(value));
    return !node.seesNulls && values.includes(null) ? null : run(...values);
  };
}

function fixedValue(node: Bound): Value {
  if (node.kind !== 'call') return node.kind === 'constant' ? node.value : null;
  const values = node.args.map(fixedValue);
  if (node.op === 'list') return values;
  return !node.seesNulls && values.includes(null) ? null : node.compile(node.args)(...values);
}

/** The casts, from the innermost, by which a node widens the subject. Undefined if it is anything else. */
function castsOf(node: Bound, key: string): BoundCall[] | undefined {
  if (keyOf(node) === key) return [];
  if (!isCall(node, 'cast') || node.zoned || !widening(node.args[0].type, node.type)) return undefined;
  return castsOf(node.args[0], key)?.concat(node);
}

/** For the constant that is the argument `place` of a comparison whose subject is the argument `own`. */
function sidesOf(op: string, own: number, place: number): Side[] {
  if (op === 'between' && own === 0) return [place === 1 ? 'at' : 'after'];
  if (!Object.hasOwn(ORDERING, op)) return BOTH;
  return own === 0 ? [ORDERING[op]] : BOTH.filter(side => side !== ORDERING[op]);
}

function comparisonOf(node: BoundCall, subject: Bound, key: string): SubjectTest | undefined {
  const [own, ...others] = node.args.flatMap((arg, place) => (isFixed(arg) ? [] : place));
  const casts = own === undefined || others.length > 0 ? undefined : castsOf(node.args[own], key);
  if (!casts || (node.op === 'in' && own > 0)) return undefined;
  const widened = casts.reduce<Run>(
    (inner, cast) => applied(cast, [inner]),
    value => value
  );
  const constants = node.args.map((arg, place) => (place === own ? null : fixedValue(arg)));
  const order = orderOf(node.args[own].type);
  const edgeAt = (constant: Value, side: Side): Value | undefined => {
    if (casts.length === 0) return side === 'at' ? constant : successor(constant, subject.type);
    return firstWhere(subject.type, value => order(widened(value), constant) >= (side === 'at' ? 0 : 1));
  };
  return {
    sides: node.args.flatMap((_, place) => (place === own ? [] : sidesOf(node.op, own, place))),
    run: applied(
      node,
      constants.map((constant, place) => (place === own ? widened : () => constant))
    ),
    edges: () =>
      constants
        .flatMap((each, place) =>
          [each]
            .flat()
            .flatMap(one => (one === null ? [] : sidesOf(node.op, own, place).map(side => edgeAt(one, side))))
        )
        .filter((edge): edge is Value => edge !== undefined && edge !== leastOf(subject.type))
  };
}

/** Undefined unless the term is such comparisons and constants, joined by AND, OR and NOT. */
export function testOf(term: Bound, subject: Bound, key = keyOf(subject)): SubjectTest | undefined {
  if (isFixed(term)) return {run: () => fixedValue(term), edges: () => [], sides: []};
  if (term.kind !== 'call') return undefined;
  if (COMPARISON.test(term.op)) return comparisonOf(term, subject, key);
  const parts = CONNECTIVE.test(term.op) ? term.args.map(arg => testOf(arg, subject, key)) : [undefined];
  if (!parts.every(part => part !== undefined)) return undefined;
  return {
    run: applied(
      term,
      parts.map(({run}) => run)
    ),
    sides: parts.flatMap(({sides}) => sides),
    edges: () => parts.flatMap(part => part.edges())
  };
}

/** The page and the kernel both split a clause with this, before any aggregate in it has its value. */
export function splitBy(root: Bound, subject: Bound): {tests: SubjectTest[]; rest: Bound[]} {
  const terms = termsOf(root);
  const tests = terms.map(term => testOf(term, subject));
  return {tests: tests.filter(test => test !== undefined), rest: terms.filter((_, i) => !tests[i])};
}
