import {format} from '../dialect/format.js';
import {type Bound, constant, fold, literal} from '../functions/bound.js';
import {cast, inWorkingUnit} from '../functions/cast.js';
import {AGGREGATE_NAMES, OPERATORS} from '../functions/catalog.js';
import {bindInOwnOrder, resultType, whyUnordered} from '../functions/categories.js';
import {type Comparison, listedMembership} from '../functions/comparison.js';
import {isInfinite, keepingInfinities, refuseInfinite} from '../functions/infinity.js';
import {rejectAsLogic} from '../functions/integers.js';
import {itemOf, LAMBDAS} from '../functions/lambdas.js';
import {explicitCast, numeralConstant} from '../functions/literals.js';
import type {Operator, Site} from '../functions/operator.js';
import {compareRows, compareWithEach, compareWithList, rowIn} from '../functions/quantified.js';
import {typeFromSql} from '../functions/sql-types.js';
import {asCondition} from '../functions/unify.js';
import {closest, type Diagnostic, type Span, WhereError} from '../predicate/diagnostics.js';
import {callAt, Expr, lit, type Node, type Params} from '../predicate/expr.js';
import {checkLimit} from '../predicate/limits.js';
import {nameText} from '../predicate/quoting.js';
import {BOOLEAN, type Field, isNumeric, isZoned, NO_ZONE, NULL, TEXT, typeName} from '../types/type.js';
import {isZone} from '../types/zones.js';
import {collated, withoutUuid} from './collation.js';
import {findPath, hasField, zoneOf} from './names.js';
import {type Path, pathsIn} from './paths.js';
import {SizeGuard} from './size.js';
import {unknownFunction} from './unknown-function.js';

export interface Binding {
  root: Bound;
  /** The exact names of the columns that it reads. */
  columns: string[];
  /** The parts of them that it reads. */
  paths: Path[];
  params: string[];
  /** The labels whose place among ordered categories it relies on. */
  categories: string[];
  /** Things that are valid, but seldom what was meant. */
  hints: Diagnostic[];
}

/** The parameter that `now()` reads, which no `$name` can be. Without it, `now()` is the time of binding. */
export const NOW = 'now()';

const CLOCK_WORD = /^(current_date|current_timestamp|localtimestamp)$/i;
const COMPARISON = /^(=|<>|<=?|>=?)$/;

const callOf = ({node}: Expr, names: RegExp): readonly Expr[] | undefined =>
  node.kind === 'call' && names.test(node.op) ? node.args : undefined;

function* columnsIn({node}: Expr): Generator<readonly string[]> {
  if (node.kind === 'column') yield node.path;
  for (const inner of node.kind === 'call' ? node.args : node.kind === 'cast' ? [node.arg] : [])
    yield* columnsIn(inner);
}

/** A frozen shape, such as another layer's, may be large and cannot change. So it is read once, and bound once. */
const fixedTrees = new WeakMap<object, Expr>();
const fixedValues = new WeakMap<Expr, Bound | undefined>();

function treeOf(value: Params[string]): Expr {
  if (typeof value !== 'object' || !value || !Object.isFrozen(value) || !('type' in value)) return lit(value);
  const tree = fixedTrees.get(value) ?? lit(value);
  fixedTrees.set(value, tree);
  fixedValues.set(tree, fixedValues.get(tree));
  return tree;
}

function bareAggregate(name: string, args: readonly Expr[], span?: Span): WhereError {
  const ofRow = args.length > 1 && {min: 'least', max: 'greatest'}[name];
  if (ofRow) return new WhereError('habit', `${name}() reads many rows.`, span, format(callAt(ofRow, args)));
  const message = `${name}() reads many rows, but a clause tests one at a time. OVER () makes it one value for the whole table.`;
  return new WhereError('unsupported', message, span, format(callAt('over all', [callAt(name, args)])));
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
  /** The parameters of the lambdas that are being bound, the innermost last. */
  readonly #items: [name: string, item: Bound][] = [];
  #valuesUsed = 0;
  #now?: Bound;

  constructor(
    private readonly fields: readonly Field[],
    private readonly values: Params,
    private readonly whole: Expr
  ) {}

  /** A name where text could stand may be text that lacks its quotes. */
  bind(expr: Expr, mayBeText = false): Bound {
    return this.#guard.check(this.#node(expr, mayBeText));
  }

  #node({node, span}: Expr, mayBeText: boolean): Bound {
    switch (node.kind) {
      case 'column': {
        const item = this.#items.findLast(([name]) => name === node.path[0].toLowerCase());
        if (item) return this.#within(item[1], node.path.slice(1), span);
        if (CLOCK_WORD.test(node.path.join()) && !hasField(this.fields, node.path[0]))
          return this.#call(node.path[0].toLowerCase(), [], span);
        return this.#column(node.path, span, mayBeText);
      }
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
    const {path, positions, type, keys} = findPath(this.fields, written, span, mayBeText);
    if (type.kind === 'null') return constant(NULL, null, span);
    if (isZoned(type) && !isZone(type.zone)) {
      throw new WhereError(
        'unsupported',
        `The column ${path.join('.')} is in the unknown time zone ${type.zone}.`,
        span
      );
    }
    this.columns.add(path[0]);
    return this.#within(inWorkingUnit({kind: 'column', path, positions, type, span}), keys, span);
  }

  #within(whole: Bound, keys: readonly string[], span?: Span): Bound {
    const extract = OPERATORS.get('struct_extract') as Operator;
    return keys.reduce((outer, key) => this.#apply(extract, [outer, literal(TEXT, key)], span), whole);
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
    const tree = this.#trees.get(name) ?? this.#blaming(name, span, () => treeOf(this.values[name]));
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
    const known = fixedValues.get(value);
    const bound = known ? {...known} : this.#blaming(name, span, () => new Binder([], {}, value).bind(value));
    if (fixedValues.has(value) && bound.kind === 'constant') fixedValues.set(value, bound);
    return bound.kind === 'constant' ? Object.assign(bound, {span, params: [name]}) : bound;
  }

  #readClock(span?: Span): Bound {
    const given = Object.hasOwn(this.values, NOW)
      ? this.#fromParam(NOW, span, this.#valueOf(NOW, span))
      : this.bind(lit(new Date()));
    return cast(given, {kind: 'timestamp', unit: 'us', zone: zoneOf(this.fields, columnsIn(this.whole)) ?? NO_ZONE});
  }

  #aggregate({node}: Expr, span?: Span): Bound {
    if (node.kind !== 'call' || !AGGREGATE_NAMES.has(node.op)) {
      const message = `OVER () follows an aggregate: ${[...AGGREGATE_NAMES].join(', ')}.`;
      throw new WhereError('unsupported', message, span);
    }
    return this.#apply(
      OPERATORS.get(node.op) as Operator,
      node.args.map(arg => this.bind(arg)),
      span
    );
  }

  /** The values of `(a, b)`, or of a list that stands for such a row. */
  #row(expr: Expr, size: number, param?: string): Bound[] {
    const items = callOf(expr, /^(row|list)$/)?.map(item =>
      param ? this.#fromParam(param, undefined, item) : this.bind(item, true)
    );
    const values = items ?? this.#listed(expr);
    if (values?.length === size) return values;
    throw new WhereError('type', `A row of ${size} values is compared with another of ${size}.`, expr.span);
  }

  /** `(a, b) IN …`, `(a, b) < …` and `x = ANY(…)`. Undefined for any other call. */
  #ofSeveral(operator: Operator, [left, ...others]: readonly Expr[], span?: Span): Bound | undefined {
    const {name} = operator;
    const isIn = name === 'in' || name === 'in list';
    if (!isIn && !COMPARISON.test(name) && !/^i?like$/.test(name)) return undefined;
    const site = (): Site => this.#site(operator, [], span);
    const subject = callOf(left, /^row$/)?.map(item => this.bind(item));
    const [right] = others;
    if (subject?.length && COMPARISON.test(name))
      return compareRows(name as Comparison, subject, this.#row(right, subject.length), site());
    if (subject?.length && isIn) {
      const param = others.length === 1 && right.node.kind === 'param' ? right.node.name : undefined;
      const rows = param
        ? callOf(this.#valueOf(param, right.span), /^list$/)
        : name === 'in'
          ? others
          : callOf(right, /^list$/);
      return rowIn(
        subject,
        (rows ?? others).map(row => this.#row(row, subject.length, param)),
        site()
      );
    }
    const [list, ...extra] = (!isIn && others.length === 1 && callOf(right, /^(any|some|all)$/)) || [];
    if (!list) return undefined;
    if (extra.length > 0) throw new WhereError('type', 'ANY and ALL take one list, as in ANY([1, 2]).', right.span);
    const [value, items, isAll] = [this.bind(left), this.#listed(list), Boolean(callOf(right, /^all$/))];
    if (items) return compareWithEach(name, value, items, isAll, site());
    const sides = [value, this.bind(list)];
    const own = this.#site(operator, sides, span);
    if (!COMPARISON.test(name) || sides[1].type.kind === 'text') own.mismatch('Write out the list, as in ANY([1, 2]).');
    const [x, each] = collated(name, sides, own);
    return compareWithList(name as Comparison, x, each, isAll, own);
  }

  #withLambda(operator: Operator, given: Expr, [{node: name}, body]: readonly Expr[], span?: Span): Bound {
    const list = this.bind(given);
    const item = itemOf(list, this.#items.length, this.#site(operator, [list], span));
    this.#items.push([String(name.kind === 'literal' && name.value).toLowerCase(), item]);
    const args = [list, item, this.bind(body)];
    this.#items.pop();
    return this.#apply(operator, args, span);
  }

  /** `frame['name']` is how pandas names a column. */
  #rejectSubscript([{node: frame}, {node: key}]: readonly Expr[], span?: Span): void {
    if (this.#items.length > 0) return;
    const name = key.kind === 'literal' ? String(key.value) : key.kind === 'column' && key.path[0];
    if (frame.kind === 'column' && !hasField(this.fields, frame.path[0]) && name && hasField(this.fields, name))
      throw new WhereError('habit', 'A column is written by its name alone.', span, nameText(name));
  }

  /** The items of `[a, b]` or of a list parameter, each still free to take the type of what it meets. */
  #listed({node, span}: Expr): Bound[] | undefined {
    const list = node.kind === 'param' ? this.#valueOf(node.name, span).node : node;
    if (list.kind !== 'call' || list.op !== 'list') return undefined;
    return list.args.map(item =>
      node.kind === 'param' ? this.#fromParam(node.name, span, item) : this.bind(item, true)
    );
  }

  #call(name: string, args: readonly Expr[], span?: Span, mayBeJson = false): Bound {
    if (name === 'over all') return this.#aggregate(args[0], span);
    const operator = OPERATORS.get(name);
    if (!operator) throw unknownFunction(name, span, args[0]?.span?.start);
    if (AGGREGATE_NAMES.has(name)) throw bareAggregate(name, args, span);
    if (operator.name === 'json_extract' && !mayBeJson) {
      const asText = format(callAt(name === '->' ? '->>' : 'json_extract_string', args));
      throw new WhereError(
        'type',
        'This gives JSON, whose strings keep their quotes. Take the value as text.',
        span,
        name === '->' ? `(${asText})` : asText
      );
    }
    if (name === 'list_extract' && args.length === 2) this.#rejectSubscript(args, span);
    const lambda = LAMBDAS.includes(operator) && args.length === 2 && callOf(args[1], /^lambda of$/);
    if (lambda) return this.#withLambda(operator, args[0], lambda, span);
    const ofSeveral = this.#ofSeveral(operator, args, span);
    if (ofSeveral) return ofSeveral;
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
      const readsJson = bound.length === 0 && /^(json_|is null$)/.test(operator.name);
      if (readsJson && arg.node.kind === 'call') {
        bound.push(this.#guard.check(this.#call(arg.node.op, arg.node.args, arg.span, true)));
        continue;
      }
      const quoted = arg.node.kind === 'column' && arg.span && arg.span.end - arg.span.start > arg.node.path[0].length;
      bound.push(
        this.bind(arg, bound.length > 0 ? quoted || bound[0].type.kind === 'text' : quoted && args.length > 1)
      );
    }
    rejectAsLogic(name, bound);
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
      now: () => {
        this.#now ??= this.#readClock(span);
        return this.#now;
      },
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
  const binder = new Binder(fields, params, expr);
  const root = binder.bind(expr);
  const {columns, categories, hints} = binder;
  return {
    root,
    columns: [...columns],
    params: [...binder.params],
    paths: pathsIn(root),
    categories: [...categories],
    hints
  };
}

/** As `bindValue`, for a tree that must be a condition. */
export function bind(expr: Expr, fields: readonly Field[], params: Params = {}): Binding {
  const binding = bindValue(expr, fields, params);
  return {...binding, root: asCondition(binding.root)};
}
