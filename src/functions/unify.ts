/** DuckDB's implicit casts: the one type that several values are brought to. */
import {WhereError} from '../predicate/diagnostics.js';
import type {Exact} from '../types/exact.js';
import * as T from '../types/type.js';
import type {Bound} from './bound.js';
import {cast} from './cast.js';
import {castToCommon, typeForText} from './far-dates.js';
import {castLiteral, isTextLiteral} from './literals.js';
import {checked} from './number-casts.js';
import type {Site} from './operator.js';

/** A test of equality also casts text columns. To `mix` is to pick among values, as CASE does. */
export type Purpose = 'equality' | 'order' | 'mix';

export function asDecimal(type: T.Type): T.DecimalType {
  if (type.kind === 'decimal') return type;
  return T.decimal(Math.min(String(T.rangeOf(type)[1]).length, T.MAX_PRECISION), 0);
}

export function commonNumber(a: T.Type, b: T.Type, purpose: Purpose): T.Type {
  if (a.kind === 'float' || b.kind === 'float')
    return [a, b].some(type => T.sameType(type, T.DOUBLE)) ? T.DOUBLE : T.FLOAT;
  if (a.kind === 'int' && b.kind === 'int') {
    if (a.signed === b.signed) return a.bits >= b.bits ? a : b;
    const bits = Math.max(...[a, b].map(type => (type.signed ? type.bits : type.bits * 2)));
    return T.int(bits as T.IntType['bits']);
  }
  const [x, y] = [asDecimal(a), asDecimal(b)];
  const whole = Math.max(x.precision - x.scale, y.precision - y.scale);
  let scale = Math.max(x.scale, y.scale);
  if (purpose === 'mix' && a.kind === b.kind) scale = Math.min(scale, T.MAX_PRECISION - whole);
  return T.decimal(Math.min(whole + scale, T.MAX_PRECISION), scale);
}

function commonZone(a?: string, b?: string): string | undefined {
  if (a && b && a !== b) return T.MIXED_ZONES;
  return a || b || (a ?? b);
}

function commonPair(a: T.Type, b: T.Type, purpose: Purpose): T.Type | undefined {
  if (a.kind === 'interval' && b.kind === 'interval' && purpose !== 'mix') return {kind: 'duration', unit: 'us'};
  if (T.sameType(a, b)) return a;
  if (T.isNumeric(a) && T.isNumeric(b)) return commonNumber(a, b, purpose);
  if (a.kind === 'list' && b.kind === 'list') {
    const item = commonPair(a.item, b.item, 'mix');
    return item && {kind: 'list', item};
  }
  if ('unit' in a && 'unit' in b && a.kind === b.kind) {
    const zone = commonZone((a as T.TimestampType).zone, (b as T.TimestampType).zone);
    const unit = T.finerUnit(a.unit, b.unit);
    return zone === undefined ? {kind: a.kind, unit} : {kind: 'timestamp', unit, zone};
  }
  const yields = (weak: T.Type, strong: T.Type): boolean =>
    weak.kind === 'null' ||
    (weak.kind === 'boolean' && T.isNumeric(strong)) ||
    (weak.kind === 'date' && strong.kind === 'timestamp') ||
    (weak.kind === 'interval' && strong.kind === 'duration') ||
    (weak.kind === 'text' && purpose === 'equality' && !['list', 'duration', 'null'].includes(strong.kind));
  return yields(a, b) ? b : yields(b, a) ? a : undefined;
}

const isIntLiteral = (node: Bound): boolean =>
  node.kind === 'constant' && node.literal === true && node.type.kind === 'int';

function commonType(nodes: readonly Bound[], purpose: Purpose): T.Type {
  let type = T.NULL;
  // Bare integers come last, so that they take a column's type wherever they fit it.
  for (const node of [...nodes.filter(node => !isIntLiteral(node)), ...nodes.filter(isIntLiteral)]) {
    if (
      type.kind === 'int' &&
      node.kind === 'constant' &&
      isIntLiteral(node) &&
      checked(type)(node.value as Exact) !== null
    )
      continue;
    if (T.isSpatial(node.type)) {
      throw new WhereError('type', 'A geometry is tested with the ST_ functions, such as ST_Equals.', node.span);
    }
    if (node.type.kind === 'list' && node.type.item.kind === 'struct') {
      const part = node.type.isMap ? "a key's value, as in x['key']" : 'a field of one item, as in x[1].name';
      throw new WhereError('type', `A ${T.typeName(node.type)} cannot be used whole. Take ${part}.`, node.span);
    }
    const next = node.type.kind === 'struct' ? undefined : commonPair(type, T.withUsualOrder(node.type), purpose);
    if (!next) {
      const message =
        node.type.kind === 'struct'
          ? `A ${T.typeName(node.type)} cannot be used whole. Name one of its fields after a dot.`
          : `${T.typeName(type)} and ${T.typeName(node.type)} cannot be ${purpose === 'mix' ? 'mixed' : 'compared'} without a CAST.`;
      throw new WhereError('type', message, node.span);
    }
    type = next;
  }
  // Where no column has a zone, instants are read in UTC and the columns stay as they are.
  const wallClock = nodes.some(node => node.kind !== 'constant' && !T.isZoned(node.type));
  return T.isZoned(type) && type.zone === T.NO_ZONE && wallClock && purpose !== 'mix'
    ? {kind: 'timestamp', unit: type.unit}
    : type;
}

/** Casts every node to their common type. Bare text takes the type of the others. */
export function unify(nodes: readonly Bound[], purpose: Purpose): Bound[] {
  const firm = commonType(
    nodes.filter(node => !isTextLiteral(node)),
    purpose
  );
  const target = firm.kind === 'duration' ? T.INTERVAL : firm.kind === 'null' ? T.TEXT : firm;
  const typed = nodes.map(node => (isTextLiteral(node) ? castLiteral(node, typeForText(node.value, target)) : node));
  const type = typed.every((node, i) => node === nodes[i]) && firm.kind !== 'null' ? firm : commonType(typed, purpose);
  return typed.map(node => castToCommon(node, type, purpose !== 'mix'));
}

/** For a function that takes just this type: NULL, bare text and narrower numbers are cast to it. */
export function coerce(node: Bound, to: T.Type, site: Site): Bound {
  const {type} = node;
  if (isTextLiteral(node)) return castLiteral(node, to);
  const fits = type.kind === 'null' || type.kind === to.kind || (T.isNumeric(type) && to.kind === 'float');
  return fits
    ? cast(node, to)
    : site.mismatch(to.kind === 'text' ? 'CAST(x AS VARCHAR) makes text of a value.' : undefined);
}

/** As in DuckDB, a number is true unless it is zero. */
export function asCondition(node: Bound): Bound {
  const {type, span} = node;
  if (T.isNumeric(type) || isTextLiteral(node) || type.kind === 'null' || type.kind === 'boolean')
    return cast(node, T.BOOLEAN);
  throw new WhereError(
    'type',
    `This is ${T.typeName(type)}, where a condition is needed. Compare it with something.`,
    span
  );
}
