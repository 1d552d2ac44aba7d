import type {Bound, BoundCall, BoundColumn} from '../functions/bound.js';
import {WhereError} from '../predicate/diagnostics.js';
import {quoteName} from '../predicate/quoting.js';
import {sameType, type Type} from '../types/type.js';
import {constantSql} from './constants.js';

export interface SqlOptions {
  /** Columns of nanosecond durations are given to the engine as BIGINT, because an INTERVAL would cut them. */
  nanosAsIntegers?: boolean;
  /** For reading, not running: `custom` and `glsl` are shown as calls rather than refused. */
  describeCode?: boolean;
}

const [OR, AND, NOT, TEST, OPERATION, ATOM] = [1, 2, 3, 4, 5, 6];

function levelOf(node: Bound): number {
  if (node.kind !== 'call' || node.fails) return ATOM;
  const logical = {or: OR, and: AND, not: NOT}[node.op];
  if (logical) return logical;
  if (/^([=<>]+|in|between|i?like|is .*)$/.test(node.op)) return TEST;
  return /^\w/.test(node.op) ? ATOM : OPERATION;
}

function columnSql({path, type}: BoundColumn, options: SqlOptions): string {
  const name = path.map(quoteName).join('.');
  if (type.kind !== 'duration') return name;
  return type.unit !== 'ns' ? `epoch_us(${name})` : options.nanosAsIntegers ? name : `epoch_ns(${name})`;
}

function callSql(node: BoundCall, options: SqlOptions): string {
  const level = levelOf(node);
  const varying = node.args.filter(arg => arg.kind !== 'constant');
  const isTyped = (type: Type): boolean =>
    node.op === 'in' || (node.op !== 'case' && type.kind !== 'list' && varying.some(arg => sameType(arg.type, type)));
  const args = node.args.map(arg => {
    if (arg.kind === 'constant') return constantSql(arg.value, arg.type, isTyped(arg.type));
    const text = toSql(arg, options);
    return levelOf(arg) <= (level <= AND ? level : level === TEST ? TEST : OPERATION) ? `(${text})` : text;
  });
  const text = node.op === 'list' ? `[${args.join(', ')}]` : node.sql(...args);
  return node.fails ? `TRY(${text})` : text;
}

/** A DuckDB expression with the tree's meaning, whatever the engine's time zone. Users' text is only ever quoted. */
export function toSql(node: Bound, options: SqlOptions = {}): string {
  switch (node.kind) {
    case 'column':
      return columnSql(node, options);
    case 'constant':
      return constantSql(node.value, node.type, false);
    case 'call':
      return callSql(node, options);
    case 'custom':
      if (options.describeCode)
        return `${node.glsl === undefined ? 'custom' : 'glsl'}(${node.names.map(quoteName).join(', ')})`;
      throw new WhereError('unsupported', 'A custom or glsl predicate is code, and has no SQL form.');
  }
}
