import {Layer, type UpdateParameters} from '@deck.gl/core';
import {Buffer} from '@luma.gl/core';
import {Model} from '@luma.gl/engine';
import type {Selection} from '../selection/selection.js';
import {clipAbout, unitsOf} from './clip.js';
import {fillUniforms, fs, vs} from './fill-shaders.js';
import type {Extent} from './fixed-point.js';
import {splitDraw} from './split-draw.js';
import {type DrawOptions, worldCopyViewports} from './world-copies.js';

interface FillLayerProps {
  /** x and y of each vertex on the world square. */
  positions: Float64Array;
  /** The least and the greatest x. */
  extent: Extent;
  /** RGBA bytes of each vertex. */
  fillColors: Uint8Array | null;
  edgeColors: Uint8Array | null;
  /** The row of each vertex, which SelectionExtension looks up in `selection`. */
  rowIndexes: Float32Array;
  selection: Selection;
  /** Vertices to fill between, in threes. */
  triangles: Uint32Array | null;
  /** Vertices to join with lines one device pixel wide, in pairs. */
  edges: Uint32Array | null;
  fillOpacity: number;
  edgeOpacity: number;
}

const FORMATS = {positions: 'float32x4', colors: 'unorm8x4', rowIndexes: 'float32'} as const;
const SHARED = ['positions', 'rowIndexes'] as const;
/** One for each model, in the order of drawing. */
const PASSES = [
  {indices: 'triangles', topology: 'triangle-list', colors: 'fillColors', opacity: 'fillOpacity'},
  {indices: 'edges', topology: 'line-list', colors: 'edgeColors', opacity: 'edgeOpacity'}
] as const;

/** Each x and y as the nearest floats, followed by what those are short by. */
export function splitDoubles(xy: Float64Array): Float32Array {
  const floats = new Float32Array(xy.length * 2);
  for (let i = 0; i < xy.length; i += 2) {
    floats[i * 2] = xy[i];
    floats[i * 2 + 1] = xy[i + 1];
    floats[i * 2 + 2] = xy[i] - floats[i * 2];
    floats[i * 2 + 3] = xy[i + 1] - floats[i * 2 + 1];
  }
  return floats;
}

/** Fills on the ground, and then hairlines that read the same vertex buffers. */
export class FillLayer extends Layer<FillLayerProps> {
  static override layerName = 'FillLayer';

  declare state: {models: Model[]; buffers: Partial<Record<keyof FillLayerProps, Buffer>>};

  override initializeState(): void {
    const models = PASSES.map(
      ({indices, topology}) =>
        new Model(this.context.device, {
          ...this.getShaders({vs, fs, modules: [fillUniforms]}),
          id: `${this.id}-${indices}`,
          topology,
          isInstanced: false,
          bufferLayout: Object.entries(FORMATS).map(([name, format]) => ({name, format}))
        })
    );
    this.setState({models, buffers: {}});
  }

  override updateState({props, oldProps}: UpdateParameters<this>): void {
    const {device} = this.context;
    const {models, buffers} = this.state;
    for (const name of SHARED) {
      if (props[name] === oldProps[name]) continue;
      const buffer = device.createBuffer({data: name === 'positions' ? splitDoubles(props[name]) : props[name]});
      for (const model of models) model.setAttributes({[name]: buffer});
      buffers[name]?.destroy();
      buffers[name] = buffer;
    }
    for (const [i, {indices, colors}] of PASSES.entries()) {
      const bytes = props[colors];
      if (bytes && bytes !== oldProps[colors]) {
        const buffer = device.createBuffer({data: bytes});
        models[i].setAttributes({colors: buffer});
        buffers[colors]?.destroy();
        buffers[colors] = buffer;
      }
      const data = props[indices];
      if (data === oldProps[indices]) continue;
      const buffer = data?.length ? device.createBuffer({usage: Buffer.INDEX | Buffer.COPY_DST, data}) : undefined;
      models[i].setIndexBuffer(buffer ?? null);
      buffers[indices]?.destroy();
      buffers[indices] = buffer;
    }
  }

  override draw(options: DrawOptions): void {
    for (const viewport of worldCopyViewports(options, this.props.extent)) {
      const clip = clipAbout(viewport, unitsOf(viewport), Math.fround);
      for (const [i, {indices, opacity}] of PASSES.entries()) {
        const model = this.state.models[i];
        model.shaderInputs.setProps({fill: {...clip, opacity: this.props[opacity]}});
        const draw = (): boolean => model.draw(options.renderPass, this.getModelDrawOptions(model, options));
        if (!splitDraw(model, 0, this.props[indices]?.length ?? 0, draw)) this.setNeedsRedraw();
      }
    }
  }

  override finalizeState(context: Layer['context']): void {
    super.finalizeState(context);
    for (const buffer of Object.values(this.state.buffers)) buffer?.destroy();
  }
}
