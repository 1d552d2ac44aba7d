/** Rewraps another copy of apache-arrow's objects in this copy's classes. No buffer is copied. */
import * as arrow from 'apache-arrow';

export function adoptField(field: arrow.Field, type = field.type): arrow.Field {
  return new arrow.Field(field.name, adoptType(type), field.nullable, field.metadata);
}

/** Every class of type, found by the id that the format gives it. */
const EXAMPLES: arrow.DataType[] = [
  new arrow.Null(),
  new arrow.Int(true, 8),
  new arrow.Float(0),
  new arrow.Binary(),
  new arrow.Utf8(),
  new arrow.Bool(),
  new arrow.Decimal(0, 1),
  new arrow.Date_(0),
  new arrow.Time(0, 32),
  new arrow.Timestamp(0),
  new arrow.Interval(0),
  new arrow.Struct([]),
  new arrow.Union(0, [], []),
  new arrow.FixedSizeBinary(1),
  new arrow.Duration(0),
  new arrow.LargeBinary(),
  new arrow.LargeUtf8(),
  new arrow.BinaryView(),
  new arrow.Utf8View()
];
const PROTOTYPES = new Map<number, object>([
  ...EXAMPLES.map(type => [type.typeId, Object.getPrototypeOf(type)] as const),
  [arrow.Type.List, arrow.List.prototype],
  [arrow.Type.LargeList, arrow.LargeList.prototype],
  [arrow.Type.FixedSizeList, arrow.FixedSizeList.prototype],
  [arrow.Type.Map, arrow.Map_.prototype],
  [arrow.Type.Dictionary, arrow.Dictionary.prototype]
]);

function adoptType(type: arrow.DataType): arrow.DataType {
  if (Object.prototype.isPrototypeOf.call(arrow.DataType.prototype, type)) return type;
  const own: Record<string, unknown> = {...type, typeId: type.typeId};
  if (type.children) own.children = type.children.map(child => adoptField(child));
  for (const key of ['dictionary', 'indices']) if (own[key]) own[key] = adoptType(own[key] as arrow.DataType);
  const properties = Object.getOwnPropertyDescriptors(own);
  return Object.create(PROTOTYPES.get(type.typeId) ?? arrow.DataType.prototype, properties);
}

/** The same kind of list, struct, map or union, of other fields. */
export function withChildren(type: arrow.DataType, fields: readonly arrow.Field[]): arrow.DataType {
  const properties = {...Object.getOwnPropertyDescriptors(type), children: {value: fields, enumerable: true}};
  return Object.create(Object.getPrototypeOf(type), properties);
}

const adopted = new WeakMap<arrow.Data, arrow.Data>();

export function adoptChunk(chunk: arrow.Data): arrow.Data {
  if (Object.getPrototypeOf(chunk) === arrow.Data.prototype) return chunk;
  let own = adopted.get(chunk);
  if (!own) {
    const {type, offset, length, nullCount, valueOffsets, values, nullBitmap, typeIds, children, dictionary} = chunk;
    const labels = dictionary && new arrow.Vector(dictionary.data.map(adoptChunk));
    const buffers = [valueOffsets, values, nullBitmap, typeIds] as arrow.Data['buffers'];
    own = new arrow.Data(
      adoptType(type),
      offset,
      length,
      nullCount,
      buffers,
      children.map(adoptChunk),
      labels,
      chunk.variadicBuffers
    );
    adopted.set(chunk, own);
  }
  return own;
}
