import {Layer, type UpdateParameters} from '@deck.gl/core';
import type {Buffer} from '@luma.gl/core';
import {Model} from '@luma.gl/engine';
import {CLIP_TYPES, clipAbout} from './clip.js';
import {type DrawOptions, drawnViewport} from './world-copies.js';

interface FlowLayerProps {
  /** For each arrow in the order of drawing: x and y of its start and of its end on the world square. */
  ends: Float64Array;
  /** In CSS pixels. */
  widths: Float32Array;
  /** RGBA words. */
  colors: Uint32Array;
}

/** An arrow bends to its right by this share of its length, so that the way back lies beside it. */
export const BEND = 0.09;
const STEPS = 16;

const uniforms = {
  name: 'flow',
  vs: `layout(std140) uniform flowUniforms {
  vec4 clipOrigin;
  vec4 clipPerX;
  vec4 clipPerY;
  vec2 origin;
  vec2 halfSize;
  float opacity;
} flow;`,
  uniformTypes: {...CLIP_TYPES, origin: 'vec2<f32>', halfSize: 'vec2<f32>', opacity: 'f32'}
} as const;

// A strip along the curve, in pixels. Its last two pairs of vertices are the barb and the tip of a half arrowhead.
const vs = `#version 300 es
in vec4 ends;
in vec4 rests;
in float widths;
in vec4 colors;
out vec4 color;
out vec2 inset;

vec2 pixelAt(vec2 offset) {
  vec4 clip = flow.clipOrigin + flow.clipPerX * offset.x + flow.clipPerY * offset.y;
  return clip.xy / max(clip.w, 1e-6) * flow.halfSize;
}

void main() {
  vec2 from = pixelAt((ends.xy - flow.origin) + rests.xy);
  vec2 along = pixelAt((ends.zw - flow.origin) + rests.zw) - from;
  vec2 right = vec2(along.y, -along.x);
  int pair = gl_VertexID >> 1;
  float head = min(0.4, (widths * 2.2 + 5.0) / max(length(along), 1e-3));
  float t = pair > ${STEPS + 1} ? 1.0 : min(float(pair) / ${STEPS}.0, 1.0) * (1.0 - head);
  float width = pair > ${STEPS + 1} ? 0.0 : pair > ${STEPS} ? widths * 1.7 + 1.5 : widths;
  vec2 heading = along + right * ${(4 * BEND).toFixed(3)} * (1.0 - 2.0 * t);
  vec2 outward = vec2(heading.y, -heading.x) / max(length(heading), 1e-3);
  float across = (gl_VertexID & 1) == 0 ? -0.5 : width + 0.5;
  vec2 pixel = from + along * t + right * ${(4 * BEND).toFixed(3)} * t * (1.0 - t) + outward * across;
  gl_Position = vec4(pixel / flow.halfSize, 0.0, 1.0);
  inset = vec2(across, width - across);
  color = vec4(colors.rgb, colors.a * flow.opacity);
}`;

const fs = `#version 300 es
precision highp float;
in vec4 color;
in vec2 inset;
out vec4 fragColor;

void main() {
  vec2 cover = clamp(inset + 0.5, 0.0, 1.0);
  fragColor = vec4(color.rgb, color.a * max(0.0, cover.x + cover.y - 1.0));
}`;

const FORMATS = {ends: 'float32x4', rests: 'float32x4', widths: 'float32', colors: 'unorm8x4'} as const;

/** Curved half arrows on a map, with widths in pixels. */
export class FlowLayer extends Layer<FlowLayerProps> {
  static override layerName = 'FlowLayer';
  static override defaultProps = {parameters: {depthCompare: 'always', depthWriteEnabled: false, cullMode: 'none'}};

  declare state: {model: Model; buffers: Buffer[]};

  override initializeState(): void {
    const model = new Model(this.context.device, {
      ...this.getShaders({vs, fs, modules: [uniforms]}),
      id: this.props.id,
      topology: 'triangle-strip',
      vertexCount: (STEPS + 3) * 2,
      isInstanced: true,
      bufferLayout: Object.entries(FORMATS).map(([name, format]) => ({name, format, stepMode: 'instance'}))
    });
    this.setState({model, buffers: []});
  }

  override updateState({props, oldProps}: UpdateParameters<this>): void {
    if (props.ends === oldProps.ends) return;
    const nearest = Float32Array.from(props.ends);
    const arrays = [nearest, nearest.map((at, i) => props.ends[i] - at), props.widths, props.colors];
    const buffers = arrays.map(data => this.context.device.createBuffer({data}));
    this.state.model.setAttributes(Object.fromEntries(Object.keys(FORMATS).map((name, i) => [name, buffers[i]])));
    for (const old of this.state.buffers) old.destroy();
    this.state.buffers = buffers;
  }

  override draw(options: DrawOptions): void {
    const {model} = this.state;
    const viewport = drawnViewport(options);
    const halfSize = [viewport.width / 2, viewport.height / 2];
    model.shaderInputs.setProps({
      flow: {...clipAbout(viewport, [1, 1], Math.fround), halfSize, opacity: this.props.opacity}
    });
    model.setInstanceCount(this.props.widths.length);
    if (!model.draw(this.context.renderPass, this.getModelDrawOptions(model, options))) this.setNeedsRedraw();
  }

  override finalizeState(context: Layer['context']): void {
    super.finalizeState(context);
    for (const buffer of this.state.buffers) buffer.destroy();
  }
}
