import {Field, Float64, makeData} from 'apache-arrow';
import {SECONDS_PER_DAY, TICKS_PER_SECOND, type Type, type Value} from '../types/type.js';
import {Column} from './column.js';
import {arrowTypeFor, encodeChunk} from './encode.js';

/** A column that views some doubles, in which NaN stands for NULL. */
export function columnOfDoubles(name: string, data: Float64Array): Column {
  const type = new Float64();
  const nullBitmap = new Uint8Array(Math.ceil(data.length / 64) * 8);
  for (let i = 0; i < data.length; i++) if (!Number.isNaN(data[i])) nullBitmap[i >>> 3] |= 1 << (i & 7);
  return new Column(new Field(name, type, true), [makeData({type, data, nullBitmap, nullCount: -1})]);
}

/** A column of categories, or of times that are given in milliseconds. */
export function columnOfValues(name: string, type: Type, given: ArrayLike<Value>): Column {
  const perMs = 'unit' in type ? TICKS_PER_SECOND[type.unit] / 1000 : 1 / (SECONDS_PER_DAY * 1000);
  const values = Array.from(given, value => {
    if (typeof value !== 'number') return value;
    const ticks = Math.round(value * perMs);
    return Number.isSafeInteger(ticks) ? ticks : Number.isFinite(ticks) ? BigInt(ticks) : null;
  });
  const field = new Field(name, arrowTypeFor(type), true);
  return new Column(field, [encodeChunk(field.type, values)]);
}
