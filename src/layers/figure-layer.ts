import {CompositeLayer, type Layer, type UpdateParameters} from '@deck.gl/core';
import {PathLayer} from '@deck.gl/layers';
import type {Selection} from '../selection/selection.js';
import {drawList} from './draw-list.js';
import type {Figures} from './figures.js';
import {HairlinedPolygonLayer} from './hairlined-polygon-layer.js';
import {edgesOf, indicesFor, perVertex, segmentTypesOf, trianglesOf} from './mesh.js';
import {SelectionExtension} from './selection-extension.js';

export interface FigureLayerProps {
  figures: Figures;
  selection: Selection;
  /** As for PointLayer, with widths for diameters. */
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
/** deck.gl raises `opacity` to the power of 1 / 2.2. */
const GAMMA = 2.2;
const SHARED = {
  extensions: [new SelectionExtension()],
  coordinateSystem: 'cartesian',
  positionFormat: 'XY',
  parameters: {depthCompare: 'always', depthWriteEnabled: false, cullMode: 'none'}
} as const;

type Attribute = {value: ArrayBufferView; size: number; normalized?: boolean};
type Name =
  'positions' | 'rows' | 'triangles' | 'edges' | 'keptTriangles' | 'keptEdges' | 'types' | 'colors' | 'widths';

/** The lines and polygons of some figures, in deck.gl's own layers. */
export class FigureLayer extends CompositeLayer<FigureLayerProps> {
  static override layerName = 'FigureLayer';

  /** deck.gl uploads an attribute, and goes over `data`, only when it is another object. */
  declare state: {attributes: Partial<Record<Name, Attribute>>; data: Record<string, object>};

  override updateState({props, oldProps}: UpdateParameters<this>): void {
    const changed = (...names: (keyof FigureLayerProps)[]): boolean =>
      names.some(name => props[name] !== oldProps[name]);
    if (changed('figures')) this.setState({attributes: {}, data: {}});
    const stale: Name[] = [];
    if (changed('colorCodes', 'palette')) stale.push('colors');
    if (changed('sizeCodes') || (props.sizeCodes && changed('size', 'maxSize'))) stale.push('widths');
    if (changed('selection', 'limit')) stale.push('keptTriangles', 'keptEdges');
    for (const name of stale) delete this.state.attributes[name];
    if (stale.length > 0) this.state.data = {};
  }

  private build(name: Name): Attribute {
    const {figures, selection, limit, colorCodes, palette, sizeCodes, size, maxSize} = this.props;
    switch (name) {
      case 'positions':
        return {value: figures.shapes.xy, size: 2};
      case 'rows':
        return {value: perVertex(figures, Float32Array, row => row), size: 1};
      case 'triangles':
        return {value: trianglesOf(figures), size: 1};
      case 'edges':
        return {value: edgesOf(figures), size: 1};
      case 'keptTriangles':
      case 'keptEdges': {
        const all = this.attribute(name === 'keptEdges' ? 'edges' : 'triangles');
        const wanted = drawList(selection, selection.length, limit);
        if (!wanted) return all;
        return {
          value: indicesFor(wanted, all.value as Uint32Array, this.attribute('rows').value as Float32Array),
          size: 1
        };
      }
      case 'types':
        return {value: segmentTypesOf(figures), size: 1};
      case 'colors': {
        const packed = new Uint32Array(palette.slice().buffer);
        const {buffer} = perVertex(figures, Uint32Array, row => packed[colorCodes ? colorCodes[row] : 0]);
        return {value: new Uint8Array(buffer), size: 4, normalized: true};
      }
      case 'widths': {
        const widthAt = (row: number): number => size + ((maxSize - size) * (sizeCodes?.[row] ?? 0)) / 255;
        return {value: perVertex(figures, Float32Array, widthAt), size: 1};
      }
    }
  }

  private attribute(name: Name): Attribute {
    this.state.attributes[name] ??= this.build(name);
    return this.state.attributes[name];
  }

  /** To deck.gl all the vertices are one object, so that it does no work for each row. */
  private propsFor(id: string, names: Record<string, Name>): object {
    const attributes = Object.entries({...names, rowIndexes: 'rows' as const});
    this.state.data[id] ??= {
      length: 1,
      startIndices: [0, this.props.figures.shapes.xy.length / 2],
      attributes: Object.fromEntries(attributes.map(([key, name]) => [key, this.attribute(name)]))
    };
    return {...SHARED, id: `${this.id}-${id}`, data: this.state.data[id], selection: this.props.selection};
  }

  override renderLayers(): (Layer | false)[] {
    const {hairlines, sizeCodes, size, opacity} = this.props;
    const {attributes} = this.state;
    const fill: Record<string, Name> = {getPolygon: 'positions', fillColors: 'colors', indices: 'keptTriangles'};
    const path: Record<string, Name> = {getPath: 'positions', instanceColors: 'colors', instanceTypes: 'types'};
    if (sizeCodes) path.instanceStrokeWidths = 'widths';
    // Paths are made when first wanted, and then only hidden, so that they are uploaded once.
    return [
      new HairlinedPolygonLayer(this.propsFor('fill', fill), {
        _normalize: false,
        opacity: FILL_OPACITY ** GAMMA,
        edges: hairlines ? (this.attribute('keptEdges').value as Uint32Array) : null,
        edgeOpacity: opacity ** GAMMA
      }),
      (!hairlines || 'types' in attributes) &&
        new PathLayer(this.propsFor('paths', path), {
          visible: !hairlines,
          opacity: opacity ** GAMMA,
          _pathType: 'open',
          widthUnits: 'pixels',
          getWidth: size,
          jointRounded: true,
          capRounded: true,
          antialiasing: true
        })
    ];
  }
}
