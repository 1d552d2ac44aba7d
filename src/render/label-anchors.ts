/** Where the label of each kept row in view belongs. */
import type {Pixel, View} from '../camera/view.js';
import type {Box} from '../geometry/measures.js';
import {LINE, POINT, POLYGON} from '../geometry/shapes.js';
import {largestFirst} from '../layers/draw-list.js';
import {type Figures, isDrawn} from '../layers/figures.js';
import {NO_POSITION, STEPS, WORLD} from '../layers/fixed-point.js';
import type {Scene} from '../marks/mark.js';
import {diameters} from '../marks/point-style.js';

export interface Anchor {
  row: number;
  pixel: Pixel;
  /** Of a point, whose label goes beside it. */
  radius?: number;
  /** How many pixels a polygon or a line spans there. */
  room?: number;
}

/** Only so many are tried, since far fewer can fit. */
const MAX_TRIED = 3000;
const SCANLINES = [0.5, 0.42, 0.58, 0.33, 0.67];

/** The middle of a wide stretch across a polygon's part that is within `seen`, and that stretch's width. */
function insidePolygon({shapes: {partStarts, ringStarts, xy}}: Figures, part: number, seen: Box): number[] {
  let best = [0, 0, 0];
  for (const share of SCANLINES) {
    const y = seen[1] + (seen[3] - seen[1]) * share;
    const crossings: number[] = [];
    for (let ring = partStarts[part]; ring < partStarts[part + 1]; ring++) {
      for (let i = ringStarts[ring] * 2; i < ringStarts[ring + 1] * 2 - 2; i += 2) {
        if (xy[i + 1] > y !== xy[i + 3] > y)
          crossings.push(xy[i] + ((y - xy[i + 1]) / (xy[i + 3] - xy[i + 1])) * (xy[i + 2] - xy[i]));
      }
    }
    crossings.sort((a, b) => a - b);
    for (let i = 0; i < crossings.length; i += 2) {
      const [from, to] = [Math.max(crossings[i], seen[0]), Math.min(crossings[i + 1], seen[2])];
      // A line further from the middle has to be clearly wider.
      if (to - from > best[2] * 1.3) best = [(from + to) / 2, y, to - from];
    }
  }
  return best;
}

/** The middle of the middle edge among those of a line that are within `seen`, and how far that box reaches. */
function alongLine({shapes: {partStarts, ringStarts, xy}}: Figures, part: number, seen: Box): number[] {
  const middles: number[][] = [];
  for (let i = ringStarts[partStarts[part]] * 2; i < ringStarts[partStarts[part + 1]] * 2 - 2; i += 2) {
    const [x, y] = [(xy[i] + xy[i + 2]) / 2, (xy[i + 1] + xy[i + 3]) / 2];
    if (x >= seen[0] && x <= seen[2] && y >= seen[1] && y <= seen[3]) middles.push([x, y]);
  }
  return middles.length > 0
    ? [...middles[middles.length >> 1], Math.hypot(seen[2] - seen[0], seen[3] - seen[1])]
    : [0, 0, 0];
}

/** How far east a box must move to reach the view, on a map. */
const shiftFor = (right: number, {isMap, area}: View): number =>
  isMap ? Math.ceil((area[0] - right) / WORLD) * WORLD : 0;

/** The copy of the world that has the middle of the picture is preferred. */
const nearestShift = (x: number, view: View): number =>
  view.seesWholeWorld
    ? (view.copiesOf([x, 0, x, WORLD]).find(shift => x + shift >= view.area[0]) ?? 0)
    : shiftFor(x, view);

function* pointAnchors(scene: Scene, view: View, fixed: Uint32Array): Generator<Anchor> {
  const [left, bottom, right, top] = view.area;
  const diameterOf = diameters(scene, view);
  const placeOf = (row: number, axis: number): number => (fixed[row * 2 + axis] / STEPS) * WORLD;
  let rows: Uint32Array = scene.kept.indices().filter(row => {
    const [x, y] = [placeOf(row, 0), placeOf(row, 1)];
    const east = x + shiftFor(x, view);
    return fixed[row * 2] !== NO_POSITION && y >= bottom && y <= top && east >= left && east <= right;
  });
  const {sizes, meters} = scene;
  if (sizes) rows = largestFirst(rows, sizes.codes);
  // With nothing to rank them by, they are taken from all along the table.
  const step = sizes ? 1 : Math.ceil(rows.length / MAX_TRIED);
  rows = rows.filter((_, i) => i % step === 0).slice(0, MAX_TRIED);
  if (meters) rows.sort((a, b) => meters[b] - meters[a]);
  for (const row of rows) {
    const [x, y] = [placeOf(row, 0), placeOf(row, 1)];
    yield {row, pixel: view.pixelAt([x + nearestShift(x, view), y]), radius: diameterOf(row, y) / 2};
  }
}

/** Each row's label goes on its part that covers most of the view. */
function* figureAnchors(scene: Scene, view: View, figures: Figures): Generator<Anchor> {
  const {
    boxes,
    rows,
    shapes: {kinds}
  } = figures;
  const largest = new Map<number, {part: number; seen: Box; shift: number; span: number}>();
  const scale = 2 ** view.camera.zoom[0];
  rows.forEach((row, part) => {
    if (!isDrawn(figures, part) || !scene.kept.has(row)) return;
    const [left, right, bottom, top] = boxes.subarray(part * 4, part * 4 + 4);
    const shift = nearestShift(right, view);
    const {area} = view;
    const seen: Box = [
      Math.max(left, area[0] - shift),
      Math.max(bottom, area[1]),
      Math.min(right, area[2] - shift),
      Math.min(top, area[3])
    ];
    const span = (seen[2] - seen[0] + seen[3] - seen[1]) * scale;
    const isWorthTrying = seen[0] <= seen[2] && seen[1] <= seen[3] && (kinds[part] === POINT || span > 12);
    if (isWorthTrying && span >= (largest.get(row)?.span ?? 0)) largest.set(row, {part, seen, shift, span});
  });
  const diameterOf = diameters(scene, view);
  for (const [row, {part, seen, shift}] of [...largest].sort(([, a], [, b]) => b.span - a.span).slice(0, MAX_TRIED)) {
    const find = kinds[part] === POLYGON ? insidePolygon : kinds[part] === LINE ? alongLine : undefined;
    const [x, y, room] = find?.(figures, part, seen) ?? seen;
    const pixel = view.pixelAt([x + shift, y]);
    yield find ? {row, pixel, room: room * scale} : {row, pixel, radius: diameterOf(row, y) / 2};
  }
}

/** The largest marks come first. */
export function anchorsOf(scene: Scene, view: View): Iterable<Anchor> {
  const {points, figures} = scene.placement ?? {};
  return points ? pointAnchors(scene, view, points.fixed) : figures ? figureAnchors(scene, view, figures) : [];
}
