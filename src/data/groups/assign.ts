/** Finds the group of every row of a table in the page. That is done once, and each clause then only counts. */
import {piecesOf} from '../../camera/world.js';
import type {Column} from '../../columns/column.js';
import {readNumbers} from '../../columns/numbers.js';
import {BLOCK_ROWS} from '../../columns/storage.js';
import type {Work} from '../../cpu/work.js';
import {cellFinder} from '../../geometry/h3.js';
import type {Shapes} from '../../geometry/shapes.js';
import {NO_POSITION, STEPS, WORLD} from '../../layers/fixed-point.js';
import {WhereError} from '../../predicate/diagnostics.js';
import type {Category} from '../../scales/sample.js';
import type {Points} from '../point-positions.js';
import {keysOf} from '../summary.js';
import {type KeyColumns, regionIds, type Tallies} from './groups.js';
import {cellAt, type GroupKeys, type Lattice, MAX_GROUPS, TOO_MANY} from './keys.js';
import {PairIndex} from './pair-index.js';
import {RegionIndex} from './region-index.js';

export interface Assignment extends Pick<Tallies, 'labels' | 'groupsOf'> {
  ids: KeyColumns;
  /** For each row, its tally, or `size` if it is in no group. */
  tallyOf: Int32Array;
  size: number;
}

interface Finder {
  /** -1 for no group. `blocks` are the degrees of the rows from the start of this row's block. */
  find(row: number, blocks: readonly Float64Array[], at: number): number;
  result(): Pick<Assignment, 'ids' | 'size' | 'groupsOf'>;
}

const EDGE_LATITUDE = 85.051128;

const wrapped = (lon: number): number => (lon > 180 ? lon - 360 : lon < -180 ? lon + 360 : lon);

/** A map's rows are placed anew from their degrees, since fixed point would put some on the wrong side of an edge. */
function latticeFinder(lattice: Lattice, {fixed, axes}: Points): Finder {
  const [pairs, cell] = [new PairIndex(), new Float64Array(2)];
  const [sideX, sideY] = lattice.side;
  const pieces = lattice.area && (axes ? [lattice.area] : piecesOf(lattice.area));
  const [near, far] = [0, 1].map(i => pieces?.[i]?.map(side => (side / WORLD) * STEPS));
  return {
    find(row, [lons, lats], at) {
      const stepX = fixed[row * 2];
      const stepY = fixed[row * 2 + 1];
      if (
        near &&
        !(stepY >= near[1] && stepY <= near[3] && ((stepX >= near[0] && stepX <= near[2]) || (far && stepX <= far[2])))
      )
        return -1;
      if (axes) cellAt(lattice, (stepX / STEPS) * (WORLD / sideX), (stepY / STEPS) * (WORLD / sideY), cell);
      else {
        const lat = Math.max(-EDGE_LATITUDE, Math.min(EDGE_LATITUDE, lats[at]));
        const north = Math.log(Math.tan(lat * (Math.PI / 360) + Math.PI / 4));
        cellAt(
          lattice,
          (wrapped(lons[at]) + 180) * (WORLD / 360 / sideX),
          (north + Math.PI) * (WORLD / (2 * Math.PI) / sideY),
          cell
        );
      }
      return pairs.indexOf(cell[0], cell[1]);
    },
    result: () => ({ids: [pairs.firsts, pairs.seconds], size: pairs.firsts.length})
  };
}

function h3Finder(resolution: number): Finder {
  const [cellOf, numbers] = [cellFinder(resolution), new Map<string, number>()];
  return {
    find(_, [lons, lats], at) {
      const cell = cellOf(lats[at], lons[at]) as string;
      return numbers.get(cell) ?? numbers.set(cell, numbers.size).size - 1;
    },
    result: () => ({ids: [[...numbers.keys()]], size: numbers.size})
  };
}

function endsFinder(): Finder {
  const [places, pairs] = [new PairIndex(), new PairIndex()];
  const degreesOf = (ends: number[]): number[][] =>
    [places.firsts, places.seconds].map(axis => ends.map(end => axis[end]));
  return {
    find: (_, [lons, lats, lons2, lats2], at) =>
      Math.abs(lons2[at]) <= 360 && Math.abs(lats2[at]) <= 90
        ? pairs.indexOf(places.indexOf(lons[at], lats[at]), places.indexOf(lons2[at], lats2[at]))
        : -1,
    result: () => ({
      ids: [...degreesOf(pairs.firsts), ...degreesOf(pairs.seconds)],
      size: pairs.firsts.length
    })
  };
}

function regionFinder(regions: Shapes): Finder {
  const index = new RegionIndex(regions);
  return {
    find(_, [lons, lats], at) {
      const found = index.find(lons[at], lats[at]);
      return found < 0 && Math.abs(lons[at]) > 180 ? index.find(wrapped(lons[at]), lats[at]) : found;
    },
    result: () => ({ids: regionIds(index.sets), size: index.sets.length, groupsOf: tally => index.sets[tally]})
  };
}

function finderFor(keys: GroupKeys, points: Points, regions?: Shapes): Finder {
  if (keys.kind === 'h3') return h3Finder(keys.resolution);
  if (keys.kind === 'regions') return regionFinder(regions as Shapes);
  return keys.kind === 'ends' ? endsFinder() : latticeFinder(keys, points);
}

export function* assign(keys: GroupKeys, points: Points, regions?: Shapes): Work<Assignment> {
  const {fixed, columns, axes} = points;
  const {find, result} = finderFor(keys, points, regions);
  const tallyOf = new Int32Array(fixed.length / 2).fill(-1);
  for (let start = 0; start < tallyOf.length; start += BLOCK_ROWS) {
    const blocks = axes ? [] : columns.map(column => readNumbers(column, start));
    for (let row = start, end = Math.min(start + BLOCK_ROWS, tallyOf.length); row < end; row++) {
      if (fixed[row * 2] === NO_POSITION) continue;
      tallyOf[row] = find(row, blocks, row - start);
      if (tallyOf[row] >= MAX_GROUPS) throw new WhereError('limit', TOO_MANY);
    }
    yield;
  }
  const found = result();
  for (let row = 0; row < tallyOf.length; row++) if (tallyOf[row] < 0) tallyOf[row] = found.size;
  return {...found, tallyOf};
}

/** The same groups, with a tally for each of a column's categories in each. */
export function* byCategory(coarse: Assignment, column: Column): Work<Assignment> {
  const [{read, values}, pairs] = [keysOf(column, Infinity), new PairIndex()];
  const tallyOf = new Int32Array(column.length);
  for (let start = 0; start < column.length; start += BLOCK_ROWS) {
    const keys = read(start);
    for (let i = 0; i < keys.length; i++) tallyOf[start + i] = pairs.indexOf(coarse.tallyOf[start + i], keys[i]);
    yield;
  }
  return {
    ids: coarse.ids,
    tallyOf,
    size: pairs.firsts.length,
    labels: pairs.seconds.map((key): Category | null => values[key] ?? null),
    groupsOf: tally =>
      pairs.firsts[tally] < coarse.size ? (coarse.groupsOf?.(pairs.firsts[tally]) ?? [pairs.firsts[tally]]) : []
  };
}
