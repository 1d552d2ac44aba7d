import {POLYGON} from '../geometry/shapes.js';
import type {Figures} from '../layers/figures.js';
import type {Scene} from './scene.js';

/** Diameters or widths in pixels, for the least and the greatest size code. */
export interface Look {
  size: number;
  maxSize: number;
  opacity: number;
}

/** Past this many, edges are hairlines unless a size is asked for. */
const MAX_SMOOTH_EDGES = 25_000;

/** From 1 down towards 0 as more rows are kept, so that a crowd has shape and a few matches can be found. */
const room = ({source, rows, kept}: Scene): number =>
  Math.min(1, (500 / ((kept.count * source.numRows) / (rows || 1))) ** 0.2);

export function pointLook(scene: Scene): Look {
  const size = Math.max(2, 7 * room(scene));
  const opacity = 0.62 + size / 25;
  if (scene.sizeCodes) return {size: Math.min(size, 3), maxSize: size * 3, opacity: 0.7};
  const given = scene.settings.options.size;
  return typeof given === 'number' ? {size: given, maxSize: given, opacity: 1} : {size, maxSize: size, opacity};
}

export function edgeLook(scene: Scene, figures: Figures): Look & {hairlines: boolean} {
  const outlines = figures.shapes.kinds.includes(POLYGON);
  const opacity = outlines ? 1 : Math.max(0.25, 0.9 * room(scene) ** 2);
  // These do not depend on the clause, since they are uploaded.
  if (scene.sizeCodes) return {size: 0.75, maxSize: 8, opacity, hairlines: false};
  const given = scene.settings.options.size;
  if (typeof given === 'number') return {size: given, maxSize: given, opacity: 1, hairlines: false};
  const hairlines = figures.edges > MAX_SMOOTH_EDGES;
  const size = outlines || hairlines ? 1 : Math.max(1, 2 * room(scene));
  return {size, maxSize: size, opacity, hairlines};
}

export const sizeAt = ({size, maxSize}: Look, {sizeCodes}: Scene, row: number): number =>
  size + ((maxSize - size) * (sizeCodes?.[row] ?? 0)) / 255;
