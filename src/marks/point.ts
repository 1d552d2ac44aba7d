/** A dot for each row. */
import type {Probe, View} from '../camera/view.js';
import {MANY_ROWS, PAINTED_COST} from '../gpu/software.js';
import {NO_POSITION, STEPS, WORLD} from '../layers/fixed-point.js';
import {titleOf} from '../scales/labels.js';
import type {SizeLegend} from '../scales/legend.js';
import {sizeSteps} from '../scales/legend-parts.js';
import {once} from '../types/on-demand.js';
import type {Hit, Mark, Scene} from './mark.js';
import {diameters, pointStyle} from './point-style.js';
import {drawSprites} from './sprites.js';

/**
 * Of the kept points that cover the probe the topmost, or else the nearest. `rows` has the row of each point, if they
 * are not one for each row. Picking on the CPU needs no second frame, and is exact for any number of rows.
 */
export function pickPoint(
  scene: Scene,
  probe: Probe,
  view: View,
  fixed: Uint32Array,
  rows?: Uint32Array
): Hit | undefined {
  const {maxSize, smallOnTop} = pointStyle(scene, view);
  const diameterOf = diameters(scene, view);
  const [x, y] = probe.place.map(at => (at / WORLD) * STEPS);
  const [eastX, eastY, northX, northY] = [...probe.east, ...probe.north].map(pixels => (pixels * WORLD) / STEPS);
  // The furthest east or west that a point can be and still reach the probe, whatever the pitch and the bearing.
  const radius = scene.meters ? Infinity : maxSize / 2;
  const reach = ((radius + probe.slack) * Math.hypot(northX, northY)) / Math.abs(eastX * northY - eastY * northX);
  let [nearest, smallest] = [probe.slack, Infinity];
  let found: number | undefined;
  for (let i = fixed.length / 2 - 1; i >= 0 && (nearest > 0 || smallOnTop); i--) {
    const dx = fixed[i * 2] - x;
    if (Math.abs(dx) > reach || fixed[i * 2] === NO_POSITION) continue;
    const row = rows ? rows[i] : i;
    if (!scene.kept.has(row)) continue;
    const dy = fixed[i * 2 + 1] - y;
    const diameter = diameterOf(row, probe.place[1]);
    const gap = Math.max(0, Math.hypot(dx * eastX + dy * northX, dx * eastY + dy * northY) - diameter / 2);
    if (gap < nearest || (gap === 0 && diameter < smallest)) [nearest, smallest, found] = [gap, diameter, row];
  }
  return found === undefined ? undefined : {row: found};
}

export function circleLegend(scene: Scene, view: View): SizeLegend | undefined {
  if (!scene.sizes) return undefined;
  const {scale, column} = scene.sizes;
  const {maxSize, minSize} = pointStyle(scene, view);
  const steps = sizeSteps(scale, column.type, place => Math.max(minSize, maxSize * place));
  return {title: titleOf(column), shape: 'circle', steps};
}

export const loadManyPoints = once(() => import('./many-points.js'));

export const point: Mark = {
  box: ({bounds}) => bounds.box,
  cost: ({kept, meters}, isSoftware) => kept.count * (isSoftware && !meters ? PAINTED_COST : 1),
  async draw(scene, context) {
    const {placement, rows, meters, bounds} = scene;
    if (meters || !bounds.box || rows.source.numRows < MANY_ROWS) return drawSprites(scene, context);
    const {drawMany} = await loadManyPoints();
    return drawMany(scene, context, placement?.points?.fixed as Uint32Array, bounds.box);
  },
  pick: (scene, probe, view) => scene.placement?.points && pickPoint(scene, probe, view, scene.placement.points.fixed),
  colors: ({colors}) => colors,
  sizes: ({sizes}) => sizes,
  sizeLegend: circleLegend
};
