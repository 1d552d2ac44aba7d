/** A parameter's value as the text of its box, and back. */
import {NUMERAL, type ParamValue, type Scalar, type TypedValue} from '../../predicate/expr.js';
import {literalType, placeOf} from '../../scales/literals.js';
import {isNumeric, type Type} from '../../types/type.js';

const NUMBER = new RegExp(`^-?${NUMERAL.source}$`);
/** Thousands that are set apart by commas or spaces. `1,5` and `0,125` are not, and are refused. */
const GROUPED = /^-?[1-9]\d{0,2}([,\s])\d{3}(\1\d{3})*(\.\d*)?$/;
export const isTyped = (value: unknown): value is TypedValue => typeof Object(value).value === 'string';
export const isList = (value: unknown): value is Iterable<Scalar> =>
  typeof value === 'object' && Symbol.iterator in Object(value);

export function textOf(value: ParamValue): string {
  if (isList(value)) return Array.from(value, textOf).join(', ');
  return value === null
    ? ''
    : isTyped(value)
      ? value.value
      : value instanceof Date
        ? value.toISOString()
        : String(value);
}

/** A number that a double would round keeps its digits. */
function numberFrom(typed: string): Scalar | undefined {
  const signed = typed.replace(/^\+/, '').replace(/^−/, '-');
  const text = GROUPED.test(signed) ? signed.replace(/[,\s]/g, '') : signed;
  if (!NUMBER.test(text)) return undefined;
  return text.replace(/\D/g, '').length > 15 || !Number.isFinite(Number(text))
    ? {type: 'NUMBER', value: text}
    : Number(text);
}

/** Reads text as a value like `like`, or as one for a column of `type`. Undefined if it is not one. */
export function valueFrom(text: string, like: ParamValue, type?: Type): ParamValue | undefined {
  if (isList(like)) {
    const items = text.split(',').map(item => item.trim());
    return items.filter(Boolean).map(item => numberFrom(item) ?? item);
  }
  const sqlType = isTyped(like) ? like.type : like instanceof Date ? 'TIMESTAMPTZ' : type && literalType(type);
  const numeric = type ? isNumeric(type) : sqlType === 'NUMBER' || /number|bigint/.test(typeof like);
  if (numeric) return numberFrom(text.trim());
  if (!sqlType) return text;
  const value = {type: sqlType, value: text.trim()};
  return type && Number.isNaN(placeOf(value, type)) ? undefined : value;
}
