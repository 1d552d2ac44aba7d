/** Makes the geometry columns that converted-source.ts plans. It loads on demand, as do H3 and proj4js. */
import {Binary, type Data, type DataType, Field, Float64, makeData, Struct, Utf8} from 'apache-arrow';
import {bitmapOf} from '../columns/bits.js';
import {buildVector} from '../columns/build-vector.js';
import {Column} from '../columns/column.js';
import {readNumbers} from '../columns/numbers.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import {Table} from '../columns/table.js';
import {linkDegrees} from '../geometry/degrees.js';
import {pointsOf, readShapes} from '../geometry/read.js';
import {verticesOf} from '../geometry/shapes.js';
import {toWkt} from '../geometry/wkt.js';
import {WhereError} from '../predicate/diagnostics.js';
import {geoJsonToWkt} from '../predicate/geojson.js';
import type {Loaded} from './source.js';

/** `own` is a column that is geometry already, and only gains a coordinate system. */
export type Encoding = 'wkt' | 'wkb' | 'hex' | 'geojson' | 'h3' | 'points' | 'own';

export interface Converting {
  columns: readonly Column[];
  encoding: Encoding;
  /** Of the column that is made. */
  name: string;
  metadata: Map<string, string>;
  /** Its system as proj4js takes it, unless that is longitude and latitude or is not stated. */
  proj?: string;
  isBlank(value: unknown): boolean;
}

type Ring = number[][];

const XY = new Struct(['x', 'y'].map(axis => new Field(axis, new Float64(), true)));

function pointData([xs, ys]: readonly Float64Array[]): Data {
  const {length} = xs;
  const children = [xs, ys].map(data => makeData({type: new Float64(), length, data}));
  return makeData({
    type: XY,
    length,
    children,
    nullBitmap: bitmapOf(length, row => Number.isFinite(xs[row] + ys[row]))
  });
}

function numbersOf(column: Column): Float64Array {
  const numbers = new Float64Array(column.length);
  for (let start = 0; start < column.length; start += BLOCK_ROWS)
    numbers.set(readNumbers(column, start).slice(0, Math.min(BLOCK_ROWS, column.length - start)), start);
  return numbers;
}

/** The part of a ring that lies east (side 1) or west (side -1) of a meridian. */
function clipped(ring: Ring, meridian: number, side: number): Ring {
  return ring.flatMap(([x, y], i) => {
    const [nextX, nextY] = ring[(i + 1) % ring.length];
    const crosses = (x - meridian) * (nextX - meridian) < 0;
    const crossing = crosses ? [[meridian, y + ((nextY - y) * (meridian - x)) / (nextX - x)]] : [];
    return (x - meridian) * side >= 0 ? [[x, y], ...crossing] : crossing;
  });
}

/** A cell's closed outline, cut at the antimeridian, and closed over the pole if it goes round one. */
function cellWkt(ring: Ring): string {
  for (let i = 1; i < ring.length; i++)
    ring[i] = [ring[i][0] - 360 * Math.round((ring[i][0] - ring[i - 1][0]) / 360), ring[i][1]];
  const [[first, lat], [last]] = [ring[0], ring[ring.length - 1]];
  const open =
    Math.abs(last - first) > 180
      ? [...ring, [last, 90 * Math.sign(lat)], [first, 90 * Math.sign(lat)]]
      : ring.slice(0, -1);
  const pieces = [-360, 0, 360]
    .map(turn => clipped(clipped(open, turn - 180, 1), turn + 180, -1).map(([x, y]) => [x - turn, y]))
    .filter(piece => piece.length > 2)
    .map(piece => [[...piece, piece[0]]]);
  return geoJsonToWkt(
    pieces.length > 1 ? {type: 'MultiPolygon', coordinates: pieces} : {type: 'Polygon', coordinates: pieces[0]}
  );
}

/** A value that is no H3 id has no cell. */
async function cellReader(): Promise<(id: unknown) => string | null> {
  const {cellToBoundary, isValidCell} = await import('h3-js');
  return id => {
    const cell = /^\d{18}$/.test(String(id)) ? BigInt(String(id)).toString(16) : String(id);
    return isValidCell(cell) ? cellWkt(cellToBoundary(cell, true)) : null;
  };
}

function fromHex(text: string): Uint8Array {
  const digits = text.replace(/^\\x/, '');
  if (!/^([\da-f]{2})+$/i.test(digits)) throw new Error();
  return Uint8Array.from({length: digits.length / 2}, (_, i) => Number.parseInt(digits.slice(2 * i, 2 * i + 2), 16));
}

async function chunksOf({columns, encoding, isBlank}: Converting): Promise<[DataType, readonly Data[]]> {
  const [column] = columns;
  if (encoding === 'own') return [column.field.type, column.chunks];
  if (encoding === 'points') return [XY, [pointData(columns.map(numbersOf))]];
  const readers = {hex: fromHex, geojson: (text: string) => geoJsonToWkt(JSON.parse(text))};
  const read =
    encoding === 'h3' ? await cellReader() : encoding === 'wkt' || encoding === 'wkb' ? undefined : readers[encoding];
  const values = column.values(0, column.length).map((value, row) => {
    try {
      return isBlank(value) ? null : read ? read(value as string) : value;
    } catch (cause) {
      throw new Error(`Row ${row} of ${column.name} is malformed ${encoding === 'hex' ? 'WKB' : 'GeoJSON'}.`, {cause});
    }
  });
  const type = encoding === 'hex' || encoding === 'wkb' ? new Binary() : new Utf8();
  return [type, buildVector(values, type).data];
}

/** A shape that has a vertex off the Earth is NULL. */
async function inDegrees(column: Column, proj: string): Promise<Column> {
  const proj4 = (await import('proj4')).default;
  let inverse: (position: number[]) => number[];
  try {
    ({inverse} = proj4(proj));
  } catch {
    const known = 'EPSG:3857, a UTM zone such as EPSG:32633, a PROJ string or WKT';
    throw new WhereError('unsupported', `In JavaScript, crs is ${known}, and ${proj.slice(0, 80)} is none of those.`);
  }
  const move = (x: number, y: number): number[] =>
    (Number.isFinite(x + y) && inverse([x, y])) || [Number.NaN, Number.NaN];
  const columnOf = (encoding: string, type: DataType, chunks: readonly Data[]): Column => {
    const metadata = new Map(
      Object.entries({
        'ARROW:extension:name': `geoarrow.${encoding}`,
        'ARROW:extension:metadata': '{"crs":"OGC:CRS84"}'
      })
    );
    return new Column(new Field(column.name, type, true, metadata), chunks);
  };
  const points = pointsOf(column);
  if (points) {
    const [xs, ys] = [points.x, points.y].map(numbersOf);
    for (let row = 0; row < xs.length; row++) [xs[row], ys[row]] = move(xs[row], ys[row]);
    return columnOf('point', XY, [pointData([xs, ys])]);
  }
  const own = readShapes(column);
  const shapes = {...own, xy: own.xy.slice()};
  for (let i = 0; i < own.xy.length; i += 2) shapes.xy.set(move(own.xy[i], own.xy[i + 1]), i);
  const texts = Array.from(shapes.types, (type, row) => {
    const [first, end] = verticesOf(shapes, row);
    return type && shapes.xy.subarray(2 * first, 2 * end).every(Number.isFinite) ? toWkt({shapes, row}) : null;
  });
  return columnOf('wkt', new Utf8(), buildVector(texts, new Utf8()).data);
}

export async function convertTable(table: Table, plans: readonly Converting[]): Promise<Loaded> {
  const [exact, drawn] = [0, 1].map(() => new Map(table.columns.map(column => [column.name, column])));
  for (const plan of plans) {
    const [type, chunks] = await chunksOf(plan);
    const column = new Column(new Field(plan.name, type, true, plan.metadata), chunks);
    const degrees = plan.proj ? await inDegrees(column, plan.proj) : column;
    if (plan.proj) linkDegrees(column, degrees);
    exact.set(plan.name, column);
    drawn.set(plan.name, degrees);
  }
  const tableOf = (columns: Map<string, Column>): Table => new Table([...columns.values()], table.numRows);
  return {exact: tableOf(exact), drawn: tableOf(drawn)};
}
