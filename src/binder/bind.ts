import {type Bound, constant, fold, literal} from '../functions/bound.js';
import {inWorkingUnit} from '../functions/cast.js';
import {FUNCTIONS, OPERATORS} from '../functions/catalog.js';
import {bindInOwnOrder, resultType, whyUnordered} from '../functions/categories.js';
import {listedMembership} from '../functions/comparison.js';
import {isInfinite, keepingInfinities, refuseInfinite} from '../functions/infinity.js';
import {explicitCast, numeralConstant} from '../functions/literals.js';
import type {Operator, Site} from '../functions/operator.js';
import {typeFromSql} from '../functions/sql-types.js';
import {asCondition} from '../functions/unify.js';
import {closest, type Diagnostic, type Span, WhereError} from '../predicate/diagnostics.js';
import {Expr, lit, type Node, type Params} from '../predicate/expr.js';
import {checkLimit} from '../predicate/limits.js';
import {BOOLEAN, type Field, isNumeric, isZoned, NULL, TEXT, typeName} from '../types/type.js';
import {isZone} from '../types/zones.js';
import {collated, withoutUuid} from './collation.js';
import {findPath} from './names.js';
import {SizeGuard} from './size.js';

export interface Binding {
  root: Bound;
  /** The exact names of the columns that it reads. */
  columns: string[];
  params: string[];
  /** The labels whose place among ordered categories it relies on. */
  categories: string[];
  /** Things that are valid, but seldom what was meant. */
  hints: Diagnostic[];
}

const AGGREGATE = /^(count|sum|avg|mean|min|max|median|stddev|quantile)$/;
const CLOCK = /^(now|today|current_date|current_timestamp|random)$/;

function unknownFunction(name: string, span?: Span): WhereError {
  const word = span && {start: span.start, end: span.start + name.length};
  if (AGGREGATE.test(name) || CLOCK.test(name)) {
    const why = CLOCK.test(name)
      ? 'would give other rows each time'
      : 'reads many rows, but a clause tests one at a time';
    return new WhereError('unsupported', `${name}() ${why}. Pass its value as a parameter.`, word);
  }
  return new WhereError(
    'unknown-function',
    `There is no function called ${name}.`,
    word,
    closest(
      name,
      FUNCTIONS.map(f => f.name)
    )
  );
}

function refuseInfinities(operator: Operator, args: readonly Bound[]): void {
  if (!operator.compares) args.filter(isInfinite).forEach(refuseInfinite);
}

class Binder {
  readonly columns = new Set<string>();
  readonly params = new Set<string>();
  readonly categories = new Set<string>();
  readonly hints: Diagnostic[] = [];
  readonly #guard = new SizeGuard();
  readonly #trees = new Map<string, Expr>();
  #valuesUsed = 0;

  constructor(
    private readonly fields: readonly Field[],
    private readonly values: Params
  ) {}

  /** A name where text could stand may be text that lacks its quotes. */
  bind(expr: Expr, mayBeText = false): Bound {
    return this.#guard.check(this.#node(expr, mayBeText));
  }

  #node({node, span}: Expr, mayBeText: boolean): Bound {
    switch (node.kind) {
      case 'column':
        return this.#column(node.path, span, mayBeText);
      case 'literal':
        return literal(node.value === null ? NULL : typeof node.value === 'string' ? TEXT : BOOLEAN, node.value, span);
      case 'number':
        return numeralConstant(node.text, span);
      case 'param':
        return this.#fromParam(node.name, span, this.#valueOf(node.name, span));
      case 'cast': {
        const arg = {...withoutUuid(this.bind(node.arg)), span};
        return {...explicitCast(arg, typeFromSql(node.type, span), node.orNull), span};
      }
      case 'call':
        return this.#call(node.op, node.args, span);
      case 'custom':
        return this.#custom(node);
    }
  }

  #column(written: readonly string[], span?: Span, mayBeText?: boolean): Bound {
    const {path, positions, type} = findPath(this.fields, written, span, mayBeText);
    if (type.kind === 'null') return constant(NULL, null, span);
    if (isZoned(type) && !isZone(type.zone)) {
      throw new WhereError(
        'unsupported',
        `The column ${path.join('.')} is in the unknown time zone ${type.zone}.`,
        span
      );
    }
    this.columns.add(path[0]);
    return inWorkingUnit({kind: 'column', path, positions, type, span});
  }

  #custom({columns, test, glsl}: Extract<Node, {kind: 'custom'}>): Bound {
    const args = columns.map(name => this.#column([name]));
    const unfit = glsl === undefined ? -1 : args.findIndex(({type}) => !isNumeric(type) && type.kind !== 'boolean');
    if (unfit >= 0) {
      throw new WhereError(
        'type',
        `glsl takes numbers and booleans, but ${columns[unfit]} is ${typeName(args[unfit].type)}.`
      );
    }
    return {kind: 'custom', type: BOOLEAN, names: columns, args, test, glsl};
  }

  #valueOf(name: string, span?: Span): Expr {
    if (!Object.hasOwn(this.values, name) || this.values[name] === undefined) {
      const near = closest(
        name,
        Object.keys(this.values).filter(key => key !== name)
      );
      throw new WhereError('parameter', `The parameter $${name} has no value.`, span, near && `$${near}`);
    }
    this.params.add(name);
    const tree = this.#trees.get(name) ?? this.#blaming(name, span, () => lit(this.values[name]));
    this.#trees.set(name, tree);
    this.#valuesUsed += Expr.valuesIn(tree);
    checkLimit('values', this.#valuesUsed, span);
    return tree;
  }

  #blaming<T>(name: string, span: Span | undefined, work: () => T): T {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof WhereError)) throw error;
      throw new WhereError(error.code === 'limit' ? 'limit' : 'parameter', `In $${name}: ${error.message}`, span);
    }
  }

  #fromParam(name: string, span: Span | undefined, value: Expr): Bound {
    const bound = this.#blaming(name, span, () => new Binder([], {}).bind(value));
    return bound.kind === 'constant' ? Object.assign(bound, {span, params: [name]}) : bound;
  }

  /** The items of `[a, b]` or of a list parameter, each still free to take the type of what it meets. */
  #listed({node, span}: Expr): Bound[] | undefined {
    const list = node.kind === 'param' ? this.#valueOf(node.name, span).node : node;
    if (list.kind !== 'call' || list.op !== 'list') return undefined;
    return list.args.map(item =>
      node.kind === 'param' ? this.#fromParam(node.name, span, item) : this.bind(item, true)
    );
  }

  #call(name: string, args: readonly Expr[], span?: Span): Bound {
    if (name === 'over all') return this.bind(args[0]);
    const operator = OPERATORS.get(name);
    if (!operator) throw unknownFunction(name, span);
    const items =
      args.length === 2 &&
      (name === 'in list' || (name === 'in' && args[1].node.kind === 'param')) &&
      this.#listed(args[1]);
    if (items) {
      const subject = this.bind(args[0]);
      if (name === 'in' && items.length > 0) return this.#apply(operator, [subject].concat(items), span);
      const site = this.#site(operator, [subject], span);
      const compared = collated('in', [subject].concat(items), site);
      return listedMembership(keepingInfinities(compared[0]), compared.slice(1), site);
    }
    const bound: Bound[] = [];
    for (const arg of args) {
      const quoted = arg.node.kind === 'column' && arg.span && arg.span.end - arg.span.start > arg.node.path[0].length;
      bound.push(
        this.bind(arg, bound.length > 0 ? quoted || bound[0].type.kind === 'text' : quoted && args.length > 1)
      );
    }
    return this.#apply(operator, bound, span);
  }

  #apply(operator: Operator, args: Bound[], span?: Span): Bound {
    const [least, most] = operator.arity;
    if (args.length < least || args.length > most) {
      throw new WhereError(
        'type',
        `${operator.name} cannot take ${args.length} argument${args.length === 1 ? '' : 's'}. Write ${operator.syntax}.`,
        span
      );
    }
    if (operator.name !== 'in' && operator.name !== 'list') checkLimit('terms', args.length, span);
    refuseInfinities(operator, args);
    const site = this.#site(operator, args, span);
    const inOwnOrder = operator.orders && bindInOwnOrder(operator.name, args, site);
    if (inOwnOrder) return inOwnOrder;
    const compared = collated(operator.name, args, site);
    return operator.bind(operator.compares ? compared.map(keepingInfinities) : compared, site);
  }

  #site(operator: Operator, args: readonly Bound[], span?: Span): Site {
    const site: Site = {
      span,
      make: (variant, op = operator.name) => {
        refuseInfinities(operator, variant.args);
        return fold({...variant, type: resultType(op, variant, site), kind: 'call', op, span});
      },
      call: (op, ...operands) => this.#apply(OPERATORS.get(op) as Operator, operands, span),
      hint: diagnostic => this.hints.push(diagnostic),
      namesCategory: label => this.categories.add(label),
      mismatch: given => {
        const advice = whyUnordered(args) ?? given;
        const types = args.map(arg => typeName(arg.type)).join(' and ');
        throw new WhereError(
          'type',
          `${operator.syntax} does not work on ${types}.${advice ? ` ${advice}` : ''}`,
          span
        );
      }
    };
    return site;
  }
}

/** Resolves names, parameters and types. It needs only a schema, never the rows. */
export function bindValue(expr: Expr, fields: readonly Field[], params: Params = {}): Binding {
  const binder = new Binder(fields, params);
  const root = binder.bind(expr);
  const {columns, categories, hints} = binder;
  return {root, columns: [...columns], params: [...binder.params], categories: [...categories], hints};
}

/** As `bindValue`, for a tree that must be a condition. */
export function bind(expr: Expr, fields: readonly Field[], params: Params = {}): Binding {
  const binding = bindValue(expr, fields, params);
  return {...binding, root: asCondition(binding.root)};
}
