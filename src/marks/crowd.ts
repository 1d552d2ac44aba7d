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

const samples = new WeakMap<Selection, Uint32Array>();
const crowds = new WeakMap<Selection, {view: View; placement: unknown; crowd: Crowd}>();

function sampleOf(rows: Selection): Uint32Array {
  if (!samples.has(rows)) samples.set(rows, rows.count > SAMPLE ? spread(rows, SAMPLE) : rows.indices());
  return samples.get(rows) as Uint32Array;
}

/** Gives the sides of a row's box, or of its first part's: left, right, bottom and top. NaN if it has no position. */
function sidesOf({placement}: Scene): (row: number, side: number) => number {
  const {points, figures} = placement ?? {};
  if (points) {
    const {fixed} = points;
    return (row, side) =>
      fixed[row * 2] === NO_POSITION ? Number.NaN : (fixed[row * 2 + (side >> 1)] / STEPS) * WORLD;
  }
  const starts = figures?.shapes.rowStarts;
  return (row, side) =>
    figures && starts && starts[row] < starts[row + 1] ? figures.boxes[starts[row] * 4 + side] : Number.NaN;
}

function measure(scene: Scene, rows: Selection, {area, size, isMap}: View): Crowd {
  const [sample, sideOf] = [sampleOf(rows), sidesOf(scene)];
  const [left, bottom, right, top] = area;
  const [across, up] = size.map(pixels => Math.ceil(pixels / CELL_PX));
  const cells = new Uint16Array((across + 1) * (up + 1));
  let [seen, pairs] = [0, 0];
  for (const row of sample) {
    const shift = isMap ? Math.ceil((left - sideOf(row, 1)) / WORLD) * WORLD : 0;
    const x = Math.max(left, sideOf(row, 0) + shift);
    const y = Math.max(bottom, sideOf(row, 2));
    if (!(x <= right && y <= top && sideOf(row, 1) + shift >= left && sideOf(row, 3) >= bottom)) continue;
    seen++;
    pairs +=
      2 *
      cells[
        Math.floor(((y - bottom) / (top - bottom)) * up) * across + Math.floor(((x - left) / (right - left)) * across)
      ]++;
  }
  // Rows that are still loading are taken to be like those that have come.
  const weight = (rows.count / (sample.length || 1)) * (scene.rows.source.numRows / (rows.length || 1));
  return {rows: seen * weight, pile: ((pairs / (seen || 1)) * weight) / CELL_PX ** 2};
}

/** It is measured on a sample, so it costs the same for any table. */
export function crowdOf(scene: Scene, view: View): Crowd {
  const {placement, crowd: rows = scene.kept} = scene;
  const known = crowds.get(rows);
  if (known?.view === view && known.placement === placement) return known.crowd;
  const crowd = measure(scene, rows, view);
  crowds.set(rows, {view, placement, crowd});
  return crowd;
}

/** 1 for up to `few` rows, and then falling slowly towards 0. It moves in steps, so that a small pan changes nothing. */
export const sparseness = ({rows}: Crowd, few: number, power: number): number =>
  2 ** (Math.round(Math.min(0, Math.log2(few / rows)) * power * 8) / 8);
