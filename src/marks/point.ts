/** A dot for each row. */
import type {Probe} from '../camera/view.js';
import {NO_POSITION, STEPS, WORLD} from '../layers/fixed-point.js';
import {PointLayer} from '../layers/point-layer.js';
import type {Hit, Mark, Scene} from './mark.js';
import {givenSizes, type Sizes, sizeAt, sparseness} from './mark-defaults.js';

export function pointSizes(scene: Scene): Sizes {
  const size = Math.max(2, 7 * sparseness(scene));
  if (scene.sizeCodes) return {size: Math.min(size, 3), maxSize: size * 3, opacity: 0.7};
  return givenSizes(scene) ?? {size, maxSize: size, opacity: 0.62 + size / 25};
}

/**
 * Of the kept points that cover the probe the topmost, or else the nearest. `rows` has the row of each point, if they
 * are not one for each row. Picking on the CPU needs no second frame, and is exact for any number of rows.
 */
export function pickPoint(scene: Scene, probe: Probe, fixed: Uint32Array, rows?: Uint32Array): Hit | undefined {
  const sizes = pointSizes(scene);
  const [x, y] = probe.place.map(at => (at / WORLD) * STEPS);
  const [eastX, eastY, northX, northY] = [...probe.east, ...probe.north].map(pixels => (pixels * WORLD) / STEPS);
  // The furthest east or west that a point can be and still reach the probe, whatever the pitch and the bearing.
  const reach =
    ((sizes.maxSize / 2 + probe.slack) * Math.hypot(northX, northY)) / Math.abs(eastX * northY - eastY * northX);
  let nearest = probe.slack;
  let found: number | undefined;
  for (let i = fixed.length / 2 - 1; i >= 0 && nearest > 0; i--) {
    const dx = fixed[i * 2] - x;
    if (Math.abs(dx) > reach || fixed[i * 2] === NO_POSITION) continue;
    const row = rows ? rows[i] : i;
    if (!scene.kept.has(row)) continue;
    const dy = fixed[i * 2 + 1] - y;
    const gap = Math.hypot(dx * eastX + dy * northX, dx * eastY + dy * northY) - sizeAt(sizes, scene, row) / 2;
    if (gap < nearest) [nearest, found] = [gap, row];
  }
  return found === undefined ? undefined : {row: found};
}

export const point: Mark = {
  box: ({bounds}) => bounds.box,
  cost: ({kept}) => kept.count,
  draw(scene, id, budget) {
    const {placement, selection, rows, kept, colors, sizeCodes = null} = scene;
    const drawn = Math.min(kept.count, budget);
    const layer = new PointLayer({
      ...pointSizes(scene),
      id: `${id}-points`,
      positions: placement?.points?.fixed,
      selection,
      slice: rows.slice,
      colorCodes: colors.codes ?? null,
      palette: colors.palette,
      sizeCodes,
      limit: budget
    });
    return {layers: [layer], drawn, cost: drawn, isWhole: drawn === kept.count};
  },
  pick: (scene, probe) => scene.placement?.points && pickPoint(scene, probe, scene.placement.points.fixed),
  legend: ({colors}) => colors.legend
};
