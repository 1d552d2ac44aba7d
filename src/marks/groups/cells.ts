/** The marks whose groups are polygons: `grid`, `hexagon`, `h3` and `region`. */
import type {Bounds} from '../../camera/bounds.js';
import type {Probe} from '../../camera/view.js';
import {areaOf} from '../../data/aggregate.js';
import type {Groups, KeyColumns} from '../../data/groups/groups.js';
import {cornersOf, type Lattice} from '../../data/groups/keys.js';
import {ringOf} from '../../data/groups/outlines.js';
import {boundsOf} from '../../data/placement.js';
import {locate} from '../../geometry/locate.js';
import {POLYGON, type Shapes} from '../../geometry/shapes.js';
import {FigureLayer} from '../../layers/figure-layer.js';
import type {Figures} from '../../layers/figures.js';
import {placeOfDegrees} from '../../layers/mercator.js';
import {colorReader, packed} from '../../scales/colors.js';
import {titleOf} from '../../scales/labels.js';
import {sizeSteps} from '../../scales/legend-parts.js';
import type {Mark, Scene} from '../mark.js';
import {drawPrisms, pickPrism} from '../prisms.js';
import {groupShape, groupTable} from './group-rows.js';
import {type GroupStyle, groupHit, groupStyle} from './group-style.js';
import {drawRaster, pickRaster, type Raster, rasterOf} from './raster.js';

/** A cell of the least `size` still shows. */
const LEAST_SHARE = 0.12;
/** Cells are parted by a hairline if they are at least this many pixels wide. */
const PARTED_PX = 7;

/** One polygon for each ring of corners on the world square. */
function figuresFrom(rings: readonly (readonly number[])[][]): Figures {
  const {length} = rings;
  const ringStarts = new Uint32Array(length + 1);
  for (let i = 0; i < length; i++) ringStarts[i + 1] = ringStarts[i] + rings[i].length + 1;
  const [xy, boxes] = [new Float64Array(ringStarts[length] * 2), new Float64Array(length * 4)];
  rings.forEach((ring, i) => {
    boxes.set([Infinity, -Infinity, Infinity, -Infinity], i * 4);
    for (let corner = 0; corner <= ring.length; corner++) {
      for (const axis of [0, 1]) {
        const [at, side] = [ring[corner % ring.length][axis], i * 4 + axis * 2];
        xy[(ringStarts[i] + corner) * 2 + axis] = at;
        [boxes[side], boxes[side + 1]] = [Math.min(boxes[side], at), Math.max(boxes[side + 1], at)];
      }
    }
  });
  const [starts, kinds] = [new Uint32Array(length + 1).map((_, i) => i), new Uint8Array(length).fill(POLYGON)];
  const shapes: Shapes = {length, types: kinds, kinds, rowStarts: starts, partStarts: starts, ringStarts, xy};
  return {shapes, boxes, rows: starts.subarray(0, length), edges: ringStarts[length] - length};
}

function placesOf(groups: Groups, group: number, share: number): number[][] {
  const {keys, ids} = groups;
  if (keys.kind !== 'h3') return cornersOf(keys as Lattice, ids[0][group] as number, ids[1][group] as number, share);
  const places = ringOf(groups, group)
    .slice(0, -1)
    .map(([lon, lat]) => placeOfDegrees([lon, Math.max(-85.05, Math.min(85.05, lat))]));
  const middle = [0, 1].map(axis => places.reduce((sum, place) => sum + place[axis], 0) / places.length);
  return places.map(place => place.map((at, axis) => middle[axis] + (at - middle[axis]) * share));
}

/** By the groups' ids, which stay the same whatever the clause, or by their sizes, which do not. */
const made = new WeakMap<KeyColumns | Uint8Array, {figures: Figures; bounds: Bounds}>();

function shapesOf({regions}: Scene, {groups, sizes}: GroupStyle): {figures: Figures; bounds: Bounds} {
  if (regions) return {figures: regions.placement?.figures as Figures, bounds: regions.bounds};
  const key = sizes?.codes ?? groups.ids;
  if (!made.has(key)) {
    const shareOf = (group: number): number => (sizes ? Math.max(LEAST_SHARE, sizes.codes[group] / 255) : 1);
    const figures = figuresFrom(Array.from(groups.counts, (_, group) => placesOf(groups, group, shareOf(group))));
    made.set(key, {figures, bounds: boundsOf({figures})});
  }
  return made.get(key) as {figures: Figures; bounds: Bounds};
}

function pickFlat({shapes, boxes, rows}: Figures, {shown}: GroupStyle, {place: [x, y]}: Probe): number | undefined {
  return rows.findLast((row, part) => {
    const at = part * 4;
    return (
      x >= boxes[at] &&
      x <= boxes[at + 1] &&
      y >= boxes[at + 2] &&
      y <= boxes[at + 3] &&
      shown.has(row) &&
      locate({shapes, row}, x, y) >= 0
    );
  });
}

function widthOf({boxes}: Figures, part = 0): number {
  return boxes[part * 4 + 1] - boxes[part * 4];
}

/** A density's squares are not parted, so a texture can stand for them unless they have sizes or heights. */
function rasterFor({layer: {values}}: Scene, {groups, sizes, heights}: GroupStyle): Raster | undefined {
  return sizes || heights || values.mark === 'grid' ? undefined : rasterOf(groups);
}

export const cells: Mark = {
  box(scene) {
    const style = groupStyle(scene);
    const raster = style && rasterFor(scene, style);
    return raster ? areaOf(raster.grid) : style && shapesOf(scene, style).bounds.box;
  },
  cost: () => 0,
  draw(scene, context) {
    const style = groupStyle(scene);
    const drawing = {layers: [], drawn: scene.kept.count, cost: 0, isWhole: true};
    if (!style || style.shown.count === 0) return drawing;
    const {shown, colors, heights, sizes} = style;
    const {opacity = 1, color} = scene.layer.values;
    const raster = rasterFor(scene, style);
    if (raster) return {...drawing, layers: [drawRaster(raster, style, opacity, context.id)]};
    const {figures} = shapesOf(scene, style);
    if (heights) return {...drawing, layers: [drawPrisms({figures, kept: shown, colors, heights}, opacity, context)]};
    const isParted =
      !sizes &&
      typeof color !== 'string' &&
      (scene.regions || widthOf(figures) * 2 ** context.view.camera.zoom[0] >= PARTED_PX);
    const hairline = packed(context.isDark ? '#11111150' : '#ffffff60');
    const layer = new FigureLayer({
      id: `${context.id}-cells`,
      figures,
      selection: shown,
      fills: {keys: [colors], at: colorReader(colors)},
      edges: isParted ? {keys: [hairline], at: () => hairline} : undefined,
      fillOpacity: opacity,
      hairlines: true,
      width: 1,
      minWidth: 0,
      limit: Infinity
    });
    return {...drawing, layers: [layer]};
  },
  pick(scene, probe) {
    const style = groupStyle(scene);
    if (!style) return undefined;
    const {shown, heights, groups} = style;
    const raster = rasterFor(scene, style);
    const pickShape = ({figures} = shapesOf(scene, style)): number | undefined =>
      heights ? pickPrism({figures, kept: shown, heights}, probe) : pickFlat(figures, style, probe);
    const group = raster ? pickRaster(raster, style, probe.place) : pickShape();
    if (group === undefined) return undefined;
    return groupHit(
      style,
      group,
      scene.regions ? 'region' : 'cell',
      groups.keys.kind === 'h3' ? [['h3', groups.ids[0][group] as string]] : []
    );
  },
  colors: scene => groupStyle(scene)?.colors,
  sizes: scene => groupStyle(scene)?.sizes,
  table: groupTable,
  shapeOf: groupShape,
  sizeLegend(scene, view) {
    const style = groupStyle(scene);
    if (!style?.sizes || style.shown.count === 0) return undefined;
    const {scale, column} = style.sizes;
    const whole =
      widthOf(figuresFrom([placesOf(style.groups, style.shown.positionOf(0), 1)])) * 2 ** view.camera.zoom[0];
    const steps = sizeSteps(scale, column.type, place => Math.min(whole, 44) * Math.max(LEAST_SHARE, place));
    return {title: titleOf(column), shape: 'circle', steps};
  }
};
