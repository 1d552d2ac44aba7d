/** The exact number of matching rows in each cell of a grid, on a logarithmic ramp. */

import {columnOfDoubles} from '../columns/from-numbers.js';
import {type Aggregate, areaOf, type Grid} from '../data/aggregate.js';
import {cellAt, gridFor} from '../data/cells.js';
import {commas} from '../data/status-text.js';
import {CellLayer} from '../layers/cell-layer.js';
import {orderStatistics} from '../scales/classes.js';
import {type Colors, colorReader, colorsOf} from '../scales/colors.js';
import {fitScale} from '../scales/fit.js';
import {CELL_RAMP} from '../scales/palette.js';
import {classingOf} from '../scales/scale.js';
import type {OptionValues} from '../spec/options.js';
import {DOUBLE} from '../types/type.js';
import type {Mark} from './mark.js';

interface Painted {
  values: OptionValues;
  /** An RGBA word for each cell. */
  words: Uint32Array;
  colors: Colors;
}

const painted = new WeakMap<Aggregate<Grid>, Painted>();

function paint(aggregate: Aggregate<Grid>, values: OptionValues): Painted {
  const known = painted.get(aggregate);
  if (known?.values === values) return known;
  const {counts} = aggregate;
  const filled = Float64Array.from(counts).filter(Boolean);
  const classing = classingOf('color', values);
  const most = filled.reduce((a, b) => Math.max(a, b), 2);
  const basis = classing ? orderStatistics(filled.slice(), classing) : Float64Array.of(1, most);
  const scale = fitScale('color', basis, DOUBLE, classing ? values : {scheme: 'log', ...values});
  const colors = colorsOf(columnOfDoubles('rows in a cell', filled), scale, {cmap: values.cmap, fallback: CELL_RAMP});
  const colorAt = colorReader(colors);
  let next = 0;
  const made = {values, colors, words: Uint32Array.from(counts, count => count && colorAt(next++))};
  painted.set(aggregate, made);
  return made;
}

export const density: Mark = {
  aggregate: gridFor,
  box: ({aggregate}) => aggregate && areaOf(aggregate.keys),
  cost: () => 0,
  draw({aggregate, kept, layer: {values}}, {id}) {
    const props = aggregate && {
      box: areaOf(aggregate.keys),
      cells: aggregate.keys.cells,
      opacity: values.opacity ?? 1,
      colors: paint(aggregate, values).words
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
  colors: ({aggregate, layer}) => aggregate && paint(aggregate, layer.values).colors
};
