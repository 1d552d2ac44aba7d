import type {Layer, UpdateParameters} from '@deck.gl/core';
import {SolidPolygonLayer} from '@deck.gl/layers';
import {Buffer} from '@luma.gl/core';
import type {Model} from '@luma.gl/engine';
import {clipAbout} from './clip.js';
import {flatUniforms, fs, vs} from './flat-shaders.js';

interface OwnProps {
  /** Pairs of vertices to join with lines one device pixel wide. */
  edges: Uint32Array | null;
  edgeOpacity: number;
}

/** Fills, and then hairlines that read the same vertex buffers. */
export class HairlinedPolygonLayer extends SolidPolygonLayer<unknown, OwnProps> {
  static override layerName = 'HairlinedPolygonLayer';

  declare state: SolidPolygonLayer['state'] & {edgeModel: Model; edgeBuffer?: Buffer};

  override getShaders(type: 'top' | 'side') {
    const shaders = super.getShaders(type);
    return {...shaders, vs, fs, modules: [...shaders.modules, flatUniforms]};
  }

  protected override _getModels() {
    const fill = super._getModels();
    const edgeModel: Model = super._getModels().topModel;
    edgeModel.setTopology('line-list');
    edgeModel.userData.excludeAttributes = {...(edgeModel.userData.excludeAttributes as object), indices: true};
    return {...fill, edgeModel, models: [...fill.models, edgeModel]};
  }

  override updateState(update: UpdateParameters<this>): void {
    super.updateState(update);
    const {edges} = update.props;
    if (edges === update.oldProps.edges) return;
    const buffer = edges?.length
      ? this.context.device.createBuffer({usage: Buffer.INDEX | Buffer.COPY_DST, data: edges})
      : undefined;
    this.state.edgeModel.setIndexBuffer(buffer ?? null);
    this.state.edgeModel.setVertexCount(edges?.length ?? 0);
    this.state.edgeBuffer?.destroy();
    this.state.edgeBuffer = buffer;
  }

  override draw(options: Parameters<Layer['draw']>[0]): void {
    const {edgeModel, edgeBuffer, polygonTesselator} = this.state;
    const plane = clipAbout(this.context.viewport, [1, 1], Math.fround);
    this.setShaderModuleProps({plane: {...plane}});
    if (polygonTesselator.vertexCount > 0) super.draw(options);
    if (!edgeBuffer) return;
    edgeModel.shaderInputs.setProps({layer: {opacity: this.props.edgeOpacity}});
    edgeModel.draw(this.context.renderPass, this.getModelDrawOptions(edgeModel, options));
  }

  override finalizeState(context: Layer['context']): void {
    super.finalizeState(context);
    this.state.edgeBuffer?.destroy();
  }
}
