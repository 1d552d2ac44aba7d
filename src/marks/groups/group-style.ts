/** The values of a layer's measures for each group, and the colours, sizes and heights that they give. */
import type {Column} from '../../columns/column.js';
import {columnOfDoubles, columnOfValues} from '../../columns/from-values.js';
import {allNumbers} from '../../columns/numbers.js';
import {Table} from '../../columns/table.js';
import {fitToGroups, groupColormaps} from '../../data/groups/group-scales.js';
import type {Groups} from '../../data/groups/groups.js';
import type {Source} from '../../data/source.js';
import {commas} from '../../data/status-text.js';
import {shownValue} from '../../data/value-text.js';
import {computedColumn} from '../../frame/columns.js';
import {type Colors, colorsOf} from '../../scales/colors.js';
import {type Category, type Scale, scaleKey} from '../../scales/scale.js';
import {Selection, wordsFor} from '../../selection/selection.js';
import {COUNT, isMeasure, MEASURED, type Measure, type Measured, reducedType} from '../../spec/measures.js';
import type {OptionValues} from '../../spec/options.js';
import {isContinuous} from '../../spec/positions.js';
import {DOUBLE} from '../../types/type.js';
import {sizesOf} from '../encoder.js';
import type {Hit, Scene, Sizes} from '../mark.js';

export interface GroupStyle {
  groups: Groups;
  /** The groups that are drawn. */
  shown: Selection;
  /** A value for each group, of each option that is a measure. */
  columns: Partial<Record<Measured, Column>>;
  colors: Colors;
  sizes?: Sizes;
  heights?: Sizes;
}

function measured({name, expr, params, reducers}: Measure, {counts, reduced}: Groups): Column {
  const columns = [...new Map(reducers.map(each => [each.name, each])).values()].map(reducer => {
    const [values, type] = [reduced.get(reducer.name) as Float64Array, reducedType(reducer)];
    return type === DOUBLE ? columnOfDoubles(reducer.name, values) : columnOfValues(reducer.name, type, values);
  });
  return computedColumn(name, expr, new Table([columnOfDoubles(COUNT, counts), ...columns], counts.length), params);
}

function valuesAt(column: Column, rows: Uint32Array): Float64Array | (Category | null)[] {
  if (!isContinuous(column.type)) return Array.from(rows, row => column.get(row) as Category | null);
  const all = allNumbers(column);
  return new Float64Array(rows.length).map((_, i) => all[rows[i]]);
}

/** A category keeps its colour as the clause changes, so each source remembers those that it has given out. */
const categoryScales = new WeakMap<Source, Map<string, Scale | undefined>>();

function styleOf(groups: Groups, {layer: {values}, regions, rows: {source}}: Scene): GroupStyle {
  const [only, isFlow] = [regions?.kept, groups.keys.kind === 'ends'];
  const countTitle = isFlow ? 'rows' : regions ? 'rows in a region' : 'rows in a cell';
  const {counts} = groups;
  const words = new Int32Array(wordsFor(counts.length));
  for (let group = 0; group < counts.length; group++)
    if (counts[group] > 0 && only?.has(group) !== false) words[group >>> 5] |= 1 << group;
  const shown = new Selection(words, counts.length);
  const rows = shown.indices();
  const columns: GroupStyle['columns'] = {};
  for (const option of MEASURED) if (isMeasure(values[option])) columns[option] = measured(values[option], groups);
  const countColumn = columnOfDoubles(countTitle, counts);
  const colored = columns.color ?? countColumn;
  const [known, key] = [categoryScales.get(source) ?? new Map<string, Scale | undefined>(), scaleKey('color', values)];
  const scale = known.get(key) ?? fitToGroups('color', valuesAt(colored, rows), values);
  const colors = colorsOf(colored, scale, {...groupColormaps(values), only: shown});
  if (scale.type === 'ordinal' && !scale.isRamp) categoryScales.set(source, known.set(key, colors.scale));
  const scaled = (option: 'size' | 'elevation', column: Column | undefined): Sizes | undefined =>
    sizesOf(column, column && fitToGroups(option, valuesAt(column, rows), values));
  const sized = columns.size ?? (isFlow && values.size === undefined ? countColumn : undefined);
  return {
    groups,
    shown,
    columns,
    colors,
    sizes: scaled('size', sized),
    heights: scaled('elevation', columns.elevation)
  };
}

const styles = new WeakMap<Groups, {values: OptionValues; only?: Selection; style: GroupStyle}>();

/** Undefined until the groups have been counted. */
export function groupStyle(scene: Scene): GroupStyle | undefined {
  const {
    groups,
    regions,
    layer: {values}
  } = scene;
  if (!groups) return undefined;
  const [known, only] = [styles.get(groups), regions?.kept];
  if (known?.values === values && known.only === only) return known.style;
  const style = styleOf(groups, scene);
  styles.set(groups, {values, only, style});
  return style;
}

/** An aggregate's last digits are only rounding. */
function figureText(column: Column, group: number): string {
  const value = column.get(group);
  if (column.type.kind !== 'float' || value === null) return shownValue(column, group) ?? 'NULL';
  return (value as number).toLocaleString(
    'en-US',
    Math.abs(value as number) < 1e6 ? {maximumSignificantDigits: 6} : {maximumFractionDigits: 0}
  );
}

/** What hovering over a group shows. `what` it is called. */
export function groupHit(
  {groups, columns}: GroupStyle,
  group: number,
  what: string,
  first: [string, string][] = []
): Hit {
  const figures = new Map(Object.values(columns).map(column => [column.name, figureText(column, group)]));
  figures.delete('count(*)');
  return {group, lines: [...first, [`rows in this ${what}`, commas(groups.counts[group])], ...figures]};
}
