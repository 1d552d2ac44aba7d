// Where a table in an engine lies on the world square, and the density that the engine counts there.
import {Bounds} from '../../../src/camera/bounds.js';
import {placeOfValue} from '../../../src/camera/camera.js';
import {WHOLE_WORLD} from '../../../src/camera/world.js';
import {type Aggregate, areaOf, type Grid} from '../../../src/data/aggregate.js';
import {nonEmpty} from '../../../src/data/point-positions.js';
import type {TableExtent} from '../../../src/data/rows.js';
import {WORLD} from '../../../src/layers/fixed-point.js';
import {placeOfDegrees} from '../../../src/layers/mercator.js';
import type {Position, PositionOptions} from '../../../src/spec/positions.js';
import {ask, type EngineTable, type QueryControl} from './client.js';
import {ELSEWHERE, NOWHERE, type Placing, type RowFilter} from './questions.js';

/** Without `placing`, the table has no position. */
export type Extent = TableExtent & {placing?: Placing};

const NOT_DEGREES =
  'Most positions cannot be degrees of longitude and latitude. If they are swapped, exchange lon and lat. ' +
  'If they are projected, convert them (to EPSG:4326), or pass them as x and y for a plot.';
const NOT_NUMBERS = 'There is no map, because no row has a position that can be read as degrees.';

function optionsFor(position: Position): PositionOptions {
  if (position.kind === 'geometry') return {geometry: position.column};
  const {x, y} = position;
  if (position.kind === 'arc') return {lon: x, lat: y, lon2: position.x2, lat2: position.y2};
  return position.kind === 'map' ? {lon: x, lat: y} : {x, y};
}

async function measure(table: EngineTable, placing: Placing, filter: RowFilter, control: QueryControl) {
  const answer = await ask<number | null>(table, {...filter, kind: 'extent', placing}, control);
  const [left, bottom, right, top, widest, finite, placed, west, east] = answer.map(([value]) => value ?? Number.NaN);
  const hemispheres = [
    [left, bottom, west, top],
    [east, bottom, right, top]
  ];
  const problem = finite > placed * 2 ? NOT_DEGREES : finite === 0 ? NOT_NUMBERS : undefined;
  return {sides: [left, bottom, right, top], hemispheres, wraps: widest > 180, problem};
}

function boundsOf({sides, hemispheres}: Awaited<ReturnType<typeof measure>>, {extents}: Placing): Bounds {
  const bounds = new Bounds();
  for (const box of (extents ? [sides] : hemispheres).filter(each => !each.some(Number.isNaN))) {
    const [left, bottom, right, top] = extents
      ? box.map((value, i) => placeOfValue(extents[i % 2], value))
      : [...placeOfDegrees(box), ...placeOfDegrees(box.slice(2))].map(place => Math.min(Math.max(place, 0), WORLD));
    bounds.include(left, bottom, right, top);
  }
  return bounds;
}

export async function extentOf(table: EngineTable, position: Position, control: QueryControl): Promise<Extent> {
  const options = optionsFor(position);
  const measured = await measure(table, {position: options, wraps: true}, {}, control);
  const {sides, wraps, problem} = measured;
  if (position.kind !== 'plot') {
    const placing = {position: options, wraps};
    return {placing, bounds: boundsOf(measured, placing), exceeds180: wraps, problem};
  }
  const axes = [0, 1].map(axis => nonEmpty(Number.isNaN(sides[axis]) ? [1, 0] : [sides[axis], sides[axis + 2]]));
  return {placing: {position: options, extents: axes}, bounds: new Bounds().include(...WHOLE_WORLD), axes};
}

export async function boundsAround(
  table: EngineTable,
  placing: Placing,
  filter: RowFilter,
  control: QueryControl
): Promise<Bounds> {
  return boundsOf(await measure(table, placing, filter, control), placing);
}

export interface Density {
  aggregate: Aggregate<Grid>;
  inView: number;
  elsewhere: number;
  unplaced: number;
}

/** With `onlyInView`, the engine may skip the other rows, and they are not counted. */
export async function densityOf(
  table: EngineTable,
  asked: RowFilter & {placing: Placing; onlyInView: boolean},
  grid: Grid,
  control: QueryControl
): Promise<Density> {
  const [across, up] = grid.cells;
  const [cells, totals] = await ask(table, {...asked, kind: 'density', area: areaOf(grid), cells: grid.cells}, control);
  const counts = new Float64Array(across * up);
  const density = {aggregate: {keys: grid, counts}, inView: 0, elsewhere: 0, unplaced: 0};
  // The engine's grid has a spare cell all round, and a row that rounding put there belongs just inside.
  const inner = (place: number, size: number): number => Math.min(Math.max(place - 1, 0), size - 1);
  cells.forEach((cell, i) => {
    density[cell === ELSEWHERE ? 'elsewhere' : cell === NOWHERE ? 'unplaced' : 'inView'] += totals[i];
    if (cell >= 0)
      counts[inner(Math.floor(cell / (across + 2)), up) * across + inner(cell % (across + 2), across)] += totals[i];
  });
  return density;
}
