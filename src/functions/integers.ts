/** Bits and divisors. */
import {WhereError} from '../predicate/diagnostics.js';
import {type Exact, exact, negate, remainder} from '../types/exact.js';
import {BIGINT, type Type} from '../types/type.js';
import {numberArgument} from './arithmetic.js';
import type {Bound, Run} from './bound.js';
import {cast} from './cast.js';
import {checked} from './number-casts.js';
import {type Operator, type Site, sqlCall} from './operator.js';
import {defined} from './scalar.js';
import {commonNumber} from './unify.js';

/** pandas and JavaScript join conditions with these. */
export function rejectAsLogic(sign: string, [left, right]: readonly Bound[]): void {
  if (!/^(&&?|\|)$/.test(sign) || ![left, right].some(side => side?.type.kind === 'boolean')) return;
  const word = sign === '|' ? 'OR' : 'AND';
  const span = left.span && right.span && {start: left.span.end, end: right.span.start};
  throw new WhereError('habit', `${sign} is written ${word} in SQL.`, span, ` ${word} `);
}

function onIntegers(name: string, compile: (type: Type) => Run): Operator['bind'] {
  return (given: Bound[], site: Site) => {
    const wide = given.map(arg =>
      arg.type.kind === 'int' || arg.type.kind === 'null' ? numberArgument(arg, site) : site.mismatch()
    );
    const type = wide.reduce((both, arg) => commonNumber(both, arg.type, 'order'), BIGINT as Type);
    const sql = /\w/.test(name) ? sqlCall(name) : (a: string, b: string) => `${a} ${name} ${b}`;
    return site.make({type, args: wide.map(arg => cast(arg, type)), fails: true, compile: () => compile(type), sql});
  };
}

const isSmall = (x: Exact): x is number => typeof x === 'number' && (x | 0) === x;

const bitwise =
  (small: (a: number, b: number) => number, large: (a: bigint, b: bigint) => bigint) => (): Run => (a, b) =>
    isSmall(a) && isSmall(b) ? small(a, b) : exact(large(BigInt(a), BigInt(b)));

const bitsOf = (type: Type): number => (type.kind === 'int' ? type.bits : 0);

function shiftLeft(type: Type): Run {
  const check = checked(type);
  return (a, by) =>
    a < 0 || by < 0 ? null : a === 0 ? 0 : by >= bitsOf(type) ? null : check(exact(BigInt(a) << BigInt(by)));
}

const shiftRight =
  (type: Type): Run =>
  (a, by) =>
    by < 0 || by >= bitsOf(type) ? 0 : exact(BigInt(a) >> BigInt(by));

function divisor(type: Type): Run {
  const check = checked(type);
  const gcd = (a: Exact, b: Exact): Exact => (b === 0 ? a : gcd(b, remainder(a, b)));
  return (a, b) => {
    const found = gcd(a, b);
    return check(found < 0 ? negate(found) : found);
  };
}

const infix = (name: string, doc: string, compile: (type: Type) => Run): Operator => ({
  name,
  syntax: `a ${name} b`,
  doc,
  arity: [2, 2],
  bind: onIntegers(name, compile)
});

export const INTEGERS: Operator[] = [
  defined('mod(a, b)', '`a % b`.', (args, site) => site.call('%', ...args)),
  defined('gcd(a, b)', 'The greatest common divisor.', onIntegers('gcd', divisor)),
  infix(
    '&',
    'The bits that both integers have, as in `flags & 4 <> 0`.',
    bitwise(
      (a, b) => a & b,
      (a, b) => a & b
    )
  ),
  infix(
    '|',
    'The bits that either integer has.',
    bitwise(
      (a, b) => a | b,
      (a, b) => a | b
    )
  ),
  defined(
    'xor(a, b)',
    'The bits that just one integer has.',
    onIntegers(
      'xor',
      bitwise(
        (a, b) => a ^ b,
        (a, b) => a ^ b
      )
    )
  ),
  infix('<<', 'The bits of a, moved b places up.', shiftLeft),
  infix('>>', 'The bits of a, moved b places down.', shiftRight)
];
