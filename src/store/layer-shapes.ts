/** `$name` may name a layer. It then stands for that layer's matching shapes, taken together, and follows its clause. */
import {computed, type ReadonlySignal} from '@preact/signals-core';
import type {Column} from '../columns/column.js';
import {Table} from '../columns/table.js';
import {isEngineSource} from '../data/provider.js';
import {computedColumn} from '../frame/columns.js';
import {readShapes} from '../geometry/read.js';
import {LINE, POINT, POLYGON, ringsOf, type Shape} from '../geometry/shapes.js';
import {WhereError} from '../predicate/diagnostics.js';
import type {Params} from '../predicate/expr.js';
import type {GeoJson} from '../predicate/geojson.js';
import {degreesIn} from '../spec/degrees.js';
import {columnsOf} from '../spec/positions.js';
import {regionLayer} from '../spec/region-layer.js';
import {same} from '../types/same.js';
import type {LayerEntry, LayerStore} from './layer-store.js';

type Ring = number[][];

/** It is frozen, which lets the binder read it only once. */
function together(polygons: Ring[][], lines: Ring[], points: Ring): GeoJson {
  const geometries = Object.entries({MultiPolygon: polygons, MultiLineString: lines, MultiPoint: points})
    .map(([type, coordinates]) => ({type, coordinates}))
    .filter(({coordinates}) => coordinates.length > 0);
  return Object.freeze(geometries.length === 1 ? geometries[0] : {type: 'GeometryCollection', geometries});
}

export const NO_SHAPES = together([], [], []);

/** In longitude and latitude. A part with a vertex that is not finite is left out. */
function fromShapes(rows: readonly Shape[]): GeoJson {
  const parts: Ring[][][] = [[], [], [], []];
  for (const {shapes: own, row} of rows) {
    const shapes = own.inDegrees?.() ?? own;
    for (let part = shapes.rowStarts[row]; part < shapes.rowStarts[row + 1]; part++) {
      const rings = ringsOf(shapes, part).map(([first, end]) =>
        Array.from({length: end - first}, (_, i) => [shapes.xy[2 * (first + i)], shapes.xy[2 * (first + i) + 1]])
      );
      if (rings.every(ring => ring.every(([x, y]) => Number.isFinite(x + y)))) parts[shapes.kinds[part]].push(rings);
    }
  }
  return together(parts[POLYGON], parts[LINE].flat(), parts[POINT].flat(2));
}

/** Some rows of a geometry column, or of a longitude and a latitude. */
export function shapesOfRows(columns: readonly Column[], rows: ArrayLike<number>): GeoJson {
  if (columns.length === 1) {
    const shapes = readShapes(columns[0]);
    return fromShapes(Array.from(rows, row => ({shapes, row})));
  }
  const table = new Table(columns, columns[0].length);
  const [xs, ys] = columns.map(column =>
    computedColumn('', degreesIn(column).cast('DOUBLE'), table).values(0, table.numRows)
  );
  const points = Array.from(rows, row => [xs[row], ys[row]] as number[]);
  return together(
    [],
    [],
    points.filter(point => point.every(Number.isFinite))
  );
}

/** Undefined until all of the layer's rows have been tested, and its positions have come with every digit. */
export function matchingShapes(store: LayerStore): ReadonlySignal<GeoJson | undefined> {
  let last: {inputs: unknown[]; shapes: GeoJson} | undefined;
  return computed(() => {
    const result = store.result.value;
    if (!result?.rows.isComplete || !store.provider.isCurrent(result.rows)) return undefined;
    const {kept, layer} = result;
    const names = layer.position ? columnsOf(layer.position).slice(0, 2) : [];
    const columns = store.provider.columns(names);
    if (names.length === 0) return NO_SHAPES;
    if (columns.length < names.length || columns[0].length !== kept.length) return undefined;
    const inputs = [kept, ...columns];
    if (!last || !same(last.inputs, inputs)) last = {inputs, shapes: shapesOfRows(columns, kept.indices())};
    return last.shapes;
  });
}

/** A parameter for each of the other layers that has a name. */
export function layerParams(names: readonly unknown[], own: number, shapes: readonly GeoJson[]): Params {
  return Object.fromEntries(names.flatMap((name, i) => (i !== own && name ? [[name, shapes[i] ?? NO_SHAPES]] : [])));
}

/** The positions of the layers whose shapes this one uses. */
export function layersUsedBy(entries: readonly LayerEntry[], index: number): number[] {
  const {implicit} = entries[index].layer;
  return entries.flatMap(({layer}, i) => (i !== index && Object.hasOwn(implicit, layer.options.name ?? '') ? i : []));
}

/** The layer whose polygons gather this one's points, if it is a region mark. Throws a WhereError if there is none. */
export function regionsOf(entries: readonly LayerEntry[], index: number): number | undefined {
  const {mark, regions} = entries[index].layer.values;
  const layers = entries.map(({source, layer}) => ({
    name: layer.options.name,
    hasGeometry: source.hasNoSchema || layer.position?.kind === 'geometry'
  }));
  return mark === 'region' ? regionLayer(layers, index, regions) : undefined;
}

/** Throws unless each layer that a clause names can be followed. widget/wheredeck/layer_shapes.py has the same rules. */
export function checkLinks(entries: readonly LayerEntry[]): void {
  const visit = (index: number, trail: readonly number[]): void => {
    const used = layersUsedBy(entries, index);
    for (const [i, other] of used.entries()) {
      const {source, layer} = entries[other];
      const refuse = (why: string): never => {
        throw new WhereError('parameter', `$${layer.options.name} cannot be used here: ${why}.`);
      };
      if (trail.includes(other)) refuse('its own clause depends on this layer');
      if (isEngineSource(source)) refuse('its rows stay in an engine. Raise its budget');
      if (entries[used[i + 1]]?.layer.options.name === layer.options.name) refuse('two layers have that name');
      visit(other, [...trail, other]);
    }
  };
  for (const index of entries.keys()) {
    visit(index, [index]);
    regionsOf(entries, index);
  }
}
