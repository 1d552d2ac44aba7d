import {isFloat} from '../columns/storage.js';
import {
  argsOf,
  type Bound,
  type BoundCall,
  type BoundColumn,
  type BoundCustom,
  type Constant,
  fold,
  isCall,
  keyOf
} from '../functions/bound.js';
import {cast} from '../functions/cast.js';
import type {Comparison} from '../functions/comparison.js';
import type {Exact} from '../types/exact.js';
import {orderOf} from '../types/order.js';
import {BIGINT, DOUBLE, FLOAT, type Value} from '../types/type.js';
import {EMPTY, isEmpty, type Limit, storedRange} from './bounds.js';
import {comparable, derive, derivedView, type LayoutOf, scan, storageFor, type View, viewOf} from './inputs.js';
import type {Backend, CompareTest, Plan, PlanNode} from './nodes.js';
import {pointTestOf} from './points.js';

const OPPOSITE: Record<Comparison, Comparison> = {'=': '<>', '<>': '=', '<': '>=', '<=': '>', '>': '<=', '>=': '<'};
const MIRRORED: Record<Comparison, Comparison> = {'=': '=', '<>': '<>', '<': '>', '<=': '>=', '>': '<', '>=': '<='};

/** Also folds what the binder left because it reads a time zone's rules. */
export function foldAll(node: Bound): Bound {
  if (node.kind !== 'call') return node;
  const args = node.args.map(foldAll);
  return fold(args.every((arg, i) => arg === node.args[i]) ? node : {...node, args});
}

/** By De Morgan's laws, which hold for three values too. */
function junction(op: 'and' | 'or', negated: boolean, children: PlanNode[]): PlanNode {
  return {kind: (op === 'and') !== negated ? 'all' : 'any', children};
}

const isScalar = (node: Bound): boolean => (storageFor(node.type) ?? 'bit') !== 'bit';

class Planner {
  readonly #soleColumns = new Map<Bound, BoundColumn | 'none' | 'several'>();

  constructor(
    private readonly layoutOf: LayoutOf,
    private readonly backend: Backend
  ) {}

  /** The rows where `expr` is TRUE or, if `negated`, those where it is FALSE. */
  test(expr: Bound, negated: boolean): PlanNode {
    if (expr.kind === 'constant') return {kind: 'constant', keep: expr.value === !negated};
    const column = this.#soleColumn(expr);
    if (typeof column === 'object' && this.layoutOf(column.path).dictionary) {
      return {kind: 'lookup', input: scan(column, this.layoutOf(column.path)), expr, negated};
    }
    const direct =
      expr.kind === 'call' ? this.#call(expr, negated) : expr.kind === 'custom' && this.#glsl(expr, negated);
    return direct || {kind: 'bit', input: viewOf(expr, this.layoutOf).input, expr, negated};
  }

  #soleColumn(node: Bound): BoundColumn | 'none' | 'several' {
    if (node.kind === 'column') return node;
    if (node.kind === 'custom' && node.glsl !== undefined) return 'several';
    let sole = this.#soleColumns.get(node);
    if (sole) return sole;
    sole = 'none';
    for (const arg of argsOf(node)) {
      const found = this.#soleColumn(arg);
      if (found === 'none') continue;
      sole =
        sole === 'none' || (typeof sole === 'object' && typeof found === 'object' && keyOf(sole) === keyOf(found))
          ? found
          : 'several';
      if (sole === 'several') break;
    }
    this.#soleColumns.set(node, sole);
    return sole;
  }

  /** Undefined where the call has no form but a column of booleans that the CPU computes. */
  #call(expr: BoundCall, negated: boolean): PlanNode | undefined {
    const {op, args} = expr;
    const [first, second, third] = args;
    const twoValued = (child: PlanNode | undefined, invert: boolean): PlanNode | undefined =>
      child && invert ? {kind: 'invert', child} : child;
    if (op in OPPOSITE) return this.#compare(op as Comparison, first, second, negated, expr);
    switch (op) {
      case 'and':
      case 'or':
        return junction(
          op,
          negated,
          args.map(arg => this.test(arg, negated))
        );
      case 'not':
        return this.test(first, !negated);
      case 'is true':
      case 'is false':
        return twoValued(this.test(first, op === 'is false'), negated);
      case 'is null':
        return this.#isNull(first, negated, expr);
      case 'is distinct from':
        if (second.kind !== 'constant') return undefined;
        return second.value === null
          ? this.#isNull(first, !negated, expr)
          : twoValued(this.#compare('=', first, second, false, expr), !negated);
      case 'between':
        return this.#between(first, second, third, negated, expr);
      case 'in':
        if (second.kind === 'constant') return this.#set(first, second.value as Value[], negated, expr);
        return isCall(second, 'list')
          ? this.#join(
              'or',
              second.args.map(item => ['=', first, item]),
              negated,
              expr
            )
          : undefined;
      default:
        return this.#points(expr, negated);
    }
  }

  #points(expr: BoundCall, negated: boolean): PlanNode | undefined {
    const found = pointTestOf(expr, this.layoutOf);
    if (!found) return undefined;
    const {x, y, box, relation, onNumbers} = found;
    const axes = [x, y];
    if (!box) return {kind: 'bit', input: derive(onNumbers), expr, negated};
    const strict = relation === 'within';
    const outside = negated !== (relation === 'disjoint');
    const ranges = axes.map(
      (axis, i) => this.#range(axis, {value: box[i], strict}, {value: box[i + 2], strict}, outside, expr) as PlanNode
    );
    if (!outside) return {kind: 'all', children: ranges};
    // A point with one NULL coordinate is not outside, wherever the other lies.
    const known = axes.map(axis => this.#range(axis, undefined, undefined, false, expr) as PlanNode);
    return {kind: 'all', children: [...known, {kind: 'any', children: ranges}]};
  }

  #glsl(expr: BoundCustom, negated: boolean): PlanNode | undefined {
    if (expr.glsl === undefined || this.backend !== 'gpu') return undefined;
    const inputs = expr.args.map(arg => {
      const {input} = viewOf(arg, this.layoutOf);
      return input.storage === 'f32' || input.storage === 'bit' ? input : derive(cast(arg, FLOAT));
    });
    return {kind: 'glsl', inputs, expr, negated};
  }

  #isNull(arg: Bound, negated: boolean, expr: Bound): PlanNode | undefined {
    const input = storageFor(arg.type) && viewOf(arg, this.layoutOf).input;
    return input?.kind === 'scan' ? {kind: 'valid', input, expr, negated: !negated} : undefined;
  }

  #join(
    op: 'and' | 'or',
    comparisons: [Comparison, Bound, Bound][],
    negated: boolean,
    expr: Bound
  ): PlanNode | undefined {
    const children = comparisons.map(comparison => this.#compare(...comparison, negated, expr));
    return children.every(child => child !== undefined) ? junction(op, negated, children) : undefined;
  }

  #between(subject: Bound, low: Bound, high: Bound, negated: boolean, expr: Bound): PlanNode | undefined {
    const isValue = (node: Bound): node is Constant => node.kind === 'constant' && node.value !== null;
    if (isValue(low) && isValue(high) && isScalar(subject)) {
      return this.#range(subject, {value: low.value as Exact}, {value: high.value as Exact}, negated, expr);
    }
    return this.#join(
      'and',
      [
        ['>=', subject, low],
        ['<=', subject, high]
      ],
      negated,
      expr
    );
  }

  #range(
    subject: Bound,
    from: Limit | undefined,
    to: Limit | undefined,
    negated: boolean,
    expr: Bound
  ): PlanNode | undefined {
    const view = viewOf(subject, this.layoutOf);
    const range = storedRange(view, from, to);
    return range && {kind: 'range', input: view.input, low: range[0], high: range[1], negated, expr};
  }

  #compare(op: Comparison, left: Bound, right: Bound, negated: boolean, expr: Bound): PlanNode | undefined {
    if (left.kind === 'constant')
      return right.kind === 'constant' ? undefined : this.#compare(MIRRORED[op], right, left, negated, expr);
    if (right.kind !== 'constant')
      return isScalar(left) ? this.#compareColumns(negated ? OPPOSITE[op] : op, left, right, expr) : undefined;
    if (typeof right.value === 'boolean' && (op === '=' || op === '<>'))
      return this.test(left, negated !== (right.value !== (op === '=')));
    if (!isScalar(left)) return undefined;
    if (right.value === null) {
      return {
        kind: 'range',
        input: viewOf(left, this.layoutOf).input,
        low: EMPTY[0],
        high: EMPTY[1],
        negated: false,
        expr
      };
    }
    const limit = {value: right.value as Exact, strict: op === '<' || op === '>'};
    const [from, to] = [op === '<' || op === '<=' ? undefined : limit, op === '>' || op === '>=' ? undefined : limit];
    return this.#range(left, from, to, negated !== (op === '<>'), expr);
  }

  /** Reads both sides as they lie if it can, and otherwise computes as few of them as it must. */
  #compareColumns(op: Comparison, left: Bound, right: Bound, expr: Bound): PlanNode | undefined {
    if (op === '>' || op === '>=') return this.#compareColumns(MIRRORED[op], right, left, expr);
    const choices = (side: Bound): View[] => [viewOf(side, this.layoutOf), derivedView(side)];
    const rights = choices(right);
    for (const a of choices(left)) {
      const b = rights.find(view => comparable(a, view));
      if (b) return {kind: 'compare', op: op as CompareTest['op'], left: a.input, right: b.input, expr};
    }
    return undefined;
  }

  #set(subject: Bound, items: readonly Value[], negated: boolean, expr: Bound): PlanNode | undefined {
    if (!isScalar(subject)) return undefined;
    for (const view of [viewOf(subject, this.layoutOf), derivedView(subject)]) {
      const ranges = items
        .filter(item => item !== null)
        .map(value => storedRange(view, {value: value as Exact}, {value: value as Exact}));
      // Several integers may round to one float, and then the floats have to be computed.
      if (!ranges.every(range => range && (isEmpty(range) || Object.is(range[0], range[1])))) continue;
      const values = [...new Set(ranges.flatMap(range => (range && !isEmpty(range) ? [range[0]] : [])))];
      values.sort(orderOf(isFloat(view.input.storage) ? DOUBLE : BIGINT));
      return {kind: 'set', input: view.input, values, none: negated && items.includes(null), negated, expr};
    }
    return undefined;
  }
}

/** Decides where each part of a condition runs. It needs the columns' layouts, but none of their rows. */
export function makePlan(root: Bound, layoutOf: LayoutOf, backend: Backend, negated = false): Plan {
  return {backend, root: new Planner(layoutOf, backend).test(foldAll(root), negated)};
}
