/** Timestamps and durations in nanoseconds, as microseconds and a rest, each of which fits a double. */
import {BIGINT} from '../../types/type.js';
import {f64x2} from '../../wasm/doubles.js';
import {type Code, ZEROS} from '../../wasm/instructions.js';
import type {Lanes, Slot} from './lanes.js';

/** `nanos` may be any safe integer, of a size up to `most`. */
export function carry(lanes: Lanes, micros: Code, nanos: Code, missing?: Code, most?: number): Slot {
  const over = lanes.floorDivide(nanos, 1000, most);
  const rest = lanes.define(f64x2.sub(nanos, lanes.times(over, 1000)));
  return {...lanes.exact(f64x2.add(micros, over), BIGINT, missing), nanos: rest};
}

export const split = (lanes: Lanes, slot: Slot): Slot =>
  slot.nanos ? slot : carry(lanes, ZEROS, slot.value, slot.missing);

/** As one number, which gives the block up past 104 days. */
export function whole(lanes: Lanes, slot: Slot): Slot {
  if (!slot.nanos) return slot;
  const {value} = lanes.exact(lanes.times(slot.value, 1000), BIGINT, slot.missing);
  return lanes.exact(f64x2.add(value, slot.nanos), BIGINT, slot.missing);
}

/** From the two 32-bit halves of a stored value. */
export function fromHalves(lanes: Lanes, high: Code, low: Code, missing?: Code): Slot {
  const rest = lanes.define(f64x2.add(lanes.times(high, 2 ** 32 % 1000), low));
  return carry(lanes, lanes.times(high, Math.floor(2 ** 32 / 1000)), rest, missing, 2 ** 42);
}

/** Adding an interval is bound as `floor(t) + interval + (t - floor(t))`, so most of these parts are known to be 0. */
export function addNanos(lanes: Lanes, op: 'add' | 'sub', given: readonly Slot[]): Slot {
  const [a, b] = given.map(slot => split(lanes, slot));
  const missing = lanes.anyMissing(given);
  const known = b.value === ZEROS ? a.value : op === 'sub' && a.value === b.value ? ZEROS : undefined;
  const value = known ?? lanes.exact(f64x2[op](a.value, b.value), BIGINT, missing).value;
  if (b.nanos === ZEROS) return {value, missing, nanos: a.nanos};
  if (a.nanos === ZEROS && op === 'add') return {value, missing, nanos: b.nanos};
  return carry(lanes, value, lanes.define(f64x2[op](a.nanos as Code, b.nanos as Code)), missing, 2000);
}

/** From ticks of `factor` nanoseconds, which is at least 1,000. */
export function fromTicks(lanes: Lanes, {value, missing}: Slot, factor: number): Slot {
  const micros = factor === 1000 ? value : lanes.exact(lanes.times(value, factor / 1000), BIGINT, missing).value;
  return {value: micros, missing, nanos: ZEROS};
}
