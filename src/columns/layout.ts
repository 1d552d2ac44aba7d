import {TICKS_PER_SECOND} from '../types/type.js';
import {type ArrowType, ID, UNITS} from './schema.js';
import type {Layout, Storage} from './storage.js';

/** How a column is scanned whose chunks have the type `stored`, which may be a narrowing of `declared`. */
export function layoutOf(stored: ArrowType, declared = stored): Layout {
  const {bitWidth = 64, precision = 0} = stored;
  const ticks = (type: ArrowType): number => TICKS_PER_SECOND[UNITS[(type.dictionary ?? type).unit ?? 0]];
  switch (stored.typeId) {
    case ID.dictionary: {
      const indices = stored.indices as ArrowType;
      return {storage: indices.bitWidth === 64 ? 'u32' : layoutOf(indices).storage, dictionary: true};
    }
    case ID.bool:
      return {storage: 'bit'};
    case ID.int:
      return {storage: `${stored.isSigned ? 'i' : 'u'}${bitWidth}` as Storage};
    case ID.float:
      return {storage: precision === 2 ? 'f64' : 'f32'};
    case ID.decimal:
      return precision > 18 ? {} : {storage: precision > 9 ? 'i64' : 'i32'};
    case ID.date:
      return {storage: 'i32'};
    case ID.time:
    case ID.timestamp:
    case ID.duration:
      return {storage: bitWidth === 32 ? 'i32' : 'i64', factor: ticks(declared) / ticks(stored)};
    default:
      return {};
  }
}
