import {Bounds} from '../camera/bounds.js';
import {WHOLE_WORLD} from '../camera/world.js';
import type {Column} from '../columns/column.js';
import {readNumbers} from '../columns/numbers.js';
import {BLOCK_ROWS} from '../columns/storage.js';
import type {Table} from '../columns/table.js';
import {bulkOf} from '../data/far-rows.js';
import {boundsOf, channelColumn, positionColumns, toPlacement} from '../data/placement.js';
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
import {columnsOf, mayBeRounded} from '../spec/positions.js';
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
    const column = rows.areWithheld ? undefined : this.#column(channelIn(values, option), rows.exact);
    const channel = scaledChannel(values, option);
    if (!column || !channel) return [column];
    const key = scaleKey(option, values);
    if (this.fixed[key]) return [column, this.fixed[key]];
    const basis = await summaries.basis(channel, column, classingOf(option, values));
    const scale = this.#fitted([basis, key], () => fitScale(option, basis, channel.type, values));
    return [column, this.#scale([JSON.stringify(scale)], () => scale)];
  }
}

/** NULL and NaN become 0. */
function metersIn(column: Column): Float32Array {
  const meters = new Float32Array(column.length);
  for (let start = 0; start < column.length; start += BLOCK_ROWS) meters.set(readNumbers(column, start), start);
  return meters.map(value => (value > 0 && value < Infinity ? value : 0));
}

/** Turns one layer's columns into positions, colours and sizes, each only when what it reads has changed. */
export class Encoder {
  readonly #placed = lastOf<Placed>();
  readonly #color: ChannelEncoder;
  readonly #size: ChannelEncoder;
  readonly #labels = columnCache();
  readonly #colors = lastOf<Colors>();
  readonly #sizes = lastOf<Sizes | undefined>();
  readonly #meters = lastOf<Float32Array | undefined>();

  /** A scale in `fixed` is used as it is, and not fitted to the data. */
  constructor(
    private readonly defaultColor: string,
    readonly fixed: Scales
  ) {
    this.#color = new ChannelEncoder('color', fixed);
    this.#size = new ChannelEncoder('size', fixed);
  }

  place({position}: ResolvedLayer, rows: Rows): Placed {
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
      : columnsOf(position).map(name => rows.drawn.column(name));
    return this.#placed([position.kind, rows.whole, only, ...inputs], () => {
      const placement = toPlacement(position, positionColumns(position, rows), rows);
      // A plot's axes are those of all its rows, so those rows span the world square.
      const bounds = isPlot && !only ? new Bounds().include(...WHOLE_WORLD) : boundsOf(placement, only);
      return {placement, bounds, bulk: isPlot || rows.whole ? undefined : bulkOf(placement, bounds, only)};
    });
  }

  async style(layer: ResolvedLayer, rows: Rows, summaries: Summaries): Promise<Omit<Encoded, keyof Placed>> {
    const [[color, colorScale], [size, sizeScale]] = await Promise.all(
      [this.#color, this.#size].map(channel => channel.encode(layer, rows, summaries))
    );
    const {values} = layer;
    const {only} = rows.source;
    const {numRows} = rows.exact;
    const plain = [values.color, values.fill].find(each => typeof each === 'string') ?? this.defaultColor;
    const meters = values.units === 'meters' && (size ?? values.size);
    return {
      colors: this.#colors([color, colorScale, plain, only, values.cmap?.colors.join()], () =>
        color && colorScale ? colorsOf(color, colorScale, {cmap: values.cmap, only}) : oneColor(plain)
      ),
      sizes: this.#sizes([size, sizeScale], () => {
        const scale = sizeScale as ContinuousScale | undefined;
        return size && scale && {codes: quantise(size, mappingOf(scale), 255, 0), scale, column: size};
      }),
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
