import type {Bound, BoundCall, BoundColumn, BoundCustom} from '../functions/bound.js';
import {quoteName} from '../predicate/quoting.js';
import {sameType, type Type} from '../types/type.js';
import {constantSql} from './constants.js';
import {spell} from './walk.js';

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

/**
 * DuckDB ignores letter case in a struct field's name, so a field with a twin is read by its position. The struct goes
 * through a list, or the read would be pushed into the scan and done by name after all.
 */
function pathSql({path: [column, ...fields], positions = []}: BoundColumn): string {
  return fields.reduce(
    (struct, field, i) =>
      positions[i] ? `struct_extract_at([${struct}][1], ${positions[i]})` : `${struct}.${quoteName(field)}`,
    quoteName(column)
  );
}

function columnSql(column: BoundColumn, options: SqlOptions): string {
  const [name, {type}] = [pathSql(column), column];
  if (type.kind !== 'duration') return name;
  return type.unit !== 'ns' ? `epoch_us(${name})` : options.nanosAsIntegers ? name : `epoch_ns(${name})`;
}

/** Whether something beside a constant of this type gives DuckDB the type. */
function lendsType({op, args}: BoundCall, type: Type): boolean {
  if (op === 'in') return true;
  return op !== 'case' && type.kind !== 'list' && args.some(arg => arg.kind !== 'constant' && sameType(arg.type, type));
}

function callSql(node: BoundCall, texts: string[]): string {
  const level = levelOf(node);
  const loosest = level <= AND ? level : level === TEST ? TEST : OPERATION;
  const args = texts.map((text, i) => (levelOf(node.args[i]) <= loosest ? `(${text})` : text));
  const text = node.op === 'list' ? `[${args.join(', ')}]` : node.sql(...args);
  return node.fails ? `TRY(${text})` : text;
}

function codeSql({glsl, names}: BoundCustom): string {
  return `${glsl === undefined ? 'custom' : 'glsl'}(${names.map(quoteName).join(', ')})`;
}

/** A DuckDB expression with the tree's meaning, whatever the engine's time zone. Users' text is only ever quoted. */
export function toSql(root: Bound, options: SqlOptions = {}): string {
  return spell(root, {
    column: node => columnSql(node, options),
    constant: ({value, type}, parent) => constantSql(value, type, parent !== undefined && lendsType(parent, type)),
    call: callSql,
    custom: options.describeCode ? codeSql : undefined
  });
}
