import type {Layer} from '@deck.gl/core';
import type {FigureLayer} from '../layers/figure-layer.js';
import type {Figures} from '../layers/figures.js';
import {PointLayer} from '../layers/point-layer.js';
import {Selection, wordsFor} from '../selection/selection.js';
import {lastOf} from '../types/same.js';
import {edgeLook, pointLook} from './mark-defaults.js';
import type {Scene} from './scene.js';

/** An edge takes about as long to draw as this many points. */
const [HAIRLINE_COST, SMOOTH_COST] = [4, 16];
/** A preview keeps this many edges on any machine, since a few missing countries are more jarring than a slow frame. */
const LEAST_EDGES = 30_000;

/** One scene's part in one frame. */
export interface Painting {
  layers: Layer[];
  /** How many of the kept rows are drawn. */
  drawn: number;
  /** In points. */
  cost: number;
  /** It leaves nothing out. */
  whole: boolean;
}

const edgesPerRow = ({edges, shapes}: Figures): number => edges / (shapes.length || 1);

/** How many points would take as long to draw as a scene. */
export function costOf(scene: Scene): number {
  const {marks: {figures, dots} = {}, kept} = scene;
  if (!figures) return kept.count;
  const smooth = edgeLook(scene, figures).hairlines ? 0 : figures.edges * SMOOTH_COST;
  return Math.max(smooth, kept.count * edgesPerRow(figures) * HAIRLINE_COST) + (dots?.rows.length ?? 0);
}

function gatherBits(selection: Selection, rows: Uint32Array): Selection {
  const words = new Int32Array(wordsFor(rows.length));
  for (let i = 0; i < rows.length; i++) if (selection.has(rows[i])) words[i >>> 5] |= 1 << i;
  return new Selection(words, rows.length);
}

function gatherCodes(codes: Uint8Array | undefined, rows: Uint32Array): Uint8Array | null {
  return codes ? new Uint8Array(rows.length).map((_, i) => codes[rows[i]]) : null;
}

/** Turns the scenes of one of an explorer's layers into deck.gl's. */
export class Painter {
  #FigureLayer?: typeof FigureLayer;
  readonly #dotSelection = lastOf<Selection>();
  readonly #dotColors = lastOf<Uint8Array | null>();
  readonly #dotSizes = lastOf<Uint8Array | null>();

  constructor(private readonly id: string) {}

  /** Loads the code for lines and polygons, if `scene` has any. */
  async prepare(scene: Scene | undefined): Promise<void> {
    if (scene?.marks?.figures?.edges) this.#FigureLayer ??= (await import('../layers/figure-layer.js')).FigureLayer;
  }

  /** `limit` is the number of points that there is time for. */
  paint(scene: Scene, limit: number): Painting {
    const {marks, colors, sizeCodes} = scene;
    const {palette} = colors;
    const {count} = scene.kept;
    const cost = costOf(scene);
    const painting: Painting = {layers: [], drawn: count, cost, whole: true};
    const figures = marks?.figures;
    if (figures?.edges && this.#FigureLayer) {
      const look = edgeLook(scene, figures);
      const hairlines = look.hairlines || cost > limit;
      const drawn = Math.min(count, Math.ceil(Math.max(LEAST_EDGES, limit / HAIRLINE_COST) / edgesPerRow(figures)));
      const whole = hairlines === look.hairlines && drawn === count;
      if (!whole) Object.assign(painting, {whole, drawn, cost: drawn * edgesPerRow(figures) * HAIRLINE_COST});
      const own = {id: `${this.id}-figures`, figures, selection: scene.kept, hairlines, limit: drawn};
      painting.layers.push(new this.#FigureLayer({...look, ...own, colorCodes: colors.codes, palette, sizeCodes}));
    }
    const points = this.#pointProps(scene);
    if (points) {
      if (marks?.points && count > limit) Object.assign(painting, {whole: false, drawn: limit, cost: limit});
      if (marks?.dots && points.selection.count > limit) painting.whole = false;
      painting.layers.push(new PointLayer({id: `${this.id}-points`, ...points, ...pointLook(scene), palette, limit}));
    }
    return painting;
  }

  #pointProps({marks, mark, selection, slice, kept, colors: {codes}, sizeCodes}: Scene) {
    if (mark === 'density') return undefined;
    if (marks?.points) {
      return {positions: marks.points.fixed, selection, slice, colorCodes: codes ?? null, sizeCodes: sizeCodes ?? null};
    }
    if (!marks?.dots) return undefined;
    const {fixed, rows} = marks.dots;
    return {
      positions: fixed,
      selection: this.#dotSelection([rows, kept], () => gatherBits(kept, rows)),
      colorCodes: this.#dotColors([rows, codes], () => gatherCodes(codes, rows)),
      sizeCodes: this.#dotSizes([rows, sizeCodes], () => gatherCodes(sizeCodes, rows))
    };
  }
}
