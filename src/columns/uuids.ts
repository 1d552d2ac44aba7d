import {Data, type DataType, Field, makeData, Utf8} from 'apache-arrow';
import {withChildren} from './adopt.js';
import {bitmapOf} from './bits.js';
import {COLLATION, type Collations} from './collations.js';
import {Column} from './column.js';
import {ID} from './schema.js';

const DIGITS = new TextEncoder().encode('0123456789abcdef');
const HYPHEN = 0x2d;
/** Where each of a UUID's 16 bytes is written in its 36 characters. */
const PLACES = [0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34];

function printed(chunk: Data): Data {
  const {length, values} = chunk;
  const data = new Uint8Array(36 * length).fill(HYPHEN);
  for (let i = 0; i < 16 * length; i++) {
    const at = 36 * (i >>> 4) + PLACES[i & 15];
    data[at] = DIGITS[values[i] >>> 4];
    data[at + 1] = DIGITS[values[i] & 15];
  }
  const valueOffsets = new Int32Array(length + 1).map((_, row) => 36 * row);
  const nullBitmap = bitmapOf(length, row => chunk.getValid(row));
  return makeData({type: new Utf8(), length, data, valueOffsets, nullBitmap});
}

const isUuid = ({type, metadata}: Field): boolean =>
  metadata.get('ARROW:extension:name') === 'arrow.uuid' && type.typeId === ID.fixedBinary && type.byteWidth === 16;

const childrenOf = (field: Field): Field[] => field.type.children ?? [];
const holdsUuids = (field: Field): boolean => isUuid(field) || childrenOf(field).some(holdsUuids);

function collationsOf(field: Field): Collations {
  if (isUuid(field)) return 'uuid';
  const inner = childrenOf(field).filter(holdsUuids);
  if (field.type.typeId !== ID.struct) return collationsOf(inner[0]);
  return Object.fromEntries(inner.map(child => [child.name, collationsOf(child)]));
}

function textType(field: Field): DataType {
  if (!holdsUuids(field)) return field.type;
  const fields = childrenOf(field).map(child => child.clone({type: textType(child)}));
  return isUuid(field) ? new Utf8() : withChildren(field.type, fields);
}

function asText(field: Field, chunk: Data): Data {
  if (!holdsUuids(field)) return chunk;
  if (isUuid(field)) return printed(chunk);
  const children = childrenOf(field).map((child, i) => asText(child, chunk.children[i]));
  return new Data(textType(field), chunk.offset, chunk.length, chunk.nullCount, chunk, children);
}

/** Clauses and tooltips see the UUIDs as text, and `toArrow` gives them back as they came. */
class UuidColumn extends Column {
  constructor(private readonly stored: Column) {
    const {field} = stored;
    const metadata = new Map([[COLLATION, JSON.stringify(collationsOf(field))]]);
    super(new Field(field.name, textType(field), true, metadata), () =>
      stored.chunks.map(chunk => asText(field, chunk))
    );
  }

  override restored(): Column {
    return this.stored;
  }
}

/** A column that holds none of Arrow's UUIDs stays as it is. */
export function withUuidsAsText(column: Column): Column {
  return holdsUuids(column.field) ? new UuidColumn(column) : column;
}
