import {WhereError} from '../predicate/diagnostics.js';
import {add, multiply, negate, quotient, remainder, subtract} from '../types/exact.js';
import {BIGINT, DOUBLE, decimal, HUGEINT, isNumeric, MAX_PRECISION, type Type} from '../types/type.js';
import type {Bound, Run} from './bound.js';
import {cast} from './cast.js';
import {isTextLiteral} from './literals.js';
import {checked} from './number-casts.js';
import type {Operator, Site} from './operator.js';
import {negateTime, timeArithmetic} from './time-arithmetic.js';
import {asDecimal, commonNumber} from './unify.js';

type Sign = '+' | '-' | '*' | '/' | '//' | '%';

const ON_FLOATS: Record<Sign, (a: number, b: number) => number | null> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '//': (a, b) => (b === 0 ? null : a / b),
  '%': (a, b) => a % b
};

const ON_EXACT = {'+': add, '-': subtract, '*': multiply, '//': quotient, '%': remainder};

/** Integer arithmetic is at least 64 bits wide, and signed. */
function wideInteger(...types: Type[]): Type {
  return types.some(type => type.kind === 'int' && type.bits + Number(!type.signed) > 64) ? HUGEINT : BIGINT;
}

/** The result's type, then each operand's. */
function signature(op: Sign, a: Type, b: Type, site: Site): [Type, Type, Type] {
  const all = (type: Type): [Type, Type, Type] => [type, type, type];
  if (a.kind === 'float' || b.kind === 'float') return all(commonNumber(a, b, 'order'));
  if (a.kind === 'int' && b.kind === 'int') return all(op === '/' ? DOUBLE : wideInteger(a, b));
  if (op === '/' || op === '//') return all(DOUBLE);
  const [x, y] = [asDecimal(a), asDecimal(b)];
  if (op === '*') {
    const scale = x.scale + y.scale;
    if (scale > MAX_PRECISION)
      throw new WhereError(
        'type',
        `The product would have over ${MAX_PRECISION} decimal places. Cast one side to DOUBLE.`,
        site.span
      );
    const precision = Math.min(x.precision + y.precision, MAX_PRECISION);
    // DuckDB multiplies in 64 bits, and may overflow, unless an operand has more than 18 digits.
    return [decimal(precision, scale), precision > 18 ? decimal(Math.max(x.precision, 19), x.scale) : x, y];
  }
  const scale = Math.max(x.scale, y.scale);
  const precision = Math.max(x.precision - x.scale, y.precision - y.scale) + scale + (op === '%' ? 0 : 1);
  return all(op === '%' && precision > MAX_PRECISION ? DOUBLE : decimal(Math.min(precision, MAX_PRECISION), scale));
}

function runner(op: Sign, type: Type): Run {
  if (type.kind === 'float') {
    const run = ON_FLOATS[op];
    if (type.bits === 64) return run;
    return (a, b) => (op === '//' && b === 0 ? null : Math.fround(run(a, b) as number));
  }
  const run = ON_EXACT[op as keyof typeof ON_EXACT];
  const check = checked(type);
  if (op === '//') return (a, b) => (b === 0 ? null : check(run(a, b)));
  // The least integer over -1 overflows, and DuckDB refuses its remainder too.
  if (op === '%') return (a, b) => (b === 0 || (b === -1 && check(negate(a)) === null) ? null : run(a, b));
  return (a, b) => check(run(a, b));
}

function binary(name: Sign, doc: string): Operator {
  return {
    name,
    syntax: `a ${name} b`,
    doc,
    arity: [2, 2],
    bind([left, right], site) {
      const typeBeside = (node: Bound, other: Bound): Type =>
        node.type.kind === 'null' || isTextLiteral(node)
          ? other.type.kind === 'null'
            ? BIGINT
            : other.type
          : node.type;
      const [a, b] = [typeBeside(left, right), typeBeside(right, left)];
      if (!isNumeric(a) || !isNumeric(b)) return timeArithmetic(name, left, right, site);
      const [type, first, second] = signature(name, a, b, site);
      return site.make({
        type,
        args: [cast(cast(left, a), first), cast(cast(right, b), second)],
        fails: type.kind !== 'float' || name === '//',
        compile: () => runner(name, type),
        sql: (x, y) => `${x} ${name} ${y}`
      });
    }
  };
}

/** The argument of a function that keeps its argument's kind of number. */
export function numberArgument(arg: Bound, site: Site): Bound {
  if (arg.type.kind === 'int' || arg.type.kind === 'null') return cast(arg, wideInteger(arg.type));
  return isNumeric(arg.type) ? arg : site.mismatch();
}

export const ARITHMETIC: Operator[] = [
  binary('+', 'Sum. Also adds an interval to a date, time or timestamp, and days to a date.'),
  binary('-', 'Difference. Two dates give days; two timestamps give elapsed time.'),
  binary('*', 'Product. Also scales an interval.'),
  binary(
    '/',
    'Floating-point division: `7 / 2` is 3.5, and `1 / 0` is infinity. Also divides an interval by an integer.'
  ),
  binary('//', 'Division that, on integers, rounds towards zero. NULL if b is 0.'),
  binary('%', 'Remainder, with the sign of a.'),
  {
    name: 'negate',
    syntax: '-x',
    doc: 'The opposite number or interval.',
    arity: [1, 1],
    bind([given], site) {
      if (given.type.kind === 'interval' || given.type.kind === 'duration') return negateTime(given, site);
      const arg = numberArgument(given, site);
      const {type} = arg;
      const check = checked(type);
      const run: Run = type.kind === 'float' ? x => -x : x => check(negate(x));
      return site.make({type, args: [arg], fails: type.kind === 'int', compile: () => run, sql: x => `(- ${x})`});
    }
  },
  {
    name: 'plus',
    syntax: '+x',
    doc: 'The number itself.',
    arity: [1, 1],
    bind: ([arg], site) => (isNumeric(arg.type) ? arg : numberArgument(arg, site))
  }
];
