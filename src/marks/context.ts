/** The rows that the clause leaves out, drawn faintly beneath those that it keeps. */
import {type Aggregate, areaOf, type Grid} from '../data/aggregate.js';
import type {Box} from '../geometry/measures.js';
import {CellLayer} from '../layers/cell-layer.js';
import {oneColor, packed} from '../scales/colors.js';
import {Selection} from '../selection/selection.js';
import {aggregates} from '../spec/marks.js';
import type {DrawContext, Drawing, Mark, Scene} from './mark.js';

const GREY = '#8a8f98';
const FAINT = oneColor(`${GREY}59`);

const leftOut = new WeakMap<Selection, Selection>();
const wholes = new WeakMap<object, Selection>();
const shades = new WeakMap<Aggregate<Grid>, Uint32Array>();

/** The same marks as the kept rows have, in one grey, and sized as if every row were kept. */
function sceneOfRest(scene: Scene): Scene {
  const {kept, rows, layer, placement = {}} = scene;
  const all = rows.source.only ?? wholes.get(placement) ?? Selection.all(kept.length);
  wholes.set(placement, all);
  const rest =
    leftOut.get(kept) ??
    new Selection(
      all.words.map((word, i) => word & ~kept.words[i]),
      kept.length
    );
  leftOut.set(kept, rest);
  const {size, units, strokeWidth, fill, track, time} = layer.values;
  const values = {
    size,
    units,
    strokeWidth,
    track,
    time,
    color: GREY,
    fill: fill !== false,
    stroke: scene.placement?.points && fill !== false ? false : undefined
  };
  return {
    ...scene,
    kept: rest,
    selection: rest,
    crowd: all,
    heights: undefined,
    colors: FAINT,
    rows: {...rows, slice: undefined},
    layer: {...layer, values}
  };
}

function shadesOf(aggregate: Aggregate<Grid>): Uint32Array {
  const {counts} = aggregate;
  const perLog = 1 / Math.log((counts as Float64Array).reduce((most, count) => Math.max(most, count), 2));
  const grey = packed(GREY) & 0xffffff;
  const colors =
    shades.get(aggregate) ??
    Uint32Array.from(counts, count => count && grey | ((40 + 90 * Math.log(count) * perLog) << 24));
  shades.set(aggregate, colors);
  return colors;
}

/** Rows that are aggregated, or that stay in an engine, are shown by their density. */
export async function drawContext(
  scene: Scene,
  mark: Mark,
  context: DrawContext
): Promise<(Drawing & {box: Box | undefined}) | undefined> {
  const {everyRow, rows} = scene;
  const id = `${context.id}-context`;
  if (everyRow) {
    const box = areaOf(everyRow.keys);
    const layer = new CellLayer({id, box, cells: everyRow.keys.cells, colors: shadesOf(everyRow)});
    return {layers: [layer], box, drawn: 0, cost: 0, isWhole: true};
  }
  if (scene.aggregate || aggregates(scene.layer.values) || rows.whole) return undefined;
  return {...(await mark.draw(sceneOfRest(scene), {...context, id})), box: mark.box(scene), drawn: 0};
}
