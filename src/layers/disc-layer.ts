import type {BufferLayout} from '@luma.gl/core';
import type {ModelProps} from '@luma.gl/engine';
import {STEPS, WORLD} from './fixed-point.js';
import {EQUATOR_METERS} from './mercator.js';
import {DISC_SHADERS} from './point-shaders.js';
import {ROUND_DEFAULTS, RoundLayer} from './round-layer.js';
import {type DrawOptions, drawnViewport} from './world-copies.js';

/** Circles on a map, each so many `meters` across. They are squares and not sprites, since a driver limits a sprite's size. */
export class DiscLayer extends RoundLayer<{meters: Float32Array}> {
  static override layerName = 'DiscLayer';
  static override defaultProps = ROUND_DEFAULTS;

  protected get shape(): ModelProps {
    return {...DISC_SHADERS, topology: 'triangle-strip', vertexCount: 4, isInstanced: true};
  }

  protected get sizeAttribute(): BufferLayout {
    return {name: 'meters', format: 'float32'};
  }

  override draw(options: DrawOptions): void {
    const {model} = this.state;
    const worldPixels = WORLD * 2 ** drawnViewport(options).zoom;
    this.prepareDraw(options, [worldPixels / EQUATOR_METERS, worldPixels / STEPS], this.props.selection !== null);
    model.setInstanceCount(this.props.meters.length);
    if (!model.draw(this.context.renderPass, this.getModelDrawOptions(model, options))) this.setNeedsRedraw();
  }
}
