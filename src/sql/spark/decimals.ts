/** Spark gives up decimal places where a result's type would pass 38 digits. Whole numbers have none to lose. */
import {powerOfTen} from '../../types/exact.js';
import {type DecimalType, MAX_PRECISION} from '../../types/type.js';
import {cases, sharing} from './forms.js';
import {sparkType, WIDEST} from './values.js';

/** Unlike CAST, this never writes an exponent. */
export const digitsSql = (x: string): string => `try_cast(${x} AS STRING)`;

export function unscaledSql(x: string, {precision, scale}: DecimalType): string {
  if (scale === 0) return x;
  const fits = precision + scale + 2 <= MAX_PRECISION;
  return `CAST(${fits ? `${x} * ${powerOfTen(scale)}BD` : `replace(${digitsSql(x)}, '.', '')`} AS ${WIDEST})`;
}

export function scaledSql(unscaled: string, type: DecimalType): string {
  const value = type.scale === 0 ? unscaled : `concat(${digitsSql(unscaled)}, 'E-${type.scale}')`;
  return `try_cast(${value} AS ${sparkType(type)})`;
}

/** Rounds towards zero. */
export function wholePartSql(value: string): string {
  return sharing([value], x => `CAST(${cases([`${x} < 0`, `ceil(${x})`, `floor(${x})`])} AS ${WIDEST})`);
}
