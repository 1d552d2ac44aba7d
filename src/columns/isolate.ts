/** Copies some rows so that nothing of the others comes with them. `take` is cheaper, but shares memory and labels. */
import * as arrow from 'apache-arrow';
import {withChildren} from './adopt.js';
import {bitAt, bitmapOf, validityOf, viewAs} from './bits.js';
import {withSharedLabels} from './dictionary.js';
import {valuesOf} from './fixed-width.js';
import {ID} from './schema.js';
import {offsetsOf, packed} from './variable-width.js';

/** Some rows of a chunk. The row -1 stands for a NULL. */
export interface ChunkRows {
  chunk: arrow.Data;
  rows: Int32Array;
}

/** What differs between types. A type is given if the copy's is not the source's. */
interface Contents {
  type?: arrow.DataType;
  offsets?: Int32Array | BigInt64Array;
  values?: ArrayBufferView;
  typeIds?: Int8Array;
  children?: arrow.Data[];
  labels?: arrow.Vector;
}

/** Visits each row that is not NULL, with its position in the copy. `visitor` is called once for each chunk. */
function eachRow(parts: readonly ChunkRows[], visitor: (chunk: arrow.Data) => (row: number, at: number) => void): void {
  let start = 0;
  for (const {chunk, rows} of parts) {
    const visit = visitor(chunk);
    for (let i = 0; i < rows.length; i++) if (rows[i] >= 0) visit(rows[i], start + i);
    start += rows.length;
  }
}

function offsetsFor(type: arrow.DataType, sizes: Int32Array): Int32Array | BigInt64Array {
  const offsets = new Int32Array(sizes.length + 1);
  for (let i = 0; i < sizes.length; i++) {
    offsets[i + 1] = offsets[i] + sizes[i];
    if (offsets[i + 1] < 0) throw new RangeError('A column has over 2 GiB of values in these rows. Keep fewer.');
  }
  const isLarge = ([ID.largeUtf8, ID.largeBinary, ID.largeList] as number[]).includes(type.typeId);
  return isLarge ? BigInt64Array.from(offsets, BigInt) : offsets;
}

function copyFixedWidth(type: arrow.DataType, parts: readonly ChunkRows[], length: number): Contents {
  const values = new type.ArrayType(length * new arrow.Data(type, 0, 0, 0).stride);
  const [target, width] = [viewAs(Uint8Array, values), values.byteLength / length];
  eachRow(parts, chunk => {
    const source = viewAs(Uint8Array, chunk.values);
    return (row, at) => {
      for (let i = 0; i < width; i++) target[at * width + i] = source[row * width + i];
    };
  });
  return {values};
}

function copyBooleans(parts: readonly ChunkRows[], length: number): Contents {
  const values = bitmapOf(length, () => false);
  eachRow(parts, chunk => (row, at) => {
    values[at >>> 3] |= Number(bitAt(chunk.values, chunk.offset + row)) << (at & 7);
  });
  return {values};
}

function copyStrings(type: arrow.DataType, parts: readonly ChunkRows[], length: number): Contents {
  const sources = new Map(parts.map(({chunk}) => [chunk, packed(chunk, 0, chunk.length)]));
  const sourceOf = (chunk: arrow.Data) => sources.get(chunk) as ReturnType<typeof packed>;
  const sizes = new Int32Array(length);
  eachRow(parts, chunk => {
    const {offsets} = sourceOf(chunk);
    return (row, at) => {
      sizes[at] = offsets[row + 1] - offsets[row];
    };
  });
  const starts = offsetsFor(type, sizes);
  const values = new Uint8Array(Number(starts[length]));
  eachRow(parts, chunk => {
    const {bytes, offsets} = sourceOf(chunk);
    return (row, at) => values.set(bytes.subarray(offsets[row], offsets[row + 1]), Number(starts[at]));
  });
  return {type, offsets: starts, values};
}

function copyLists(type: arrow.DataType, parts: readonly ChunkRows[], length: number): Contents {
  const sizes = new Int32Array(length);
  let at = 0;
  const items = parts.map(({chunk, rows}) => {
    const offsets = offsetsOf(chunk, 0, chunk.length);
    const kept: number[] = [];
    for (const row of rows) {
      sizes[at++] = row < 0 ? 0 : offsets[row + 1] - offsets[row];
      if (row >= 0) for (let item = offsets[row]; item < offsets[row + 1]; item++) kept.push(item);
    }
    return {chunk: chunk.children[0], rows: Int32Array.from(kept)};
  });
  return {offsets: offsetsFor(type, sizes), children: [isolate(type.children[0].type, items)]};
}

/** A struct has one slot of each child for a row, and a list of a fixed size has several. */
function copySlots(type: arrow.DataType, parts: readonly ChunkRows[], size: number): Contents {
  const slots = parts.map(({rows}) =>
    new Int32Array(rows.length * size).map((_, i) => {
      const row = rows[Math.floor(i / size)];
      return row < 0 ? -1 : row * size + (i % size);
    })
  );
  const children = type.children.map((field, child) =>
    isolate(
      field.type,
      parts.map(({chunk}, i) => ({chunk: chunk.children[child], rows: slots[i]}))
    )
  );
  return {children};
}

/** A union has no NULL of its own, so one becomes a NULL of its first member. */
function copyUnion(type: arrow.Union, parts: readonly ChunkRows[], length: number): Contents {
  const isDense = type.mode === arrow.UnionMode.Dense;
  const [typeIds, offsets] = [new Int8Array(length), new Int32Array(length)];
  const children = type.children.map((field, child) => {
    let [at, count] = [0, 0];
    const members = parts.map(({chunk, rows}) => {
      const kept: number[] = [];
      for (const row of rows) {
        if (row < 0 ? child === 0 : chunk.typeIds[row] === type.typeIds[child]) {
          [typeIds[at], offsets[at]] = [type.typeIds[child], count++];
          kept.push(isDense && row >= 0 ? chunk.valueOffsets[row] : row);
        } else if (!isDense) kept.push(-1);
        at++;
      }
      return {chunk: chunk.children[child], rows: Int32Array.from(kept)};
    });
    return isolate(field.type, members);
  });
  return {typeIds, offsets: isDense ? offsets : undefined, children};
}

/** The labels that the rows use keep their order. */
function copyCodes(type: arrow.Dictionary, parts: readonly ChunkRows[], length: number): Contents {
  const shared = withSharedLabels(parts.map(({chunk}) => chunk));
  const coded = parts.map(({rows}, i) => ({chunk: shared.chunks[i], rows}));
  const values = new Int32Array(length).fill(-1);
  const isUsed = new Uint8Array(shared.labels.reduce((count, chunk) => count + chunk.length, 0));
  eachRow(coded, chunk => {
    const codes = valuesOf(chunk);
    return (row, at) => {
      values[at] = Number(codes[row]);
      isUsed[values[at]] = 1;
    };
  });
  const recoding = new Int32Array(isUsed.length);
  let [code, next] = [0, 0];
  const kept = shared.labels.map(chunk => {
    const rows: number[] = [];
    for (let row = 0; row < chunk.length; row++, code++) {
      if (!isUsed[code]) continue;
      rows.push(row);
      recoding[code] = next++;
    }
    return {chunk, rows: Int32Array.from(rows)};
  });
  const labels = isolate(shared.labels[0]?.type ?? type.dictionary, kept);
  return {
    type: new arrow.Dictionary(labels.type, new arrow.Int32(), undefined, type.isOrdered),
    values: values.map(old => recoding[old] ?? 0),
    labels: new arrow.Vector([labels])
  };
}

function copyContents(type: arrow.DataType, parts: readonly ChunkRows[], length: number): Contents {
  switch (type.typeId as number) {
    case ID.null:
      return {};
    case ID.bool:
      return copyBooleans(parts, length);
    case ID.utf8:
    case ID.binary:
    case ID.largeUtf8:
    case ID.largeBinary:
      return copyStrings(type, parts, length);
    case ID.utf8View:
      return copyStrings(new arrow.Utf8(), parts, length);
    case ID.binaryView:
      return copyStrings(new arrow.Binary(), parts, length);
    case ID.list:
    case ID.largeList:
    case ID.map:
      return copyLists(type, parts, length);
    case ID.fixedList:
      return copySlots(type, parts, (type as arrow.FixedSizeList).listSize);
    case ID.struct:
      return copySlots(type, parts, 1);
    case ID.union:
      return copyUnion(type as arrow.Union, parts, length);
    case ID.dictionary:
      return copyCodes(type as arrow.Dictionary, parts, length);
    default:
      return copyFixedWidth(type, parts, length);
  }
}

/** A nested field keeps no metadata, unless that is all that tells a UUID from bytes. */
function nestedField({name, nullable, metadata}: arrow.Field, {type, nullCount}: arrow.Data): arrow.Field {
  const kept = [...metadata].filter(([, value]) => value === 'arrow.uuid');
  return new arrow.Field(name, type, nullable || nullCount > 0, new Map(kept));
}

/** The rows of all the parts as one chunk, with zeros under each NULL and only the labels that they use. */
export function isolate(type: arrow.DataType, given: readonly ChunkRows[]): arrow.Data {
  const parts = given.map(({chunk, rows}) => {
    const valid = validityOf(chunk);
    return {chunk, rows: valid ? rows.map(row => (row >= 0 && bitAt(valid, chunk.offset + row) ? row : -1)) : rows};
  });
  const length = parts.reduce((count, {rows}) => count + rows.length, 0);
  const valid = bitmapOf(length, () => false);
  let nullCount = length;
  eachRow(type.typeId === ID.null ? [] : parts, () => (_, at) => {
    valid[at >>> 3] |= 1 << (at & 7);
    nullCount--;
  });
  const {offsets, values, typeIds, children, labels, ...contents} = copyContents(type, parts, length);
  const buffers = [offsets, values, typeIds ? undefined : valid, typeIds] as arrow.Data['buffers'];
  const fields = children?.map((child, i) => nestedField(type.children[i], child));
  const own = fields ? withChildren(type, fields) : (contents.type ?? type);
  return new arrow.Data(own, 0, length, typeIds ? 0 : nullCount, buffers, children, labels);
}
