import {scaleSqrt} from 'd3-scale';
import type {Column} from '../columns/column.js';
import type {Table} from '../columns/table.js';
import type {Loaded, Source} from '../data/source.js';
import {computedColumn} from '../frame/columns.js';
import type {Params} from '../predicate/expr.js';
import {type Colors, colorsOf, oneColor} from '../scales/colors.js';
import {domainOf, quantise, sampleOf} from '../scales/continuous.js';
import type {Selection} from '../selection/selection.js';
import type {Channel} from '../spec/channels.js';
import type {Settings, Slice} from '../spec/options.js';
import {columnsOf} from '../spec/positions.js';
import {lastOf} from '../types/same.js';
import {type Marks, toMarks} from './placement.js';

/** All that a picture shows. */
export interface Scene {
  source: Source;
  settings: Settings;
  rows: number;
  /** It has every row of the source. */
  complete: boolean;
  /** Before the slice. */
  selection: Selection;
  slice?: Slice;
  /** After it. */
  kept: Selection;
  /** Nothing if the table has no position. */
  marks?: Marks;
  /** How `marks.points` are drawn. */
  mark: 'point' | 'density';
  colors: Colors;
  sizeCodes?: Uint8Array;
}

/** All that decides what a scene looks like. */
export function inputsOf({marks, mark, selection, slice, colors, sizeCodes, settings, source}: Scene): unknown[] {
  return [
    marks,
    mark,
    selection,
    `${slice}`,
    colors,
    sizeCodes,
    settings.options.size,
    settings.options.basemap,
    source.numRows,
    source.part
  ];
}

/** The engine has yet to give its density. */
export const isBlank = ({source: {part}}: Scene): boolean => Boolean(part?.isOverview && !part.density);

/** Past this many rows, points mostly cover each other, and take long to draw. */
const MAX_POINT_ROWS = 2_000_000;

/** How the source's points are drawn, if it has any. */
export function markFor({part, only, numRows}: Source, {options}: Settings): Scene['mark'] {
  if (part?.isOverview) return 'density';
  const crowded = (only?.count ?? numRows) > MAX_POINT_ROWS && (options.color ?? options.size) == null;
  return options.mark ?? (crowded ? 'density' : 'point');
}

/** A channel's column. An expression is computed again only when what it reads has changed. */
function channelColumn(): (channel: Channel | undefined, table: Table, params: Params) => Column | undefined {
  const computed = lastOf<Column>();
  return (channel, table, params) => {
    if (!channel || channel.isColumn) return channel && table.column(channel.name);
    const reads = [...channel.columns.map(name => table.column(name)), ...channel.params.map(name => params[name])];
    return computed([channel.name, ...reads], () => computedColumn(channel.name, channel.expr, table, params));
  };
}

/** Area goes with the value. */
function sizesOf(column: Column): Uint8Array {
  const [least, greatest] = domainOf(sampleOf(column), 0.001);
  const fromLeast = scaleSqrt([0, greatest - least], [0, 1]).clamp(true);
  const scale = Object.assign((value: number) => fromLeast(value - least), {
    invert: (place: number) => least + fromLeast.invert(place)
  });
  return quantise(column, scale, 255, 0);
}

/** Turns columns into positions, colours and sizes, each only when its columns have changed. */
export class Encoder {
  readonly #marks = lastOf<Marks>();
  readonly #colorColumn = channelColumn();
  readonly #sizeColumn = channelColumn();
  readonly #colors = lastOf<Colors>();
  readonly #sizes = lastOf<Uint8Array | undefined>();

  constructor(private readonly defaultColor?: string) {}

  encode(
    source: Source,
    settings: Settings,
    {exact, drawn}: Loaded
  ): Pick<Scene, 'marks' | 'mark' | 'colors' | 'sizeCodes'> {
    const {position, options} = settings;
    const columns = position ? columnsOf(position).map(name => drawn.column(name)) : [];
    const color = this.#colorColumn(settings.color, exact, options.params ?? {});
    const size = this.#sizeColumn(settings.size, exact, options.params ?? {});
    const marks = position && this.#marks([position.kind, ...columns], () => toMarks(position, columns, source));
    return {
      marks,
      mark: marks?.points ? markFor(source, settings) : 'point',
      colors: this.#colors([color ?? options.color, source.only], () =>
        color ? colorsOf(color, source.only) : oneColor(options.color ?? this.defaultColor)
      ),
      sizeCodes: this.#sizes([size], () => size && sizesOf(size))
    };
  }
}
