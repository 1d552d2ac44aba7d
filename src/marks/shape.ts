/** Lines, polygons and arcs, and any points that are mixed in with them. */

import type {Layer} from '@deck.gl/core';
import type {Probe, View} from '../camera/view.js';
import type {Placement} from '../data/placement.js';
import {locate} from '../geometry/locate.js';
import {POINT, POLYGON} from '../geometry/shapes.js';
import type {Figures} from '../layers/figures.js';
import {titleOf} from '../scales/labels.js';
import {sizeSteps} from '../scales/legend-parts.js';
import {Selection, wordsFor} from '../selection/selection.js';
import {costOfEdges, drawEdges} from './edges.js';
import type {DrawContext, Hit, Mark, Scene} from './mark.js';
import {circleLegend, pickPoint} from './point.js';
import {drawPrisms, pickPrism} from './prisms.js';
import {figuresOf, widthsOf} from './shape-style.js';
import {pointLayer} from './sprites.js';

type Dots = NonNullable<Placement['dots']>;

/** What has been gathered for the dots, by what it was gathered from. The same object is uploaded only once. */
const gathered = new WeakMap<Dots, WeakMap<object, unknown>>();

function gather<From extends object>(dots: Dots, from: From, take: (from: From) => From): From {
  const known = gathered.get(dots) ?? new WeakMap();
  gathered.set(dots, known);
  if (!known.has(from)) known.set(from, take(from));
  return known.get(from) as From;
}

function dotLayer(scene: Scene, dots: Dots, context: DrawContext): {layer: Layer; count: number} {
  const {rows} = dots;
  const forDots = <Values extends Uint8Array | Uint32Array | Float32Array>(values?: Values): Values | undefined =>
    values &&
    gather(dots, values, () => (values.constructor as Uint8ArrayConstructor).from(rows, row => values[row]) as Values);
  const selection = gather(dots, scene.kept, kept => {
    const words = new Int32Array(wordsFor(rows.length));
    for (let i = 0; i < rows.length; i++) if (kept.has(rows[i])) words[i >>> 5] |= 1 << i;
    return new Selection(words, rows.length);
  });
  const layer = pointLayer(scene, context, {
    positions: dots.fixed,
    selection,
    colorCodes: forDots(scene.colors.codes) ?? null,
    sizeCodes: forDots(scene.sizes?.codes) ?? null,
    meters: forDots(scene.meters)
  });
  return {layer, count: selection.count};
}

/** In pixels, from the probe to the nearest edge of a part. */
function distanceToEdges({shapes: {partStarts, ringStarts, xy}}: Figures, part: number, probe: Probe): number {
  const [x, y] = probe.place;
  const [eastX, eastY, northX, northY] = [...probe.east, ...probe.north];
  let least = Infinity;
  for (let ring = partStarts[part]; ring < partStarts[part + 1]; ring++) {
    for (let i = ringStarts[ring] * 2; i < ringStarts[ring + 1] * 2 - 2; i += 2) {
      const fromX = (xy[i] - x) * eastX + (xy[i + 1] - y) * northX;
      const fromY = (xy[i] - x) * eastY + (xy[i + 1] - y) * northY;
      const dx = (xy[i + 2] - x) * eastX + (xy[i + 3] - y) * northX - fromX;
      const dy = (xy[i + 2] - x) * eastY + (xy[i + 3] - y) * northY - fromY;
      const along = Math.max(0, Math.min(1, -(fromX * dx + fromY * dy) / (dx * dx + dy * dy) || 0));
      least = Math.min(least, (fromX + along * dx) ** 2 + (fromY + along * dy) ** 2);
    }
  }
  return Math.sqrt(least);
}

/** A line near the probe, or else the topmost polygon around it, or else an outline near it. */
function pickFigure(scene: Scene, probe: Probe, view: View): Hit | undefined {
  const figures = figuresOf(scene);
  const {shapes, boxes, rows} = figures;
  const [x, y] = probe.place;
  const {width, widths, minWidth} = widthsOf(scene, view);
  const widthAt = (row: number, part: number): number => Math.max(minWidth, width * (widths?.at(row, part) ?? 1));
  const perPixel = 2 / Math.min(Math.hypot(...probe.east), Math.hypot(...probe.north));
  const widest = scene.meters ? undefined : (width / 2 + probe.slack) * perPixel;
  const [line, outline]: {gap: number; row?: number}[] = [{gap: probe.slack}, {gap: probe.slack}];
  let around: number | undefined;
  for (let part = rows.length - 1; part >= 0 && line.gap > 0; part--) {
    const at = part * 4;
    const reach = widest ?? (widthAt(rows[part], part) / 2 + probe.slack) * perPixel;
    const isNear =
      x >= boxes[at] - reach && x <= boxes[at + 1] + reach && y >= boxes[at + 2] - reach && y <= boxes[at + 3] + reach;
    const row = rows[part];
    if (!isNear || shapes.kinds[part] === POINT || !scene.kept.has(row)) continue;
    const isPolygon = shapes.kinds[part] === POLYGON;
    if (isPolygon && around === undefined && locate({shapes, row}, x, y) >= 0) around = row;
    if (isPolygon && around !== undefined) continue;
    const best = isPolygon ? outline : line;
    const gap = distanceToEdges(figures, part, probe) - widthAt(row, part) / 2;
    if (gap < best.gap) Object.assign(best, {gap, row});
  }
  const row = line.row ?? around ?? outline.row;
  return row === undefined ? undefined : {row};
}

export const shape: Mark = {
  box: ({bounds}) => bounds.box,
  cost: (scene, isSoftware) => costOfEdges(scene, isSoftware) + (scene.placement?.dots?.rows.length ?? 0),
  async draw(scene, context) {
    const {
      heights,
      kept,
      layer: {values}
    } = scene;
    if (heights) {
      const prisms = drawPrisms({...scene, heights, figures: figuresOf(scene)}, values.opacity ?? 1, context);
      return {layers: [prisms], drawn: kept.count, cost: 0, isWhole: true};
    }
    const drawing = await drawEdges(scene, context);
    const dots = scene.placement?.dots;
    if (!dots) return drawing;
    const {layer, count} = dotLayer(scene, dots, context);
    const [layers, cost] = [[...drawing.layers, layer], drawing.cost + Math.min(count, context.budget)];
    return {...drawing, layers, cost, isWhole: drawing.isWhole && count <= context.budget};
  },
  pick(scene, probe, view) {
    const {heights, kept} = scene;
    if (heights) {
      const row = pickPrism({figures: figuresOf(scene), kept, heights}, probe);
      return row === undefined ? undefined : {row};
    }
    const dots = scene.placement?.dots;
    return (dots && pickPoint(scene, probe, view, dots.fixed, dots.rows)) ?? pickFigure(scene, probe, view);
  },
  colors: ({colors}) => colors,
  sizes: ({sizes}) => sizes,
  sizeLegend(scene, view) {
    const {width, widths, minWidth} = widthsOf(scene, view);
    if (!scene.sizes || !widths || figuresOf(scene).edges === 0) return circleLegend(scene, view);
    const {scale, column} = scene.sizes;
    const steps = sizeSteps(scale, column.type, place => Math.max(minWidth, width * place ** 2));
    return {title: titleOf(column), shape: 'line', steps};
  }
};
