/** The categories of a column that a filter keeps, and how a click on a legend or a chart changes them. */
import {setCondition} from '../dialect/edit.js';
import {format} from '../dialect/format.js';
import type {Expr, Params, Scalar} from '../predicate/expr.js';
import type {Entry} from '../scales/legend.js';
import type {Category} from '../scales/sample.js';
import {
  comparisonOn,
  type Filter,
  isNullTest,
  joinAlternatives,
  negated,
  operandsOf,
  paramName,
  splitAlternatives,
  termsOf,
  withMainTest
} from './column-tests.js';

/** The values that a term lists. */
interface Listed {
  values: Scalar[];
  /** It keeps all but those. */
  except?: boolean;
  /** The parameter that holds them, and whether that is a list. */
  name?: string;
  isList?: boolean;
}

type Other = {except: Category[]};
const isOther = (entry: Entry): entry is Other => typeof entry === 'object' && entry !== null;

/** Of `subject = 'a'`, `subject IN ('a', 'b')`, several of those joined by OR, or their negation. */
function writtenOut(term: Expr, subject: Expr): Listed | undefined {
  const inner = negated(term);
  const values: Scalar[] = [];
  for (const part of operandsOf('or', inner ?? term)) {
    const test = comparisonOn(subject, part);
    if (test?.op !== '=' && test?.op !== 'in') return undefined;
    for (const {node} of test.operands) {
      if (node.kind !== 'literal' || node.value === null) return undefined;
      values.push(node.value);
    }
  }
  return {values, except: inner !== undefined};
}

/** Of `subject = $x`, `subject IN $list` or `subject NOT IN $list`. */
function inParameter(term: Expr, subject: Expr, params: Params): Listed | undefined {
  const inner = negated(term);
  const {op = '', operands = []} = comparisonOn(subject, inner ?? term) ?? {};
  const name = /^(=|in|in list)$/.test(op) && operands.length === 1 ? paramName(operands[0]) : undefined;
  if (name === undefined) return undefined;
  const value = params[name];
  const isList = typeof value === 'object' && Symbol.iterator in Object(value);
  if (inner && !isList) return undefined;
  return {values: isList ? [...(value as Iterable<Scalar>)] : [value as Scalar], except: Boolean(inner), name, isList};
}

/** A parameter's values come before any that are written out. */
function listedIn({clause, params}: Filter, subject: Expr): Listed | undefined {
  const terms = termsOf(clause);
  return [
    ...terms.map(term => inParameter(term, subject, params)),
    ...terms.map(term => writtenOut(term, subject))
  ].find(Boolean);
}

/** Gives a test of whether an entry of a legend or a chart is one that the filter picks out. */
export function pickedEntries(filter: Filter, subject: Expr): (entry: Entry) => boolean {
  const {main, alternatives} = splitAlternatives(filter.clause, subject);
  const listed = listedIn({...filter, clause: main}, subject);
  const exceptions = [listed, ...alternatives.map(each => writtenOut(each, subject))].filter(each => each?.except);
  return entry => {
    if (entry === null) return alternatives.some(each => isNullTest(subject, each));
    if (isOther(entry)) return exceptions.some(each => entry.except.every(value => each?.values.includes(value)));
    if (listed?.except) return listed.name !== undefined && !listed.values.includes(entry);
    return listed?.values.includes(entry) ?? false;
  };
}

/** The filter with the parameter that lists a column's values set to just this one. Undefined if no parameter does. */
export function withOnly(filter: Filter, subject: Expr, value: unknown): Filter | undefined {
  const {name, except, isList} = listedIn(filter, subject) ?? {};
  if (!name || except || (typeof value !== 'string' && typeof value !== 'boolean')) return undefined;
  return {clause: filter.clause, params: {...filter.params, [name]: isList ? [value] : value}};
}

function withValues(clause: string, subject: Expr, {values, except}: Listed): string {
  const test = values.length === 1 && !except ? subject.eq(values[0]) : subject.isIn(values);
  const condition = values.length > 0 ? format(except ? test.not() : test) : undefined;
  return setCondition(clause, term => writtenOut(term, subject) !== undefined, condition);
}

/** The filter that keeps just these categories of `subject`. With none, it stays as it is. */
export function withCategories(filter: Filter, subject: Expr, values: Category[]): Filter {
  const {name, isList, except} = listedIn(filter, subject) ?? {};
  if (values.length === 0) return filter;
  if (name && isList && !except) return {...filter, params: {...filter.params, [name]: values}};
  return {...filter, clause: withValues(filter.clause, subject, {values})};
}

const toggled = (values: Scalar[], value: Scalar): Scalar[] =>
  values.includes(value) ? values.filter(each => each !== value) : [...values, value];

/** Adds the entry to those that the filter keeps, or takes it out again. A parameter that lists values gets the change. */
export function toggleEntry(filter: Filter, subject: Expr, entry: Entry): Filter {
  const {params} = filter;
  const isOn = pickedEntries(filter, subject)(entry);
  const {main, alternatives} = splitAlternatives(filter.clause, subject);
  const listed = listedIn({clause: main, params}, subject);
  if (entry === null || (isOther(entry) && listed?.name)) {
    const others = alternatives.filter(each => isNullTest(subject, each) !== (entry === null));
    const test = entry === null ? subject.isNull() : subject.isIn(entry.except).not();
    return {clause: joinAlternatives(main, subject, isOn ? others : [...others, test]), params};
  }
  return withMainTest(filter, subject, ({clause}) => {
    const write = (next: Listed): string => withValues(clause, subject, next);
    if (isOther(entry)) return {clause: write({values: isOn ? [] : entry.except, except: true}), params};
    if (!listed?.name)
      return {clause: write({values: toggled(listed && !listed.except ? listed.values : [], entry)}), params};
    const value = listed.isList ? toggled(listed.values, entry) : entry;
    // Values that are written out as well would only narrow the parameter's.
    const rest = listed.except ? clause : setCondition(clause, term => writtenOut(term, subject)?.except === false);
    return {clause: rest, params: {...params, [listed.name]: value}};
  });
}
