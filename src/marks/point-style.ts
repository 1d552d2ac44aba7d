/** The size, opacity and outline of points. */
import {rgb} from 'd3-color';
import type {View} from '../camera/view.js';
import {meterAt} from '../layers/mercator.js';
import type {Outline} from '../layers/round-layer.js';
import {crowdOf, sparseness} from './crowd.js';
import type {Scene} from './mark.js';

/** Diameters are in pixels: from `size` to `maxSize` along the size codes, and never under `minSize`. */
export interface PointStyle {
  size: number;
  maxSize: number;
  minSize: number;
  opacity: number;
  smallOnTop: boolean;
}

/** With more rows than this, sorting them by size would slow a slider, and make no difference that can be seen. */
const MAX_SORTED = 100_000;
const METERS_MIN_PX = 2;

export function pointStyle(scene: Scene, view: View): PointStyle {
  const {
    sizes,
    meters,
    kept,
    layer: {values}
  } = scene;
  const crowd = crowdOf(scene, view);
  const plain = Math.max(1.3, 9 * sparseness(crowd, 100, 0.2));
  const given = typeof values.size === 'number' && !meters ? values.size : undefined;
  const size = sizes ? 0 : (given ?? plain);
  const maxSize = sizes ? Math.max(5, Math.round(44 * sparseness(crowd, 60, 0.27))) : size;
  const minSize = meters ? METERS_MIN_PX : sizes ? Math.min(plain, 2.5) : 0;
  // So that the average pile is not yet solid, and the densest places stand out from it.
  const depth = crowd.pile * (sizes ? maxSize / 2.5 : size) ** 2 * (Math.PI / 4);
  const most = meters ? 0.6 : sizes ? 0.8 : given ? 1 : 0.92;
  const least = Math.max(0.07, 0.7 * sparseness(crowd, 300, 0.3));
  const opacity = values.opacity ?? Math.min(most, Math.max(least, most * (2.5 / depth) ** 0.6));
  return {size, maxSize, minSize, opacity, smallOnTop: sizes !== undefined && kept.count <= MAX_SORTED};
}

/** Gives a row's diameter in pixels. `y` is about where it lies on the world square. */
export function diameters(scene: Scene, view: View): (row: number, y: number) => number {
  const {size, maxSize, minSize} = pointStyle(scene, view);
  const {sizes, meters} = scene;
  if (meters) return (row, y) => Math.max(minSize, meters[row] * meterAt(y) * 2 ** view.camera.zoom[0]);
  return row => Math.max(minSize, size + ((maxSize - size) * (sizes?.codes[row] ?? 0)) / 255);
}

function channels(color: string): number[] {
  const {r, g, b, opacity} = rgb(color);
  return [r / 255 || 0, g / 255 || 0, b / 255 || 0, opacity];
}

/** The default outline sets a point off from those it overlaps, and a pale or a dark one from the page. */
export function outlineOf({layer: {values}}: Scene, largest: number, isDark: boolean): Outline | null {
  const {color, fill = true, stroke, strokeWidth} = values;
  if (stroke === false) return null;
  const own = typeof stroke === 'string' ? channels(stroke) : undefined;
  if (fill === false) return {width: strokeWidth ?? 1.5, color: own, fill: [0, 0, 0, 0]};
  if (fill !== true && color !== undefined) return {width: strokeWidth ?? 1.5, fill: channels(fill)};
  const ink = isDark ? 1 : 0;
  if ((stroke ?? strokeWidth) !== undefined) return {width: strokeWidth ?? 1, color: own ?? [ink, ink, ink, 0.75]};
  return largest > 4 ? {width: 0.8, color: [ink, ink, ink, isDark ? 0.3 : 0.35], from: 4} : null;
}
