/** Lines, polygons and arcs, and any points that are mixed in with them. */
import type {Probe} from '../camera/view.js';
import type {Placement} from '../data/placement.js';
import {locate} from '../geometry/locate.js';
import {POINT, POLYGON} from '../geometry/shapes.js';
import {FigureLayer} from '../layers/figure-layer.js';
import type {Figures} from '../layers/figures.js';
import {PointLayer} from '../layers/point-layer.js';
import {Selection, wordsFor} from '../selection/selection.js';
import type {Drawing, Hit, Mark, Scene} from './mark.js';
import {givenSizes, type Sizes, sizeAt, sparseness} from './mark-defaults.js';
import {pickPoint, pointSizes} from './point.js';

type Dots = NonNullable<Placement['dots']>;

/** Past this many, edges are hairlines unless a size is asked for. */
const MAX_SMOOTH_EDGES = 25_000;
/** An edge takes about as long to draw as this many points. */
const [HAIRLINE_COST, SMOOTH_COST] = [4, 16];
/** A preview keeps this many edges on any machine, since a few missing countries are more jarring than a slow frame. */
const LEAST_EDGES = 30_000;

const figuresOf = ({placement}: Scene): Figures => placement?.figures as Figures;

const edgesPerRow = ({edges, shapes}: Figures): number => edges / (shapes.length || 1);

function edgeSizes(scene: Scene): Sizes & {hairlines: boolean} {
  const {shapes, edges} = figuresOf(scene);
  const areOutlines = shapes.kinds.includes(POLYGON);
  const opacity = areOutlines ? 1 : Math.max(0.25, 0.9 * sparseness(scene) ** 2);
  // Widths from a column do not depend on the clause, since they are uploaded.
  const asked = scene.sizeCodes ? {size: 0.75, maxSize: 8, opacity} : givenSizes(scene);
  if (asked) return {...asked, hairlines: false};
  const hairlines = edges > MAX_SMOOTH_EDGES;
  const size = areOutlines || hairlines ? 1 : Math.max(1, 2 * sparseness(scene));
  return {size, maxSize: size, opacity, hairlines};
}

function cost(scene: Scene): number {
  const figures = figuresOf(scene);
  const smooth = edgeSizes(scene).hairlines ? 0 : figures.edges * SMOOTH_COST;
  const dots = scene.placement?.dots?.rows.length ?? 0;
  return Math.max(smooth, scene.kept.count * edgesPerRow(figures) * HAIRLINE_COST) + dots;
}

function drawEdges(scene: Scene, id: string, budget: number): Drawing {
  const {kept, colors, sizeCodes} = scene;
  const figures = figuresOf(scene);
  const whole = cost(scene);
  if (figures.edges === 0) return {layers: [], drawn: kept.count, cost: whole, isWhole: true};
  const sizes = edgeSizes(scene);
  const hairlines = sizes.hairlines || whole > budget;
  const drawn = Math.min(kept.count, Math.ceil(Math.max(LEAST_EDGES, budget / HAIRLINE_COST) / edgesPerRow(figures)));
  const isWhole = hairlines === sizes.hairlines && drawn === kept.count;
  const own = {id: `${id}-figures`, figures, selection: kept, hairlines, limit: drawn};
  const layer = new FigureLayer({...sizes, ...own, colorCodes: colors.codes, palette: colors.palette, sizeCodes});
  return {layers: [layer], drawn, cost: isWhole ? whole : drawn * edgesPerRow(figures) * HAIRLINE_COST, isWhole};
}

/** What has been gathered for the dots, by what it was gathered from. The same object is uploaded only once. */
const gathered = new WeakMap<Dots, WeakMap<object, unknown>>();

function gather<From extends object>(dots: Dots, from: From, take: (from: From) => From): From {
  const known = gathered.get(dots) ?? new WeakMap();
  gathered.set(dots, known);
  if (!known.has(from)) known.set(from, take(from));
  return known.get(from) as From;
}

function dotLayer(scene: Scene, dots: Dots, id: string, budget: number): PointLayer {
  const {rows} = dots;
  const codesOf = (codes?: Uint8Array): Uint8Array | null =>
    codes ? gather(dots, codes, () => new Uint8Array(rows.length).map((_, i) => codes[rows[i]])) : null;
  const selection = gather(dots, scene.kept, kept => {
    const words = new Int32Array(wordsFor(rows.length));
    for (let i = 0; i < rows.length; i++) if (kept.has(rows[i])) words[i >>> 5] |= 1 << i;
    return new Selection(words, rows.length);
  });
  return new PointLayer({
    ...pointSizes(scene),
    id: `${id}-points`,
    positions: dots.fixed,
    selection,
    colorCodes: codesOf(scene.colors.codes),
    palette: scene.colors.palette,
    sizeCodes: codesOf(scene.sizeCodes),
    limit: budget
  });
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
function pickFigure(scene: Scene, probe: Probe): Hit | undefined {
  const figures = figuresOf(scene);
  const {shapes, boxes, rows} = figures;
  const [x, y] = probe.place;
  const sizes = edgeSizes(scene);
  const reach =
    (2 * (sizes.maxSize / 2 + probe.slack)) / Math.min(Math.hypot(...probe.east), Math.hypot(...probe.north));
  const [line, outline]: {gap: number; row?: number}[] = [{gap: probe.slack}, {gap: probe.slack}];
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
    const gap = distanceToEdges(figures, part, probe) - sizeAt(sizes, scene, row) / 2;
    if (gap < best.gap) Object.assign(best, {gap, row});
  }
  const row = line.row ?? around ?? outline.row;
  return row === undefined ? undefined : {row};
}

export const shape: Mark = {
  box: ({bounds}) => bounds.box,
  cost,
  draw(scene, id, budget) {
    const drawing = drawEdges(scene, id, budget);
    const dots = scene.placement?.dots;
    if (!dots) return drawing;
    const layer = dotLayer(scene, dots, id, budget);
    const isWhole = drawing.isWhole && (layer.props.selection?.count ?? 0) <= budget;
    return {...drawing, layers: [...drawing.layers, layer], isWhole};
  },
  pick(scene, probe) {
    const dots = scene.placement?.dots;
    return (dots && pickPoint(scene, probe, dots.fixed, dots.rows)) ?? pickFigure(scene, probe);
  },
  legend: ({colors}) => colors.legend
};
