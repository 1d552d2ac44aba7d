/** The exact number of matching rows in each cell of a grid, on a logarithmic ramp. */
import {type Aggregate, areaOf, type Grid} from '../data/aggregate.js';
import {cellAt, gridFor} from '../data/cells.js';
import {commas} from '../data/status-text.js';
import {CellLayer} from '../layers/cell-layer.js';
import {densityColors, densityLegend} from '../scales/colors.js';
import type {Legend} from '../scales/legend.js';
import type {Mark} from './mark.js';

interface Painted {
  /** An RGBA word for each cell. */
  colors: Uint32Array;
  legend: Legend;
}

const painted = new WeakMap<Aggregate<Grid>, Painted>();

function paint(aggregate: Aggregate<Grid>): Painted {
  const known = painted.get(aggregate);
  if (known) return known;
  const {counts} = aggregate;
  let most = 0;
  for (let cell = 0; cell < counts.length; cell++) if (counts[cell] > most) most = counts[cell];
  const colorOf = densityColors(most);
  const colors = new Uint32Array(counts.length);
  for (let cell = 0; cell < counts.length; cell++) if (counts[cell] > 0) colors[cell] = colorOf(counts[cell]);
  const made = {colors, legend: densityLegend(most)};
  painted.set(aggregate, made);
  return made;
}

export const density: Mark = {
  aggregate: gridFor,
  box: ({aggregate}) => aggregate && areaOf(aggregate.keys),
  cost: () => 0,
  draw({aggregate, kept}, id) {
    const props = aggregate && {
      box: areaOf(aggregate.keys),
      cells: aggregate.keys.cells,
      colors: paint(aggregate).colors
    };
    return {
      layers: props ? [new CellLayer({id: `${id}-cells`, ...props})] : [],
      drawn: kept.count,
      cost: 0,
      isWhole: true
    };
  },
  pick({aggregate}, {place}) {
    const count = aggregate?.counts[cellAt(aggregate.keys, place) ?? -1];
    return count ? {lines: [['rows in this cell', commas(count)]]} : undefined;
  },
  legend: ({aggregate}) => aggregate && paint(aggregate).legend
};
