import {WhereError} from '../predicate/diagnostics.js';
import {
  ceilDivide,
  type Exact,
  floorDivide,
  multiply,
  negate,
  powerOfTen,
  quotient,
  roundDivide
} from '../types/exact.js';
import {BOOLEAN, DOUBLE, decimal, INTEGER, int, MAX_PRECISION, type Type} from '../types/type.js';
import {numberArgument} from './arithmetic.js';
import {type Bound, literal, type Run} from './bound.js';
import {cast} from './cast.js';
import {checked, roundHalfAway} from './number-casts.js';
import {type Operator, type Site, sqlCall} from './operator.js';
import {defined} from './scalar.js';
import {coerce} from './unify.js';

function onDoubles(syntax: string, doc: string, run: Run, aliases?: string[], type: Type = DOUBLE): Operator {
  const name = syntax.slice(0, syntax.indexOf('('));
  const count = syntax.endsWith('()') ? 0 : syntax.split(',').length;
  return {
    name,
    aliases,
    syntax,
    doc,
    arity: [count, count],
    bind: (args, site) =>
      site.make({type, args: args.map(arg => coerce(arg, DOUBLE, site)), compile: () => run, sql: sqlCall(name)})
  };
}

/** C's pow, which unlike JavaScript's gives 1 for any power of 1. */
const power = (x: number, y: number): number => (x === 1 || (x === -1 && Math.abs(y) === Infinity) ? 1 : x ** y);

function whole(
  name: string,
  doc: string,
  onFloat: Run,
  divide: (a: Exact, b: Exact) => Exact,
  aliases?: string[]
): Operator {
  return {
    name,
    aliases,
    syntax: `${name}(x)`,
    doc,
    arity: [1, 1],
    bind([given], site) {
      const {type} = given;
      if (type.kind === 'int' && name === 'trunc') return given;
      if (type.kind === 'decimal') {
        const unit = powerOfTen(type.scale);
        return site.make({
          type: decimal(type.precision, 0),
          args: [given],
          compile: () => x => divide(x, unit),
          sql: sqlCall(name)
        });
      }
      const arg = type.kind === 'float' ? given : coerce(given, DOUBLE, site);
      return site.make({type: arg.type, args: [arg], compile: () => onFloat, sql: sqlCall(name)});
    }
  };
}

/** Read from text, since `10 ** n` is not always the nearest double. */
const POWERS_OF_TEN = Float64Array.from({length: 309}, (_, n) => Number(`1e${n}`));

function roundFloat(x: number, digits: number): number {
  const unit = POWERS_OF_TEN[Math.abs(digits)] ?? Infinity;
  const rounded = digits < 0 ? roundHalfAway(x / unit) * unit : roundHalfAway(x * unit) / unit;
  return Number.isFinite(rounded) ? rounded : unit === Infinity && digits < 0 && Number.isFinite(x) ? 0 : x;
}

function roundExact(x: Exact, dropped: number, restored: number): Exact {
  if (dropped <= 0) return x;
  return dropped > MAX_PRECISION + 1 ? 0 : multiply(roundDivide(x, powerOfTen(dropped)), powerOfTen(restored));
}

function bindRound([given, places]: Bound[], site: Site): Bound {
  const arg = numberArgument(given, site);
  const args = places ? [arg, coerce(places, INTEGER, site)] : [arg];
  const {type} = arg;
  const sql = sqlCall('round');
  if (type.kind === 'float') {
    const narrow = type.bits === 32 ? Math.fround : Number;
    return site.make({
      type,
      args,
      sql,
      compile: () => (places ? (x, digits) => narrow(roundFloat(x, digits)) : roundHalfAway)
    });
  }
  if (type.kind !== 'decimal') {
    const check = checked(type);
    return site.make({
      type,
      args,
      sql,
      fails: true,
      compile:
        () =>
        (x, digits = 0) =>
          check(roundExact(x, -digits, -digits))
    });
  }
  if (args[1] && args[1].kind !== 'constant') {
    throw new WhereError('type', 'A decimal is rounded to a constant number of places.', places.span);
  }
  const digits = args[1]?.kind === 'constant' ? Number(args[1].value) : 0;
  const scale = Math.max(0, Math.min(digits, type.scale));
  // Rounding to tens can carry into a new digit.
  const precision = Math.min(type.precision + Number(digits < 0), MAX_PRECISION);
  const check = checked(decimal(precision, scale));
  return site.make({
    type: decimal(precision, scale),
    args: [cast(arg, decimal(precision, type.scale)), ...args.slice(1)],
    sql,
    fails: digits < 0,
    compile: () => x => check(roundExact(x, type.scale - digits, scale - digits))
  });
}

/** As DuckDB defines it: a tie is halved, rounded and doubled. */
function bindRoundEven([x, places]: Bound[], site: Site): Bound {
  const [two, ten] = [literal(INTEGER, 2), literal(INTEGER, 10)];
  const shifted = site.call(
    '*',
    site.call('abs', x),
    site.call('power', ten, site.call('+', places, literal(INTEGER, 1)))
  );
  const isTie = site.call('=', site.call('%', shifted, ten), literal(INTEGER, 5));
  return site.call(
    'case',
    isTie,
    site.call('*', site.call('round', site.call('/', x, two), places), two),
    site.call('round', x, places)
  );
}

export const MATHS: Operator[] = [
  {
    name: 'abs',
    syntax: 'abs(x)',
    doc: 'The size, without the sign.',
    arity: [1, 1],
    bind([given], site) {
      const arg = given.type.kind === 'duration' ? given : numberArgument(given, site);
      const {type} = arg;
      const check = checked(type);
      const run: Run = type.kind === 'float' ? Math.abs : x => (x < 0 ? check(negate(x)) : x);
      return site.make({type, args: [arg], fails: type.kind !== 'float', compile: () => run, sql: sqlCall('abs')});
    }
  },
  {
    name: 'sign',
    syntax: 'sign(x)',
    doc: '-1, 0 or 1.',
    arity: [1, 1],
    bind: ([arg], site) =>
      site.make({
        type: int(8),
        args: [numberArgument(arg, site)],
        compile: () => x => (x > 0 ? 1 : x < 0 ? -1 : 0),
        sql: sqlCall('sign')
      })
  },
  {name: 'round', syntax: 'round(x[, places])', doc: 'Rounds halves away from zero.', arity: [1, 2], bind: bindRound},
  whole('floor', 'Rounds down.', Math.floor, floorDivide),
  whole('ceil', 'Rounds up.', Math.ceil, ceilDivide, ['ceiling']),
  whole('trunc', 'Rounds towards zero.', Math.trunc, quotient),
  onDoubles(
    'even(x)',
    'Rounds away from zero, to an even number.',
    x => Math.sign(x) * 2 * Math.ceil(Math.ceil(Math.abs(x)) / 2)
  ),
  defined('round_even(x, places)', 'Rounds halves to the even neighbour.', bindRoundEven),
  onDoubles('power(x, y)', 'x to the power y; also `x ^ y` and `x ** y`.', power, ['pow', '^']),
  onDoubles('sqrt(x)', 'Square root.', Math.sqrt),
  onDoubles('cbrt(x)', 'Cube root.', Math.cbrt),
  onDoubles('exp(x)', 'e to the power x.', Math.exp),
  onDoubles('ln(x)', 'Natural logarithm.', Math.log),
  onDoubles('log2(x)', 'Logarithm to base 2.', Math.log2),
  onDoubles('log10(x)', 'Logarithm to base 10.', Math.log10),
  {
    name: 'log',
    syntax: 'log([base, ]x)',
    doc: 'Logarithm, to base 10 by default.',
    arity: [1, 2],
    bind(args, site) {
      const logs = args.map(arg => site.call('log10', arg));
      return logs.length === 1 ? logs[0] : site.call('/', logs[1], logs[0]);
    }
  },
  onDoubles('sin(x)', 'Sine of an angle in radians.', Math.sin),
  onDoubles('cos(x)', 'Cosine.', Math.cos),
  onDoubles('tan(x)', 'Tangent.', Math.tan),
  onDoubles('cot(x)', 'Cotangent.', x => 1 / Math.tan(x)),
  onDoubles('asin(x)', 'Inverse sine.', Math.asin),
  onDoubles('acos(x)', 'Inverse cosine.', Math.acos),
  onDoubles('atan(x)', 'Inverse tangent.', Math.atan),
  onDoubles('atan2(y, x)', 'The angle of the point (x, y).', Math.atan2),
  onDoubles('sinh(x)', 'Hyperbolic sine.', Math.sinh),
  onDoubles('cosh(x)', 'Hyperbolic cosine.', Math.cosh),
  onDoubles('tanh(x)', 'Hyperbolic tangent.', Math.tanh),
  onDoubles('asinh(x)', 'Inverse hyperbolic sine.', Math.asinh),
  onDoubles('acosh(x)', 'Inverse hyperbolic cosine.', Math.acosh),
  onDoubles('atanh(x)', 'Inverse hyperbolic tangent.', Math.atanh),
  onDoubles('radians(x)', 'Degrees to radians.', x => x * (Math.PI / 180)),
  onDoubles('degrees(x)', 'Radians to degrees.', x => x * (180 / Math.PI)),
  onDoubles('pi()', 'π.', () => Math.PI),
  onDoubles('isnan(x)', 'Whether x is NaN, which is not the same as NULL.', Number.isNaN, undefined, BOOLEAN),
  onDoubles('isinf(x)', 'Whether x is infinite.', x => Math.abs(x) === Infinity, undefined, BOOLEAN),
  onDoubles('isfinite(x)', 'Whether x is neither NaN nor infinite.', Number.isFinite, undefined, BOOLEAN)
];
