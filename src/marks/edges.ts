/** Draws the lines and polygons that are in view, within a frame's budget. */
import type {Layer} from '@deck.gl/core';
import type {Box} from '../geometry/measures.js';
import {POLYGON} from '../geometry/shapes.js';
import {PAINTED_COST} from '../gpu/software.js';
import {spread} from '../layers/draw-list.js';
import {FigureLayer, type PerPart} from '../layers/figure-layer.js';
import {type Figures, isDrawn} from '../layers/figures.js';
import {Selection} from '../selection/selection.js';
import {lastOf} from '../types/same.js';
import type {DrawContext, Drawing, Scene} from './mark.js';
import {paintFigures} from './painting/figures.js';
import {Pictures} from './painting/pictures.js';
import {perLayer} from './per-layer.js';
import {figuresOf, hasHairlines, shapeStyle} from './shape-style.js';

/** An edge takes about as long to draw as this many points. */
const [HAIRLINE_COST, SMOOTH_COST] = [4, 16];
/** A preview keeps this many edges on any machine, since a few missing countries are more jarring than a slow frame. */
const LEAST_EDGES = 30_000;
/** Software WebGL is slow for each triangle but quick for each pixel, so it keeps fills that lie deeper than this. */
const MAX_PAINTED_DEPTH = 16;

const keptFor = perLayer(() => ({
  near: lastOf<Selection>(),
  pictures: new Pictures(),
  fills: lastOf<Uint32Array>(),
  edges: lastOf<Uint32Array>()
}));

const edgesPerRow = ({edges, shapes}: Figures): number => edges / (shapes.length || 1);

export function costOfEdges(scene: Scene, isPainted: boolean, rows = scene.kept.count): number {
  const figures = figuresOf(scene);
  const hairlines = rows * edgesPerRow(figures) * HAIRLINE_COST;
  return hasHairlines(scene) ? hairlines * (isPainted ? PAINTED_COST : 1) : figures.edges * SMOOTH_COST;
}

/** Moves each side out to a multiple of about a quarter of the area's width, so that a short pan leaves it as it was. */
function rounded(area: Box): number[] {
  const step = 2 ** Math.floor(Math.log2((area[2] - area[0]) / 4));
  return area.map((side, i) => (i < 2 ? Math.floor(side / step) : Math.ceil(side / step)) * step);
}

/** The kept rows that have a part in one of the areas. */
function rowsIn({boxes, rows}: Figures, kept: Selection, areas: readonly number[][]): Selection {
  const words = new Int32Array(kept.words.length);
  for (const [left, bottom, right, top] of areas) {
    for (let part = 0, at = 0; part < rows.length; part++, at += 4) {
      if (!(boxes[at] <= right && boxes[at + 1] >= left && boxes[at + 2] <= top && boxes[at + 3] >= bottom)) continue;
      words[rows[part] >>> 5] |= kept.words[rows[part] >>> 5] & (1 << rows[part]);
    }
  }
  const near = new Selection(words, kept.length);
  return near.count < kept.count ? near : kept;
}

/** The parts of some rows, and about how many times their fills cover an area. */
function partsOf(figures: Figures, rows: Uint32Array, [left, bottom, right, top]: Box): [Uint32Array, number] {
  const {boxes} = figures;
  const {rowStarts, kinds} = figures.shapes;
  const parts = new Uint32Array(kinds.length);
  let [count, covered] = [0, 0];
  for (let i = 0; i < rows.length; i++) {
    for (let part = rowStarts[rows[i]], at = part * 4; part < rowStarts[rows[i] + 1]; part++, at += 4) {
      if (!isDrawn(figures, part)) continue;
      parts[count++] = part;
      if (kinds[part] === POLYGON)
        covered +=
          Math.min(boxes[at + 1] - boxes[at], right - left) * Math.min(boxes[at + 3] - boxes[at + 2], top - bottom);
    }
  }
  return [parts.subarray(0, count), covered / ((right - left) * (top - bottom))];
}

function paint(scene: Scene, context: DrawContext, near: Selection, count: number): Promise<Layer[]> | undefined {
  const {id, view, isDark} = context;
  const figures = figuresOf(scene);
  const [parts, depth] = partsOf(figures, count < near.count ? spread(near, count) : near.indices(), view.area);
  if (depth > MAX_PAINTED_DEPTH) return undefined;
  const kept = keptFor(figures, id);
  const style = shapeStyle(scene, view, isDark);
  const wordsOf = ({at}: PerPart): Uint32Array => figures.rows.map(at);
  const [fills, edges] = (['fills', 'edges'] as const).map(name => {
    const colors = style[name];
    return colors && kept[name](colors.keys, () => wordsOf(colors));
  });
  const colors = {fills, edges, fillOpacity: style.fillOpacity, edgeOpacity: style.opacity};
  return kept.pictures.layers(context, {
    box: scene.bounds.box as Box,
    step: 1,
    keys: [near, count, ...Object.values(colors)],
    paint: canvas => paintFigures(parts, figures, colors, canvas)
  });
}

export async function drawEdges(scene: Scene, context: DrawContext): Promise<Drawing> {
  const {id, budget, view, isDark, isSoftware} = context;
  const {kept, bounds} = scene;
  const figures = figuresOf(scene);
  if (figures.edges === 0 || !bounds.box) return {layers: [], drawn: kept.count, cost: 0, isWhole: true};
  const areMany = hasHairlines(scene);
  const areas = areMany ? view.areasOn(bounds.box, 1).map(rounded) : undefined;
  const near = areas ? keptFor(figures, id).near([kept, ...areas.flat()], () => rowsIn(figures, kept, areas)) : kept;
  const limitAt = (cost: number): number =>
    Math.min(near.count, Math.ceil(Math.max(LEAST_EDGES, budget / cost) / edgesPerRow(figures)));
  const drawing = (layers: Layer[], count: number, cost: number, isFinal: boolean): Drawing => {
    const hasAll = count === near.count;
    return {layers, drawn: hasAll ? kept.count : count, cost, isWhole: hasAll && isFinal};
  };

  if (isSoftware && areMany && !view.camera.pitch) {
    const count = limitAt(HAIRLINE_COST * PAINTED_COST);
    const layers = await paint(scene, context, near, count);
    if (layers) return drawing(layers, count, costOfEdges(scene, true, count), true);
  }
  const smoothCost = costOfEdges(scene, false);
  const hairlines = areMany || smoothCost > budget;
  const count = limitAt(HAIRLINE_COST);
  const own = {id: `${id}-figures`, figures, selection: near, hairlines, limit: count};
  const layer = new FigureLayer({...shapeStyle(scene, view, isDark), ...own});
  const cost = hairlines ? count * edgesPerRow(figures) * HAIRLINE_COST : smoothCost;
  return drawing([layer], count, cost, hairlines === areMany);
}
