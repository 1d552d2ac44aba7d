import {CompositeLayer, type Layer, type LayerProps, type UpdateParameters} from '@deck.gl/core';
import type {Selection} from '../selection/selection.js';
import {same} from '../types/same.js';
import {drawList} from './draw-list.js';
import type {Figures} from './figures.js';
import {FillLayer} from './fill-layer.js';
import {type Extent, WORLD} from './fixed-point.js';
import {edgesOf, indicesFor, perVertex, segmentTypesOf, trianglesOf} from './mesh.js';
import {SelectionExtension} from './selection-extension.js';
import {type Attribute, StrokeLayer, strokeData} from './stroke-layer.js';

/** A value for each part of the figures. It is worked out and uploaded again only when its `keys` change. */
export interface PerPart {
  keys: readonly unknown[];
  at(row: number, part: number): number;
}

export interface FigureLayerProps {
  figures: Figures;
  selection: Selection;
  /** RGBA words. Without them, there are no fills or no edges. */
  fills?: PerPart;
  edges?: PerPart;
  fillOpacity: number;
  /** An edge's width in pixels is `width`, or that times its entry in `widths`. */
  width: number;
  widths?: PerPart;
  minWidth: number;
  /** Edges are one device pixel wide and not smoothed, which is many times cheaper. */
  hairlines: boolean;
  /** If more rows than this are kept, fills and hairlines are drawn for an evenly spread part of them. */
  limit: number;
}

/** PathLayer raises `opacity` to the power of 1 / 2.2. */
const GAMMA = 2.2;
const SHARED: Pick<LayerProps, 'extensions' | 'parameters'> = {
  extensions: [new SelectionExtension()],
  parameters: {depthCompare: 'always', depthWriteEnabled: false, cullMode: 'none'}
};

/** What is derived from the props. Each is built on first use, and kept until a prop that it reads changes. */
interface Derived {
  extent: Extent;
  positions: Attribute<Float64Array>;
  rows: Attribute<Float32Array>;
  fillColors: Attribute<Uint8Array> | undefined;
  edgeColors: Attribute<Uint8Array> | undefined;
  widths: Attribute<Float32Array> | undefined;
  types: Attribute<Uint8Array>;
  triangles: Uint32Array;
  lines: Uint32Array;
  /** The rows that are worth an index list of their own, or null to draw all and let the shader hide some. */
  listedRows: Uint32Array | null;
  keptTriangles: Uint32Array;
  keptEdges: Uint32Array;
  strokes: object;
}

type Get = <Name extends keyof Derived>(name: Name) => Derived[Name];

function keptPart(indices: Uint32Array, get: Get): Uint32Array {
  const listed = get('listedRows');
  return listed ? indicesFor(listed, indices, get('rows').value) : indices;
}

const colorsFrom = (figures: Figures, colors: PerPart | undefined): Attribute<Uint8Array> | undefined =>
  colors && {value: new Uint8Array(perVertex(figures, Uint32Array, colors.at).buffer), size: 4, normalized: true};

const BUILDERS: {[Name in keyof Derived]: (props: FigureLayerProps, get: Get) => Derived[Name]} = {
  extent({figures: {boxes}}) {
    let [left, right] = [0, WORLD];
    for (let i = 0; i < boxes.length; i += 4) {
      if (boxes[i] < left) left = boxes[i];
      if (boxes[i + 1] > right) right = boxes[i + 1];
    }
    return [left, right];
  },
  positions: ({figures}) => ({value: figures.shapes.xy, size: 2}),
  rows: ({figures}) => ({value: perVertex(figures, Float32Array, row => row), size: 1}),
  fillColors: ({figures, fills}) => colorsFrom(figures, fills),
  edgeColors: ({figures, edges}) => colorsFrom(figures, edges),
  widths: ({figures, widths}) => widths && {value: perVertex(figures, Float32Array, widths.at), size: 1},
  types: ({figures}) => ({value: segmentTypesOf(figures), size: 1}),
  triangles: ({figures}) => trianglesOf(figures),
  lines: ({figures}) => edgesOf(figures),
  listedRows: ({selection, limit}) => drawList(selection, selection.length, limit) ?? null,
  keptTriangles: (_, get) => keptPart(get('triangles'), get),
  keptEdges: (_, get) => keptPart(get('lines'), get),
  strokes: (_, get) =>
    strokeData({
      positions: get('positions'),
      colors: get('edgeColors') as Attribute,
      types: get('types'),
      rows: get('rows'),
      widths: get('widths')
    })
};

/** The lines and polygons of some figures: fills, and edges as either hairlines or smooth strokes. */
export class FigureLayer extends CompositeLayer<FigureLayerProps> {
  static override layerName = 'FigureLayer';

  declare state: {derived: Partial<Derived>};

  override updateState({props, oldProps}: UpdateParameters<this>): void {
    const changed = (...names: (keyof FigureLayerProps)[]): boolean =>
      names.some(name => props[name] !== oldProps[name]);
    if (changed('figures')) this.setState({derived: {}});
    const stale: (keyof Derived)[] = [];
    const differs = (name: 'fills' | 'edges' | 'widths'): boolean =>
      !same(props[name]?.keys ?? [], oldProps[name]?.keys ?? []);
    if (differs('fills')) stale.push('fillColors');
    if (differs('edges')) stale.push('edgeColors', 'strokes');
    if (differs('widths')) stale.push('widths', 'strokes');
    if (changed('selection', 'limit')) stale.push('listedRows', 'keptTriangles', 'keptEdges');
    for (const name of stale) delete this.state.derived[name];
  }

  override renderLayers(): (Layer | false)[] {
    const {hairlines, width, minWidth, opacity, fillOpacity, selection, fills, edges} = this.props;
    const {derived} = this.state;
    const get: Get = name => {
      if (!(name in derived)) derived[name] = BUILDERS[name](this.props, get);
      return derived[name] as Derived[typeof name];
    };
    const shared = {...SHARED, selection, extent: get('extent')};
    return [
      new FillLayer(shared, {
        id: `${this.id}-fill`,
        positions: get('positions').value,
        fillColors: get('fillColors')?.value ?? null,
        edgeColors: get('edgeColors')?.value ?? null,
        rowIndexes: get('rows').value,
        triangles: fills ? get('keptTriangles') : null,
        edges: hairlines && edges ? get('keptEdges') : null,
        fillOpacity,
        edgeOpacity: opacity
      }),
      // Strokes are made when first wanted, and after that only hidden, so that they are uploaded once.
      edges !== undefined &&
        (!hairlines || 'types' in derived) &&
        new StrokeLayer(shared, {
          id: `${this.id}-paths`,
          data: get('strokes') as never,
          visible: !hairlines,
          opacity: opacity ** GAMMA,
          getWidth: 1,
          widthScale: width,
          widthMinPixels: minWidth
        })
    ];
  }
}
