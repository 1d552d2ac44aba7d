/**
 * This file holds all that we rely on of PathLayer's insides: the names of its attributes, and `_pathType`.
 * package.json pins deck.gl for their sake, and test/layers/drawing.browser.test.ts checks the picture.
 */
import {PathLayer} from '@deck.gl/layers';
import type {Extent} from './fixed-point.js';
import {type DrawOptions, worldCopyViewports} from './world-copies.js';

/** deck.gl uploads an attribute again when this is another object. */
export interface Attribute<Values = ArrayBufferView> {
  value: Values;
  size: number;
  normalized?: boolean;
}

interface StrokeAttributes {
  positions: Attribute<Float64Array>;
  colors: Attribute;
  /** From `segmentTypesOf`. */
  types: Attribute;
  rows: Attribute;
  widths?: Attribute;
}

/** StrokeLayer's `data`. To deck.gl all the vertices are one path, so that it does no work for each row. */
export function strokeData({positions, colors, types, rows, widths}: StrokeAttributes): object {
  const attributes = {getPath: positions, instanceColors: colors, instanceTypes: types, rowIndexes: rows};
  return {
    length: 1,
    startIndices: [0, positions.value.length / 2],
    attributes: widths ? {...attributes, instanceStrokeWidths: widths} : attributes
  };
}

/** Smooth lines on the world square, with widths in pixels. `extent` is their least and greatest x. */
export class StrokeLayer extends PathLayer<unknown, {extent: Extent}> {
  static override layerName = 'StrokeLayer';
  static override defaultProps: typeof PathLayer.defaultProps = {
    _pathType: 'open',
    coordinateSystem: 'cartesian',
    positionFormat: 'XY',
    widthUnits: 'pixels',
    jointRounded: true,
    capRounded: true,
    antialiasing: true
  };

  override draw(options: DrawOptions): void {
    for (const viewport of worldCopyViewports(options, this.props.extent)) {
      this.setShaderModuleProps({project: {...options.shaderModuleProps.project, viewport}});
      super.draw(options);
    }
  }
}
