import {type DefaultProps, Layer, type LayerProps, type UpdateParameters, type Viewport} from '@deck.gl/core';
import {Buffer, type Texture} from '@luma.gl/core';
import {Model} from '@luma.gl/engine';
import {bitmapOf, NEAREST} from '../gpu/bitmap.js';
import {Selection} from '../selection/selection.js';
import {type Clip, clipAbout} from './clip.js';
import {drawList} from './draw-list.js';
import {LAST_STEP, STEPS, WORLD} from './fixed-point.js';
import {fs, pointUniforms, vs} from './point-shaders.js';
import {splitDraw} from './split-draw.js';
import {type DrawOptions, drawnViewport} from './world-copies.js';

interface OwnProps {
  /** x and y of each row, from `encodeDegrees` or `encodePlane`. */
  positions: Uint32Array;
  /** The rows to draw; by default, all. */
  selection?: Selection | null;
  /** Only rows in `[start, end)` are drawn. */
  slice?: readonly [number, number] | null;
  /** For each row, its entry in `palette`; by default, the first. */
  colorCodes?: Uint8Array | null;
  /** Up to 256 colours, as RGBA bytes. */
  palette?: Uint8Array;
  /** For each row, its place from 0 to 255 between `size` and `maxSize`. */
  sizeCodes?: Uint8Array | null;
  /** A diameter in CSS pixels. */
  size?: number;
  maxSize?: number;
  /** If more rows than this are kept, an evenly spread part of them is drawn. */
  limit?: number;
  /** Called each time that the layer has been drawn, with the number of points. */
  onDraw?: ((drawn: number) => void) | null;
}

export type PointLayerProps = OwnProps & LayerProps;

const ATTRIBUTES = ['positions', 'colorCodes', 'sizeCodes'] as const;
const NO_ROWS = new Selection(new Int32Array(0), 0);

function projection(viewport: Viewport): Clip {
  const sides = viewport.isGeospatial ? [WORLD, WORLD] : viewport.projectFlat([WORLD, WORLD]);
  const step = sides.map(side => side / STEPS);
  return clipAbout(viewport, step, steps => Math.max(0, Math.min(LAST_STEP, Math.round(steps))));
}

/** Round points, one vertex each, for a `MapView` or an `OrthographicView`. It needs a WebGL device. */
export class PointLayer extends Layer<Required<OwnProps>> {
  static override layerName = 'PointLayer';
  static override defaultProps: DefaultProps<PointLayerProps> = {
    positions: {type: 'object', value: new Uint32Array(0)},
    selection: null,
    slice: {type: 'array', value: null, optional: true, compare: true},
    colorCodes: null,
    palette: {type: 'object', value: Uint8Array.of(66, 105, 208, 255)},
    sizeCodes: null,
    size: 4,
    maxSize: 16,
    limit: Infinity,
    onDraw: null,
    parameters: {depthCompare: 'always', depthWriteEnabled: false}
  };

  declare state: {
    model: Model;
    buffers: Partial<Record<(typeof ATTRIBUTES)[number] | 'indices', Buffer>>;
    palette: Texture;
    kept: Selection;
    /** The range of `indices`, or else of rows, that is drawn. */
    first: number;
    count: number;
    /** How many rows in that range are kept. */
    drawn: number;
    /** Whether the shader has to hide the others. */
    testBits: boolean;
  };

  override initializeState(): void {
    const {device} = this.context;
    const model = new Model(device, {
      ...this.getShaders({vs, fs, modules: [pointUniforms]}),
      id: this.props.id,
      topology: 'point-list',
      isInstanced: false,
      bufferLayout: ATTRIBUTES.map(name => ({name, format: name === 'positions' ? 'uint32x2' : 'uint8'}))
    });
    const palette = device.createTexture({format: 'rgba8unorm', width: 256, height: 1, sampler: NEAREST});
    this.setState({model, palette, buffers: {}});
  }

  override updateState({props, oldProps, changeFlags}: UpdateParameters<this>): void {
    const changed = (name: keyof OwnProps): boolean => changeFlags.extensionsChanged || props[name] !== oldProps[name];
    const {model, buffers, palette} = this.state;
    const rows = props.positions.length / 2;
    for (const name of ATTRIBUTES) {
      const data = props[name];
      if (!changed(name) && (data || !changed('positions'))) continue;
      const buffer = this.context.device.createBuffer(data?.length ? {data} : {byteLength: Math.max(rows, 8)});
      model.setAttributes({[name]: buffer});
      buffers[name]?.destroy();
      buffers[name] = buffer;
    }
    if (changed('palette')) palette.writeData(props.palette, {width: props.palette.length / 4, height: 1});

    const [start, end] = (props.slice ?? [0, rows]).map(row => Math.min(row, rows));
    const rowsChanged = changed('positions') || changed('selection') || `${props.slice}` !== `${oldProps.slice}`;
    if (rowsChanged) this.state.kept = (props.selection ?? Selection.all(rows)).within(start, end);
    if (rowsChanged || Math.min(props.limit, this.state.kept.count) !== this.state.drawn) this.listRows(start, end);
  }

  private listRows(start: number, end: number): void {
    const {model, buffers, kept} = this.state;
    const list = drawList(kept, end - start, this.props.limit);
    const usage = Buffer.INDEX | Buffer.COPY_DST;
    const indices = list?.length ? this.context.device.createBuffer({usage, data: list}) : undefined;
    model.setIndexBuffer(indices ?? null);
    buffers.indices?.destroy();
    buffers.indices = indices;
    this.state.first = list ? 0 : start;
    this.state.count = list?.length ?? end - start;
    this.state.drawn = list?.length ?? kept.count;
    this.state.testBits = !list && kept.count < end - start;
  }

  override draw(options: DrawOptions): void {
    const {device, renderPass} = this.context;
    const {model, palette, first, count, drawn, testBits} = this.state;
    const {selection, size, maxSize, opacity, onDraw} = this.props;
    const clip = projection(drawnViewport(options));
    const ratio = device.getDefaultCanvasContext().cssToDeviceRatio();
    model.setBindings({palette, bitmap: bitmapOf(device, (testBits && selection) || NO_ROWS)});
    model.shaderInputs.setProps({
      points: {...clip, sizes: [size * ratio, maxSize * ratio], opacity, testBits: Number(testBits)}
    });
    const draw = (): boolean => model.draw(renderPass, this.getModelDrawOptions(model, options));
    if (drawn === 0 || splitDraw(model, first, count, draw)) onDraw?.(drawn);
    else this.setNeedsRedraw();
  }

  override finalizeState(context: Layer['context']): void {
    super.finalizeState(context);
    for (const resource of [this.state.palette, ...Object.values(this.state.buffers)]) resource?.destroy();
  }
}
