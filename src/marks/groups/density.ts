/** Small square cells, drawn as one texture. By default each shows its exact number of matching rows. */
import {type Aggregate, areaOf, type Grid} from '../../data/aggregate.js';
import type {Box} from '../../geometry/measures.js';
import type {Groups} from '../../groups/groups.js';
import type {Lattice} from '../../groups/keys.js';
import {CellLayer} from '../../layers/cell-layer.js';
import {colorReader} from '../../scales/colors.js';
import type {Mark, Scene} from '../mark.js';
import {cells} from './cells.js';
import {groupShape, groupTable} from './group-rows.js';
import {type GroupStyle, groupHit, groupStyle} from './group-style.js';

interface Painted {
  /** For each cell of the grid, its group plus 1. */
  groupAt: Uint32Array;
  groups: Groups;
  colors?: GroupStyle['colors'];
  words?: Uint32Array;
}

const painted = new WeakMap<Aggregate<Grid>, Painted>();

/** The cells that have rows, as groups. */
function paintedOf(aggregate: Aggregate<Grid>): Painted {
  const known = painted.get(aggregate);
  if (known) return known;
  const {
    keys: {
      side,
      first,
      cells: [across]
    },
    counts
  } = aggregate;
  const [groupAt, filled] = [new Uint32Array(counts.length), [] as number[]];
  for (let cell = 0; cell < counts.length; cell++) if (counts[cell] > 0) groupAt[cell] = filled.push(cell);
  const keys: Lattice = {kind: 'squares', side};
  const ids = [
    filled.map(cell => first[0] + (cell % across)),
    filled.map(cell => first[1] + Math.floor(cell / across))
  ];
  const made = {
    groupAt,
    groups: {keys, ids, counts: new Float64Array(filled.length).map((_, i) => counts[filled[i]]), reduced: new Map()}
  };
  painted.set(aggregate, made);
  return made;
}

/** An engine's overview of rows that are too many has only their counts, whatever the layer's colour. */
const overviews = new WeakMap<Scene['layer'], Scene['layer']>();

function asGrouped(scene: Scene): Scene {
  const {aggregate, layer} = scene;
  if (!aggregate) return scene;
  const {color, size, label} = layer.values;
  const isOfRows = typeof color === 'object' || (size ?? label) !== undefined;
  if (isOfRows && !overviews.has(layer)) overviews.set(layer, {...layer, values: {opacity: layer.values.opacity}});
  return {...scene, groups: paintedOf(aggregate).groups, layer: overviews.get(layer) ?? layer};
}

function cellAt({side, first, cells: [across, up]}: Grid, place: readonly number[]): number {
  const [x, y] = place.map((at, axis) => Math.floor(at / side[axis] - first[axis]));
  return x >= 0 && x < across && y >= 0 && y < up ? y * across + x : -1;
}

/** With a measure or a `cell`, the rows are grouped as for `grid`, and drawn so too. */
export const density: Mark = {
  box: (scene): Box | undefined => (scene.aggregate ? areaOf(scene.aggregate.keys) : cells.box(scene)),
  cost: () => 0,
  draw(scene, context) {
    const {aggregate, kept, layer} = scene;
    if (!aggregate) return cells.draw(scene, context);
    const [made, {colors}] = [paintedOf(aggregate), groupStyle(asGrouped(scene)) as GroupStyle];
    if (made.colors !== colors) {
      const colorAt = colorReader(colors);
      Object.assign(made, {colors, words: made.groupAt.map(group => group && colorAt(group - 1))});
    }
    const props = {
      box: areaOf(aggregate.keys),
      cells: aggregate.keys.cells,
      colors: made.words,
      opacity: layer.values.opacity ?? 1
    };
    return {
      layers: [new CellLayer({id: `${context.id}-texture`, ...props})],
      drawn: kept.count,
      cost: 0,
      isWhole: true
    };
  },
  pick(scene, probe, view) {
    const {aggregate} = scene;
    if (!aggregate) return cells.pick(scene, probe, view);
    const group = paintedOf(aggregate).groupAt[cellAt(aggregate.keys, probe.place)];
    return group ? groupHit(groupStyle(asGrouped(scene)) as GroupStyle, group - 1, 'cell') : undefined;
  },
  colors: scene => groupStyle(asGrouped(scene))?.colors,
  table: scene => groupTable(asGrouped(scene)),
  shapeOf: (scene, group) => groupShape(asGrouped(scene), group),
  sizes: scene => (scene.aggregate ? undefined : cells.sizes(scene)),
  sizeLegend: (scene, view) => (scene.aggregate ? undefined : cells.sizeLegend?.(scene, view))
};
