/** Which control fits each parameter, judged by what it is compared with in the clause. */
import {bind} from '../binder/bind.js';
import type {Expr, Params, ParamValue} from '../predicate/expr.js';
import type {Field} from '../types/type.js';
import {type Subject, subjectOf} from './channels.js';
import {isContinuous} from './positions.js';

export interface ControlSpec {
  /** `value` is for a parameter that is compared with no column. */
  kind: 'slider' | 'range' | 'choices' | 'choice' | 'pattern' | 'value';
  /** Two for a range. */
  names: string[];
  subject?: Subject;
  /** For each end of a range, whether a value that equals it is left out. */
  strict?: boolean[];
}

/** Whether it is a range of dates or timestamps. */
export const isTimeRange = ({kind, subject}: ControlSpec): boolean =>
  kind === 'range' && /^(date|timestamp)$/.test(subject?.type.kind ?? '');

/** Equal for controls that offer the same values. */
export const controlKey = ({kind, subject}: ControlSpec): string => `${kind} ${subject?.key}`;

const COMPARISON = /^([<>]=?|==?|<>|!=|is distinct from)$/;
const nameOf = (expr?: Expr): string | undefined => (expr?.node.kind === 'param' ? expr.node.name : undefined);

/** An expression and all that is inside it. */
export function* partsOf(expr: Expr): Generator<Expr> {
  yield expr;
  const {node} = expr;
  for (const child of node.kind === 'call' ? node.args : node.kind === 'cast' ? [node.arg] : []) yield* partsOf(child);
}

export const paramsIn = (expr: Expr): string[] => [...new Set([...partsOf(expr)].flatMap(part => nameOf(part) ?? []))];

/** Undefined for an expression that reads no column, or that cannot be bound without parameters. */
function plainSubject(expr: Expr, fields: readonly Field[]): Subject | undefined {
  try {
    const subject = subjectOf(expr, fields);
    return subject.columns.length > 0 ? subject : undefined;
  } catch {
    return undefined;
  }
}

/** The ranges of time that `terms` state by two comparisons, as in `t >= $a AND t < $b`. */
function timeRangesIn(terms: readonly Expr[], fields: readonly Field[]): ControlSpec[] {
  const ends = terms.flatMap(term => {
    const {node} = term;
    if (node.kind !== 'call' || !/^[<>]=?$/.test(node.op)) return [];
    const isLower = node.op.startsWith(nameOf(node.args[0]) ? '<' : '>');
    return specsAt(term, fields).map(({names: [name], subject}) => ({name, subject, isLower, op: node.op}));
  });
  return ends
    .filter(({isLower}) => isLower)
    .flatMap(lower => {
      const {subject} = lower;
      const upper = ends.find(end => !end.isLower && end.subject?.key === subject?.key && end.name !== lower.name);
      if (!upper) return [];
      const strict = [lower, upper].map(({op}) => !op.endsWith('='));
      return [{kind: 'range', names: [lower.name, upper.name], subject, strict} satisfies ControlSpec].filter(
        isTimeRange
      );
    });
}

function specsAt({node}: Expr, fields: readonly Field[]): ControlSpec[] {
  if (node.kind !== 'call') return [];
  const {op} = node;
  if (op === 'and') return timeRangesIn(node.args, fields);
  const [first, ...rest] = COMPARISON.test(op) && nameOf(node.args[0]) ? node.args.toReversed() : node.args;
  const names = rest.flatMap(arg => nameOf(arg) ?? []);
  const subject = names.length > 0 ? plainSubject(first, fields) : undefined;
  if (!subject) return [];
  const each = (kind: ControlSpec['kind']): ControlSpec[] => names.map(name => ({kind, names: [name], subject}));
  const continuous = isContinuous(subject.type);
  const discrete = ['text', 'boolean'].includes(subject.type.kind);
  if (/^i?like$/.test(op)) return nameOf(rest[0]) ? each('pattern').slice(0, 1) : [];
  if (/^in( list)?$/.test(op) && rest.length === 1)
    return discrete || subject.type.kind === 'int' ? each('choices') : [];
  if (op === 'between' && continuous && new Set(names).size === 2) return [{kind: 'range', names, subject}];
  if (!COMPARISON.test(op) && op !== 'between' && op !== 'in') return [];
  return continuous ? each('slider') : discrete ? each('choice') : [];
}

/** One for each parameter, or pair of them, in the order of the text. */
export function inferControls(clause: Expr, fields: readonly Field[]): ControlSpec[] {
  const fitting = [...partsOf(clause)].flatMap(part => specsAt(part, fields));
  const specs: ControlSpec[] = [];
  const isFree = (name: string): boolean => !specs.some(({names}) => names.includes(name));
  for (const name of paramsIn(clause)) {
    if (!isFree(name)) continue;
    specs.push(
      fitting.find(({names}) => names.includes(name) && names.every(isFree)) ?? {kind: 'value', names: [name]}
    );
  }
  return specs;
}

const GUESSES: ParamValue[] = ['', 1, true, {type: 'INTERVAL', value: '1 day'}, [1]];
const MAX_GUESSED = 3;

/** For parameters that are compared with no column: the first plain values with which the clause makes sense, if any do. */
export function guessValues(clause: Expr, fields: readonly Field[], params: Params): Params | undefined {
  const open = paramsIn(clause).filter(name => !Object.hasOwn(params, name));
  if (open.length > MAX_GUESSED) return undefined;
  for (const guess of open.length > 0 ? GUESSES : []) {
    const found = guessValues(clause, fields, {...params, [open[0]]: guess});
    if (found) return found;
  }
  return binds(clause, fields, params) ? params : undefined;
}

export function binds(clause: Expr, fields: readonly Field[], params: Params): boolean {
  try {
    bind(clause, fields, params);
    return true;
  } catch {
    return false;
  }
}
