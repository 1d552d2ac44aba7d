/** Values to Arrow buffers: the inverse of decode.ts, for computed and widened columns. */
import * as arrow from 'apache-arrow';
import type {Exact} from '../types/exact.js';
import {MAX_PRECISION, MIXED_ZONES, type Type, typeName, type Value} from '../types/type.js';
import {bitmapOf, viewAs} from './bits.js';
import {buildVector} from './build-vector.js';
import {layoutOf} from './layout.js';
import {UNITS} from './schema.js';
import {allocate, bitsOf, isFloat, type Storage} from './storage.js';

export function arrowTypeFor(type: Type): arrow.DataType {
  const unit = 'unit' in type ? UNITS.indexOf(type.unit) : 0;
  switch (type.kind) {
    case 'null':
      return new arrow.Null();
    case 'boolean':
      return new arrow.Bool();
    case 'int':
      return type.bits === 128 ? new arrow.Decimal(0, MAX_PRECISION) : new arrow.Int(type.signed, type.bits);
    case 'float':
      return type.bits === 32 ? new arrow.Float32() : new arrow.Float64();
    case 'decimal':
      return new arrow.Decimal(type.scale, type.precision);
    case 'text':
      return new arrow.Utf8();
    case 'binary':
      return new arrow.Binary();
    case 'date':
      return new arrow.DateDay();
    case 'time':
      return new arrow.Time(unit, unit < 2 ? 32 : 64);
    case 'timestamp':
      return new arrow.Timestamp(unit, type.zone === '' || type.zone === MIXED_ZONES ? 'UTC' : type.zone);
    case 'duration':
      return new arrow.Duration(unit);
    case 'list':
      return new arrow.List(new arrow.Field('item', arrowTypeFor(type.item), true));
    default:
      throw new TypeError(`A computed column cannot hold ${typeName(type)}.`);
  }
}

function fixedWidth(type: arrow.DataType, values: readonly Value[]): ArrayBufferView {
  if (arrow.DataType.isDecimal(type)) {
    const longs = new BigInt64Array(values.length * 2);
    values.forEach((value, i) => {
      const unscaled = BigInt((value as Exact) ?? 0);
      longs.set([unscaled, unscaled >> 64n], 2 * i);
    });
    return viewAs(Uint32Array, longs);
  }
  const storage = layoutOf(type).storage as Storage;
  const array = allocate(storage, values.length);
  const long = bitsOf(storage) === 64 && !isFloat(storage);
  values.forEach((value, i) => {
    if (value !== null) array[i] = long ? BigInt(value as Exact) : (value as number);
  });
  return array;
}

/** `type` is one that `arrowTypeFor` gives. */
export function encodeChunk(type: arrow.DataType, values: readonly Value[]): arrow.Data {
  const {length} = values;
  const nullBitmap = bitmapOf(length, i => values[i] !== null);
  if (arrow.DataType.isList(type)) {
    const lists = values.map(list => (list ?? []) as Value[]);
    const valueOffsets = new Int32Array(length + 1);
    for (let i = 0; i < length; i++) valueOffsets[i + 1] = valueOffsets[i] + lists[i].length;
    return arrow.makeData({type, length, nullBitmap, valueOffsets, child: encodeChunk(type.valueType, lists.flat())});
  }
  if (arrow.DataType.isDecimal(type) || (layoutOf(type).storage ?? 'bit') !== 'bit') {
    return new arrow.Data(type, 0, length, -1, [undefined, fixedWidth(type, values), nullBitmap]);
  }
  return buildVector(values, type).data[0];
}
