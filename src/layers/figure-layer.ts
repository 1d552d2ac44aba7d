import {CompositeLayer, type Layer, type LayerProps, type UpdateParameters} from '@deck.gl/core';
import type {Selection} from '../selection/selection.js';
import {drawList} from './draw-list.js';
import type {Figures} from './figures.js';
import {FillLayer} from './fill-layer.js';
import {type Extent, WORLD} from './fixed-point.js';
import {edgesOf, indicesFor, perVertex, segmentTypesOf, trianglesOf} from './mesh.js';
import {SelectionExtension} from './selection-extension.js';
import {type Attribute, StrokeLayer, strokeData} from './stroke-layer.js';

export interface FigureLayerProps {
  figures: Figures;
  selection: Selection;
  /** This and the next four are as in PointLayer, except that a size is a line's width. */
  colorCodes?: Uint8Array;
  palette: Uint8Array;
  sizeCodes?: Uint8Array;
  size: number;
  maxSize: number;
  /** Edges are one device pixel wide and not smoothed, which is many times cheaper. */
  hairlines: boolean;
  /** If more rows than this are kept, fills and hairlines are drawn for an evenly spread part of them. */
  limit: number;
}

const FILL_OPACITY = 0.7;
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
  colors: Attribute<Uint8Array>;
  widths: Attribute<Float32Array>;
  types: Attribute<Uint8Array>;
  triangles: Uint32Array;
  edges: Uint32Array;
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
  colors({figures, palette, colorCodes}) {
    const packed = new Uint32Array(palette.slice().buffer);
    const {buffer} = perVertex(figures, Uint32Array, row => packed[colorCodes ? colorCodes[row] : 0]);
    return {value: new Uint8Array(buffer), size: 4, normalized: true};
  },
  widths({figures, sizeCodes, size, maxSize}) {
    const widthAt = (row: number): number => size + ((maxSize - size) * (sizeCodes?.[row] ?? 0)) / 255;
    return {value: perVertex(figures, Float32Array, widthAt), size: 1};
  },
  types: ({figures}) => ({value: segmentTypesOf(figures), size: 1}),
  triangles: ({figures}) => trianglesOf(figures),
  edges: ({figures}) => edgesOf(figures),
  listedRows: ({selection, limit}) => drawList(selection, selection.length, limit) ?? null,
  keptTriangles: (_, get) => keptPart(get('triangles'), get),
  keptEdges: (_, get) => keptPart(get('edges'), get),
  strokes: ({sizeCodes}, get) =>
    strokeData({
      positions: get('positions'),
      colors: get('colors'),
      types: get('types'),
      rows: get('rows'),
      widths: sizeCodes ? get('widths') : undefined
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
    if (changed('colorCodes', 'palette')) stale.push('colors', 'strokes');
    if (changed('sizeCodes') || (props.sizeCodes && changed('size', 'maxSize'))) stale.push('widths', 'strokes');
    if (changed('selection', 'limit')) stale.push('listedRows', 'keptTriangles', 'keptEdges');
    for (const name of stale) delete this.state.derived[name];
  }

  override renderLayers(): (Layer | false)[] {
    const {hairlines, size, opacity, selection} = this.props;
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
        colors: get('colors').value,
        rowIndexes: get('rows').value,
        triangles: get('keptTriangles'),
        edges: hairlines ? get('keptEdges') : null,
        fillOpacity: FILL_OPACITY,
        edgeOpacity: opacity
      }),
      // Strokes are made when first wanted, and after that only hidden, so that they are uploaded once.
      (!hairlines || 'types' in derived) &&
        new StrokeLayer(shared, {
          id: `${this.id}-paths`,
          data: get('strokes') as never,
          visible: !hairlines,
          opacity: opacity ** GAMMA,
          getWidth: size
        })
    ];
  }
}
