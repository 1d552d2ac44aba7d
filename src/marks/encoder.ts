import {Bounds} from '../camera/bounds.js';
import {WHOLE_WORLD} from '../camera/world.js';
import type {Column} from '../columns/column.js';
import type {Table} from '../columns/table.js';
import {isPlainColumn} from '../data/page-summaries.js';
import {boundsOf, type Placement, toPlacement} from '../data/placement.js';
import type {Summaries} from '../data/provider.js';
import type {Rows} from '../data/rows.js';
import {computedColumn} from '../frame/columns.js';
import {quantise} from '../scales/codes.js';
import {type Colors, colorsOf, oneColor} from '../scales/colors.js';
import type {Sample} from '../scales/sample.js';
import {channelIn, fitScale, mappingOf, type Scale, type Scaled, type Scales, scaleKey} from '../scales/scale.js';
import type {Channel} from '../spec/channels.js';
import {columnsOf} from '../spec/positions.js';
import type {ResolvedLayer} from '../spec/resolve.js';
import {lastOf} from '../types/same.js';
import type {Encoded} from './mark.js';

/** One option's column and scale. Each stays the same object until what it is made from changes. */
class ChannelEncoder {
  readonly #column = lastOf<Column>();
  readonly #fitted = lastOf<Scale>();
  readonly #scale = lastOf<Scale>();

  constructor(
    private readonly option: Scaled,
    private readonly fixed: Scales
  ) {}

  async encode(layer: ResolvedLayer, rows: Rows, summaries: Summaries): Promise<[Column, Scale] | []> {
    const channel = channelIn(layer.values, this.option);
    // With no rows to draw, an engine is spared the query.
    if (!channel || rows.areWithheld) return [];
    const column = this.#columnOf(channel, rows.exact);
    const fixed = this.fixed[scaleKey(this.option, channel)];
    return [column, fixed ?? this.#fit(await summaries.sample(channel, column), layer)];
  }

  #fit(sample: Sample, {values, options}: ResolvedLayer): Scale {
    const {where: _where, slice: _slice, ...style} = options;
    const scale = this.#fitted([sample, ...Object.entries(style).flat()], () => fitScale(this.option, sample, values));
    return this.#scale([JSON.stringify(scale)], () => scale);
  }

  #columnOf(channel: Channel, table: Table): Column {
    const {name, expr, params, key} = channel;
    const columns = channel.columns.map(each => table.column(each));
    if (isPlainColumn(channel)) return columns[0];
    return this.#column([name, key, ...columns], () => computedColumn(name, expr, table, params));
  }
}

/** Turns one layer's columns into positions, colours and sizes, each only when what it reads has changed. */
export class Encoder {
  readonly #placed = lastOf<{placement: Placement; bounds: Bounds}>();
  readonly #color: ChannelEncoder;
  readonly #size: ChannelEncoder;
  readonly #colors = lastOf<Colors>();
  readonly #sizeCodes = lastOf<Uint8Array | undefined>();

  /** A scale in `fixed` is used as it is, and not fitted to the data. */
  constructor(
    private readonly defaultColor: string,
    fixed: Scales
  ) {
    this.#color = new ChannelEncoder('color', fixed);
    this.#size = new ChannelEncoder('size', fixed);
  }

  place({position}: ResolvedLayer, rows: Rows): Pick<Encoded, 'placement' | 'bounds'> {
    if (!position) return {bounds: new Bounds()};
    const columns = columnsOf(position).map(name => rows.drawn.column(name));
    const {only} = rows.source;
    return this.#placed([position.kind, rows.whole, only, ...columns], () => {
      const placement = toPlacement(position, columns, rows);
      // A plot's axes are those of all its rows, so those rows span the world square.
      const spansAll = position.kind === 'plot' && !only;
      return {placement, bounds: spansAll ? new Bounds().include(...WHOLE_WORLD) : boundsOf(placement, only)};
    });
  }

  async style(layer: ResolvedLayer, rows: Rows, summaries: Summaries): Promise<Pick<Encoded, 'colors' | 'sizeCodes'>> {
    const [[color, colorScale], [size, sizeScale]] = await Promise.all(
      [this.#color, this.#size].map(channel => channel.encode(layer, rows, summaries))
    );
    const {only} = rows.source;
    const plain = typeof layer.values.color === 'string' ? layer.values.color : this.defaultColor;
    return {
      colors: this.#colors([color, colorScale, plain, only], () =>
        color && colorScale ? colorsOf(color, colorScale, only) : oneColor(plain)
      ),
      sizeCodes: this.#sizeCodes([size, sizeScale], () =>
        size && sizeScale && sizeScale.type !== 'ordinal' ? quantise(size, mappingOf(sizeScale), 255, 0) : undefined
      )
    };
  }
}
