/** Timestamps and durations in nanoseconds, as microseconds and a rest, so that no row needs a bigint. */
import type {BoundCall} from '../functions/bound.js';
import {tickFactor} from '../functions/time-casts.js';
import {BIGINT} from '../types/type.js';
import {toInstant, toWallClock} from '../types/zones.js';
import {anyMissing, type Code, inNanos, type Slot} from './code.js';

/** `nanos` may be any safe integer. */
export function carry(code: Code, micros: string, nanos: string, missing?: string): Slot {
  const over = code.define(`Math.floor((${nanos}) / 1000)`);
  const rest = code.define(`(${nanos}) - ${over} * 1000`);
  return {...code.exact(`${micros} + ${over}`, BIGINT, missing), nanos: rest};
}

export const split = (code: Code, slot: Slot): Slot => (slot.nanos ? slot : carry(code, '0', slot.value, slot.missing));

/** As one number, which gives the block up past 104 days. */
export function whole(code: Code, slot: Slot): Slot {
  if (!slot.nanos) return slot;
  const {value} = code.exact(`${slot.value} * 1000`, BIGINT, slot.missing);
  return code.exact(`${value} + ${slot.nanos}`, BIGINT, slot.missing);
}

/** From the two 32-bit words of a stored value. */
export function fromWords(code: Code, high: string, low: string, missing?: string): Slot {
  const top = code.define(`Math.floor(${high} / 1000)`);
  const rest = code.define(`(${high} - ${top} * 1000) * 4294967296 + (${low} >>> 0)`);
  return carry(code, `${top} * 4294967296`, rest, missing);
}

function castNanos(code: Code, {type: to, args: [{type: from}]}: BoundCall, given: Slot): Slot | undefined {
  const factor = tickFactor(from, to);
  if (factor === 1) return given;
  if (factor !== undefined && factor >= 1000)
    return {...code.exact(`${given.value} * ${factor / 1000}`, BIGINT, given.missing), nanos: '0'};
  if (from.kind !== 'timestamp' || to.kind !== 'timestamp' || !inNanos(from)) return undefined;
  const {value, nanos, missing} = split(code, given);
  const convert = code.refer((to.zone ? toInstant : toWallClock)((from.zone ?? to.zone) as string, 'us'));
  return {...code.exact(`${missing ?? 0} === 1 ? 0 : Number(${convert}(${value}))`, BIGINT, missing), nanos};
}

export function inlineNanos(code: Code, node: BoundCall, given: readonly Slot[]): Slot | undefined {
  const {op, type, args} = node;
  if (op === 'floor_to_micros') return {...split(code, given[0]), nanos: undefined};
  if (!inNanos(type)) return undefined;
  if (op === 'cast') return castNanos(code, node, given[0]);
  if ((op !== '+' && op !== '-') || !args.every(arg => inNanos(arg.type))) return undefined;
  const [a, b] = given.map(slot => split(code, slot));
  const {value, missing} = code.exact(`${a.value} ${op} ${b.value}`, BIGINT, anyMissing(given));
  if (b.nanos === '0' || (a.nanos === '0' && op === '+'))
    return {value, missing, nanos: b.nanos === '0' ? a.nanos : b.nanos};
  return carry(code, value, `${a.nanos} ${op} ${b.nanos}`, missing);
}
