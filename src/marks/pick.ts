/** Picking on the CPU: it needs no second frame, and is exact for any number of rows. */
import {locate} from '../geometry/locate.js';
import {POINT, POLYGON} from '../geometry/shapes.js';
import type {Figures} from '../layers/figures.js';
import {NO_POSITION, STEPS, WORLD} from '../layers/fixed-point.js';
import {edgeLook, pointLook, sizeAt} from './mark-defaults.js';
import type {Scene} from './scene.js';

/** A place on the world square, and the pixels to a unit along each axis. */
export interface Probe {
  place: readonly number[];
  scale: readonly number[];
}

/** How many pixels a point or a line may be missed by. */
const SLACK = 3;

/** Of the points that cover the probe the topmost, or else the nearest. */
function pickPoint(scene: Scene, {place, scale}: Probe, fixed: Uint32Array, rows?: Uint32Array): number | undefined {
  const look = pointLook(scene);
  const [x, y] = place.map(at => (at / WORLD) * STEPS);
  const [perX, perY] = scale.map(pixels => (pixels * WORLD) / STEPS);
  const reach = (look.maxSize / 2 + SLACK) / perX;
  let nearest = SLACK;
  let found: number | undefined;
  for (let i = fixed.length / 2 - 1; i >= 0 && nearest > 0; i--) {
    const dx = fixed[i * 2] - x;
    if (Math.abs(dx) > reach || fixed[i * 2] === NO_POSITION) continue;
    const row = rows ? rows[i] : i;
    if (!scene.kept.has(row)) continue;
    const gap = Math.sqrt((dx * perX) ** 2 + ((fixed[i * 2 + 1] - y) * perY) ** 2) - sizeAt(look, scene, row) / 2;
    if (gap < nearest) [nearest, found] = [gap, row];
  }
  return found;
}

function distanceToEdges({shapes: {partStarts, ringStarts, xy}}: Figures, part: number, x: number, y: number): number {
  let least = Infinity;
  for (let ring = partStarts[part]; ring < partStarts[part + 1]; ring++) {
    for (let i = ringStarts[ring] * 2; i < ringStarts[ring + 1] * 2 - 2; i += 2) {
      const dx = xy[i + 2] - xy[i];
      const dy = xy[i + 3] - xy[i + 1];
      const along = Math.max(0, Math.min(1, ((x - xy[i]) * dx + (y - xy[i + 1]) * dy) / (dx * dx + dy * dy) || 0));
      least = Math.min(least, (xy[i] + along * dx - x) ** 2 + (xy[i + 1] + along * dy - y) ** 2);
    }
  }
  return Math.sqrt(least);
}

/** A line near the probe, or else the topmost polygon around it, or else an outline near it. */
function pickFigure(scene: Scene, {place: [x, y], scale: [scale]}: Probe, figures: Figures): number | undefined {
  const {shapes, boxes, rows} = figures;
  const look = edgeLook(scene, figures);
  const reach = (look.maxSize / 2 + SLACK) / scale;
  const [line, outline]: {gap: number; row?: number}[] = [{gap: SLACK}, {gap: SLACK}];
  let around: number | undefined;
  for (let part = rows.length - 1; part >= 0 && line.gap > 0; part--) {
    const at = part * 4;
    const isNear =
      x >= boxes[at] - reach && x <= boxes[at + 1] + reach && y >= boxes[at + 2] - reach && y <= boxes[at + 3] + reach;
    const row = rows[part];
    if (!isNear || shapes.kinds[part] === POINT || !scene.kept.has(row)) continue;
    const isPolygon = shapes.kinds[part] === POLYGON;
    if (isPolygon && around === undefined && locate({shapes, row}, x, y) >= 0) around = row;
    if (isPolygon && around !== undefined) continue;
    const best = isPolygon ? outline : line;
    const gap = distanceToEdges(figures, part, x, y) * scale - sizeAt(look, scene, row) / 2;
    if (gap < best.gap) Object.assign(best, {gap, row});
  }
  return line.row ?? around ?? outline.row;
}

/** The kept row that is drawn at a place. */
export function pickRow(scene: Scene, probe: Probe): number | undefined {
  const {points, dots, figures} = scene.marks ?? {};
  if (points) return scene.mark === 'density' ? undefined : pickPoint(scene, probe, points.fixed);
  return (dots && pickPoint(scene, probe, dots.fixed, dots.rows)) ?? (figures && pickFigure(scene, probe, figures));
}

export interface Picked {
  layer: number;
  /** A position in that layer's source. */
  row: number;
}

/** `scenes` are the layers from the bottom up. There is a probe for each copy of the world. */
export function pickTopmost(scenes: readonly (Scene | undefined)[], probes: readonly Probe[]): Picked | undefined {
  for (const [layer, scene] of [...scenes.entries()].reverse()) {
    for (const probe of probes) {
      const row = scene && pickRow(scene, probe);
      if (row !== undefined) return {layer, row};
    }
  }
  return undefined;
}
