/** Points that are joined by `track`, in order of `time`. The stretch from one row to the next belongs to the later row. */
import type {Column} from '../columns/column.js';
import {allNumbers} from '../columns/numbers.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import {channelColumn, type Placement} from '../data/placement.js';
import {STEP_COLUMN} from '../data/rows.js';
import {keysOf} from '../data/summary.js';
import {LINE} from '../geometry/shapes.js';
import type {Figures} from '../layers/figures.js';
import {NO_POSITION, STEPS, WORLD} from '../layers/fixed-point.js';
import {PointLayer} from '../layers/point-layer.js';
import {type Colors, colorReader} from '../scales/colors.js';
import {Selection, setRows, wordsFor} from '../selection/selection.js';
import type {Channel} from '../spec/channels.js';
import {lastOf} from '../types/same.js';
import type {Mark, Scene} from './mark.js';
import {pickPoint} from './point.js';
import {shape} from './shape.js';

const HEAD_PX = 7;
const FAINTEST = 0.06;

interface Tracks {
  /** For each row, the one before it on its track, or -1. */
  before: Int32Array;
  /** For each row, the number of its track, or -1 if it has no track, time or position. */
  trackOf: Int32Array;
  times: Float64Array;
  figures: Figures;
}

/** Each goes the short way round the world. */
function stretches(before: Int32Array, fixed: Uint32Array, isMap: boolean): Figures {
  const rowStarts = new Uint32Array(before.length + 1);
  for (let row = 0; row < before.length; row++) rowStarts[row + 1] = rowStarts[row] + Number(before[row] >= 0);
  const parts = rowStarts[before.length];
  const [xy, boxes, rows] = [new Float64Array(parts * 4), new Float64Array(parts * 4), new Uint32Array(parts)];
  const at = (row: number, axis: number): number => (fixed[row * 2 + axis] / STEPS) * WORLD;
  before.forEach((earlier, row) => {
    if (earlier < 0) return;
    const [part, x, y, fromY] = [rowStarts[row], at(row, 0), at(row, 1), at(earlier, 1)];
    const fromX = at(earlier, 0) + (isMap ? Math.round((x - at(earlier, 0)) / WORLD) * WORLD : 0);
    xy.set([fromX, fromY, x, y], part * 4);
    boxes.set([Math.min(fromX, x), Math.max(fromX, x), Math.min(fromY, y), Math.max(fromY, y)], part * 4);
    rows[part] = row;
  });
  const partStarts = new Uint32Array(parts + 1).map((_, part) => part);
  const [types, kinds] = [before.length, parts].map(length => new Uint8Array(length).fill(LINE));
  return {
    shapes: {
      length: before.length,
      types,
      kinds,
      rowStarts,
      partStarts,
      ringStarts: partStarts.map(part => part * 2),
      xy
    },
    boxes,
    rows,
    edges: parts
  };
}

/** Rows from an engine are only some of the table's, so they come with their `steps` along their tracks. */
function join(fixed: Uint32Array, isMap: boolean, time: Column, track?: Column, steps?: Column): Tracks {
  const times = allNumbers(time);
  const order = steps ? allNumbers(steps) : times;
  const trackOf = new Int32Array(times.length);
  const read = track && keysOf(track, Infinity).read;
  for (let start = 0; read && start < times.length; start += BLOCK_ROWS) trackOf.set(read(start), start);
  for (let row = 0; row < times.length; row++)
    if (Number.isNaN(times[row]) || fixed[row * 2] === NO_POSITION) trackOf[row] = -1;
  const sorted = new Uint32Array(times.length).map((_, row) => row).filter(row => trackOf[row] >= 0);
  sorted.sort((a, b) => trackOf[a] - trackOf[b] || order[a] - order[b] || a - b);
  const before = new Int32Array(times.length).fill(-1);
  for (let i = 1; i < sorted.length; i++) {
    const [earlier, row] = [sorted[i - 1], sorted[i]];
    if (trackOf[earlier] === trackOf[row] && (!steps || order[row] === order[earlier] + 1)) before[row] = earlier;
  }
  return {before, trackOf, times, figures: stretches(before, fixed, isMap)};
}

const joined = new WeakMap<Uint32Array, ReturnType<typeof lastOf<Tracks>>>();

function tracksOf({placement, rows: {exact}, layer: {values}}: Scene): Tracks {
  const {fixed, axes} = (placement as Required<Placement>).points;
  const last = joined.get(fixed) ?? lastOf<Tracks>();
  joined.set(fixed, last);
  const channels = [values.time, values.track].filter(Boolean) as Channel[];
  const steps = exact.columns.find(({name}) => name === STEP_COLUMN);
  return last(
    [steps, ...channels.flatMap(({key, columns}) => [key, ...columns.map(name => exact.column(name))])],
    () => {
      const [time, track] = channels.map(channel => channelColumn(channel, exact));
      return join(fixed, !axes, time, track, steps);
    }
  );
}

/** Each row's colour, fainter towards the start of the kept rows' time. */
function fading(colors: Colors, {times}: Tracks, rows: Uint32Array): Colors {
  let [first, last] = [Infinity, -Infinity];
  for (const row of rows) [first, last] = [Math.min(first, times[row]), Math.max(last, times[row])];
  const [colorAt, codes] = [colorReader(colors), new Uint32Array(times.length)];
  for (const row of rows) {
    const [word, age] = [colorAt(row), (last - times[row]) / (last - first) || 0];
    codes[row] = (word & 0xffffff) | (Math.round((word >>> 24) * (1 - (1 - FAINTEST) * age)) << 24);
  }
  return {...colors, codes};
}

function selectionOf(rows: Uint32Array, length: number): Selection {
  const words = new Int32Array(wordsFor(length));
  setRows(words, rows);
  return new Selection(words, length);
}

const drawn = new WeakMap<Scene, {lines: Scene; heads: Selection}>();

/** The stretches whose rows both match, as lines. If the clause tests the time, each track has a head and a fading trail. */
function partsOf(scene: Scene): {lines: Scene; heads: Selection} {
  const known = drawn.get(scene);
  if (known) return known;
  const {kept, layer} = scene;
  const tracks = tracksOf(scene);
  const {before, trackOf, times, figures} = tracks;
  const rows = kept.indices().filter(row => trackOf[row] >= 0);
  const hasWindow = !scene.crowd && layer.values.time?.columns.some(name => layer.clause.columns.includes(name));
  const latest = new Map<number, number>();
  if (hasWindow)
    for (const row of rows) if (!(times[latest.get(trackOf[row]) ?? -1] > times[row])) latest.set(trackOf[row], row);
  const both = selectionOf(
    rows.filter(row => before[row] >= 0 && kept.has(before[row])),
    kept.length
  );
  const colors = hasWindow ? fading(scene.colors, tracks, rows) : scene.colors;
  const parts = {
    lines: {...scene, placement: {figures}, kept: both, colors, crowd: undefined},
    heads: selectionOf(Uint32Array.from(latest.values()), kept.length)
  };
  drawn.set(scene, parts);
  return parts;
}

export const track: Mark = {
  // A stretch across the antimeridian reaches past the box of its points.
  box: ({bounds: {box}, placement}) =>
    box &&
    (placement?.points?.axes || box[2] - box[0] < WORLD / 2
      ? box
      : [box[0] - WORLD / 2, box[1], box[2] + WORLD / 2, box[3]]),
  cost: (scene, isSoftware) => shape.cost(partsOf(scene).lines, isSoftware),
  async draw(scene, context) {
    const {lines, heads} = partsOf(scene);
    const {codes = null, palette} = scene.colors;
    const drawing = await shape.draw(lines, context);
    const look = {
      size: HEAD_PX,
      maxSize: HEAD_PX,
      colorCodes: codes,
      palette,
      outline: {width: 1, color: context.isDark ? [0, 0, 0, 0.8] : [1, 1, 1, 0.9]}
    };
    const dots =
      heads.count > 0
        ? [
            new PointLayer({
              id: `${context.id}-heads`,
              positions: scene.placement?.points?.fixed,
              selection: heads,
              ...look
            })
          ]
        : [];
    return {
      ...drawing,
      layers: [...drawing.layers, ...dots],
      drawn: drawing.isWhole ? scene.kept.count : drawing.drawn
    };
  },
  pick(scene, probe, view) {
    const {lines, heads} = partsOf(scene);
    const fixed = scene.placement?.points?.fixed as Uint32Array;
    const asHeads = {
      ...scene,
      kept: heads,
      sizes: undefined,
      meters: undefined,
      layer: {...scene.layer, values: {size: HEAD_PX}}
    };
    return (heads.count > 0 ? pickPoint(asHeads, probe, view, fixed) : undefined) ?? shape.pick(lines, probe, view);
  },
  colors: ({colors}) => colors,
  sizes: ({sizes}) => sizes,
  sizeLegend: (scene, view) => shape.sizeLegend?.(partsOf(scene).lines, view)
};
