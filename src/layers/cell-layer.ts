import {Layer, type UpdateParameters} from '@deck.gl/core';
import type {Texture} from '@luma.gl/core';
import {Model} from '@luma.gl/engine';
import type {Box} from '../geometry/measures.js';
import {NEAREST} from '../gpu/bitmap.js';
import {CLIP_TYPES, clipAbout, unitsOf} from './clip.js';
import {type DrawOptions, drawnViewport} from './world-copies.js';

interface CellLayerProps {
  /** On the world square. */
  box: Box;
  /** How many there are, across and up. */
  cells: readonly number[];
  /** An RGBA word for each cell, by rows from the bottom left. */
  colors: Uint32Array;
  /** Makes it a finished picture of the copy of the world with this shift: `box` is in clip space, and `colors` are premultiplied. */
  copy?: number;
}

const uniforms = {
  name: 'grid',
  vs: `layout(std140) uniform gridUniforms {
  vec4 clipOrigin;
  vec4 clipPerX;
  vec4 clipPerY;
  vec4 box;
  float opacity;
} grid;`,
  uniformTypes: {...CLIP_TYPES, box: 'vec4<f32>', opacity: 'f32'}
} as const;

const ON_SCREEN = {origin: [0, 0], clipOrigin: [0, 0, 0, 1], clipPerX: [1, 0, 0, 0], clipPerY: [0, 1, 0, 0]};

const vs = `#version 300 es
out vec2 corner;
out float opacity;

void main() {
  opacity = grid.opacity;
  corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
  vec2 offset = mix(grid.box.xy, grid.box.zw, corner);
  gl_Position = grid.clipOrigin + grid.clipPerX * offset.x + grid.clipPerY * offset.y;
}`;

const fs = `#version 300 es
precision highp float;
uniform sampler2D colors;
in vec2 corner;
in float opacity;
out vec4 fragColor;

void main() {
  fragColor = texture(colors, corner) * vec4(1.0, 1.0, 1.0, opacity);
}`;

/** A grid of coloured cells, as one texture with a texel for each. */
export class CellLayer extends Layer<CellLayerProps> {
  static override layerName = 'CellLayer';
  static override defaultProps = {parameters: {depthCompare: 'always', depthWriteEnabled: false}} as const;

  declare state: {model: Model; texture?: Texture};

  override initializeState(): void {
    const shaders = this.getShaders({vs, fs, modules: [uniforms]});
    const shape = {topology: 'triangle-strip', vertexCount: 4, isInstanced: false} as const;
    this.setState({model: new Model(this.context.device, {...shaders, ...shape, id: this.props.id})});
  }

  override updateState({props, oldProps}: UpdateParameters<this>): void {
    if (props.colors === oldProps.colors) return;
    const {state} = this;
    const [width, height] = props.cells;
    if (state.texture?.width !== width || state.texture.height !== height) {
      state.texture?.destroy();
      state.texture = this.context.device.createTexture({format: 'rgba8unorm', width, height, sampler: NEAREST});
      state.model.setBindings({colors: state.texture});
    }
    state.texture.writeData(new Uint8Array(props.colors.buffer));
  }

  override draw(options: DrawOptions): void {
    const {renderPass} = this.context;
    const viewport = drawnViewport(options);
    const {model} = this.state;
    // The box is measured from the view's centre in doubles, so that float32 holds it at any zoom.
    const {origin, ...clip} =
      this.props.copy === undefined ? clipAbout(viewport, unitsOf(viewport), place => place) : ON_SCREEN;
    model.shaderInputs.setProps({
      grid: {...clip, opacity: this.props.opacity, box: this.props.box.map((side, i) => side - origin[i % 2])}
    });
    if (!model.draw(renderPass, this.getModelDrawOptions(model, options))) this.setNeedsRedraw();
  }

  override finalizeState(context: Layer['context']): void {
    super.finalizeState(context);
    this.state.texture?.destroy();
  }
}
