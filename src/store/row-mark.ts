/** Where one row is drawn. */
import type {Bounds} from '../camera/bounds.js';
import {Column} from '../columns/column.js';
import {boundsOf, type Placement, toPlacement} from '../data/placement.js';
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
  if (!position || !names.every(name => rows.drawn.fields.some(field => field.name === name))) return undefined;
  const columns = names.map(name => oneRowOf(rows.drawn.column(name), row));
  const whole = {bounds: result.bounds, axes: result.placement?.points?.extents};
  const placement = toPlacement(position, columns, {...rows, whole});
  const bounds = boundsOf(placement);
  return bounds.box && {placement, bounds};
}
