/** Between the storages and the doubles that a kernel computes with. */
import {bitsOf, type Storage} from '../../columns/storage.js';
import {BIGINT} from '../../types/type.js';
import {f32x4, f64x2, halvesOf, i64x2, load32_zero, load64_zero, store64_lane} from '../../wasm/doubles.js';
import {type Code, i32, i32x4, integers, simd, times, v128} from '../../wasm/instructions.js';
import {type Lanes, type Slot, TO_LOW_BITS} from './lanes.js';
import {fromHalves} from './nanos.js';

export interface Source {
  storage: Storage;
  address: number;
  /** The bytes from one row to the next, if that may be more than a value's. */
  stride?: Code;
  /** The values are nanoseconds. */
  splits?: boolean;
  missing?: Code;
}

function loadPair({row}: Lanes, {storage, address, stride}: Source): Code {
  const bits = bitsOf(storage);
  const at = i32.mul(row, stride ?? bits / 8);
  const first = (bits === 64 ? (stride ? load64_zero : v128.load) : bits === 32 ? load64_zero : load32_zero)(
    address,
    at
  );
  return stride ? integers(bits).load_lane(address, i32.add(at, stride), first, 1) : first;
}

export function load(lanes: Lanes, source: Source): Slot {
  const {storage, splits, missing} = source;
  const [bits, isSigned] = [bitsOf(storage), storage[0] === 'i'];
  let pair: Code = lanes.define(loadPair(lanes, source));
  if (storage[0] === 'f') return {value: bits === 64 ? pair : lanes.define(f64x2.promote_low_f32x4(pair)), missing};
  const convert = isSigned || bits < 32 ? f64x2.convert_low_i32x4_s : f64x2.convert_low_i32x4_u;
  if (bits < 64) {
    for (let width = 2 * bits; width <= 32; width *= 2)
      pair = integers(width)[isSigned ? 'extend_low_s' : 'extend_low_u'](pair);
    return {value: lanes.define(convert(pair)), missing, most: 2 ** bits};
  }
  const high = lanes.define(convert(halvesOf(pair, 1)));
  // Under the high half of 2^52, the low 32 bits read as that much more.
  const low = f64x2.sub(i32x4.shuffle(pair, lanes.number(2 ** 52), [0, 5, 2, 7]), lanes.number(2 ** 52));
  if (splits) return fromHalves(lanes, high, low, missing);
  return lanes.exact(f64x2.add(lanes.times(high, 2 ** 32), low), BIGINT, missing);
}

function toLong(lanes: Lanes, value: Code, most = Infinity): Code {
  const offset = lanes.number(TO_LOW_BITS);
  if (most < 2 ** 51) return i64x2.sub(f64x2.add(value, offset), offset);
  const high = lanes.define(f64x2.floor(lanes.times(value, 2 ** -32)));
  const low = f64x2.sub(value, lanes.times(high, 2 ** 32));
  return i32x4.shuffle(f64x2.add(low, offset), f64x2.add(high, offset), [0, 4, 2, 6]);
}

/** It may write 8 bytes past the last row. */
export function store(lanes: Lanes, {value, nanos, most}: Slot, storage: Storage, address: number): Code {
  const size = bitsOf(storage) / 8;
  const at = i32.mul(lanes.row, size);
  if (storage === 'f64') return v128.store(address, at, value);
  if (storage === 'f32') return store64_lane(address, at, f32x4.demote_f64x2_zero(value));
  const long = lanes.define(toLong(lanes, value, size < 8 ? 0 : most));
  if (nanos)
    return v128.store(
      address,
      at,
      i64x2.add(i64x2.mul(long, toLong(lanes, lanes.number(1000), 0)), toLong(lanes, nanos, 0))
    );
  if (size === 8) return v128.store(address, at, long);
  const lowBytes = times(16, byte => (byte < size ? byte : 8 + (byte % size)));
  return store64_lane(address, at, simd(13, lowBytes)(long, long));
}
