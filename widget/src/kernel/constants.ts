// Reads the typed values that controls give, so that Python needs no parser to make its own objects of them.
import {bindValue} from '../../../src/binder/bind.js';
import {lit, type TypedValue} from '../../../src/predicate/expr.js';
import {toText} from '../../../src/types/to-text.js';
import {type Interval, TICKS_PER_SECOND} from '../../../src/types/type.js';

export interface Constant {
  kind: string;
  /** As a cast to text gives it. */
  text: string;
  zoned?: boolean;
  months?: number;
  days?: number;
  /** Digits, since a double would round them. */
  nanos?: string;
}

function read(given: TypedValue): Constant | null {
  const {root} = bindValue(lit(given), []);
  if (root.kind !== 'constant' || root.value === null) return null;
  const {type, value} = root;
  const constant = {kind: type.kind, text: toText(value, type)};
  if (type.kind === 'date') return {...constant, days: Number(value)};
  if (type.kind === 'interval') {
    const {months, days, micros} = value as Interval;
    return {...constant, months, days, nanos: String(BigInt(micros) * 1000n)};
  }
  if (!('unit' in type)) return constant;
  const nanos = String(BigInt(value as number | bigint) * BigInt(1e9 / TICKS_PER_SECOND[type.unit]));
  return {...constant, nanos, zoned: 'zone' in type && type.zone !== undefined};
}

/** Null for a value that cannot be read. A clause that uses it is refused when it is bound. */
export function constantsOf(values: readonly TypedValue[]): (Constant | null)[] {
  return values.map(value => {
    try {
      return read(value);
    } catch {
      return null;
    }
  });
}
