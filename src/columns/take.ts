import {Data, type Union} from 'apache-arrow';
import {bitAt, bitmapOf, validityOf, viewAs} from './bits.js';
import {ID} from './schema.js';
import {offsetsOf} from './variable-width.js';

type TypedArray = Uint8Array | Int32Array | BigInt64Array;

function gather<T extends TypedArray>(source: T, stride: number, rows: Uint32Array): T {
  const target = new (source.constructor as new (length: number) => T)(rows.length * stride);
  const bytes = stride * source.BYTES_PER_ELEMENT;
  const Word = bytes % 4 === 0 && source.byteOffset % 4 === 0 ? Int32Array : Uint8Array;
  const [from, to] = [source, target].map(array => viewAs<Int32Array | Uint8Array>(Word, array));
  const width = bytes / Word.BYTES_PER_ELEMENT;
  for (let i = 0; i < rows.length; i++) for (let j = 0; j < width; j++) to[i * width + j] = from[rows[i] * width + j];
  return target;
}

/** New offsets for the rows, and a target filled by `copy` for each element that they span. */
function gatherSpans<T>(
  chunk: Data,
  rows: Uint32Array,
  make: (size: number) => T,
  copy: (target: T, to: number, from: number) => void
): [TypedArray, T] {
  const old = offsetsOf(chunk, 0, chunk.length);
  const offsets = new Int32Array(rows.length + 1);
  for (let i = 0; i < rows.length; i++) offsets[i + 1] = offsets[i] + old[rows[i] + 1] - old[rows[i]];
  const target = make(offsets[rows.length]);
  for (let i = 0; i < rows.length; i++) {
    for (let at = offsets[i], from = old[rows[i]]; at < offsets[i + 1]; at++) copy(target, at, from++);
  }
  return [chunk.valueOffsets.BYTES_PER_ELEMENT === 8 ? BigInt64Array.from(offsets, BigInt) : offsets, target];
}

/** apache-arrow writes a slice of these wrongly, so their views are always copied. */
const holdsViews = ({typeId, children}: Data): boolean =>
  typeId === ID.utf8View || typeId === ID.binaryView || children.some(holdsViews);

/** A chunk of just these rows, which ascend. If they are consecutive it is a view; otherwise a copy. */
export function take(chunk: Data, rows: Uint32Array): Data {
  const {type, stride, values} = chunk;
  const {length} = rows;
  const isRun = length === chunk.length || rows[length - 1] - rows[0] === length - 1;
  if (isRun && !holdsViews(chunk)) return length === chunk.length ? chunk : chunk.slice(rows[0], length);
  const bits = (bitmap: Uint8Array): Uint8Array => bitmapOf(length, i => bitAt(bitmap, chunk.offset + rows[i]));
  const valid = validityOf(chunk);
  const make = (offsets?: TypedArray, data?: TypedArray, children: Data[] = [], typeIds?: TypedArray): Data => {
    const nullCount = type.typeId === ID.null ? length : valid ? -1 : 0;
    const buffers = [offsets, data, valid ? bits(valid) : new Uint8Array(), typeIds] as Data['buffers'];
    return new Data(type, 0, length, nullCount, buffers, children, chunk.dictionary, chunk.variadicBuffers);
  };
  const takeChildren = (kept: Uint32Array): Data[] => chunk.children.map(child => take(child, kept));
  switch (type.typeId as number) {
    case ID.null:
      return make();
    case ID.bool:
      return make(undefined, bits(values));
    case ID.utf8:
    case ID.binary:
    case ID.largeUtf8:
    case ID.largeBinary:
      return make(
        ...gatherSpans(
          chunk,
          rows,
          size => new Uint8Array(size),
          (bytes, to, from) => {
            bytes[to] = values[from];
          }
        )
      );
    case ID.list:
    case ID.largeList:
    case ID.map: {
      const [offsets, items] = gatherSpans(
        chunk,
        rows,
        size => new Uint32Array(size),
        (kept, to, from) => {
          kept[to] = from;
        }
      );
      return make(offsets, undefined, takeChildren(items));
    }
    case ID.fixedList:
      return make(
        undefined,
        undefined,
        takeChildren(
          new Uint32Array(length * stride).map((_, i) => rows[Math.floor(i / stride)] * stride + (i % stride))
        )
      );
    case ID.struct:
      return make(undefined, undefined, takeChildren(rows));
    case ID.union: {
      const dense = (type as Union).mode === 1;
      return make(
        dense ? gather(chunk.valueOffsets, 1, rows) : undefined,
        undefined,
        dense ? chunk.children : takeChildren(rows),
        gather(chunk.typeIds, 1, rows)
      );
    }
    case ID.utf8View:
    case ID.binaryView:
      return make(undefined, gather(values, 16, rows));
    default:
      return make(undefined, gather(values, stride, rows));
  }
}
