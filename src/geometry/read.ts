import {type Data, Field, Float64, makeData} from 'apache-arrow';
import {BinaryView} from '../columns/binary-view.js';
import {bitmapOf} from '../columns/bits.js';
import {Column} from '../columns/column.js';
import {decodeChunk} from '../columns/decode.js';
import {ID, typeOf} from '../columns/schema.js';
import {encodingOf} from '../columns/spatial-fields.js';
import {DOUBLE, isSpatial, sameType, type Value} from '../types/type.js';
import {ShapeBuilder} from './builder.js';
import {degreesOf, isReprojected} from './degrees.js';
import {nativeReader, type RowReader} from './geoarrow.js';
import {coordinateOf, POINT, type Shapes} from './shapes.js';
import {WkbReader} from './wkb.js';
import {readWkt} from './wkt.js';

function rowReader(chunk: Data, encoding: string, builder: ShapeBuilder): RowReader {
  const stored = typeOf(chunk.type).kind;
  if (stored === 'null') return () => 0;
  if (encoding !== 'wkb' && encoding !== 'wkt') return nativeReader(chunk, encoding, builder);
  if (stored !== (encoding === 'wkb' ? 'binary' : 'text')) throw new Error(`it is stored as ${stored}`);
  if (encoding === 'wkt') {
    const texts = decodeChunk(chunk);
    return index => readWkt(texts[index] as string, builder);
  }
  const reader = new WkbReader(builder);
  const bytesAt = BinaryView.cursor(chunk);
  return index => reader.read(bytesAt(index));
}

/** An upper bound for WKB with offsets, so that its coordinates are written once and never moved. */
function expectedVertices({valueOffsets, values, length}: Data): number {
  return valueOffsets && values ? Math.ceil(Number(valueOffsets[length] - valueOffsets[0]) / 16) : length;
}

const shapesOf = new WeakMap<Column, Shapes>();

/** A geometry column in flat arrays, read once. */
export function readShapes(column: Column): Shapes {
  let shapes = shapesOf.get(column);
  if (shapes) return shapes;
  const encoding = encodingOf(column.field) as string;
  const builder = new ShapeBuilder(
    column.length,
    column.chunks.reduce((sum, chunk) => sum + expectedVertices(chunk), 0)
  );
  let row = 0;
  try {
    for (const chunk of column.chunks) {
      const read = rowReader(chunk, encoding, builder);
      const dense = chunk.type.typeId !== ID.union && chunk.nullCount === 0;
      for (let i = 0; i < chunk.length; i++, row++) builder.endRow(dense || chunk.getValid(i) ? read(i) : 0);
    }
  } catch (cause) {
    const form = encoding.startsWith('wk') ? encoding.toUpperCase() : 'geometry';
    throw new Error(`Row ${row} of ${column.name} is malformed ${form}: ${(cause as Error).message}.`, {cause});
  }
  shapes = builder.finish();
  if (isReprojected(column.type)) shapes.inDegrees = () => readShapes(degreesOf(column));
  shapesOf.set(column, shapes);
  return shapes;
}

/** As `column.values`, with each geometry as a `Shape`. */
export function rowValues(column: Column, start: number, end: number): Value[] {
  if (!isSpatial(column.type)) return column.values(start, end);
  const shapes = readShapes(column);
  const values: Value[] = [];
  for (let row = start; row < end && row < shapes.length; row++) values.push(shapes.types[row] ? {shapes, row} : null);
  return values;
}

export interface Points {
  x: Column;
  y: Column;
}

function splitPoints(column: Column): Points | undefined {
  if (encodingOf(column.field) === 'point' && column.field.type.typeId === ID.struct) {
    const [x, y] = [column.child('x'), column.child('y')];
    if (sameType(x.type, DOUBLE) && sameType(y.type, DOUBLE)) return {x, y};
  }
  const shapes = readShapes(column);
  const {length, types} = shapes;
  if (types.some(type => type > POINT)) return undefined;
  const nullBitmap = types.includes(0) ? bitmapOf(length, row => types[row] !== 0) : undefined;
  const [x, y] = ['x', 'y'].map((name, axis) => {
    const data = new Float64Array(length);
    for (let row = 0; row < length; row++) data[row] = coordinateOf({shapes, row}, axis) ?? Number.NaN;
    return new Column(new Field(name, new Float64(), true), [
      makeData({type: new Float64(), length, data, nullBitmap})
    ]);
  });
  return {x, y};
}

const pointColumns = new WeakMap<Column, Points | undefined>();

/** The coordinates as float64 columns, if every row is a single point, NULL, or an empty point (NaN). */
export function pointsOf(column: Column): Points | undefined {
  if (!pointColumns.has(column)) pointColumns.set(column, splitPoints(column));
  return pointColumns.get(column);
}

/** Of a column of points: `x` or `y` in its own system, or `lon` or `lat` if it is reprojected. */
export function coordinateColumn(column: Column, axis: string): Column {
  const {x, y} = pointsOf(axis === 'lon' || axis === 'lat' ? degreesOf(column) : column) as Points;
  return axis === 'x' || axis === 'lon' ? x : y;
}
