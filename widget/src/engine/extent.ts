// Where a table in an engine lies on the world square, and the density that the engine counts there.
import {Bounds} from '../../../src/camera/bounds.js';
import {placeOfValue} from '../../../src/camera/camera.js';
import {WHOLE_WORLD} from '../../../src/camera/world.js';
import {type Aggregate, areaOf, type Grid} from '../../../src/data/aggregate.js';
import {nonEmpty} from '../../../src/data/point-positions.js';
import type {Summaries} from '../../../src/data/provider.js';
import type {TableExtent} from '../../../src/data/rows.js';
import {format} from '../../../src/dialect/format.js';
import {WORLD} from '../../../src/layers/fixed-point.js';
import {placeOfDegrees} from '../../../src/layers/mercator.js';
import {drawnExpr, withBands} from '../../../src/scales/axis.js';
import {type Axis, mayBeRounded, type Position, type PositionOptions} from '../../../src/spec/positions.js';
import {ask, type EngineTable, type QueryControl} from './client.js';
import {ELSEWHERE, NOWHERE, type Placing, type RowFilter} from './questions.js';

/** Without `placing`, the table has no position. */
export type Extent = TableExtent & {placing?: Placing};

const NOT_DEGREES =
  'Most positions cannot be degrees of longitude and latitude. If they are swapped, exchange lon and lat. ' +
  'If they are projected, give their system as crs, convert them (to EPSG:4326), or pass them as x and y for a plot.';
const NOT_NUMBERS = 'There is no map, because no row has a position that can be read as degrees.';

function optionsFor(position: Position): PositionOptions {
  if (position.kind === 'geometry') return {geometry: position.column};
  const {x, y} = position;
  return position.kind === 'arc' ? {lon: x, lat: y, lon2: position.x2, lat2: position.y2} : {lon: x, lat: y};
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

/** The engine is given each axis as the expression of its drawn number, so to it every plot is linear. */
async function plotExtent(
  table: EngineTable,
  given: readonly Axis[],
  summaries: Summaries,
  control: QueryControl
): Promise<Extent> {
  const banded = await Promise.all(
    given.map(async axis => (axis.scale === 'band' ? withBands(axis, await summaries.categories(axis)) : axis))
  );
  const [x, y] = banded.map(axis => (mayBeRounded(axis) ? axis.name : format(drawnExpr(axis))));
  const placing = {position: {x, y}, params: {...given[0].params, ...given[1].params}};
  const {sides} = await measure(table, placing, {}, control);
  const axes = banded.map((axis, i) => ({
    extent: nonEmpty(Number.isNaN(sides[i]) ? [1, 0] : [sides[i], sides[i + 2]]),
    ...axis
  }));
  return {
    placing: {...placing, extents: axes.map(({extent}) => extent)},
    bounds: new Bounds().include(...WHOLE_WORLD),
    axes
  };
}

export async function extentOf(
  table: EngineTable,
  position: Position,
  summaries: Summaries,
  control: QueryControl
): Promise<Extent> {
  if (position.kind === 'plot') return plotExtent(table, position.axes, summaries, control);
  const options = optionsFor(position);
  const measured = await measure(table, {position: options, wraps: true}, {}, control);
  const {wraps, problem} = measured;
  const placing = {position: options, wraps};
  return {placing, bounds: boundsOf(measured, placing), exceeds180: wraps, problem};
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
