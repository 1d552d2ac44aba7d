/** The fills, edges and widths of lines and polygons. */
import type {View} from '../camera/view.js';
import {LINE, POLYGON} from '../geometry/shapes.js';
import type {FigureLayerProps, PerPart} from '../layers/figure-layer.js';
import type {Figures} from '../layers/figures.js';
import {meterAt} from '../layers/mercator.js';
import {colorReader, packed} from '../scales/colors.js';
import {crowdOf, sparseness} from './crowd.js';
import type {Scene} from './mark.js';

/** Past this many, edges are hairlines unless a width is asked for. */
const MAX_SMOOTH_EDGES = 25_000;
const [LEAST_WIDTH_PX, MOST_WIDTH_PX] = [0.75, 10];
/** Between these sizes a polygon's outline fades in. Below the first, it may miss every pixel, so it is drawn by its edge. */
const [SPECK_PX, SMALL_PX, LARGE_PX] = [2, 5, 40];

export const figuresOf = ({placement}: Scene): Figures => placement?.figures as Figures;

export const hasHairlines = (scene: Scene): boolean =>
  (scene.layer.values.size ?? scene.layer.values.strokeWidth) === undefined &&
  figuresOf(scene).edges > MAX_SMOOTH_EDGES;

type Widths = Pick<FigureLayerProps, 'width' | 'widths' | 'minWidth'>;

/** In mixed geometry `size` is for the points, if `strokeWidth` is given too. */
export function widthsOf(scene: Scene, view: View): Widths {
  const {
    sizes,
    meters,
    layer: {values}
  } = scene;
  const {boxes, shapes} = figuresOf(scene);
  if (values.strokeWidth !== undefined) return {width: values.strokeWidth, minWidth: 0};
  if (meters) {
    const at: PerPart['at'] = (row, part) => meters[row] * meterAt((boxes[part * 4 + 2] + boxes[part * 4 + 3]) / 2);
    return {width: 2 ** view.camera.zoom[0], widths: {keys: [meters], at}, minWidth: 1};
  }
  if (sizes)
    return {
      width: Math.max(3, MOST_WIDTH_PX * sparseness(crowdOf(scene, view), 60, 0.35)),
      widths: {keys: [sizes.codes], at: row => (sizes.codes[row] / 255) ** 2},
      minWidth: LEAST_WIDTH_PX
    };
  if (typeof values.size === 'number') return {width: values.size, minWidth: 0};
  const areOutlines = shapes.kinds.includes(POLYGON) || hasHairlines(scene);
  return {width: areOutlines ? 1 : Math.max(1, 2 * sparseness(crowdOf(scene, view), 500, 0.2)), minWidth: 0};
}

const withAlpha = (word: number, alpha: number): number => ((word & 0xffffff) | (Math.round(alpha * 255) << 24)) >>> 0;

const lightnessOf = (word: number): number =>
  (0.3 * (word & 255) + 0.59 * ((word >>> 8) & 255) + 0.11 * ((word >>> 16) & 255)) / 255;

/**
 * A polygon's default outline has the page's colour, or the text's where the fill is too like the page. It fades
 * with the polygon's size on screen, so that a crowd of small ones keeps the colour of its fills.
 */
function faintOutline(fill: number, pixels: number, isDark: boolean, opacity: number): number {
  if (pixels < SPECK_PX) return withAlpha(fill, ((fill >>> 24) / 255) * opacity);
  const strength = Math.min(1, Math.max(0, Math.log(pixels / SMALL_PX) / Math.log(LARGE_PX / SMALL_PX)));
  const isLikePage = isDark ? lightnessOf(fill) < 0.14 : lightnessOf(fill) > 0.88;
  return withAlpha(isDark === isLikePage ? 0xffffff : 0x111111, strength * (isLikePage ? 0.16 : 0.4));
}

export type ShapeStyle = Widths & Pick<FigureLayerProps, 'fills' | 'edges' | 'fillOpacity'> & {opacity: number};

export function shapeStyle(scene: Scene, view: View, isDark: boolean): ShapeStyle {
  const {
    colors,
    layer: {values}
  } = scene;
  const {color, fill = true, stroke, size, strokeWidth} = values;
  const {
    shapes: {kinds},
    boxes
  } = figuresOf(scene);
  const [own, hasPolygons] = [colorReader(colors), kinds.includes(POLYGON)];
  const [fillWord, strokeWord] = [fill, stroke].map(paint => (typeof paint === 'string' ? packed(paint) : undefined));
  const fillAt = fillWord === undefined ? own : (): number => fillWord;
  // An uncoloured layer is a little translucent, to show where its polygons overlap.
  const fillOpacity = values.opacity ?? (color === undefined && fill === true ? 0.7 : 1);
  const strokeHasColor = fill === false || (fill !== true && color !== undefined);
  const isFaint = hasPolygons && !strokeHasColor && (stroke ?? size ?? strokeWidth) === undefined;
  // Whole levels, since the outlines are uploaded anew when this changes.
  const zoom = isFaint ? Math.round(view.camera.zoom[0]) : 0;
  const ink = packed(isDark ? '#ddd' : '#333');
  const edgeAt: PerPart['at'] = (row, part) => {
    if (kinds[part] === LINE) return color === undefined ? (strokeWord ?? own(row)) : own(row);
    if (!isFaint) return stroke === false ? 0 : (strokeWord ?? (strokeHasColor ? own(row) : ink));
    const span = Math.sqrt((boxes[part * 4 + 1] - boxes[part * 4]) * (boxes[part * 4 + 3] - boxes[part * 4 + 2]));
    return faintOutline(fillAt(row), span * 2 ** zoom, isDark, fillOpacity);
  };
  const hasEdges = (stroke !== false && strokeWidth !== 0) || (stroke === false && kinds.includes(LINE));
  const edgeKeys = [colors, color === undefined, fill, stroke, isFaint && fillOpacity, zoom, hasPolygons && isDark];
  const isPlain = !hasPolygons && typeof size !== 'number' && strokeWidth === undefined;
  const crowded = isPlain ? Math.max(colors.codes ? 0.6 : 0.25, 0.9 * sparseness(crowdOf(scene, view), 500, 0.4)) : 1;
  return {
    ...widthsOf(scene, view),
    fills: hasPolygons && fill !== false ? {keys: [colors, fill], at: fillAt} : undefined,
    edges: hasEdges ? {keys: edgeKeys, at: edgeAt} : undefined,
    fillOpacity,
    opacity: isFaint && !kinds.includes(LINE) ? 1 : (values.opacity ?? crowded)
  };
}
