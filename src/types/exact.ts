/**
 * An integer of any size: a number whenever it is a safe integer (never -0), and a bigint only
 * beyond that. Each value has one form, so `===` and `<` are right, and everyday data never pays
 * for bigints.
 */
export type Exact = number | bigint;

const MAX = Number.MAX_SAFE_INTEGER;
const [BIG_MIN, BIG_MAX] = [BigInt(-MAX), BigInt(MAX)];

export function exact(value: bigint): Exact {
  return value >= BIG_MIN && value <= BIG_MAX ? Number(value) : value;
}

/** From a double that holds a whole number. */
export function exactFromDouble(value: number): Exact {
  return Math.abs(value) <= MAX ? value + 0 : BigInt(value);
}

export function add(a: Exact, b: Exact): Exact {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a + b) <= MAX) return a + b;
  return exact(BigInt(a) + BigInt(b));
}

export function negate(a: Exact): Exact {
  return typeof a === 'number' ? 0 - a : -a;
}

export function subtract(a: Exact, b: Exact): Exact {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a - b) <= MAX) return a - b;
  return exact(BigInt(a) - BigInt(b));
}

export function multiply(a: Exact, b: Exact): Exact {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a * b) <= MAX) return a * b + 0;
  return exact(BigInt(a) * BigInt(b));
}

/** Rounds towards zero. */
export function quotient(a: Exact, b: Exact): Exact {
  if (typeof a === 'number' && typeof b === 'number') return Math.trunc(a / b) + 0;
  return exact(BigInt(a) / BigInt(b));
}

/** Takes the sign of `a`. */
export function remainder(a: Exact, b: Exact): Exact {
  if (typeof a === 'number' && typeof b === 'number') return a - Math.trunc(a / b) * b;
  return exact(BigInt(a) % BigInt(b));
}

/** `b` is positive, here and in the two functions below. */
export function floorDivide(a: Exact, b: Exact): Exact {
  if (typeof a === 'number' && typeof b === 'number') return Math.floor(a / b);
  return exact((a < 0 ? BigInt(a) - BigInt(b) + 1n : BigInt(a)) / BigInt(b));
}

export function ceilDivide(a: Exact, b: Exact): Exact {
  return negate(floorDivide(negate(a), b));
}

/** Rounds halves away from zero. */
export function roundDivide(a: Exact, b: Exact): Exact {
  const half = quotient(b, 2);
  return quotient(a < 0 ? subtract(a, half) : add(a, half), b);
}

/** Never negative, so it suits times before 1970. */
export function modulo(a: Exact, b: number): number {
  const rest = Number(remainder(a, b));
  return rest < 0 ? rest + b : rest;
}

export function powerOfTen(exponent: number): Exact {
  return exact(10n ** BigInt(exponent));
}
