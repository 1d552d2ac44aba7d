import {Layer, type UpdateParameters} from '@deck.gl/core';
import {Buffer} from '@luma.gl/core';
import {Model} from '@luma.gl/engine';
import {POLYGON} from '../geometry/shapes.js';
import type {Selection} from '../selection/selection.js';
import {CLIP_TYPES, clipAbout} from './clip.js';
import {type Figures, isDrawn} from './figures.js';
import {splitDoubles} from './fill-layer.js';
import {fs} from './fill-shaders.js';
import {perVertex, trianglesOf} from './mesh.js';
import {SelectionExtension} from './selection-extension.js';
import {splitDraw} from './split-draw.js';
import {type DrawOptions, drawnViewport} from './world-copies.js';

interface PrismLayerProps {
  figures: Figures;
  selection: Selection;
  /** Gives a row's RGBA word. It is asked again when `colorKey` changes. */
  colorAt(row: number): number;
  colorKey: unknown;
  /** For each row, its height from 0 to 255. */
  heightCodes: Uint8Array;
  /** The height of code 255, on the world square. */
  tallest: number;
}

interface Mesh {
  xy: Float64Array;
  rows: Float32Array;
  /** For each vertex: 1 if it is at the top, and how brightly it is lit. */
  facing: Float32Array;
  indices: Uint32Array;
}

/** Towards the light, which is in the south-west. */
const LIGHT = [-0.6, -0.8];

/** The polygons' own vertices are the roofs. Each edge then gets four more, for a wall that is lit by its direction. */
function meshOf(figures: Figures): Mesh {
  const {kinds, partStarts, ringStarts, xy: roofXy} = figures.shapes;
  const [roofs, roofVertices] = [trianglesOf(figures), roofXy.length / 2];
  const vertices = roofVertices + figures.edges * 4;
  const mesh = {
    xy: new Float64Array(vertices * 2),
    rows: new Float32Array(vertices),
    facing: new Float32Array(vertices * 2).fill(1),
    indices: new Uint32Array(roofs.length + figures.edges * 6)
  };
  mesh.xy.set(roofXy);
  mesh.rows.set(perVertex(figures, Float32Array, row => row));
  mesh.indices.set(roofs);
  let [next, index] = [roofVertices, roofs.length];
  for (let part = 0; part < kinds.length; part++) {
    if (kinds[part] !== POLYGON || !isDrawn(figures, part)) continue;
    for (let ring = partStarts[part]; ring < partStarts[part + 1]; ring++) {
      for (let i = ringStarts[ring] * 2; i < ringStarts[ring + 1] * 2 - 2; i += 2, next += 4, index += 6) {
        const [dx, dy] = [roofXy[i + 2] - roofXy[i], roofXy[i + 3] - roofXy[i + 1]];
        // Rings may wind either way, so both faces of a wall are lit alike.
        const light = 0.58 + (0.3 * Math.abs(dy * LIGHT[0] - dx * LIGHT[1])) / (Math.hypot(dx, dy) || 1);
        for (let corner = 0; corner < 4; corner++) {
          mesh.xy.set(roofXy.subarray(i + (corner & 2), i + (corner & 2) + 2), (next + corner) * 2);
          mesh.facing.set([corner & 1, light], (next + corner) * 2);
        }
        mesh.rows.fill(figures.rows[part], next, next + 4);
        mesh.indices.set([next, next + 1, next + 2, next + 2, next + 1, next + 3], index);
      }
    }
  }
  return {...mesh, indices: mesh.indices.subarray(0, index)};
}

const uniforms = {
  name: 'prism',
  vs: `layout(std140) uniform prismUniforms {
  vec4 clipOrigin;
  vec4 clipPerX;
  vec4 clipPerY;
  vec4 clipPerZ;
  vec2 origin;
  float opacity;
} prism;`,
  uniformTypes: {...CLIP_TYPES, clipPerZ: 'vec4<f32>', origin: 'vec2<f32>', opacity: 'f32'}
} as const;

const vs = `#version 300 es
in vec4 positions;
in vec2 facing;
in float rowIndexes;
in vec4 colors;
in float heights;
out vec4 color;

void main() {
  vec2 offset = (positions.xy - prism.origin) + positions.zw;
  gl_Position = prism.clipOrigin + prism.clipPerX * offset.x + prism.clipPerY * offset.y + prism.clipPerZ * heights * facing.x;
  color = vec4(colors.rgb * facing.y, colors.a * prism.opacity);
}`;

const FORMATS = {
  positions: 'float32x4',
  facing: 'float32x2',
  rowIndexes: 'float32',
  colors: 'unorm8x4',
  heights: 'float32'
} as const;

/** Polygons that are raised from the ground, each to its own height. */
export class PrismLayer extends Layer<PrismLayerProps> {
  static override layerName = 'PrismLayer';
  static override defaultProps = {
    extensions: [new SelectionExtension()],
    parameters: {depthCompare: 'less-equal', depthWriteEnabled: true, cullMode: 'none'}
  };

  declare state: {model: Model; mesh: Mesh; buffers: Record<string, Buffer>};

  override initializeState(): void {
    const model = new Model(this.context.device, {
      ...this.getShaders({vs, fs, modules: [uniforms]}),
      id: this.props.id,
      topology: 'triangle-list',
      isInstanced: false,
      bufferLayout: Object.entries(FORMATS).map(([name, format]) => ({name, format}))
    });
    this.setState({model, buffers: {}});
  }

  override updateState({props, oldProps}: UpdateParameters<this>): void {
    const {state} = this;
    const isNew = props.figures !== oldProps.figures;
    if (isNew) {
      state.mesh = meshOf(props.figures);
      const {xy, rows, facing, indices} = state.mesh;
      for (const [name, data] of Object.entries({positions: splitDoubles(xy), facing, rowIndexes: rows, indices}))
        this.upload(name, data);
    }
    const {rows} = state.mesh;
    if (isNew || props.colorKey !== oldProps.colorKey)
      this.upload(
        'colors',
        new Uint32Array(rows.length).map((_, i) => props.colorAt(rows[i]))
      );
    if (isNew || props.heightCodes !== oldProps.heightCodes)
      this.upload(
        'heights',
        rows.map(row => (props.heightCodes[row] ?? 0) / 255)
      );
  }

  private upload(name: string, data: ArrayBufferView): void {
    const {model, buffers} = this.state;
    const buffer = this.context.device.createBuffer({
      data,
      ...(name === 'indices' && {usage: Buffer.INDEX | Buffer.COPY_DST})
    });
    if (name === 'indices') model.setIndexBuffer(buffer);
    else model.setAttributes({[name]: buffer});
    buffers[name]?.destroy();
    buffers[name] = buffer;
  }

  override draw(options: DrawOptions): void {
    const {model, mesh} = this.state;
    const viewport = drawnViewport(options);
    const clipPerZ = viewport.viewProjectionMatrix.slice(8, 12).map(part => part * this.props.tallest);
    model.shaderInputs.setProps({
      prism: {...clipAbout(viewport, [1, 1], Math.fround), clipPerZ, opacity: this.props.opacity}
    });
    const draw = (): boolean => model.draw(this.context.renderPass, this.getModelDrawOptions(model, options));
    if (!splitDraw(model, 0, mesh.indices.length, draw)) this.setNeedsRedraw();
  }

  override finalizeState(context: Layer['context']): void {
    super.finalizeState(context);
    for (const buffer of Object.values(this.state.buffers)) buffer.destroy();
  }
}
