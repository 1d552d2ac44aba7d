import {
  AsyncByteQueue,
  type Data,
  Dictionary,
  Field,
  Int32,
  makeData,
  RecordBatch,
  RecordBatchFileWriter,
  Schema,
  Struct,
  Vector
} from 'apache-arrow';
import {COLLATION} from '../columns/collations.js';
import type {Column} from '../columns/column.js';
import {decodeChunk} from '../columns/decode.js';
import {type ChunkRows, isolate} from '../columns/isolate.js';
import type {Table} from '../columns/table.js';
import type {Selection} from '../selection/selection.js';

/** What says how to read a column, such as a geometry's coordinate system. Other metadata may describe other rows. */
const KEPT_METADATA = ['ARROW:extension:name', 'ARROW:extension:metadata', COLLATION];

/** apache-arrow's own sink merges writes that overlap in memory, which spoils a file whose columns share a buffer. */
class Parts extends AsyncByteQueue {
  readonly written: BlobPart[] = [];

  override write(bytes: Uint8Array): void {
    this.written.push(bytes as Uint8Array<ArrayBuffer>);
  }
}

/** The labels that reach a page may be in any order. */
function inCategoryOrder(data: Data, categories: readonly string[]): Data {
  const [labels] = (data.dictionary as Vector).data;
  const places = new Map<unknown, number>(categories.map((label, place) => [label, place]));
  const ranks = decodeChunk(labels).map(label => places.get(label) ?? 0);
  const rows = Int32Array.from(ranks.keys()).sort((a, b) => ranks[a] - ranks[b]);
  const codes = new Int32Array(rows.length);
  for (const [code, row] of rows.entries()) codes[row] = code;
  return makeData({
    type: new Dictionary(labels.type, new Int32(), undefined, true),
    length: data.length,
    nullBitmap: data.nullBitmap,
    data: (data.values as Int32Array).map(old => codes[old]),
    dictionary: new Vector([isolate(labels.type, [{chunk: labels, rows}])])
  });
}

function keptRows(given: Column, selected: Uint32Array): {field: Field; data: Data} {
  const isCoded = given.field.type.dictionary && given.chunks.every(chunk => chunk.dictionary);
  const {field, chunks} = isCoded ? given : given.restored();
  const parts: ChunkRows[] = [];
  let [start, next] = [0, 0];
  for (const chunk of chunks) {
    const first = next;
    while (selected[next] < start + chunk.length) next++;
    if (next > first) parts.push({chunk, rows: new Int32Array(selected.subarray(first, next)).map(row => row - start)});
    start += chunk.length;
  }
  const copy = isolate(field.type, parts);
  const {kind, categories} = given.type;
  const data = copy.dictionary && kind === 'text' && categories ? inCategoryOrder(copy, categories) : copy;
  const metadata = new Map([...field.metadata].filter(([key]) => KEPT_METADATA.includes(key)));
  return {field: new Field(field.name, data.type, true, metadata), data};
}

/** An IPC file of the selected rows. It holds no byte of the others, nor their labels, nor the table's metadata. */
export function arrowFile(table: Table, selection: Selection): File {
  const selected = selection.indices();
  const columns = table.columns.map(column => keptRows(column, selected));
  const schema = new Schema(columns.map(({field}) => field));
  const children = columns.map(({data}) => data);
  const rows = makeData({type: new Struct(schema.fields), length: selected.length, nullCount: 0, children});
  const parts = new Parts();
  // A batch makes its own schema, in which columns that share a name would be confused.
  new RecordBatchFileWriter().reset(parts).writeAll([Object.assign(new RecordBatch(schema, rows), {schema})]);
  return new File(parts.written, 'rows.arrow', {type: 'application/vnd.apache.arrow.file'});
}
