import {TooNested} from '../geometry/builder.js';
import {WhereError} from '../predicate/diagnostics.js';
import {quoteText} from '../predicate/quoting.js';
import {type Exact, floorDivide, powerOfTen} from '../types/exact.js';
import {toText} from '../types/to-text.js';
import {
  finerUnit,
  isNumeric,
  isSpatial,
  isZoned,
  MIXED_ZONES,
  sameType,
  scaleOf,
  TIMESTAMP,
  TIMESTAMP_NS,
  type Type,
  typeName,
  type Value
} from '../types/type.js';
import {fixedOffset} from '../types/zones.js';
import {type Bound, type Constant, fold} from './bound.js';
import {castInfinite, isInfinite} from './infinity.js';
import {checked, numberCast, wideningFactor} from './number-casts.js';
import {sqlType} from './sql-types.js';
import {textCast, wktProblem} from './text-casts.js';
import {type Conversion, tickFactor, timeCast, zoneSql} from './time-casts.js';

function toTextCast(from: Type): Conversion | undefined {
  const run = (value: Value): string => toText(value, from);
  if (isZoned(from) && fixedOffset(from.zone) === 0) {
    return {run, sql: x => `(CAST(timezone('UTC', ${x}) AS VARCHAR) || '+00')`};
  }
  if (isZoned(from)) {
    const sql = (x: string): string => {
      const wall = zoneSql(from.zone, x, 'toWallClock');
      const offset = `regexp_replace(CAST(${wall} - timezone('UTC', ${x}) AS VARCHAR), '(:00)+$', '')`;
      return `(CAST(${wall} AS VARCHAR) || replace('+' || ${offset}, '+-', '-'))`;
    };
    return {run, sql, repeats: 3, zoned: true};
  }
  if (from.kind === 'duration') {
    return from.unit === 'us' && !from.inDays ? {run, sql: x => `CAST(to_microseconds(${x}) AS VARCHAR)`} : undefined;
  }
  return from.kind === 'list' || from.kind === 'struct' ? undefined : {run};
}

function conversion(from: Type, to: Type): Conversion | undefined {
  if (isSpatial(from)) return to.kind === 'geometry' ? {run: x => x, sql: x => x} : undefined;
  if (from.kind === 'text') return textCast(to);
  if (to.kind === 'text') return toTextCast(from);
  if (isNumeric(from) && isNumeric(to)) return numberCast(from, to);
  if (isNumeric(from) && to.kind === 'boolean') return {run: x => x !== 0};
  if (from.kind === 'boolean' && isNumeric(to)) {
    const one = checked(to)(powerOfTen(scaleOf(to)));
    return {run: x => (x ? one : 0), fails: one === null};
  }
  if (from.kind === 'list' && to.kind === 'list') {
    const item = from.item.kind === 'null' ? {run: () => null} : conversion(from.item, to.item);
    if (!item || ('sql' in item && item.sql && tickFactor(from.item, to.item) === undefined)) return undefined;
    return {
      run: (items: Value[]) => items.map(x => (x === null ? null : item.run(x))),
      fails: 'fails' in item && item.fails
    };
  }
  return timeCast(from, to);
}

/** The type to pass through first, where a cast takes several steps. */
function stepTowards(from: Type, to: Type): Type | undefined {
  if (from.kind === 'date' && isZoned(to)) return {kind: 'timestamp', unit: to.unit};
  if (from.kind === 'interval' && to.kind === 'duration' && to.unit === 'ns') return {...to, unit: 'us'};
  if (from.kind !== 'timestamp' || to.kind === 'text') return undefined;
  if (isZoned(from) && !isZoned(to)) return {kind: 'timestamp', unit: from.unit};
  if (!isZoned(from) && isZoned(to)) return {kind: 'timestamp', unit: to.unit};
  return to.kind === 'time' && !isZoned(from) ? {...from, unit: to.unit} : undefined;
}

/** A value that cannot be cast becomes NULL, but for a constant that is an error unless `orNull`. */
export function cast(node: Bound, to: Type, orNull = false): Bound {
  const {type: from, span} = node;
  if (sameType(from, to)) return node;
  if (node.kind === 'constant' && node.value === null) return {...node, type: to};
  // A long list has thousands of these.
  if (node.kind === 'constant' && from.kind === 'int' && to.kind === 'int' && checked(to)(node.value as Exact) !== null)
    return {kind: 'constant', type: to, value: node.value, span, params: node.params};
  if (isInfinite(node)) return castInfinite(node, to);
  if (to.kind === 'date' && sameType(from, TIMESTAMP_NS)) return cast(floorToMicros(node), to);
  const step = stepTowards(from, to);
  if (step && !sameType(step, from) && !sameType(step, to)) return cast(cast(node, step, orNull), to, orNull);
  if (isZoned(from) !== isZoned(to) && [from, to].some(type => isZoned(type) && type.zone === MIXED_ZONES)) {
    throw new WhereError(
      'type',
      "This needs one time zone, but the columns are in different ones. Give the offset, as in TIMESTAMPTZ '2024-05-01 12:00+02'.",
      span
    );
  }
  const found = conversion(from, to);
  if (!found) throw new WhereError('type', `${typeName(from)} cannot be cast to ${typeName(to)}.`, span);
  const {run, fails, zoned, repeats, sql} = found;
  const call = {
    kind: 'call',
    op: 'cast',
    // Geography keeps its coordinate system when it is read as geometry.
    type: isSpatial(from) ? {...from, kind: 'geometry' as const} : to,
    span,
    args: [node],
    compile: () => run,
    sql: sql ?? ((x: string) => `${fails ? 'TRY_CAST' : 'CAST'}(${x} AS ${sqlType(to)})`),
    fails: fails && sql !== undefined,
    zoned,
    repeats
  } as const;
  const result = zoned ? call : fold(call);
  if (node.kind === 'constant' && result.kind === 'constant' && result.value === null && !orNull)
    throw badLiteral(node, to);
  return result;
}

function badLiteral({value, type, span}: Constant, to: Type): WhereError {
  const shown = typeof value === 'string' ? quoteText(value.replace(/(?<=^.{80}).+/s, '…')) : toText(value, type);
  const problem = to.kind === 'geometry' ? wktProblem(value as string) : undefined;
  const message = `${shown} is not a valid ${typeName(to)}${problem ? `: ${problem.message}` : ''}.`;
  if (problem instanceof TooNested) return new WhereError('limit', message, span);
  const isFar = to.kind === 'timestamp' && to.unit === 'ns' && type.kind !== 'text';
  const advice = isFar
    ? ' Nanoseconds hold the years 1677 to 2262. Cast the other value to TIMESTAMP.'
    : EXAMPLES[to.kind];
  return new WhereError('literal', message + (advice ?? ''), span);
}

/** A wall-clock time in whole microseconds. DuckDB would round nanoseconds up, perhaps into the next day. */
export function floorToMicros(node: Bound): Bound {
  if (!sameType(node.type, TIMESTAMP_NS)) return node;
  return fold({
    kind: 'call',
    op: 'floor_to_micros',
    type: TIMESTAMP,
    span: node.span,
    args: [node, node],
    compile: () => x => floorDivide(x, 1000),
    sql: x => `make_timestamp(epoch_ns(${x}) // 1000 - CAST(epoch_ns(${x}) % 1000 < 0 AS INTEGER))`
  });
}

const EXAMPLES: Partial<Record<Type['kind'], string>> = {
  geometry: " Write it like 'POLYGON ((0 0, 1 0, 1 1, 0 0))'.",
  date: " Write it like '2024-05-31'.",
  time: " Write it like '13:45:00'.",
  timestamp: " Write it like '2024-05-31 13:45:00'.",
  interval: " Write it like '3 days 2 hours'."
};

/**
 * How a cast keeps order, if it does and never fails: it multiplies by a `factor`, or else it `rounds`.
 * A comparison with a constant can then skip the cast and move the constant instead.
 */
export function widening(from: Type, to: Type): {factor: Exact} | 'rounds' | undefined {
  if (isNumeric(from) && isNumeric(to)) {
    if (to.kind !== 'float') {
      const factor = from.kind === 'float' ? undefined : wideningFactor(from, to);
      return factor === undefined ? undefined : {factor};
    }
    if (from.kind === 'float') return to.bits === 64 ? {factor: 1} : undefined;
    // DuckDB converts longer decimals in two parts, which need not keep their order.
    return from.kind === 'int' || (from.kind === 'decimal' && from.precision <= (to.bits === 64 ? 15 : 7))
      ? 'rounds'
      : undefined;
  }
  const factor = tickFactor(from, to);
  const overflows = 'unit' in to && to.unit === 'ns' && to.kind !== 'time' && factor !== 1;
  return factor !== undefined && factor >= 1 && !overflows ? {factor} : undefined;
}

/** Widens the units that DuckDB has no type for, so that literals meet the type that they meet there. */
export function inWorkingUnit(node: Bound): Bound {
  const {type} = node;
  const widens = type.kind === 'time' || type.kind === 'duration' || isZoned(type);
  return widens ? cast(node, {...type, unit: finerUnit(type.unit, 'us')}) : node;
}
