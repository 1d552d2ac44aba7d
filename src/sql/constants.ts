import {sqlType} from '../functions/sql-types.js';
import {valueText} from '../geometry/text.js';
import {quoteText} from '../predicate/quoting.js';
import type {Exact} from '../types/exact.js';
import {decimalText, toText} from '../types/to-text.js';
import {INTEGER, type Interval, isZoned, MAX_PRECISION, sameType, type Type, type Value} from '../types/type.js';

/** DuckDB's parser stops at a NUL character. */
function textSql(text: string): string {
  return text.includes('\0') ? `(${text.split('\0').map(quoteText).join(' || chr(0) || ')})` : quoteText(text);
}

/** `typed` is true where something beside the constant has its type, and so gives DuckDB that type. */
export function constantSql(value: Value, type: Type, typed: boolean): string {
  const name = sqlType(type);
  const bare = (text: string): string => (typed || sameType(type, INTEGER) ? text : `CAST(${text} AS ${name})`);
  if (value === null) return typed ? 'NULL' : `CAST(NULL AS ${name})`;
  switch (type.kind) {
    case 'boolean':
      return value ? 'TRUE' : 'FALSE';
    case 'text':
      return textSql(value as string);
    case 'int':
    case 'duration':
      return bare(String(value));
    case 'decimal': {
      const text = decimalText(value as Exact, type.scale);
      return text.length < MAX_PRECISION ? bare(text) : `'${text}'::${name}`;
    }
    case 'float': {
      const text = toText(value, type);
      if (type.bits === 32 || !Number.isFinite(value) || Object.is(value, -0)) return `'${text}'::${name}`;
      // Beside a double, a short decimal becomes exactly this double.
      return text.includes('e') || (typed && text.length <= 15) ? text : `${text}e0`;
    }
    case 'interval': {
      const {months, days, micros} = value as Interval;
      const parts = Object.entries({months, days, microseconds: micros}).filter(([, count]) => count !== 0);
      return `INTERVAL '${parts.map(([unit, count]) => `${count} ${unit}`).join(' ') || '0 days'}'`;
    }
    case 'geometry':
      return `ST_GeomFromText('${valueText(value, type)}')`;
    case 'list': {
      const items = (value as Value[]).map(item => constantSql(item, type.item, typed));
      return items.length > 0 ? `[${items.join(', ')}]` : `CAST([] AS ${name})`;
    }
    default:
      return `${name} ${quoteText(toText(value, isZoned(type) ? {...type, zone: 'UTC'} : type))}`;
  }
}
