/** How many rows are in view, and how they pile up. Default sizes and opacities follow these. */
import type {View} from '../camera/view.js';
import {spread} from '../layers/draw-list.js';
import {NO_POSITION, STEPS, WORLD} from '../layers/fixed-point.js';
import type {Selection} from '../selection/selection.js';
import type {Scene} from './mark.js';

export interface Crowd {
  rows: number;
  /** Around the average row, the number of others in a square pixel. */
  pile: number;
}

const SAMPLE = 16_384;
const CELL_PX = 12;

/** A sample's boxes outlast the view, so that a pan does not fetch scattered rows again. */
const crowds = new WeakMap<Selection, {view: View; placement: unknown; boxes: Float64Array; crowd: Crowd}>();

/** The box of each row, or of its first part: left, right, bottom and top. NaN if it has no position. */
function boxesOf({placement}: Scene, rows: Uint32Array): Float64Array {
  const {points, figures} = placement ?? {};
  const boxes = new Float64Array(rows.length * 4).fill(Number.NaN);
  for (let i = 0, at = 0; i < rows.length; i++, at += 4) {
    const row = rows[i];
    if (points && points.fixed[row * 2] !== NO_POSITION) {
      boxes[at] = boxes[at + 1] = points.fixed[row * 2] * (WORLD / STEPS);
      boxes[at + 2] = boxes[at + 3] = points.fixed[row * 2 + 1] * (WORLD / STEPS);
    } else if (figures && figures.shapes.rowStarts[row] < figures.shapes.rowStarts[row + 1]) {
      for (let side = 0; side < 4; side++) boxes[at + side] = figures.boxes[figures.shapes.rowStarts[row] * 4 + side];
    }
  }
  return boxes;
}

function measure(scene: Scene, rows: Selection, boxes: Float64Array, {area, size, isMap}: View): Crowd {
  const [left, bottom, right, top] = area;
  const [across, up] = size.map(pixels => Math.ceil(pixels / CELL_PX));
  const [perX, perY] = [across / (right - left), up / (top - bottom)];
  const cells = new Uint16Array((across + 1) * (up + 1));
  let seen = 0;
  let pairs = 0;
  for (let at = 0; at < boxes.length; at += 4) {
    const shift = isMap ? Math.ceil((left - boxes[at + 1]) / WORLD) * WORLD : 0;
    const x = Math.max(left, boxes[at] + shift);
    const y = Math.max(bottom, boxes[at + 2]);
    if (!(x <= right && y <= top && boxes[at + 1] + shift >= left && boxes[at + 3] >= bottom)) continue;
    seen++;
    pairs += 2 * cells[(((y - bottom) * perY) | 0) * across + (((x - left) * perX) | 0)]++;
  }
  // Rows that are still loading are taken to be like those that have come.
  const weight = (rows.count / (boxes.length / 4 || 1)) * (scene.rows.source.numRows / (rows.length || 1));
  return {rows: seen * weight, pile: ((pairs / (seen || 1)) * weight) / CELL_PX ** 2};
}

/** It is measured on a sample, so it costs the same for any table. */
export function crowdOf(scene: Scene, view: View): Crowd {
  const {placement, crowd: rows = scene.kept} = scene;
  const last = crowds.get(rows);
  const known = last?.placement === placement ? last : undefined;
  if (known?.view === view) return known.crowd;
  const boxes = known?.boxes ?? boxesOf(scene, rows.count > SAMPLE ? spread(rows, SAMPLE) : rows.indices());
  const crowd = measure(scene, rows, boxes, view);
  crowds.set(rows, {view, placement, boxes, crowd});
  return crowd;
}

/** 1 for up to `few` rows, and then falling slowly towards 0. It moves in steps, so that a small pan changes nothing. */
export const sparseness = ({rows}: Crowd, few: number, power: number): number =>
  2 ** (Math.round(Math.min(0, Math.log2(few / rows)) * power * 8) / 8);
