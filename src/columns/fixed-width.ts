import {type Data, util} from 'apache-arrow';
import {type Exact, exact} from '../types/exact.js';
import {viewAs} from './bits.js';
import {layoutOf} from './layout.js';
import {type ArrowType, ID} from './schema.js';
import {ARRAY_OF, allocate, bitsOf, type Storage, type Values} from './storage.js';

const MILLISECONDS_PER_DAY = 86_400_000;

/** Element `index` of a signed 64-bit array, given as its 32-bit words, without making a bigint if it is safe. */
export function readLong(words: Int32Array, index: number): Exact {
  const low = words[2 * index] >>> 0;
  const high = words[2 * index + 1];
  const value = high * 2 ** 32 + low;
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : (BigInt(high) << 32n) + BigInt(low);
}

/** Gives each element of `values` as a `Value` has it. */
export function elementReader(values: Values, storage: Storage): (index: number) => Exact {
  if (storage === 'u64') return index => exact(values[index] as bigint);
  if (storage !== 'i64') return index => values[index];
  const words = viewAs(Int32Array, values);
  return index => readLong(words, index);
}

export function wideDecimalReader(chunk: Data): (index: number) => Exact {
  const words = viewAs(Int32Array, chunk.values);
  const longs = viewAs(BigInt64Array, chunk.values);
  const stride = ((chunk.type as ArrowType).bitWidth as number) / 64;
  return index => {
    const at = index * stride;
    const sign = words[2 * at + 1] >> 31;
    if (words[2 * at + 2] === sign && words[2 * at + 3] === sign) return readLong(words, at);
    return (longs[at + 1] << 64n) + BigInt.asUintN(64, longs[at]);
  };
}

const widthOf = (type: ArrowType): number => (type.indices ?? type).bitWidth ?? 0;

/** Whether the chunk's decimals or dictionary codes lie in more bits than they are scanned in. */
export function isWide({type}: Data, storage: Storage): boolean {
  return (type.typeId === ID.decimal || type.typeId === ID.dictionary) && widthOf(type) > bitsOf(storage);
}

/** A view of a wide chunk's rows `[from, to)`, in which each row's low part is the first of its several elements. */
export function wideValues(chunk: Data, from: number, to: number, storage: Storage): Values {
  const stride = widthOf(chunk.type) / bitsOf(storage);
  return viewAs<Values>(ARRAY_OF[storage], chunk.values).subarray(from * stride, to * stride);
}

/** From such a view into an array with one element for each of its rows. */
export function copyLowWords(wide: Values, target: Values): void {
  const [source, words] = [viewAs(Int32Array, wide), viewAs(Int32Array, target)];
  const [stride, count] = [(source.length / target.length) | 0, words.length];
  if (count === target.length) for (let i = 0; i < count; i++) words[i] = source[i * stride];
  else {
    for (let i = 0, from = 0; i < count; i += 2, from += stride) {
      words[i] = source[from];
      words[i + 1] = source[from + 1];
    }
  }
}

function convert(chunk: Data, storage: Storage): Values {
  const type: ArrowType = chunk.type;
  if (isWide(chunk, storage)) {
    const values = allocate(storage, chunk.length);
    copyLowWords(wideValues(chunk, 0, chunk.length, storage), values);
    return values;
  }
  if (type.typeId === ID.float && type.precision === 0) {
    return Float32Array.from(viewAs(Uint16Array, chunk.values), util.uint16ToFloat64);
  }
  if (type.typeId === ID.date && type.unit === 1) {
    const words = viewAs(Int32Array, chunk.values);
    return new Int32Array(chunk.length).map((_, i) => Math.trunc(Number(readLong(words, i)) / MILLISECONDS_PER_DAY));
  }
  return viewAs<Values>(ARRAY_OF[storage], chunk.values);
}

const known = new WeakMap<Data, Values>();

/**
 * A fixed-width chunk's values in its layout's storage. This is a view, except for half floats, dates in
 * milliseconds, and decimals or dictionary codes stored wider than they need be, which are copied once.
 */
export function valuesOf(chunk: Data): Values {
  let values = known.get(chunk);
  if (!values) {
    values = convert(chunk, layoutOf(chunk.type).storage as Storage);
    known.set(chunk, values);
  }
  return values;
}
