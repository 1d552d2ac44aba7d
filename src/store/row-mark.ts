/** Where one row is drawn. */
import type {Bounds} from '../camera/bounds.js';
import {Column} from '../columns/column.js';
import {Table} from '../columns/table.js';
import {boundsOf, type Placement, positionColumns, toPlacement} from '../data/placement.js';
import {columnsOf} from '../spec/positions.js';
import type {LayerStore} from './layer-store.js';
import type {RowRef} from './selected-row.js';

function oneRowOf(column: Column, row: number): Column {
  const chunks: Column['chunks'][number][] = [];
  column.rows.each(row, row + 1, (chunk, from) => chunks.push(chunk.slice(from, 1)));
  return new Column(column.field, chunks);
}

/** The row as a placement of its own, on the layer's axes. Undefined if it has no position. It reads signals. */
export function markOf(store: LayerStore, {rows, row}: RowRef): {placement: Placement; bounds: Bounds} | undefined {
  const result = store.result.value;
  const position = result?.layer.position;
  const names = position ? columnsOf(position) : [];
  const has = (name: string): boolean =>
    [rows.drawn, rows.exact].some(({fields}) => fields.some(field => field.name === name));
  if (!position || !names.every(has)) return undefined;
  const oneRow = ({columns}: Table): Table =>
    new Table(
      columns.flatMap(column => (names.includes(column.name) ? oneRowOf(column, row) : [])),
      1
    );
  const columns = positionColumns(position, {exact: oneRow(rows.exact), drawn: oneRow(rows.drawn)});
  const whole = {bounds: result.bounds, axes: result.placement?.points?.axes};
  const placement = toPlacement(position, columns, {...rows, whole});
  const bounds = boundsOf(placement);
  return bounds.box && {placement, bounds};
}
