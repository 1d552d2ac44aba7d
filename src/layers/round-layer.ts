/** What PointLayer and DiscLayer share: round marks at fixed-point positions, with a colour and an outline. */
import {Layer, type UpdateParameters, type Viewport} from '@deck.gl/core';
import type {Buffer, BufferLayout, Texture} from '@luma.gl/core';
import {Model, type ModelProps} from '@luma.gl/engine';
import {bitmapOf, NEAREST} from '../gpu/bitmap.js';
import {Selection} from '../selection/selection.js';
import {type Clip, clipAbout, unitsOf} from './clip.js';
import {LAST_STEP, STEPS, WORLD} from './fixed-point.js';
import {pointUniforms} from './point-shaders.js';
import {type DrawOptions, drawnViewport} from './world-copies.js';

/** Colours are red, green, blue and alpha from 0 to 1. One that is not given is the row's own. */
export interface Outline {
  /** In CSS pixels, inside the diameter. */
  width: number;
  color?: readonly number[];
  /** What is inside it. */
  fill?: readonly number[];
  /** It fades out as the diameter falls from twice this to this. */
  from?: number;
}

export interface RoundProps {
  /** x and y of each row, from `encodeDegrees` or `encodePlane`. */
  positions: Uint32Array;
  /** The rows to draw; by default, all. */
  selection?: Selection | null;
  /** For each row, its entry in `palette`, or in a Uint32Array its own RGBA bytes; by default, the first entry. */
  colorCodes?: Uint8Array | Uint32Array | null;
  /** Up to 256 colours, as RGBA bytes. */
  palette?: Uint8Array;
  /** No mark is smaller than this many CSS pixels across. */
  minSize?: number;
  outline?: Outline | null;
}

export const ROUND_DEFAULTS = {
  positions: {type: 'object', value: new Uint32Array(0)},
  selection: null,
  colorCodes: null,
  palette: {type: 'object', value: Uint8Array.of(66, 105, 208, 255)},
  minSize: 0,
  outline: null,
  parameters: {depthCompare: 'always', depthWriteEnabled: false}
} as const;

export type RoundState = {
  model: Model;
  buffers: Record<string, Buffer | undefined>;
  palette: Texture;
};

const NO_ROWS = new Selection(new Int32Array(0), 0);
const OWN_COLOR = [0, 0, 0, -1];

function projection(viewport: Viewport): Clip {
  const step = unitsOf(viewport).map(unit => (unit * WORLD) / STEPS);
  return clipAbout(viewport, step, steps => Math.max(0, Math.min(LAST_STEP, Math.round(steps))));
}

export abstract class RoundLayer<Props extends object> extends Layer<Required<RoundProps> & Props> {
  static override layerName = 'RoundLayer';

  declare state: RoundState;

  /** Its shaders and its topology. */
  protected abstract get shape(): ModelProps;
  /** The attribute that sizes each row. A prop of that name has its data. */
  protected abstract get sizeAttribute(): BufferLayout;

  private get layout(): BufferLayout[] {
    const stepMode = this.shape.isInstanced ? 'instance' : 'vertex';
    const colors = this.props.colorCodes instanceof Uint32Array ? 'uint32' : 'uint8';
    const each: BufferLayout[] = [
      {name: 'positions', format: 'uint32x2'},
      {name: 'colorCodes', format: colors},
      this.sizeAttribute
    ];
    return each.map(attribute => ({...attribute, stepMode}));
  }

  override initializeState(): void {
    const {device} = this.context;
    const {vs, fs, ...shape} = this.shape;
    const shaders = this.getShaders({vs, fs, modules: [pointUniforms]});
    const model = new Model(device, {...shaders, ...shape, id: this.props.id, bufferLayout: this.layout});
    const palette = device.createTexture({format: 'rgba8unorm', width: 256, height: 1, sampler: NEAREST});
    this.setState({model, palette, buffers: {}});
  }

  override updateState({props, oldProps, changeFlags}: UpdateParameters<Layer<Required<RoundProps> & Props>>): void {
    const {model, buffers, palette} = this.state;
    const [now, before] = [props, oldProps] as unknown as Record<string, ArrayBufferView | null>[];
    const changed = (name: string): boolean => changeFlags.extensionsChanged || now[name] !== before[name];
    if (now.colorCodes instanceof Uint32Array !== before.colorCodes instanceof Uint32Array)
      model.setBufferLayout(this.layout);
    for (const {name} of this.layout) {
      const data = now[name];
      if (changed(name) || (!data && changed('positions'))) {
        const blank = {byteLength: Math.max(this.props.positions.length / 2, 8)};
        const old = buffers[name];
        buffers[name] = this.context.device.createBuffer(data?.byteLength ? {data} : blank);
        old?.destroy();
      }
      model.setAttributes({[name]: buffers[name] as Buffer});
    }
    if (changed('palette')) palette.writeData(this.props.palette, {width: this.props.palette.length / 4, height: 1});
  }

  /** `sizes` are in CSS pixels. With `testBits`, the shader hides the rows that are not selected. */
  protected prepareDraw(options: DrawOptions, sizes: readonly number[], testBits: boolean): void {
    const {device} = this.context;
    const {model, palette} = this.state;
    const {selection, minSize, opacity, outline, colorCodes} = this.props;
    const ratio = device.getDefaultCanvasContext().cssToDeviceRatio();
    const {width = 0, from = 0, color = OWN_COLOR, fill = OWN_COLOR} = outline ?? {};
    model.setBindings({palette, bitmap: bitmapOf(device, (testBits && selection) || NO_ROWS)});
    model.shaderInputs.setProps({
      points: {
        ...projection(drawnViewport(options)),
        fill,
        stroke: color,
        sizes: sizes.map(size => size * ratio),
        minSize: minSize * ratio,
        opacity,
        strokeWidth: width * ratio,
        strokeFrom: from * ratio,
        testBits: Number(testBits),
        hasOwnColors: Number(colorCodes instanceof Uint32Array)
      }
    });
  }

  override finalizeState(context: Layer['context']): void {
    super.finalizeState(context);
    for (const resource of [this.state.palette, ...Object.values(this.state.buffers)]) resource?.destroy();
  }
}
