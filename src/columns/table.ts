import * as arrow from 'apache-arrow';
import type {Field} from '../types/type.js';
import {adoptChunk, adoptField} from './adopt.js';
import {Column} from './column.js';
import {openIpc} from './ipc.js';
import {checkRows} from './ipc-chunks.js';
import {refuseMistaken} from './mistaken-input.js';
import {type ObjectInput, readObjects} from './objects.js';
import {withGeoParquet} from './spatial-fields.js';
import type {Layout} from './storage.js';
import {take} from './take.js';
import {withUuidsAsText} from './uuids.js';

/** A table or record batch from any copy of apache-arrow, or the bytes of an IPC stream or file. */
type ArrowInput = ArrayBuffer | ArrayBufferView | {schema: {fields: readonly unknown[]}; numRows: number};

export type TableInput = ArrowInput | ObjectInput;

function fromBytes(bytes: Uint8Array): arrow.Table {
  refuseMistaken(bytes);
  return openIpc(bytes);
}

function asArrow(input: ArrowInput): arrow.Table | arrow.RecordBatch {
  if (ArrayBuffer.isView(input)) return fromBytes(new Uint8Array(input.buffer, input.byteOffset, input.byteLength));
  if (typeof input === 'object' && input !== null) {
    if ('byteLength' in input && !('schema' in input)) return fromBytes(new Uint8Array(input));
    if ('schema' in input && ('batches' in input || 'data' in input)) return input as arrow.Table;
    if ('then' in input) throw new TypeError('The data is a promise. Await it first.');
  }
  refuseMistaken(input);
  throw new TypeError(
    'Expected an apache-arrow Table, Arrow IPC bytes, an array of objects, GeoJSON, or an Arquero or DuckDB result.'
  );
}

/** Columns of equal length, whose chunks need not line up. */
export class Table {
  readonly fields: readonly Field[];
  readonly #byName: ReadonlyMap<string, Column>;

  constructor(
    readonly columns: readonly Column[],
    readonly numRows: number,
    readonly metadata?: Map<string, string>
  ) {
    this.fields = columns.map(({name, type}) => ({name, type}));
    this.#byName = new Map(columns.map(column => [column.name, column]));
  }

  static from(input: TableInput): Table {
    const rows = readObjects(input);
    if (rows) return new Table(rows.columns, rows.numRows);
    const source = asArrow(input as ArrowInput);
    const batches = 'batches' in source ? source.batches : [source];
    const columns = source.schema.fields.map((field, i) => {
      const chunks = batches.map(batch => adoptChunk(batch.data.children[i]));
      // Arrow's schema confuses the types of columns that share a name; their chunks do not.
      const metadata = withGeoParquet(field, source.schema.metadata);
      return new Column(adoptField(field, chunks[0]?.type).clone({metadata}), () => {
        if (source !== input) checkRows(chunks, field.name);
        return chunks;
      });
    });
    return new Table(columns.map(withUuidsAsText), source.numRows, source.schema.metadata);
  }

  /** By exact name, or by the path to a struct's field. */
  column(path: string | readonly string[]): Column {
    const [name, ...fields] = typeof path === 'string' ? [path] : path;
    const column = this.#byName.get(name);
    if (!column) throw new RangeError(`The table has no column called ${name}.`);
    return fields.reduce((parent, field) => parent.child(field), column);
  }

  readonly layoutOf = (path: readonly string[]): Layout => this.column(path).layout;

  /** The given rows, which ascend. A batch whose kept rows are consecutive is a view, and any other a copy. */
  toArrow(rows: Uint32Array): arrow.Table {
    const columns = this.columns.map(column => column.restored());
    const fields = columns.map(column => column.field);
    const schema = new arrow.Schema(fields, this.metadata);
    const ends = [...new Set([this.numRows, ...columns.flatMap(column => column.rows.starts)])].sort((a, b) => a - b);
    const batches: arrow.RecordBatch[] = [];
    let next = 0;
    for (const end of ends) {
      const first = next;
      while (next < rows.length && rows[next] < end) next++;
      if (next === first) continue;
      const start = rows[first];
      const kept = rows.subarray(first, next).map(row => row - start);
      const children: arrow.Data[] = [];
      for (const column of columns) {
        column.rows.each(start, end, (chunk, from, to) => children.push(take(chunk.slice(from, to - from), kept)));
      }
      const data = arrow.makeData({type: new arrow.Struct(fields), length: kept.length, nullCount: 0, children});
      batches.push(Object.assign(new arrow.RecordBatch(schema, data), {schema}));
    }
    return new arrow.Table(schema, batches);
  }
}
