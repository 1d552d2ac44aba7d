/** The casts of src/functions/number-casts.ts, rounding for rounding. */
import {wideningFactor} from '../../functions/number-casts.js';
import {powerOfTen} from '../../types/exact.js';
import {type DecimalType, DOUBLE, MAX_PRECISION, rangeOf, scaleOf, type Type, typeName} from '../../types/type.js';
import {scaledSql, unscaledSql, wholePartSql} from './decimals.js';
import {cases, sharing} from './forms.js';
import {finiteSql, halfAwaySql} from './rounding.js';
import {asType, constantSql, sparkType, WIDEST} from './values.js';

const double = (value: number): string => constantSql(value, DOUBLE);

/** NULL where the integer or decimal type cannot hold the value. */
export function fittedSql(value: string, type: Type): string {
  if (type.kind !== 'int' || type.signed) return `try_cast(${value} AS ${sparkType(type)})`;
  return sharing([value], x =>
    cases([`${x} BETWEEN 0 AND ${rangeOf(type)[1]}BD`, `try_cast(${x} AS ${sparkType(type)})`])
  );
}

function wideToDouble(value: string): string {
  const half = `${2n ** 64n}BD`;
  return sharing([value], x =>
    cases([
      `${x} < 0 AND ${x} >= -${half}`,
      `- double(- ${x} - 1) - 1D`,
      `double(pmod(${x}, ${half})) + double(${x} div ${half} - int(${x} % ${half} < 0)) * ${double(2 ** 64)}`
    ])
  );
}

function decimalToFloat(value: string, from: DecimalType, to: Type & {bits: number}): string {
  const round = (x: string): string => asType(x, to);
  if (from.precision <= (to.bits === 64 ? 15 : 7)) return round(value);
  const convert = (x: string): string => round(from.precision > 18 ? wideToDouble(x) : `bigint(${x})`);
  if (from.scale === 0) return convert(value);
  const divided = (x: string): string => round(`${x} / ${round(double(Number(powerOfTen(from.scale))))}`);
  return sharing([value], x =>
    sharing([unscaledSql(x, from)], unscaled =>
      cases([
        `abs(${unscaled}) <= ${2 ** (to.bits === 64 ? 53 : 24)}BD`,
        divided(round(`bigint(${unscaled})`)),
        `${convert(wholePartSql(x))} + ${divided(convert(from.scale < MAX_PRECISION ? `(${unscaled} % ${powerOfTen(from.scale)}BD)` : unscaled))}`
      ])
    )
  );
}

/** Spark would go by the double's shortest text, which past 2^53 is not its value. */
function wholeDoubleSql(value: string, to: Type): string {
  const [min, max] = rangeOf(to);
  return sharing([value], x => {
    if (max < 2 ** 63)
      return cases([`${x} >= ${double(-(2 ** 63))} AND ${x} < ${double(2 ** 63)}`, `try_cast(${x} AS BIGINT)`]);
    const limb = (bit: number): string =>
      `try_multiply(CAST(try_cast(${x} / ${double(2 ** bit)} % ${double(2 ** 43)} AS BIGINT) AS ${WIDEST}), ${2n ** BigInt(bit)}BD)`;
    const sum = `try_add(try_add(${limb(0)}, ${limb(43)}), ${limb(86)})`;
    return cases([`abs(${x}) <= ${double(Math.max(-Number(min), Number(max)))}`, sum]);
  });
}

function fromFloat(value: string, from: Type, to: Type): string | undefined {
  if (to.kind === 'float') {
    if (to.bits === 64) return asType(value, to);
    return sharing([value], x => cases([`${finiteSql(x)} = ${finiteSql(`float(${x})`)}`, `float(${x})`]));
  }
  if (to.kind !== 'decimal')
    return typeName(to) === 'int128' ? undefined : fittedSql(wholeDoubleSql(`rint(${value})`, to), to);
  const rounded = halfAwaySql(`(double(${value}) * ${double(Number(powerOfTen(to.scale)))})`);
  return scaledSql(wholeDoubleSql(`double(${asType(rounded, from)})`, to), to);
}

export function numberCastSql(x: string, from: Type, to: Type): string | undefined {
  if (from.kind === 'float') return fromFloat(x, from, to);
  if (to.kind === 'float') {
    if (from.kind === 'decimal') return decimalToFloat(x, from, to);
    return asType(typeName(from) === 'int128' ? wideToDouble(x) : x, to);
  }
  if (wideningFactor(from, to) !== undefined) return asType(x, to);
  const truncates = scaleOf(from) > 0 && to.kind === 'int';
  if (truncates) return fittedSql(`CAST(${x} AS ${WIDEST})`, to);
  return fittedSql(x, to);
}
