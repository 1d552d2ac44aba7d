import {type Span, WhereError} from './diagnostics.js';
import {type GeoJson, geoJsonToWkt, isGeoJson} from './geojson.js';
import {checkLimit, valuesInText} from './limits.js';

/**
 * A value with no JavaScript form, as the text of its literal: `{type: 'DATE', value: '2024-05-01'}`.
 * The type `NUMBER` stands for a bare numeral, such as `0.10` or `9007199254740993`.
 */
export interface TypedValue {
  type: string;
  value: string;
}

/** What a literal or a parameter can be given as. A `Date` is an instant. */
export type Scalar = null | boolean | number | bigint | string | Date | TypedValue | GeoJson;
export type ParamValue = Scalar | Iterable<Scalar>;
export type Params = Readonly<Record<string, ParamValue>>;
export type Operand = Expr | ParamValue;

/** Takes a row's values, in the order of the columns named. Where one is NULL, so is the result, with no call. */
// biome-ignore lint/suspicious/noExplicitAny: the caller knows the types of the columns that it names
export type RowTest = (...values: any[]) => boolean | null | undefined;

export type Node =
  | {kind: 'column'; path: readonly string[]}
  | {kind: 'literal'; value: null | boolean | string}
  /** The numeral as written, so that no digit is lost. */
  | {kind: 'number'; text: string}
  | {kind: 'param'; name: string}
  | {kind: 'call'; op: string; args: readonly Expr[]}
  | {kind: 'cast'; arg: Expr; type: string; orNull: boolean}
  | {kind: 'custom'; columns: readonly string[]; test?: RowTest; glsl?: string};

function textLength(node: Node): number {
  if (node.kind === 'column') return node.path.join().length;
  return node.kind === 'number' ? node.text.length : node.kind === 'literal' ? String(node.value).length : 0;
}

/** An immutable predicate tree. Parsing a clause and chaining these methods give equal trees. */
export class Expr {
  readonly #span: Span | undefined;
  readonly #depth: number;
  /** Of the tree written out, so a branch that is used twice counts twice. */
  readonly #values: number;

  constructor(
    readonly node: Readonly<Node>,
    span?: Span
  ) {
    const children = node.kind === 'call' ? node.args : node.kind === 'cast' ? [node.arg] : [];
    this.#span = span;
    this.#depth = children.reduce((deepest, child) => Math.max(deepest, child.#depth), 0) + 1;
    checkLimit('depth', this.#depth, span);
    checkLimit('items', children.length - Number(node.kind === 'call' && node.op === 'in'), span);
    this.#values = children.reduce((sum, child) => sum + child.#values, valuesInText(textLength(node)));
    checkLimit('values', this.#values, span);
  }

  /** What a tree counts as towards the limit on values. */
  static valuesIn(expr: Expr): number {
    return expr.#values;
  }

  /** Where the parser found this. It plays no part in equality. */
  get span(): Span | undefined {
    return this.#span;
  }

  eq(other: Operand): Expr {
    return call('=', this, other);
  }
  ne(other: Operand): Expr {
    return call('<>', this, other);
  }
  lt(other: Operand): Expr {
    return call('<', this, other);
  }
  le(other: Operand): Expr {
    return call('<=', this, other);
  }
  gt(other: Operand): Expr {
    return call('>', this, other);
  }
  ge(other: Operand): Expr {
    return call('>=', this, other);
  }
  between(low: Operand, high: Operand): Expr {
    return call('between', this, low, high);
  }
  /** An array gives `x IN (a, b)`; a list parameter or column gives `x IN list`. */
  isIn(items: Iterable<Operand> | Expr): Expr {
    if (items instanceof Expr) return call('in list', this, items);
    const args = [this, ...itemsOf(items, 1)];
    return args.length > 1 ? callAt('in', args) : call('in list', this, []);
  }
  isNull(): Expr {
    return call('is null', this);
  }
  isNotNull(): Expr {
    return this.isNull().not();
  }
  like(pattern: Operand): Expr {
    return call('like', this, pattern);
  }
  ilike(pattern: Operand): Expr {
    return call('ilike', this, pattern);
  }
  and(...others: Operand[]): Expr {
    return and(this, ...others);
  }
  or(...others: Operand[]): Expr {
    return or(this, ...others);
  }
  not(): Expr {
    return not(this);
  }
  add(other: Operand): Expr {
    return call('+', this, other);
  }
  sub(other: Operand): Expr {
    return call('-', this, other);
  }
  mul(other: Operand): Expr {
    return call('*', this, other);
  }
  div(other: Operand): Expr {
    return call('/', this, other);
  }
  /** `type` is a SQL type name, such as `INTEGER` or `DECIMAL(9, 2)`. */
  cast(type: string): Expr {
    return castAt(this, type, false);
  }
}

/** The fewest and most operands of what is not written as a function. The binder checks functions. */
function arityOf(op: string): [number, number] {
  if (/^(not|negate|plus|over all|is (null|true|false))$/.test(op)) return [1, 1];
  if (/^(and|or|in|case|case of)$/.test(op)) return [op === 'case of' ? 3 : 2, Infinity];
  if (/^(between|i?like)$/.test(op)) return [op === 'between' ? 3 : 2, 3];
  return /^[\w$\u0080-\uffff]+$/.test(op) ? [0, Infinity] : [2, 2];
}

/** A chain of AND, or of OR, is always one node, however it was bracketed. */
export function callAt(op: string, args: readonly Expr[], span?: Span): Expr {
  const [least, most] = arityOf(op);
  if (args.length < least || args.length > most) {
    throw new WhereError('syntax', `${op} cannot take ${args.length} operands.`, span);
  }
  const chained = op === 'and' || op === 'or';
  const terms = (arg: Expr): readonly Expr[] =>
    arg.node.kind === 'call' && arg.node.op === op ? arg.node.args : [arg];
  return new Expr({kind: 'call', op, args: chained ? args.flatMap(terms) : args}, span);
}

export function castAt(arg: Expr, type: string, orNull: boolean, span?: Span): Expr {
  const name = type
    .trim()
    .toUpperCase()
    .replace(/\s+/g, ' ')
    .replace(/ ?([(),]) ?/g, '$1');
  if (!/^[A-Z_][\w ]*(\(\d+(,\d+)?\))?(\[\])?$/.test(name))
    throw new WhereError('type', `${type} is not a type name.`, span);
  return new Expr({kind: 'cast', arg, type: name, orNull}, span);
}

/** Any function of the dialect, by name: `call('lower', col('name'))`. */
export function call(op: string, ...args: Operand[]): Expr {
  return callAt(op.toLowerCase(), args.map(lit));
}

/** A column, or a field within one: `col('address', 'city')`. */
export function col(name: string, ...fields: string[]): Expr {
  return new Expr({kind: 'column', path: [name, ...fields]});
}

export function param(name: string): Expr {
  return new Expr({kind: 'param', name});
}

/** Whether it holds `… OVER ()`. */
export function hasAggregate({node}: Expr): boolean {
  if (node.kind === 'cast') return hasAggregate(node.arg);
  return node.kind === 'call' && (node.op === 'over all' || node.args.some(hasAggregate));
}

export const NUMERAL = /(?:\d+(?:_\d+)*(?:\.(?:\d+(?:_\d+)*)?)?|\.\d+(?:_\d+)*)(?:[eE][+-]?\d+)?/;
const SIGNED_NUMERAL = new RegExp(`^-?${NUMERAL.source}$`);

function numeral(text: string): Expr {
  if (!SIGNED_NUMERAL.test(text)) throw new WhereError('literal', `${text} is not a number.`);
  return new Expr({kind: 'number', text});
}

function numberLiteral(value: number): Expr {
  if (!Number.isFinite(value)) return lit({type: 'DOUBLE', value: String(value)});
  if (Number.isInteger(value) && Math.abs(value) < 1e21) return numeral(String(BigInt(value)));
  // A longer decimal may not come back as the same double; the exponent form always does.
  const text = String(value);
  return numeral(text.replace(/\D/g, '').length > 15 ? value.toExponential() : text);
}

/** Stops at the limits, so a list may be endless or hold itself. */
function itemsOf(values: Iterable<Operand>, depth: number): Expr[] {
  checkLimit('depth', depth);
  const items: Expr[] = [];
  let total = 0;
  for (const value of values) {
    const item = literalAt(value, depth + 1);
    total += Expr.valuesIn(item);
    checkLimit('items', items.push(item));
    checkLimit('values', total);
  }
  return items;
}

/** The tree that the value would have if it were written in a clause. */
export function lit(value: Operand): Expr {
  return literalAt(value, 1);
}

/** GeoJSON is in longitude and latitude, unless it says otherwise. */
function shapeLiteral(json: GeoJson): Expr {
  const shapeOf = (shape: GeoJson): Expr => lit(geoJsonToWkt(shape)).cast('GEOMETRY');
  const {crs, original} = json;
  if (original) return call('st_setcrs', shapeOf(original.geometry), original.crs, shapeOf(json));
  return crs === null ? shapeOf(json) : call('st_setcrs', shapeOf(json), crs?.properties?.name ?? 'EPSG:4326');
}

function literalAt(value: Operand, depth: number): Expr {
  if (value instanceof Expr) return value;
  if (value === null || typeof value === 'boolean' || typeof value === 'string') {
    return new Expr({kind: 'literal', value});
  }
  if (typeof value === 'number') return numberLiteral(value);
  if (typeof value === 'bigint') return numeral(String(value));
  if (typeof value === 'object') {
    if ('getTime' in value) {
      if (Number.isNaN(value.getTime())) throw new WhereError('literal', 'The date is invalid.');
      return lit({type: 'TIMESTAMPTZ', value: value.toISOString()});
    }
    if (Symbol.iterator in value) return callAt('list', itemsOf(value, depth));
    if (isGeoJson(value) && !('value' in value)) return shapeLiteral(value);
    if (typeof value.type === 'string' && 'value' in value && typeof value.value === 'string') {
      return value.type === 'NUMBER' ? numeral(value.value) : lit(value.value).cast(value.type);
    }
  }
  const what = value === undefined ? 'undefined' : `this ${typeof value}`;
  throw new WhereError('literal', `Expected a number, text, boolean, date, GeoJSON, list or null, not ${what}.`);
}

function chain(op: 'and' | 'or', terms: Operand[]): Expr {
  return terms.length > 1 ? callAt(op, terms.map(lit)) : lit(terms.length ? terms[0] : op === 'and');
}

export function and(...terms: Operand[]): Expr {
  return chain('and', terms);
}

export function or(...terms: Operand[]): Expr {
  return chain('or', terms);
}

export function not(term: Operand): Expr {
  return call('not', term);
}

/** A JavaScript predicate over the named columns. It runs on the CPU, and must be pure. */
export function custom(columns: string | readonly string[], test: RowTest): Expr {
  if (typeof test !== 'function') throw new WhereError('type', 'custom takes column names, then a function.');
  return new Expr({kind: 'custom', columns: [columns].flat(), test});
}

/**
 * A GLSL boolean expression over the named columns, each a `float` (or `bool`) variable of the same
 * name. It is NULL where any of them is. Without `twin` it runs only on a GPU.
 */
export function glsl(columns: string | readonly string[], source: string, twin?: RowTest): Expr {
  if (typeof source !== 'string') throw new WhereError('type', 'glsl takes column names, then GLSL source.');
  return new Expr({kind: 'custom', columns: [columns].flat(), glsl: source, test: twin});
}
