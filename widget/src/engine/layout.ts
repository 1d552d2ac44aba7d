// Where a table in an engine lies on the world square, and the density that the engine counts there.
import type {Density, Grid} from '../../../src/data/cells.js';
import type {Part} from '../../../src/data/provider.js';
import type {Box} from '../../../src/geometry/measures.js';
import {WORLD} from '../../../src/layers/fixed-point.js';
import {placeOfDegrees} from '../../../src/layers/mercator.js';
import {nonEmpty} from '../../../src/marks/points.js';
import type {Position, PositionOptions} from '../../../src/spec/positions.js';
import {type Asking, aggregate, type EngineTable} from './client.js';
import {type Clause, ELSEWHERE, NOWHERE, type Placing} from './questions.js';

export type Layout = Pick<Part, 'box' | 'extents' | 'wraps' | 'problem'> & {placing?: Placing};

const NOT_DEGREES =
  'Most positions cannot be degrees of longitude and latitude. If they are swapped, exchange lon and lat. ' +
  'If they are projected, convert them (to EPSG:4326), or pass them as x and y for a plot.';

function optionsFor(position: Position): PositionOptions {
  if (position.kind === 'geometry') return {geometry: position.column};
  const {x, y} = position;
  if (position.kind === 'arc') return {lon: x, lat: y, lon2: position.x2, lat2: position.y2};
  return position.kind === 'map' ? {lon: x, lat: y} : {x, y};
}

async function measure(table: EngineTable, placing: Placing, clause: Clause, how: Asking) {
  const answer = await aggregate<number | null>(table, {...clause, kind: 'extent', placing}, how);
  const [left, bottom, right, top, widest, finite, placed] = answer.map(([value]) => value ?? Number.NaN);
  return {sides: [left, bottom, right, top], wraps: widest > 180, isOffMap: finite > placed * 2};
}

function onWorld(sides: readonly number[], {extents}: Placing): Box | undefined {
  if (sides.some(Number.isNaN)) return undefined;
  if (extents)
    return sides.map((at, i) => ((at - extents[i % 2][0]) / (extents[i % 2][1] - extents[i % 2][0])) * WORLD) as Box;
  const corners = [...placeOfDegrees(sides), ...placeOfDegrees(sides.slice(2))];
  return corners.map(place => Math.min(Math.max(place, 0), WORLD)) as Box;
}

export async function layoutOf(table: EngineTable, position: Position, how: Asking): Promise<Layout> {
  const options = optionsFor(position);
  const {sides, wraps, isOffMap} = await measure(table, {position: options, wraps: true}, {}, how);
  if (position.kind !== 'plot') {
    const placing = {position: options, wraps};
    return {placing, wraps, box: onWorld(sides, placing), problem: isOffMap ? NOT_DEGREES : undefined};
  }
  const extents = [0, 1].map(axis => nonEmpty(Number.isNaN(sides[axis]) ? [1, 0] : [sides[axis], sides[axis + 2]]));
  return {placing: {position: options, extents}, extents};
}

export async function boxAround(table: EngineTable, placing: Placing, clause: Clause, how: Asking) {
  return onWorld((await measure(table, placing, clause, how)).sides, placing);
}

/** With a `margin`, in the grid's own widths, on every side. */
export function areaOf({side, first, cells}: Grid, margin = 0): Box {
  return [-margin, 1 + margin].flatMap(end =>
    side.map((length, axis) => (first[axis] + cells[axis] * end) * length)
  ) as Box;
}

export const contains = (outer: Box, inner: Box): boolean =>
  outer.every((side, i) => (i < 2 ? side <= inner[i] : side >= inner[i]));

export interface Counted {
  density: Density;
  inView: number;
  elsewhere: number;
  unplaced: number;
}

/** With `onlyInView`, the engine may skip the other rows, and they are not counted. */
export async function densityOf(
  table: EngineTable,
  asked: Clause & {placing: Placing; onlyInView: boolean},
  grid: Grid,
  how: Asking
): Promise<Counted> {
  const [across, up] = grid.cells;
  const [cells, totals] = await aggregate(
    table,
    {...asked, kind: 'density', area: areaOf(grid), cells: grid.cells},
    how
  );
  const density = {...grid, counts: new Uint32Array(across * up), most: 0};
  const counted = {density, inView: 0, elsewhere: 0, unplaced: 0};
  const inner = (place: number, size: number): number => Math.min(Math.max(place - 1, 0), size - 1);
  cells.forEach((cell, i) => {
    counted[cell === ELSEWHERE ? 'elsewhere' : cell === NOWHERE ? 'unplaced' : 'inView'] += totals[i];
    if (cell < 0) return;
    const at = inner(Math.floor(cell / (across + 2)), up) * across + inner(cell % (across + 2), across);
    density.counts[at] = Math.min(density.counts[at] + totals[i], 2 ** 32 - 1);
    density.most = Math.max(density.most, density.counts[at]);
  });
  return counted;
}
