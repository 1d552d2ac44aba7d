import type {Exact} from './exact.js';
import type {Type, Value} from './type.js';

/** Negative, zero or positive. Neither value is NULL. */
export type Order = (a: Value, b: Value) => number;

/** NaN equals itself and is above everything; -0 equals 0. */
export function compareFloats(a: number, b: number): number {
  return a < b ? -1 : a > b ? 1 : Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

function compareExact(a: Exact, b: Exact): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** By UTF-8 bytes. That is the order of UTF-16 units, except that surrogates come last. */
function compareText(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  const rank = (unit: number): number => (unit >= 0xd800 && unit < 0xe000 ? unit + 0x10000 : unit);
  for (let i = 0; i < shared; i++) {
    const [x, y] = [a.charCodeAt(i), b.charCodeAt(i)];
    if (x !== y) return rank(x) - rank(y);
  }
  return a.length - b.length;
}

function sequenceOrder(order: Order): (a: ArrayLike<Value>, b: ArrayLike<Value>) => number {
  return (a, b) => {
    for (let i = 0; i < a.length && i < b.length; i++) {
      const [x, y] = [a[i], b[i]];
      const sign = x === null || y === null ? Number(x === null) - Number(y === null) : order(x, y);
      if (sign !== 0) return sign;
    }
    return a.length - b.length;
  };
}

export function orderOf(type: Type): Order {
  if (type.kind === 'float') return compareFloats as Order;
  if (type.kind === 'text') return compareText as Order;
  if (type.kind === 'binary') return sequenceOrder(compareExact as Order) as Order;
  if (type.kind === 'list') return sequenceOrder(orderOf(type.item)) as Order;
  return compareExact as Order;
}
