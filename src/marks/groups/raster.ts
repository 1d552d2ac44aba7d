/** Square cells as one texture, which is many times cheaper to draw than a polygon for each. */
import type {Layer} from '@deck.gl/core';
import {extent} from 'd3-array';
import {areaOf, type Grid} from '../../data/aggregate.js';
import type {Groups, KeyColumns} from '../../data/groups/groups.js';
import {CellLayer} from '../../layers/cell-layer.js';
import {colorReader} from '../../scales/colors.js';
import type {GroupStyle} from './group-style.js';

/** Every WebGL2 device takes a texture with this many texels on a side. */
const MAX_SIDE = 2048;

export interface Raster {
  grid: Grid;
  /** For each cell of the grid, its group plus 1. */
  groupAt: Uint32Array;
}

const rasters = new WeakMap<KeyColumns, Raster | undefined>();

function toRaster(side: number[], ids: readonly number[][]): Raster | undefined {
  const extents = ids.map(axis => extent(axis) as number[]);
  const [first, cells] = [extents.map(([least]) => least), extents.map(([least, greatest]) => greatest - least + 1)];
  if (!cells.every(count => count <= MAX_SIDE)) return undefined;
  const groupAt = new Uint32Array(cells[0] * cells[1]);
  for (let group = 0; group < ids[0].length; group++)
    groupAt[(ids[1][group] - first[1]) * cells[0] + ids[0][group] - first[0]] = group + 1;
  return {grid: {kind: 'cells', side, first, cells, repeats: false}, groupAt};
}

/** Undefined unless the groups are squares that lie close enough together. */
export function rasterOf({keys, ids}: Groups): Raster | undefined {
  if (keys.kind === 'squares' && !rasters.has(ids)) rasters.set(ids, toRaster(keys.side, ids as number[][]));
  return rasters.get(ids);
}

const painted = new WeakMap<GroupStyle, Uint32Array>();

export function drawRaster({grid, groupAt}: Raster, style: GroupStyle, opacity: number, id: string): Layer {
  const [colorAt, {counts}] = [colorReader(style.colors), style.groups];
  const colors =
    painted.get(style) ?? groupAt.map(group => (group > 0 && counts[group - 1] > 0 ? colorAt(group - 1) : 0));
  painted.set(style, colors);
  return new CellLayer({id: `${id}-texture`, box: areaOf(grid), cells: grid.cells, colors, opacity});
}

export function pickRaster(
  {grid: {side, first, cells}, groupAt}: Raster,
  {shown}: GroupStyle,
  place: readonly number[]
): number | undefined {
  const [x, y] = place.map((at, axis) => Math.floor(at / side[axis] - first[axis]));
  const group = x >= 0 && x < cells[0] ? groupAt[y * cells[0] + x] : 0;
  return group && shown.has(group - 1) ? group - 1 : undefined;
}
