import {type Bound, type BoundCall, isCall} from '../../functions/bound.js';
import {type DecimalType, DOUBLE, MAX_PRECISION, rangeOf, scaleOf, type Type} from '../../types/type.js';
import {scaledSql, unscaledSql, wholePartSql} from './decimals.js';
import {cases, type Form, type Forms, named, sharing} from './forms.js';
import {ceilSql, finiteSql, floorSql, halfAwaySql, truncSql} from './rounding.js';
import {asType, constantSql, heldAsDecimal, NAN, sparkType, WIDEST} from './values.js';

const CHECKED: Record<string, string> = {'+': 'try_add', '-': 'try_subtract', '*': 'try_multiply', '%': 'try_mod'};
/** Spark keeps this many decimal places whatever the precision. */
const SAFE_SCALE = 6;

const fromDouble = (x: string, type: Type): string => (sparkType(type) === 'DOUBLE' ? x : asType(x, type));

function onFloats([a, b]: string[], {op, type, args}: BoundCall): string {
  if (op === '//') return fromDouble(`try_divide(${a}, ${b})`, type);
  const byZero = args[1].kind !== 'constant' || args[1].value === 0;
  if (!byZero || (op !== '/' && op !== '%')) return fromDouble(`(${a} ${op} ${b})`, type);
  const whatever = (x: string, y: string): string =>
    op === '/'
      ? `coalesce(try_divide(${x}, ${y}), ${x} * pow(${y}, -1D))`
      : `coalesce(try_mod(${x}, ${y}), ${x} * ${y} * ${NAN})`;
  return fromDouble(sharing([a, b], whatever), type);
}

function onDecimals([a, b]: string[], {op, type, args}: BoundCall): string {
  const [x, y] = args.map(arg => arg.type as DecimalType);
  const digits = op === '*' ? x.precision + y.precision + 1 : x.precision + Number(op !== '%');
  if (digits <= MAX_PRECISION || scaleOf(type) <= SAFE_SCALE)
    return `try_cast(${CHECKED[op]}(${a}, ${b}) AS ${sparkType(type)})`;
  return scaledSql(`${CHECKED[op]}(${unscaledSql(a, x)}, ${unscaledSql(b, y)})`, type as DecimalType);
}

/** No value of the node is larger. */
function sizeOf(node: Bound): number {
  if (node.kind === 'constant') return Math.abs(Number(node.value));
  const limit = Math.max(...rangeOf(node.type).map(end => Math.abs(Number(end))));
  if (node.kind !== 'call' || node.args.some(arg => arg.type.kind !== 'int' && arg.type.kind !== 'boolean'))
    return limit;
  const sizes = node.args.filter(arg => arg.type.kind === 'int').map(sizeOf);
  if (node.op === '*') return sizes[0] * sizes[1];
  return Math.min(limit, sizes.reduce((sum, size) => sum + size, 1) * (node.op === 'round' ? 2 : 1));
}

/** Spark's widest integers have 38 digits, which is a little short of 128 bits. */
const outgrowsSpark = (node: BoundCall): boolean => sizeOf(node) >= 0.999e38;

function onWideIntegers([a, b]: string[], node: BoundCall): string | undefined {
  if (node.op === '//') {
    const quotient = (x: string, y: string): string => `try_divide(${x} - try_mod(${x}, ${y}), ${y})`;
    // A decimal quotient keeps six places, which leaves 32 digits.
    return sizeOf(node.args[0]) < 1e31 ? `CAST(${sharing([a, b], quotient)} AS ${WIDEST})` : undefined;
  }
  return node.op !== '%' && outgrowsSpark(node) ? undefined : `CAST(${CHECKED[node.op]}(${a}, ${b}) AS ${WIDEST})`;
}

export function onLongs([a, b]: string[], {op, args}: BoundCall): string {
  if (op !== '//' && op !== '%') return `${CHECKED[op]}(${a}, ${b})`;
  const sign = op === '%' ? op : 'div';
  const by = args[1];
  if (by.kind === 'constant' && by.value !== 0 && by.value !== -1) return `(${a} ${sign} ${b})`;
  return sharing([a, b], (x, y) =>
    cases([`${y} = -1`, `try_subtract(0L, ${x})${op === '%' ? ' * 0L' : ''}`, `${y} <> 0`, `${x} ${sign} ${y}`])
  );
}

/** Spark regroups a chain of sums or products, which moves roundings and overflows. It cannot see through this. */
export function ungrouped(args: string[], {op, args: nodes}: BoundCall): string[] {
  const regroups = (node: Bound): boolean =>
    isCall(node, 'cast') ? regroups(node.args[0]) : node.kind === 'call' && node.op === op;
  return args.map((arg, i) => ((op === '+' || op === '*') && regroups(nodes[i]) ? `greatest(${arg}, NULL)` : arg));
}

export const numberArithmetic: Form = (given, node) => {
  const args = ungrouped(given, node);
  if (node.type.kind === 'float') return onFloats(args, node);
  if (node.type.kind === 'decimal') return onDecimals(args, node);
  return heldAsDecimal(node.type) ? onWideIntegers(args, node) : onLongs(args, node);
};

const isLong = (type: Type): boolean => sparkType(type) === 'BIGINT';

function whole(onFloat: (x: string) => string, onDecimal: (x: string) => string): Form {
  return ([x], {type}) => (type.kind === 'float' ? fromDouble(onFloat(x), type) : asType(onDecimal(x), type));
}

function roundFloat(value: string, places: Bound, placesSql: string): string {
  const fixed = places.kind === 'constant' ? Number(places.value) : undefined;
  return sharing([`double(${value})`, placesSql], (x, digits) => {
    const unit =
      fixed === undefined
        ? `double(concat('1e', abs(bigint(${digits}))))`
        : constantSql(Number(`1e${Math.abs(fixed)}`), DOUBLE);
    const coarse = `(${halfAwaySql(`(${x} / ${unit})`)} * ${unit})`;
    const fine = `(${halfAwaySql(`(${x} * ${unit})`)} / ${unit})`;
    const rounded = fixed === undefined ? cases([`${digits} < 0`, coarse, fine]) : fixed < 0 ? coarse : fine;
    return sharing([rounded], y =>
      cases([finiteSql(y), y, `${digits} < -308 AND ${finiteSql(x)}`, '0D', `${digits} IS NOT NULL`, x])
    );
  });
}

const round: Form = ([x, placesSql], node) => {
  const {type} = node;
  const places = node.args.at(1);
  if (places?.kind === 'constant' && places.value === null) return constantSql(null, type);
  if (type.kind === 'float') return fromDouble(places ? roundFloat(x, places, placesSql) : halfAwaySql(x), type);
  if (places && places.kind !== 'constant') return undefined;
  const digits = Number(places?.value ?? 0);
  if (digits >= scaleOf(type) && scaleOf(type) === scaleOf(node.args[0].type)) return x;
  if (digits >= 0) return asType(x, type);
  if (type.kind === 'int' && !isLong(type) && outgrowsSpark(node)) return undefined;
  if (-digits >= MAX_PRECISION) return -digits > MAX_PRECISION ? asType(`(${x} * 0)`, type) : undefined;
  const unit = 10n ** BigInt(-digits);
  const nearest = (n: string): string => {
    const rest = `${n} % ${unit}BD`;
    const carry = cases([`${rest} >= ${unit / 2n}BD`, `${unit}BD`, `${rest} <= -${unit / 2n}BD`, `-${unit}BD`, '0BD']);
    return `try_cast(try_add(${n} - ${rest}, ${carry}) AS ${sparkType(type)})`;
  };
  return sharing([type.kind === 'decimal' ? wholePartSql(x) : `CAST(${x} AS ${WIDEST})`], nearest);
};

/** Spark's logarithms are NULL unless the number is positive. */
const logarithm =
  (positive: (x: string) => string): Form =>
  args =>
    sharing(args, x => cases([`${x} = 0D`, "double('-inf')", `${x} < 0D`, NAN, positive(x)]));

/** Spark divides two natural logarithms, which misses some powers of two. */
const log2 = (x: string): string => cases([`pow(2D, rint(log2(${x}))) = ${x}`, `rint(log2(${x}))`, `log2(${x})`]);

/** Spark turns -0 into 0 first. */
const atan2 = (y: string, x: string): string =>
  cases([
    `${y} = 0D AND NOT isnan(${x})`,
    `signum(pow(${y}, -1D)) * pi() * int(${x} < 0D OR pow(${x}, -1D) < 0D)`,
    `atan2(${y}, ${x})`
  ]);

const power = (x: string, y: string): string =>
  cases([`(${x} = 1D AND ${y} IS NOT NULL) OR (${x} = -1D AND abs(${y}) = double('inf'))`, '1D', `pow(${x}, ${y})`]);

export const NUMBERS: Forms = {
  negate: ([x], {type}) => (isLong(type) ? `try_subtract(0L, ${x})` : `(- ${x})`),
  abs: (args, {type}) =>
    isLong(type) ? sharing(args, x => cases([`${x} < 0`, `try_subtract(0L, ${x})`, x])) : `abs(${args[0]})`,
  sign: ([x]) => `tinyint(nanvl(signum(${x}), 0D))`,
  round,
  floor: whole(floorSql, x => `floor(${x})`),
  ceil: whole(ceilSql, x => `ceil(${x})`),
  trunc: whole(truncSql, wholePartSql),
  ...Object.fromEntries('sqrt cbrt exp sin cos tan cot asin acos atan'.split(' ').map(name => [name, named(name)])),
  power: args => sharing(args, power),
  atan2: args => sharing(args, atan2),
  ln: logarithm(x => `ln(${x})`),
  log10: logarithm(x => `log10(${x})`),
  log2: logarithm(log2),
  radians: ([x]) => `(greatest(${x}, NULL) * ${Math.PI / 180}D)`,
  degrees: ([x]) => `(greatest(${x}, NULL) * ${180 / Math.PI}D)`,
  isnan: ([x]) => `(abs(${x}) > double('inf'))`,
  isinf: ([x]) => `(abs(${x}) = double('inf'))`,
  isfinite: ([x]) => finiteSql(x)
};
