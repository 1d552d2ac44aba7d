/** A scale for groups. Their values change with the clause, so it is fitted to the groups that have rows now. */
import {rgb} from 'd3-color';
import {orderStatistics} from '../../scales/classes.js';
import {fitScale} from '../../scales/fit.js';
import {CELL_RAMP} from '../../scales/palette.js';
import {type Category, SAMPLE_ROWS, toSample} from '../../scales/sample.js';
import {classingOf, type Scale, type Scaled} from '../../scales/scale.js';
import type {Colormap} from '../../spec/colormaps.js';
import {isMeasure} from '../../spec/measures.js';
import type {OptionValues} from '../../spec/options.js';
import {DOUBLE} from '../../types/type.js';

/** Counts in one colour go from nearly clear to nearly solid, so that a layer beneath shows through. */
export function groupColormaps({color, cmap}: OptionValues): {cmap?: Colormap; fallback?: Colormap} {
  if (typeof color !== 'string') return {cmap, fallback: color ? undefined : CELL_RAMP};
  return {cmap: {kind: 'sequential', colors: [0.12, 0.8].map(opacity => rgb(color).copy({opacity}).formatRgb())}};
}

/** `found` has a value for each group with rows: of the option's measure, or else its count. */
export function fitToGroups(
  option: Scaled,
  found: Float64Array | readonly (Category | null)[],
  values: OptionValues
): Scale {
  const measure = values[option];
  const type = isMeasure(measure) ? measure.type : DOUBLE;
  if (!(found instanceof Float64Array)) return fitScale(option, toSample(found, type), type, values);
  const finite = found.filter(Number.isFinite);
  const classing = classingOf(option, values);
  if (classing) return fitScale(option, orderStatistics(finite, classing), type, values);
  if (isMeasure(measure)) {
    const step = Math.ceil(finite.length / SAMPLE_ROWS);
    return fitScale(option, finite.filter((_, i) => i % step === 0).sort(), type, values);
  }
  // By the logarithm, so that one row and a million can both be seen.
  const most = finite.reduce((a, b) => Math.max(a, b), 2);
  return fitScale(option, Float64Array.of(1, most), type, {scheme: 'log', ...values});
}
