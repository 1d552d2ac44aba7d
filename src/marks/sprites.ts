/** Points that the GPU draws one by one. */
import type {Layer} from '@deck.gl/core';
import {DiscLayer} from '../layers/disc-layer.js';
import {PointLayer, type PointLayerProps} from '../layers/point-layer.js';
import type {DrawContext, Drawing, Scene} from './mark.js';
import {outlineOf, pointStyle} from './point-style.js';

/** What differs for each point. There is one of each for each row, unless the points are parts of shapes. */
export type PointData = Pick<PointLayerProps, 'positions' | 'selection' | 'slice' | 'colorCodes' | 'sizeCodes'> & {
  meters?: Float32Array;
};

export function pointLayer(scene: Scene, {id, budget, view, isDark}: DrawContext, data: PointData): Layer {
  const style = pointStyle(scene, view);
  const {meters} = data;
  const props = {
    ...style,
    ...data,
    palette: scene.colors.palette,
    outline: outlineOf(scene, meters ? Infinity : style.maxSize, isDark)
  };
  return meters
    ? new DiscLayer({...props, meters, id: `${id}-discs`})
    : new PointLayer({...props, id: `${id}-points`, limit: budget});
}

/** `near` has at least those of the kept rows that are in view. */
export function drawSprites(scene: Scene, context: DrawContext, near = scene.kept): Drawing {
  const {placement, rows, kept, colors, sizes, meters} = scene;
  const count = meters ? near.count : Math.min(near.count, context.budget);
  const layer = pointLayer(scene, context, {
    positions: placement?.points?.fixed as Uint32Array,
    selection: meters || near !== kept ? near : scene.selection,
    slice: rows.slice,
    colorCodes: colors.codes ?? null,
    sizeCodes: sizes?.codes ?? null,
    meters
  });
  const isWhole = count === near.count;
  return {layers: [layer], drawn: isWhole ? kept.count : count, cost: count, isWhole};
}
