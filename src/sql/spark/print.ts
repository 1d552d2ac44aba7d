import {type Bound, type BoundCall, type BoundColumn, fold, isSpatialCall} from '../../functions/bound.js';
import {WhereError} from '../../predicate/diagnostics.js';
import {isNumeric, isSpatial, sameType, type Type, typeName} from '../../types/type.js';
import {spell} from '../walk.js';
import {withCallsForBrackets} from './brackets.js';
import {CONDITIONS} from './conditions.js';
import {type Form, type Forms, lambda, unbracketed} from './forms.js';
import {fittedSql, numberCastSql} from './number-casts.js';
import {NUMBERS, numberArithmetic} from './numbers.js';
import {PARTS} from './parts.js';
import {PATTERNS} from './patterns.js';
import {TEXTS} from './text.js';
import {endlessSql, fromTextSql, toTextSql} from './text-casts.js';
import {clampedSql, TIMES, timeArithmetic, timeCastSql} from './time.js';
import {constantSql, nameSql, sparkType, ticksSql} from './values.js';

function castSql(x: string, from: Type, to: Type): string | undefined {
  if (sameType(from, to)) return x;
  if (from.kind === 'null') return `CAST(${x} AS ${sparkType(to)})`;
  if (isSpatial(from) || isSpatial(to)) return undefined;
  if (from.kind === 'text') return fromTextSql(x, to);
  if (to.kind === 'text') return toTextSql(x, from);
  if (from.kind === 'float' && to.kind === 'boolean') return `(abs(${x}) > 0Y)`;
  if (isNumeric(from)) return to.kind === 'boolean' ? `(${x} <> ${constantSql(0, from)})` : numberCastSql(x, from, to);
  if (from.kind === 'boolean') return fittedSql(`int(${x})`, to);
  if (from.kind !== 'list' || to.kind !== 'list') return timeCastSql(x, from, to);
  if (castSql('x', from.item, to.item) === undefined) return undefined;
  return `transform(${x}, ${lambda(item => castSql(item, from.item, to.item) as string)})`;
}

const arithmetic: Form = (args, node) =>
  (node.args.every(arg => isNumeric(arg.type)) ? numberArithmetic : timeArithmetic)(args, node);

const FORMS: Forms = {
  ...CONDITIONS,
  ...NUMBERS,
  ...TEXTS,
  ...PATTERNS,
  ...TIMES,
  ...PARTS,
  ...Object.fromEntries(['+', '-', '*', '/', '//', '%'].map(sign => [sign, arithmetic])),
  cast: ([x], node) => clampedSql(x, node) ?? endlessSql(x, node) ?? castSql(x, node.args[0].type, node.type)
};

function refusal({op, args, type, span}: BoundCall): WhereError {
  const types = args.map(arg => typeName(arg.type)).join(' and ');
  const what =
    op === 'cast' ? `a cast from ${types} to ${typeName(type)}` : `${op.replace(/^(list_\w+) .*/, '$1')} on ${types}`;
  const advice =
    op.endsWith('match') || op.endsWith('matches') ? ' The pattern must be a constant, and of modest size.' : '';
  return new WhereError('unsupported', `Spark cannot be made to give the exact answer for ${what}.${advice}`, span);
}

function callSql(node: BoundCall, args: string[]): string {
  const spatial: boolean = isSpatialCall(node);
  const text = spatial ? node.sql(...args) : FORMS[node.op]?.(args, node);
  if (text === undefined) throw refusal(node);
  return text;
}

/** The binder leaves constants that read a zone's rules. Spark's rules may be of another age than ours. */
function folded(node: Bound): Bound {
  return node.kind === 'call' ? fold({...node, args: node.args.map(folded)}) : node;
}

export interface SparkOptions {
  /** The columns that hold text with a collation of its own. */
  collated?: readonly string[];
}

function uncollated(x: string, type: Type): string {
  const holdsText = (inner: Type): boolean => (inner.kind === 'list' ? holdsText(inner.item) : inner.kind === 'text');
  return holdsText(type) ? `CAST(${x} AS ${sparkType(type).replace('STRING', 'STRING COLLATE UTF8_BINARY')})` : x;
}

/**
 * A Spark SQL expression with the tree's meaning, whatever the session's settings. An operator with no form here is
 * refused by name. Spatial calls are only for reading, since Spark has none.
 */
export function toSparkSql(root: Bound, {collated = []}: SparkOptions = {}): string {
  const column = (node: BoundColumn): string => {
    const held = ticksSql(nameSql(node), node.type);
    return collated.includes(node.path[0]) ? uncollated(held, node.type) : held;
  };
  const sql = spell(folded(root), {column, constant: ({value, type}) => constantSql(value, type), call: callSql});
  return withCallsForBrackets(root.type.kind === 'boolean' ? unbracketed(sql) : sql);
}
