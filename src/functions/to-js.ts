import {valueText} from '../geometry/text.js';
import {type Exact, floorDivide} from '../types/exact.js';
import {decimalText} from '../types/to-text.js';
import {SECONDS_PER_DAY, TICKS_PER_SECOND, type Type, type Value} from '../types/type.js';

/**
 * A value as users' JavaScript gets it. 64-bit integers, times and durations are bigints, as in apache-arrow;
 * a decimal is the nearest number; a date or timestamp is a `Date`; a struct is an object; a map is a `Map`; a geometry is WKT.
 */
export function toJs(value: Value, type: Type): unknown {
  if (value === null) return null;
  switch (type.kind) {
    case 'int':
      return type.bits >= 64 ? BigInt(value as Exact) : value;
    case 'time':
    case 'duration':
      return BigInt(value as Exact);
    case 'decimal':
      return Number(decimalText(value as Exact, type.scale));
    case 'date':
      return new Date((value as number) * SECONDS_PER_DAY * 1000);
    case 'timestamp':
      return new Date(
        type.unit === 's'
          ? Number(value) * 1000
          : Number(floorDivide(value as Exact, TICKS_PER_SECOND[type.unit] / 1000))
      );
    case 'list':
      if (type.isMap)
        return new Map(
          (value as Value[]).map(entry => Object.values(Object(toJs(entry, type.item))) as [unknown, unknown])
        );
      return (value as Value[]).map(item => toJs(item, type.item));
    case 'struct':
      return Object.fromEntries(type.fields.map((field, i) => [field.name, toJs((value as Value[])[i], field.type)]));
    case 'geometry':
    case 'geography':
      return valueText(value, type);
    case 'unsupported':
      throw new TypeError(`This column can be read only through toArrow(): ${type.reason}.`);
    default:
      return value;
  }
}
