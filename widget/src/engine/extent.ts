// Where a table in an engine lies on the world square.
import {Bounds} from '../../../src/camera/bounds.js';
import {placeOfValue} from '../../../src/camera/camera.js';
import {WHOLE_WORLD} from '../../../src/camera/world.js';
import type {TableExtent} from '../../../src/data/rows.js';
import {format} from '../../../src/dialect/format.js';
import {WORLD} from '../../../src/layers/fixed-point.js';
import {placeOfDegrees} from '../../../src/layers/mercator.js';
import {drawnExpr, nonEmpty, withBands} from '../../../src/scales/axis.js';
import {type Axis, mayBeRounded, type Position, type PositionOptions} from '../../../src/spec/positions.js';
import type {Placing, RowFilter} from './questions.js';
import {askCategories, type Inquiry} from './sampling.js';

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

interface Measured {
  sides: number[];
  hemispheres: number[][];
  wraps: boolean;
  problem?: string;
}

function* measure(placing: Placing, filter: RowFilter): Inquiry<Measured> {
  const answer = (yield {...filter, kind: 'extent', placing}) as (number | null)[][];
  const [left, bottom, right, top, widest, finite, placed, west, east] = answer.map(([value]) => value ?? Number.NaN);
  const hemispheres = [
    [left, bottom, west, top],
    [east, bottom, right, top]
  ];
  const problem = finite > placed * 2 ? NOT_DEGREES : finite === 0 ? NOT_NUMBERS : undefined;
  return {sides: [left, bottom, right, top], hemispheres, wraps: widest > 180, problem};
}

function boundsOf({sides, hemispheres}: Measured, {extents}: Placing): Bounds {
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
function* plotExtent(given: readonly Axis[], rows: number): Inquiry<Extent> {
  const banded: Axis[] = [];
  for (const axis of given)
    banded.push(axis.scale === 'band' ? withBands(axis, yield* askCategories(axis, rows)) : axis);
  const [x, y] = banded.map(axis => (mayBeRounded(axis) ? axis.name : format(drawnExpr(axis))));
  const placing = {position: {x, y}, params: {...given[0].params, ...given[1].params}};
  const {sides} = yield* measure(placing, {});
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

/** Of a table of so many `rows`. */
export function* askExtent(position: Position, rows: number): Inquiry<Extent> {
  if (position.kind === 'plot') return yield* plotExtent(position.axes, rows);
  const options = optionsFor(position);
  const measured = yield* measure({position: options, wraps: true}, {});
  const {wraps, problem} = measured;
  const placing = {position: options, wraps};
  return {placing, bounds: boundsOf(measured, placing), exceeds180: wraps, problem};
}

export function* askBounds(placing: Placing, filter: RowFilter): Inquiry<Bounds> {
  return boundsOf(yield* measure(placing, filter), placing);
}
