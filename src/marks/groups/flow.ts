/** An arrow for each pair of ends, as wide as its rows are many. */
import {Bounds} from '../../camera/bounds.js';
import type {Probe} from '../../camera/view.js';
import {wrapped} from '../../camera/world.js';
import {endsOf} from '../../data/groups/outlines.js';
import {largestFirst} from '../../layers/draw-list.js';
import {WORLD} from '../../layers/fixed-point.js';
import {BEND, FlowLayer} from '../../layers/flow-layer.js';
import {placeOfDegrees} from '../../layers/mercator.js';
import {colorReader, packed} from '../../scales/colors.js';
import {titleOf} from '../../scales/labels.js';
import {sizeSteps} from '../../scales/legend-parts.js';
import type {Mark, Scene} from '../mark.js';
import {groupShape, groupTable} from './group-rows.js';
import {type GroupStyle, groupHit, groupStyle} from './group-style.js';

const LEAST_WIDTH_PX = 0.5;
/** An arrow takes about as long to draw as this many points. */
const COST = 100;

interface Arrows {
  /** The groups in the order of drawing, with the largest last. The others have an item for each. */
  order: Uint32Array;
  ends: Float64Array;
  widths: Float32Array;
  colors: Uint32Array;
  bounds: Bounds;
  widest: number;
}

const made = new WeakMap<GroupStyle, Arrows>();

function arrowsOf({layer: {values}}: Scene, style: GroupStyle): Arrows {
  const known = made.get(style);
  if (known) return known;
  const {groups, shown, sizes} = style;
  const order = sizes ? largestFirst(shown.indices(), sizes.codes).reverse() : shown.indices();
  const widest = sizes
    ? Math.max(6, Math.round(16 * Math.min(1, (50 / order.length) ** 0.12)))
    : (values.size as number);
  const shareOf = (group: number): number => (sizes ? (sizes.codes[group] / 255) ** 2 : 1);
  const [ends, bounds] = [new Float64Array(order.length * 4), new Bounds()];
  order.forEach((group, i) => {
    const [[x, y], [far, farY]] = endsOf(groups, group).map(placeOfDegrees);
    // The short way round.
    const [from, to] = [wrapped(x), wrapped(x) + far - x - Math.round((far - x) / WORLD) * WORLD];
    ends.set([from, y, to, farY], i * 4);
    bounds.include(Math.min(from, to), Math.min(y, farY), Math.max(from, to), Math.max(y, farY));
  });
  const colorAt =
    typeof values.color === 'string' ? (): number => packed(values.color as string) : colorReader(style.colors);
  // The many small flows recede, so that the few large ones can be followed.
  const least = values.opacity === undefined ? Math.max(0.06, Math.min(1, (40 / order.length) ** 0.55)) : 1;
  const faded = (group: number): number => {
    const word = colorAt(group);
    return (word & 0xffffff) | (Math.round((word >>> 24) * Math.min(1, least + 2.5 * shareOf(group) ** 1.8)) << 24);
  };
  const widths = Float32Array.from(order, group => Math.max(LEAST_WIDTH_PX, widest * shareOf(group)));
  const arrows = {order, ends, widths, colors: order.map(faded), bounds, widest};
  made.set(style, arrows);
  return arrows;
}

/** In pixels, from the probe to the middle of an arrow's shaft. */
function distanceTo({ends, widths}: Arrows, arrow: number, {place, east, north}: Probe): number {
  const pixelOf = (at: number): number[] =>
    [0, 1].map(axis => (ends[at] - place[0]) * east[axis] + (ends[at + 1] - place[1]) * north[axis]);
  const [[x, y], [toX, toY]] = [pixelOf(arrow * 4), pixelOf(arrow * 4 + 2)];
  const [dx, dy] = [toX - x, toY - y];
  const length = Math.hypot(dx, dy);
  // How far along the chord the probe is, and how far to its right. Pixels count downwards.
  const t = -(x * dx + y * dy) / length ** 2;
  const aside = (x * dy - y * dx) / length;
  return t >= 0 && t <= 1 ? Math.abs(aside - 4 * BEND * length * t * (1 - t) - widths[arrow] / 2) : Infinity;
}

export const flow: Mark = {
  box(scene) {
    const style = groupStyle(scene);
    return style && arrowsOf(scene, style).bounds.box;
  },
  cost: scene => (groupStyle(scene)?.shown.count ?? 0) * COST,
  draw(scene, {id}) {
    const style = groupStyle(scene);
    const {ends, widths, colors} = style?.shown.count ? arrowsOf(scene, style) : ({} as Partial<Arrows>);
    const layers = ends
      ? [new FlowLayer({id: `${id}-flows`, ends, widths, colors, opacity: scene.layer.values.opacity ?? 1})]
      : [];
    return {layers, drawn: scene.kept.count, cost: 0, isWhole: true};
  },
  pick(scene, probe) {
    const style = groupStyle(scene);
    if (!style) return undefined;
    const arrows = arrowsOf(scene, style);
    const arrow = arrows.widths.findLastIndex(
      (width, i) => distanceTo(arrows, i, probe) <= width / 2 + probe.slack / 2
    );
    if (arrow < 0) return undefined;
    const group = arrows.order[arrow];
    const [from, to] = endsOf(style.groups, group).map(
      ([lon, lat]) => `${Number(lat.toFixed(4))}, ${Number(lon.toFixed(4))}`
    );
    return groupHit(style, group, 'flow', [
      ['from', from],
      ['to', to]
    ]);
  },
  colors: scene => (typeof scene.layer.values.color === 'string' ? undefined : groupStyle(scene)?.colors),
  sizes: scene => groupStyle(scene)?.sizes,
  table: groupTable,
  shapeOf: groupShape,
  sizeLegend(scene) {
    const style = groupStyle(scene);
    if (!style?.sizes) return undefined;
    const {scale, column} = style.sizes;
    const {widest} = arrowsOf(scene, style);
    const steps = sizeSteps(scale, column.type, place => Math.max(LEAST_WIDTH_PX, widest * place ** 2));
    return {title: titleOf(column), shape: 'line', steps};
  }
};
