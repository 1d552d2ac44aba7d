import {type Layer, LayerExtension, type UpdateParameters} from '@deck.gl/core';
import type {WebGLDevice} from '@luma.gl/core/webgl';
import {bindClause} from '../binder/clause.js';
import {Table, type TableInput} from '../columns/table.js';
import type {Where} from '../dialect/parse.js';
import {isTemplate, type Template} from '../dialect/template.js';
import {DataFrame} from '../frame/data-frame.js';
import type {Params} from '../predicate/expr.js';
import type {Field} from '../types/type.js';
import {objectTable} from './object-table.js';
import {bindBitmap, MAX_INDEXED_ROWS, selectionShaders} from './selection-extension.js';
import {WhereRun} from './where-run.js';

export interface WhereExtensionProps {
  /** A clause, the result of the `where` tag, or a predicate tree. By default every row is kept. */
  where?: Where | Template | null;
  params?: Params | null;
  /** What the clause reads, if not `data`: an Arrow table or an array of objects, with a row for each of the layer's. */
  whereData?: TableInput | readonly object[] | null;
  /** Given the matching rows, once they have been read back. */
  onFiltered?: ((rows: DataFrame) => void) | null;
}

interface Rows {
  table: Table;
  fields: readonly Field[];
}

interface State {
  rows?: Rows;
  /** The clause and parameters last tried on `rows`. */
  tried?: unknown[];
  run?: WhereRun;
}

/** `whereOwner` is on the sublayers of a polygon or text layer, which draw by their parent's run. */
type WhereLayer = Layer<WhereExtensionProps & {whereOwner?: State}>;

const [BY_INSTANCE, BY_ATTRIBUTE] = ['gl_InstanceID', 'rowIndexes'];
/** Where each layer's shader finds the row. For a composite layer, where the most limited of its sublayers does. */
const ROWS: Record<string, string | undefined> = {
  ScatterplotLayer: BY_INSTANCE,
  LineLayer: BY_INSTANCE,
  ArcLayer: BY_INSTANCE,
  ColumnLayer: BY_INSTANCE,
  IconLayer: BY_INSTANCE,
  TextBackgroundLayer: BY_INSTANCE,
  MultiIconLayer: BY_ATTRIBUTE,
  PathLayer: BY_ATTRIBUTE,
  SolidPolygonLayer: BY_ATTRIBUTE,
  PolygonLayer: BY_ATTRIBUTE,
  TextLayer: BY_ATTRIBUTE
};

/** Goes by the names of the layer's classes, so that subclasses count and no layer need be imported. */
function rowSourceOf(layer: Layer): string {
  if (layer.context.device.type !== 'webgl') {
    throw new Error("WhereExtension needs a WebGL device. Give Deck deviceProps: {type: 'webgl'}.");
  }
  const own = layer.constructor as typeof Layer;
  for (let Class = own; Class; Class = Object.getPrototypeOf(Class)) {
    const row = ROWS[Class.layerName];
    if (row) return row;
  }
  throw new Error(
    `WhereExtension cannot tell the rows of a ${own.layerName}. ` +
      'It filters scatterplot, path, polygon, solid polygon, line, arc, column, icon and text layers.'
  );
}

const tables = new WeakMap<object, Table>();

function rowsOf(data: object): Rows {
  if (Array.isArray(data)) return objectTable(data);
  if (!('schema' in data || 'byteLength' in data)) {
    throw new Error('A clause reads an Arrow table or an array of objects. For other data, give one as whereData.');
  }
  const table = tables.get(data) ?? Table.from(data as TableInput);
  tables.set(data, table);
  return {table, fields: table.fields};
}

interface DataShape {
  0?: {__source?: unknown};
  length?: number;
  numRows?: number;
  size?: number;
  attributes?: {rowIndexes?: unknown};
}

/** Nothing while there is no data, as when it is being fetched. */
function checkedRows(layer: WhereLayer): Rows | undefined {
  const data = (layer.props.data ?? []) as DataShape;
  const length = data.numRows ?? data.length ?? data.size;
  if (length === 0) return undefined;
  if (data.attributes?.rowIndexes || data[0]?.__source) {
    throw new Error("WhereExtension cannot filter data that has row indexes of its own, or another layer's rows.");
  }
  const rows = rowsOf(layer.props.whereData ?? data);
  const {numRows} = rows.table;
  if (numRows !== length) throw new Error(`whereData has ${numRows} rows, but data has ${length ?? 'no length'}.`);
  if (numRows > MAX_INDEXED_ROWS && rowSourceOf(layer) === BY_ATTRIBUTE) {
    throw new Error(`deck.gl tells apart only ${MAX_INDEXED_ROWS} rows in this kind of layer.`);
  }
  return rows;
}

function stateOf(layer: WhereLayer): State {
  layer.state.where ??= {};
  return layer.props.whereOwner ?? (layer.state.where as State);
}

/** A tagged clause's values join the parameters, under names of their own. */
function clauseOf({where, params}: WhereExtensionProps): {where: Where; params: Params} {
  if (!isTemplate(where)) return {where: where ?? '', params: params ?? {}};
  const tagged = where.avoiding(Object.keys(params ?? {}));
  return {where: tagged.text, params: {...params, ...tagged.params}};
}

/** Like any other result, it comes after the update, and only if no newer data has. */
function reportEmpty(layer: WhereLayer, state: State): void {
  const data = layer.props.whereData ?? layer.props.data;
  const {numRows} = Object(data) as DataShape;
  const none = DataFrame.from(numRows === 0 ? (data as TableInput) : []);
  queueMicrotask(() => state.rows || layer.getCurrentLayer()?.props.onFiltered?.(none));
}

function startRun(layer: WhereLayer, state: State, {table, fields}: Rows): void {
  const {where, params} = clauseOf(layer.props);
  const tried = [where, ...Object.entries(params).flat()];
  if (tried.length === state.tried?.length && tried.every((item, i) => Object.is(item, state.tried?.[i]))) return;
  state.tried = tried;
  const run = new WhereRun(layer.context.device as WebGLDevice, bindClause(where, fields, params).root, table);
  const before = state.run?.bitmap && state.run;
  const early = run.bitmap;
  state.run = run;
  const current = (): WhereLayer | null => (state.run === run ? layer.getCurrentLayer() : null);
  run.done.then(
    selection => {
      // The CPU had to take over.
      if (run.bitmap !== early) current()?.setNeedsRedraw();
      current()?.props.onFiltered?.(DataFrame.selected(table, selection));
    },
    error => {
      current()?.setNeedsRedraw();
      current()?.raiseError(error, '');
      if (state.run === run) state.run = before;
    }
  );
}

/** Draws and picks only the rows for which the `where` prop is true, and finds them on the GPU. */
export class WhereExtension extends LayerExtension {
  static override extensionName = 'WhereExtension';
  static override defaultProps = {
    where: null,
    params: null,
    whereData: null,
    onFiltered: {type: 'function', value: null, optional: true}
  };

  override getShaders(this: Layer): object {
    return selectionShaders(rowSourceOf(this));
  }

  override getSubLayerProps(this: Layer): object {
    const state = stateOf(this);
    // The run is a prop only so that a new one redraws the sublayers.
    return {whereOwner: state, whereRun: state.run};
  }

  override updateState(this: WhereLayer, {oldProps, changeFlags}: UpdateParameters<Layer>): void {
    rowSourceOf(this);
    if (this.props.whereOwner) return;
    const state = stateOf(this);
    // Reported rather than thrown, which would leave the layer half updated for the next good clause.
    try {
      const {whereData} = oldProps as WhereExtensionProps;
      if (changeFlags.dataChanged || changeFlags.extensionsChanged || this.props.whereData !== whereData) {
        const hadRows = state.rows !== undefined;
        state.rows = state.tried = state.run = undefined;
        state.rows = checkedRows(this);
        if (hadRows && !state.rows) reportEmpty(this, state);
      }
      if (state.rows) startRun(this, state, state.rows);
    } catch (error) {
      this.raiseError(error as Error, '');
    }
  }

  override draw(this: WhereLayer): void {
    rowSourceOf(this);
    if (!this.context.device.isLost) bindBitmap(this, stateOf(this).run?.bitmap);
  }

  override finalizeState(this: WhereLayer): void {
    if (!this.props.whereOwner) stateOf(this).run = undefined;
  }
}
