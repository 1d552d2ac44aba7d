/** Small square cells. A plain density is only counted, on the grid of the view, and its cells are then made groups. */
import type {Aggregate, Grid} from '../../data/aggregate.js';
import type {Groups} from '../../data/groups/groups.js';
import type {Mark, Scene} from '../mark.js';
import {cells} from './cells.js';

const grouped = new WeakMap<Aggregate<Grid>, Groups>();

function groupsOf(aggregate: Aggregate<Grid>): Groups {
  const {
    keys: {
      side,
      first,
      cells: [across]
    },
    counts
  } = aggregate;
  const filled: number[] = [];
  for (let cell = 0; cell < counts.length; cell++) if (counts[cell] > 0) filled.push(cell);
  const ids = [
    filled.map(cell => first[0] + (cell % across)),
    filled.map(cell => first[1] + Math.floor(cell / across))
  ];
  return {
    keys: {kind: 'squares', side},
    ids,
    counts: new Float64Array(filled.length).map((_, i) => counts[filled[i]]),
    reduced: new Map()
  };
}

/** An engine's overview of rows that are too many has only their counts, whatever styles the rows. */
const overviews = new WeakMap<Scene['layer'], Scene['layer']>();

function asGrouped(scene: Scene): Scene {
  const {aggregate, layer} = scene;
  if (!aggregate) return scene;
  const {color, size, elevation, opacity} = layer.values;
  const isOfRows = typeof color === 'object' || (size ?? elevation) !== undefined;
  if (isOfRows && !overviews.has(layer)) overviews.set(layer, {...layer, values: {opacity}});
  if (!grouped.has(aggregate)) grouped.set(aggregate, groupsOf(aggregate));
  return {...scene, groups: grouped.get(aggregate), layer: overviews.get(layer) ?? layer};
}

/** The `cells` mark, given each scene with its groups. */
export const density = Object.fromEntries(
  Object.entries(cells).map(([name, method]) => [
    name,
    (scene: Scene, ...rest: unknown[]) => method(asGrouped(scene), ...rest)
  ])
) as unknown as Mark;
