/**
 * Nanosecond timestamps span only the years 1677 to 2262, and nanosecond durations 292 years either way. A value beyond
 * that, such as 9999-12-31, is compared with them as the nearer end of their range.
 */
import {type Exact, multiply, negate} from '../types/exact.js';
import {parseMoment} from '../types/from-text.js';
import {BIGINT, isZoned, rangeOf, type Type} from '../types/type.js';
import {type Bound, type BoundCall, fold, isCall} from './bound.js';
import {cast} from './cast.js';
import {isInfinite} from './infinity.js';
import {sqlType} from './sql-types.js';
import {tickFactor} from './time-casts.js';

const [, END] = rangeOf(BIGINT);
const DAYS_IN_RANGE = 106_750;

const inNanos = (type: Type): type is Type & {unit: 'ns'} =>
  (type.kind === 'timestamp' || type.kind === 'duration') && type.unit === 'ns';

/** Two such values may have become equal, so a test must not compare one with another. */
export const isClamped = (node: Bound): boolean =>
  node.kind === 'call'
    ? node.overflow === 'clamp'
    : node.kind === 'constant' && inNanos(node.type) && (node.value === END || node.value === negate(END));

/** The type in which to read bare text that meets `type`: microseconds, for a date that nanoseconds cannot hold. */
export function typeForText(text: string, type: Type): Type {
  const isFar = type.kind === 'timestamp' && inNanos(type) && Math.abs(parseMoment(text)?.days ?? 0) > DAYS_IN_RANGE;
  return isFar ? {...type, unit: 'us'} : type;
}

function clampingSql(from: Type, to: Type): (x: string) => string {
  const isMoment = to.kind === 'timestamp';
  const zero = isMoment ? `${sqlType(from)} 'epoch'` : 0;
  const end = isMoment ? (sign: string) => `${sqlType(to)} '${sign}infinity'` : (sign: string) => `${sign}${END}`;
  return x =>
    `coalesce(${isMoment ? `TRY_CAST(${x} AS ${sqlType(to)})` : `TRY(${x} * 1000)`}, ` +
    `CASE WHEN ${x} > ${zero} THEN ${end('')} WHEN ${x} < ${zero} THEN ${end('-')} END)`;
}

function clampingCast(node: Bound, to: Type): Bound {
  const factor = tickFactor(node.type, to) as number;
  const run = (value: Exact): Exact => {
    const nanos = multiply(value, factor);
    if (nanos > END) return END;
    return -nanos > END ? negate(END) : nanos;
  };
  const sql = clampingSql(node.type, to);
  const {span} = node;
  return fold({
    kind: 'call',
    op: 'cast',
    overflow: 'clamp',
    type: to,
    span,
    args: [node],
    compile: () => run,
    sql,
    repeats: 3
  });
}

/** Clamps the implicit casts that a value may have come through, as in `coalesce(seen, valid_to)`. */
function clampWithin(node: Bound): Bound {
  if (node.kind !== 'call' || !inNanos(node.type)) return node;
  if (node.overflow === 'null') return clampingCast(node.args[0], node.type);
  return /^(case|coalesce|least|greatest|nullif)$/.test(node.op) ? {...node, args: node.args.map(clampWithin)} : node;
}

/** An implicit cast to the type that several values share. `isCompared` says that the result is only compared. */
export function castToCommon(node: Bound, to: Type, isCompared: boolean): Bound {
  if (!inNanos(to) || isInfinite(node)) return cast(node, to);
  const {kind} = node.type;
  const widens = ['date', 'timestamp', 'duration', 'interval'].includes(kind) && !inNanos(node.type);
  if (!widens) return cast(isCompared ? clampWithin(node) : node, to);
  const isDirect = !isZoned(to) && !isZoned(node.type) && kind !== 'interval';
  const coarse = isDirect ? node : cast(node, {...to, unit: 'us'} as Type);
  if (isCompared) return clampingCast(coarse, to);
  const widened = cast(coarse, to);
  return isCall(widened, 'cast') ? ({...widened, overflow: 'null'} as BoundCall) : widened;
}
