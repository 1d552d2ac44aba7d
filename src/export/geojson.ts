import type {Column} from '../columns/column.js';
import {readNumbers} from '../columns/numbers.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import type {Table} from '../columns/table.js';
import type {Work} from '../cpu/work.js';
import {asDegrees} from '../data/text-coordinates.js';
import {exactText} from '../data/value-text.js';
import {degreesOf, isReprojected} from '../geometry/degrees.js';
import {readShapes, rowValues} from '../geometry/read.js';
import {geometryOf} from '../geometry/to-geojson.js';
import {countBits, type Selection} from '../selection/selection.js';
import {columnsOf, type Position} from '../spec/positions.js';
import {isNumeric, isSpatial, type Type, type Value} from '../types/type.js';

/** The geometry of each row in a block, given the block's first row. */
type Geometries = (start: number) => (row: number) => object | null;

/** A point for a longitude and a latitude, and a line for two of each. */
function fromCoordinates(columns: readonly Column[]): Geometries {
  return start => {
    const blocks = columns.map(column => readNumbers(column, start).slice());
    return row => {
      const numbers = blocks.map(block => block[row - start]);
      if (!numbers.every(Number.isFinite)) return null;
      if (numbers.length === 2) return {type: 'Point', coordinates: numbers};
      return {type: 'LineString', coordinates: [numbers.slice(0, 2), numbers.slice(2)]};
    };
  };
}

function fromShapes(column: Column): Geometries {
  const {name, type} = column;
  if (isSpatial(type) && type.crs && !isReprojected(type))
    throw new Error(`GeoJSON is in longitude and latitude, and ${name} is in ${type.crs.slice(0, 80)}.`);
  const shapes = readShapes(isReprojected(type) ? degreesOf(column) : column);
  return () => row => geometryOf(shapes, row);
}

const jsonObject = (members: readonly [string, string][]): string =>
  `{${members.map(([name, json]) => `${JSON.stringify(name)}:${json}`)}}`;

/** Numbers keep every digit. JSON has none for NaN and the infinities, so those are text. */
function json(value: Value, type: Type): string {
  if (value === null) return 'null';
  const parts = value as readonly Value[];
  if (type.kind === 'list') return `[${parts.map(item => json(item, type.item))}]`;
  if (type.kind === 'struct')
    return jsonObject(type.fields.map((field, i) => [field.name, json(parts[i], field.type)]));
  const text = exactText(value, type);
  if (type.kind === 'boolean' || (isNumeric(type) && /\d$/.test(text))) return text.replace(/^(-?)\./, '$10.');
  return JSON.stringify(
    type.kind === 'timestamp' ? text.replace(/(?<=\d) (?=\d)/, 'T').replace(/:\d\d(\.\d+)?[-+]\d\d$/, '$&:00') : text
  );
}

/** A FeatureCollection of the selected rows, in longitude and latitude, in parts to be joined. */
export function* geoJsonParts(table: Table, selection: Selection, position?: Position): Work<string[]> {
  if (!position || position.kind === 'plot') throw new Error('GeoJSON is for rows that are on a map.');
  const placing = columnsOf(position).map(name => table.column(name));
  const geometries = position.kind === 'geometry' ? fromShapes(placing[0]) : fromCoordinates(placing.map(asDegrees));
  const columns = table.columns.filter(column => position.kind !== 'geometry' || column !== placing[0]);
  const parts: string[] = [];
  for (let start = 0; start < selection.length; start += BLOCK_ROWS) {
    const end = Math.min(start + BLOCK_ROWS, selection.length);
    if (countBits(selection.words, start / 32, Math.ceil(end / 32)) === 0) continue;
    const [values, geometryAt] = [columns.map(column => rowValues(column, start, end)), geometries(start)];
    const features: string[] = [];
    for (let row = start; row < end; row++) {
      if (!selection.has(row)) continue;
      const properties = jsonObject(columns.map(({name, type}, i) => [name, json(values[i][row - start], type)]));
      features.push(`\n{"type":"Feature","properties":${properties},"geometry":${JSON.stringify(geometryAt(row))}}`);
    }
    parts.push(`${parts.length > 0 ? ',' : ''}${features}`);
    yield;
  }
  return ['{"type":"FeatureCollection","features":[', ...parts, '\n]}\n'];
}
