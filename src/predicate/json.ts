import {WhereError} from './diagnostics.js';
import {callAt, castAt, Expr, lit, param} from './expr.js';
import {checkLimit} from './limits.js';

export type ExprJson =
  | {column: readonly string[]}
  | {literal: null | boolean | string}
  | {number: string}
  | {param: string}
  | {op: string; args: ExprJson[]}
  | {cast: ExprJson; type: string; orNull: boolean};

export interface PredicateJson {
  version: 1;
  predicate: ExprJson;
}

function write({node}: Expr): ExprJson {
  switch (node.kind) {
    case 'column':
      return {column: node.path};
    case 'literal':
      return {literal: node.value};
    case 'number':
      return {number: node.text};
    case 'param':
      return {param: node.name};
    case 'call':
      return {op: node.op, args: node.args.map(write)};
    case 'cast':
      return {cast: write(node.arg), type: node.type, orNull: node.orNull};
    case 'custom':
      throw new WhereError('unsupported', 'A custom or glsl predicate is code, and has no JSON form.');
  }
}

function read(json: unknown, depth: number): Expr {
  checkLimit('depth', depth);
  const {column, literal, number, param: name, op, args, cast, type, orNull} = Object(json) as Record<string, unknown>;
  if (Array.isArray(column) && column.length > 0 && column.every(part => typeof part === 'string')) {
    return new Expr({kind: 'column', path: [...column]});
  }
  if (literal === null || typeof literal === 'boolean' || typeof literal === 'string') return lit(literal);
  if (typeof number === 'string') return lit({type: 'NUMBER', value: number});
  if (typeof name === 'string') return param(name);
  if (typeof op === 'string' && Array.isArray(args))
    return callAt(
      op,
      args.map(arg => read(arg, depth + 1))
    );
  if (typeof type === 'string') return castAt(read(cast, depth + 1), type, orNull === true);
  const found = json instanceof Object ? `an object with the keys ${Object.keys(json).join(', ')}` : String(json);
  throw new WhereError('syntax', `Not a predicate node: ${found}.`);
}

/** A form to store: every later release reads it. */
export function toJSON(expr: Expr): PredicateJson {
  return {version: 1, predicate: write(expr)};
}

export function fromJSON(json: unknown): Expr {
  const {version, predicate} = Object(json) as Record<string, unknown>;
  if (version !== 1) {
    const found = typeof version === 'number' ? version : 'something without a version';
    throw new WhereError('unsupported', `Expected predicate JSON of version 1, not ${found}.`);
  }
  return read(predicate, 1);
}
