/** Draws the points of a large table, at a cost that follows the rows in view. */
import {inSlices} from '../cpu/work.js';
import type {Box} from '../geometry/measures.js';
import {PAINTED_COST} from '../gpu/software.js';
import {largestFirst, spread} from '../layers/draw-list.js';
import {STEPS, WORLD} from '../layers/fixed-point.js';
import type {Selection} from '../selection/selection.js';
import {lastOf} from '../types/same.js';
import {crowdOf} from './crowd.js';
import type {DrawContext, Drawing, Scene} from './mark.js';
import {Pictures} from './painting/pictures.js';
import {paintPoints} from './painting/points.js';
import type {Look} from './painting/stamps.js';
import {perLayer} from './per-layer.js';
import {outlineOf, pointStyle} from './point-style.js';
import {drawSprites} from './sprites.js';
import {TileIndex} from './tile-index.js';

/** A point that is wider than this many device pixels is a sprite, since its stamps would take long to make. */
const MAX_PAINTED_PX = 32;
/** A painted point takes as long again for each so many of its pixels. */
const SMALL_PIXELS = 32;
/** With more of the rows than this in view, it is quicker to read them all than to use the index. */
const FEW = 0.25;

const keptFor = perLayer(() => ({near: lastOf<Selection>(), pictures: new Pictures()}));
/** Null while one is being built. */
const indexes = new WeakMap<Uint32Array, TileIndex | null>();

/** The kept rows, less most of those that are out of view. The index is built in the background, when first of use. */
function rowsNear(scene: Scene, {view, id}: DrawContext, positions: Uint32Array, box: Box): Selection {
  const {kept, rows, crowd = kept} = scene;
  if (!rows.isComplete || crowdOf(scene, view).rows >= crowd.count * FEW) return kept;
  const index = indexes.get(positions);
  if (index === undefined) {
    indexes.set(positions, null);
    inSlices(TileIndex.build(positions)).then(built => indexes.set(positions, built), reportError);
  }
  if (!index) return kept;
  const runs = index.runsIn(view.areasOn(box, pointStyle(scene, view).maxSize / 2 + 1));
  const length = runs.reduce((total, place, i) => total + (i % 2 ? place : -place), 0);
  return length > kept.count ? kept : keptFor(positions, id).near([kept, ...runs], () => index.select(runs, kept));
}

function lookOf(scene: Scene, {view, pixels, isDark}: DrawContext): Look {
  const ratio = pixels[0] / view.size[0];
  const {size, maxSize, minSize, opacity} = pointStyle(scene, view);
  const outline = outlineOf(scene, maxSize, isDark);
  const diameterAt = (code: number): number => Math.max(minSize, size + ((maxSize - size) * code) / 255) * ratio;
  return {
    diameters: Array.from({length: scene.sizes ? 256 : 1}, (_, code) => diameterAt(code)),
    opacity,
    outline: outline && {...outline, width: outline.width * ratio, from: (outline.from ?? 0) * ratio}
  };
}

export async function drawMany(scene: Scene, context: DrawContext, positions: Uint32Array, box: Box): Promise<Drawing> {
  const {colors, sizes, kept} = scene;
  const near = rowsNear(scene, context, positions, box);
  const look = lookOf(scene, context);
  const {diameters} = look;
  if (!context.isSoftware || Math.max(...diameters) > MAX_PAINTED_PX) return drawSprites(scene, context, near);

  const each = PAINTED_COST * (1 + diameters[diameters.length >> 1] ** 2 / SMALL_PIXELS);
  const count = Math.min(near.count, Math.floor(context.budget / each));
  const isWhole = count === near.count;
  const dots = {positions, colorCodes: colors.codes, palette: colors.palette, sizeCodes: sizes?.codes};
  const layers = await keptFor(positions, context.id).pictures.layers(context, {
    box,
    step: WORLD / STEPS,
    keys: [near, count, colors, sizes, JSON.stringify(look)],
    paint(canvas) {
      const part = isWhole ? undefined : spread(near, count);
      const {smallOnTop} = pointStyle(scene, context.view);
      const rows = sizes && smallOnTop ? largestFirst(part ?? near.indices(), sizes.codes) : (part ?? near);
      return paintPoints(rows, dots, look, canvas);
    }
  });
  return {layers, drawn: isWhole ? kept.count : count, cost: count * each, isWhole};
}
