import type {DefaultProps, LayerProps, UpdateParameters} from '@deck.gl/core';
import {Buffer, type BufferLayout} from '@luma.gl/core';
import type {ModelProps} from '@luma.gl/engine';
import {Selection} from '../selection/selection.js';
import {drawList, largestFirst} from './draw-list.js';
import {SPRITE_SHADERS} from './point-shaders.js';
import {ROUND_DEFAULTS, RoundLayer, type RoundProps, type RoundState} from './round-layer.js';
import {splitDraw} from './split-draw.js';
import type {DrawOptions} from './world-copies.js';

interface OwnProps {
  /** Only rows in `[start, end)` are drawn. */
  slice?: readonly [number, number] | null;
  /** For each row, its place from 0 to 255 between `size` and `maxSize`. */
  sizeCodes?: Uint8Array | null;
  /** A diameter in CSS pixels. */
  size?: number;
  maxSize?: number;
  /** Smaller points are drawn over larger ones, whatever the order of their rows. */
  smallOnTop?: boolean;
  /** If more rows than this are kept, an evenly spread part of them is drawn. */
  limit?: number;
  /** Called each time that the layer has been drawn, with the number of points. */
  onDraw?: ((drawn: number) => void) | null;
}

export type PointLayerProps = RoundProps & OwnProps & LayerProps;

/** Round points, one vertex each, for a `MapView` or an `OrthographicView`. It needs a WebGL device. */
export class PointLayer extends RoundLayer<Required<OwnProps>> {
  static override layerName = 'PointLayer';
  static override defaultProps: DefaultProps<PointLayerProps> = {
    ...ROUND_DEFAULTS,
    slice: {type: 'array', value: null, optional: true, compare: true},
    sizeCodes: null,
    size: 4,
    maxSize: 16,
    smallOnTop: false,
    limit: Infinity,
    onDraw: null
  };

  declare state: RoundState & {
    kept: Selection;
    /** The range of `indices`, or else of rows, that is drawn. */
    first: number;
    count: number;
    /** How many rows in that range are kept. */
    drawn: number;
    /** Whether the shader has to hide the others. */
    testBits: boolean;
  };

  protected get shape(): ModelProps {
    return {...SPRITE_SHADERS, topology: 'point-list', isInstanced: false};
  }

  protected get sizeAttribute(): BufferLayout {
    return {name: 'sizeCodes', format: 'uint8'};
  }

  override updateState(update: UpdateParameters<this>): void {
    super.updateState(update);
    const {props, oldProps, changeFlags} = update;
    const changed = (...names: (keyof PointLayerProps)[]): boolean =>
      changeFlags.extensionsChanged || names.some(name => props[name] !== oldProps[name]);
    const rows = props.positions.length / 2;
    const [start, end] = (props.slice ?? [0, rows]).map(row => Math.min(row, rows));
    const rowsChanged = changed('positions', 'selection') || `${props.slice}` !== `${oldProps.slice}`;
    if (rowsChanged) this.state.kept = (props.selection ?? Selection.all(rows)).within(start, end);
    const isStale = rowsChanged || changed('colorCodes', 'sizeCodes', 'smallOnTop');
    if (isStale || Math.min(props.limit, this.state.kept.count) !== this.state.drawn) this.listRows(start, end);
  }

  private listRows(start: number, end: number): void {
    const {model, buffers, kept} = this.state;
    const {limit, sizeCodes, smallOnTop} = this.props;
    let list = drawList(kept, end - start, limit);
    if (smallOnTop && sizeCodes) list = largestFirst(list ?? kept.indices(), sizeCodes);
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
    const {model, first, count, drawn, testBits} = this.state;
    const {size, maxSize, onDraw} = this.props;
    this.prepareDraw(options, [size, maxSize], testBits);
    const draw = (): boolean => model.draw(this.context.renderPass, this.getModelDrawOptions(model, options));
    if (drawn === 0 || splitDraw(model, first, count, draw)) onDraw?.(drawn);
    else this.setNeedsRedraw();
  }
}
