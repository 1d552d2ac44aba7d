import {Bounds} from '../camera/bounds.js';
import {WHOLE_WORLD} from '../camera/world.js';
import type {Column} from '../columns/column.js';
import {allNumbers} from '../columns/numbers.js';
import type {Table} from '../columns/table.js';
import {bulkOf} from '../data/far-rows.js';
import {boundsOf, channelColumn, positionColumns, toFlowPlacement, toPlacement} from '../data/placement.js';
import type {Summaries} from '../data/provider.js';
import type {Rows} from '../data/rows.js';
import {quantise} from '../scales/codes.js';
import {type Colors, colorsOf, oneColor} from '../scales/colors.js';
import {fitScale} from '../scales/fit.js';
import {
  type ContinuousScale,
  channelIn,
  classingOf,
  mappingOf,
  type Scale,
  type Scaled,
  type Scales,
  scaledChannel,
  scaleKey
} from '../scales/scale.js';
import type {Channel} from '../spec/channels.js';
import {aggregates} from '../spec/marks.js';
import {mayBeRounded} from '../spec/positions.js';
import type {ResolvedLayer} from '../spec/resolve.js';
import {lastOf} from '../types/same.js';
import type {Encoded, Sizes} from './mark.js';

type Placed = Pick<Encoded, 'placement' | 'bounds' | 'bulk'>;

/** Gives a channel's column, which stays the same object until what it is made from changes. */
function columnCache(): (channel: Channel | undefined, table: Table) => Column | undefined {
  const last = lastOf<Column>();
  return (channel, table) =>
    channel &&
    last([channel.name, channel.key, ...channel.columns.map(name => table.column(name))], () =>
      channelColumn(channel, table)
    );
}

/** One option's column and scale. Each stays the same object until what it is made from changes. */
class ChannelEncoder {
  readonly #column = columnCache();
  readonly #fitted = lastOf<Scale>();
  readonly #scale = lastOf<Scale>();

  constructor(
    private readonly option: Scaled,
    private readonly fixed: Scales
  ) {}

  async encode({values}: ResolvedLayer, rows: Rows, summaries: Summaries): Promise<[Column?, Scale?]> {
    const {option} = this;
    // With no rows to draw, an engine is spared the query.
    const column =
      rows.areWithheld || aggregates(values) ? undefined : this.#column(channelIn(values, option), rows.exact);
    const channel = scaledChannel(values, option);
    if (!column || !channel) return [column];
    const key = scaleKey(option, values);
    if (this.fixed[key]) return [column, this.fixed[key]];
    const basis = await summaries.basis(channel, column, classingOf(option, values));
    const scale = this.#fitted([basis, key], () => fitScale(option, basis, channel.type, values));
    return [column, this.#scale([JSON.stringify(scale)], () => scale)];
  }
}

export function sizesOf(column?: Column, given?: Scale): Sizes | undefined {
  const scale = given as ContinuousScale | undefined;
  return column && scale && {codes: quantise(column, mappingOf(scale), 255, 0), scale, column};
}

/** NULL and NaN become 0. */
function metersIn(column: Column): Float32Array {
  return new Float32Array(allNumbers(column)).map(value => (value > 0 && value < Infinity ? value : 0));
}

/** Turns one layer's columns into positions, colours and sizes, each only when what it reads has changed. */
export class Encoder {
  readonly #placed = lastOf<Placed>();
  readonly #color: ChannelEncoder;
  readonly #size: ChannelEncoder;
  readonly #elevation: ChannelEncoder;
  readonly #heights = lastOf<Sizes | undefined>();
  readonly #labels = columnCache();
  readonly #colors = lastOf<Colors>();
  readonly #sizes = lastOf<Sizes | undefined>();
  readonly #meters = lastOf<Float32Array | undefined>();

  /** A scale in `fixed` is used as it is, and not fitted to the data. */
  constructor(
    private readonly defaultColor: () => string,
    readonly fixed: Scales
  ) {
    this.#color = new ChannelEncoder('color', fixed);
    this.#size = new ChannelEncoder('size', fixed);
    this.#elevation = new ChannelEncoder('elevation', fixed);
  }

  place({position, values: {mark}}: ResolvedLayer, rows: Rows): Placed {
    if (!position) return {bounds: new Bounds()};
    const {only} = rows.source;
    const isPlot = position.kind === 'plot';
    const inputs = isPlot
      ? position.axes.flatMap(axis => [
          axis.name,
          axis.key,
          axis.scale,
          ...axis.columns.map(name => rows[mayBeRounded(axis) ? 'drawn' : 'exact'].column(name))
        ])
      : positionColumns(position, rows);
    return this.#placed([position.kind, mark === 'flow', rows.whole, only, ...inputs], () => {
      const columns = positionColumns(position, rows);
      const flows = mark === 'flow' && !rows.areWithheld ? toFlowPlacement(columns, rows) : undefined;
      const placement = flows ?? toPlacement(position, columns, rows);
      // A plot's axes are those of all its rows, so those rows span the world square.
      const bounds = isPlot && !only ? new Bounds().include(...WHOLE_WORLD) : boundsOf(placement, only);
      if (flows?.ends) bounds.add(boundsOf({points: flows.ends}, only));
      return {placement, bounds, bulk: isPlot || rows.whole ? undefined : bulkOf(placement, bounds, only)};
    });
  }

  async style(layer: ResolvedLayer, rows: Rows, summaries: Summaries): Promise<Omit<Encoded, keyof Placed>> {
    const [[color, colorScale], [size, sizeScale], [height, heightScale]] = await Promise.all(
      [this.#color, this.#size, this.#elevation].map(channel => channel.encode(layer, rows, summaries))
    );
    const {values} = layer;
    const {only} = rows.source;
    const {numRows} = rows.exact;
    const plain = [values.color, values.fill].find(each => typeof each === 'string') ?? this.defaultColor();
    const meters = values.units === 'meters' && (size ?? values.size);
    return {
      colors: this.#colors([color, colorScale, plain, only, values.cmap?.colors.join()], () =>
        color && colorScale ? colorsOf(color, colorScale, {cmap: values.cmap, only}) : oneColor(plain)
      ),
      sizes: this.#sizes([size, sizeScale], () => sizesOf(size, sizeScale)),
      heights: this.#heights([height, heightScale], () => sizesOf(height, heightScale)),
      meters: this.#meters([meters, numRows], () =>
        typeof meters === 'number'
          ? new Float32Array(numRows).fill(meters)
          : meters && size
            ? metersIn(size)
            : undefined
      ),
      labels: rows.areWithheld ? undefined : this.#labels(values.label, rows.exact)
    };
  }
}
