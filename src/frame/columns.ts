/** The columns that `assign` and `countBy` make. */
import {type Data, type DataType, Dictionary, Field, Int16, Int32, makeData, Vector} from 'apache-arrow';
import {bindValue} from '../binder/bind.js';
import {adoptChunk} from '../columns/adopt.js';
import {viewAs} from '../columns/bits.js';
import {Column} from '../columns/column.js';
import {groupKey} from '../columns/dictionary.js';
import {arrowTypeFor, encodeChunk} from '../columns/encode.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import {Table} from '../columns/table.js';
import {take} from '../columns/take.js';
import {settled} from '../cpu/aggregates.js';
import {compileRows} from '../cpu/rows.js';
import {type Bound, walk} from '../functions/bound.js';
import {cast} from '../functions/cast.js';
import {foldAll} from '../plan/planner.js';
import {WhereError} from '../predicate/diagnostics.js';
import type {Expr, Params} from '../predicate/expr.js';
import type {Selection} from '../selection/selection.js';
import {orderOf} from '../types/order.js';
import {int, isSpatial, type Type, type Value} from '../types/type.js';

function columnOf(name: string, type: Type, blocks: () => Value[][]): Column {
  const field = new Field(name, arrowTypeFor(type), true);
  return new Column(field, () => blocks().map(values => encodeChunk(field.type, values)));
}

/** Up to this share of a table's rows are worth copying out, to compute a column on them alone. */
const FEW = 0.25;

function compute(value: Bound, table: Table, type: DataType): Data[] {
  const loop = compileRows(value, table);
  return Array.from({length: Math.ceil(table.numRows / BLOCK_ROWS)}, (_, block) => {
    const values: Value[] = [];
    loop(block * BLOCK_ROWS, values);
    return encodeChunk(type, values);
  });
}

/** A column's rows are copied only if it is read. */
function onlyRows(table: Table, rows: Uint32Array): Table {
  const chunksOf = ({rows: {chunks, starts}}: Column): Data[] => {
    let next = 0;
    return chunks.flatMap((chunk, i) => {
      const first = next;
      while (rows[next] < starts[i + 1]) next++;
      return next > first
        ? take(
            chunk,
            rows.subarray(first, next).map(row => row - starts[i])
          )
        : [];
    });
  };
  return new Table(
    table.columns.map(column => new Column(column.field, () => chunksOf(column))),
    rows.length
  );
}

/** Puts values at the kept rows, and NULL at the others. They are stored as codes, so the others are never visited. */
function spread(values: Data[], kept: Selection): Data {
  const keys = kept.count <= 2 ** 15 ? new Int16() : new Int32();
  const codes = new keys.ArrayType(kept.length);
  kept.indices().forEach((row, code) => {
    codes[row] = code;
  });
  const dictionary = new Vector(values);
  const type = new Dictionary(dictionary.type, keys);
  return makeData({type, length: kept.length, data: codes, nullBitmap: viewAs(Uint8Array, kept.words), dictionary});
}

/** Bound now, so that a mistake shows at once, and computed when first read. A row that is not in `rows` may be NULL. */
export function computedColumn(
  name: string,
  expr: Expr,
  table: Table,
  params?: Params,
  rows?: () => Selection
): Column {
  const {root} = bindValue(expr, table.fields, params);
  if (root.kind === 'column') {
    const source = table.column(root.path);
    return new Column(source.field.clone({name}), () => source.chunks);
  }
  const value = root.type.kind === 'interval' ? cast(root, {kind: 'duration', unit: 'us'}) : root;
  const field = new Field(name, arrowTypeFor(value.type), true);
  return new Column(field, () => {
    const [folded, kept] = [foldAll(settled(value, table, rows)), rows?.()];
    // A reprojected shape is tied to its twin in degrees, and a list cannot be stored as a code.
    const canSkip = value.type.kind !== 'list' && ![...walk(folded)].some(({type}) => isSpatial(type));
    if (!canSkip || !kept?.count || kept.count > table.numRows * FEW) return compute(folded, table, field.type);
    return [spread(compute(folded, onlyRows(table, kept.indices()), field.type), kept)];
  });
}

/** A vector with a value for each source row, or for each kept row, in which case the other rows get NULL. */
export function vectorColumn(name: string, vector: Vector, table: Table, kept: () => Selection): Column {
  const chunks = vector.data.map(adoptChunk);
  const given = new Column(new Field(name, chunks[0].type, true), chunks);
  if (given.length === table.numRows) return given;
  const selection = kept();
  if (given.length !== selection.count) {
    const filtered = selection.count === table.numRows ? '' : `, or ${table.numRows} before filtering`;
    throw new RangeError(
      `The vector for ${name} has ${given.length} values, but there are ${selection.count} rows${filtered}.`
    );
  }
  return columnOf(name, given.type, () => {
    const values = given.values(0, given.length);
    let next = 0;
    return [Array.from({length: table.numRows}, (_, row) => (selection.has(row) ? values[next++] : null))];
  });
}

/** Each value with the number of kept rows that have it: the most common first, then in order, NULL last. */
export function countValues(column: Column, selection: Selection): Table {
  if (['struct', 'unsupported', 'geometry', 'geography'].includes(column.type.kind)) {
    throw new WhereError('type', `The values of ${column.name} cannot be counted, because it is ${column.type.kind}.`);
  }
  const groups = new Map<unknown, {value: Value; count: number}>();
  const tally = (value: Value, count: number): void => {
    const group = groups.get(groupKey(value));
    if (group) group.count += count;
    else if (count > 0) groups.set(groupKey(value), {value, count});
  };
  const {labels} = column;
  const perCode = new Float64Array((labels?.length ?? 0) + 1);
  for (let start = 0; start < selection.length; start += BLOCK_ROWS) {
    const rows = Math.min(BLOCK_ROWS, selection.length - start);
    if (labels) {
      const {values, valid} = column.reader.block(start);
      for (let i = 0; i < rows; i++) {
        if (selection.has(start + i))
          perCode[valid && ((valid[i >>> 5] >>> i) & 1) === 0 ? labels.length : (values[i] as number)]++;
      }
    } else {
      const values = column.values(start, start + rows);
      for (let i = 0; i < rows; i++) if (selection.has(start + i)) tally(values[i], 1);
    }
  }
  if (labels)
    for (const [code, label] of [...labels.values(0, labels.length), null].entries()) tally(label, perCode[code]);
  const order = orderOf({kind: 'list', item: column.type});
  const sorted = [...groups.values()].sort((a, b) => b.count - a.count || order([a.value], [b.value]));
  return new Table(
    [
      columnOf(column.name, column.type, () => [sorted.map(group => group.value)]),
      columnOf(column.name === 'count' ? 'count_1' : 'count', int(32, false), () => [sorted.map(group => group.count)])
    ],
    sorted.length
  );
}
