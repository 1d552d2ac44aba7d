import {color as parseColor} from 'd3-color';
import {bind} from '../binder/bind.js';
import {findField} from '../binder/names.js';
import {type Need, readable} from '../data/source.js';
import {toExpr, type Where} from '../dialect/parse.js';
import {closest, WhereError} from '../predicate/diagnostics.js';
import type {Params} from '../predicate/expr.js';
import {type Field, isSpatial, typeName} from '../types/type.js';
import {type Channel, channelOf, namesColumn} from './channels.js';
import {choosePosition, columnsOf, isContinuous, type Position, type PositionOptions} from './positions.js';

/** `[start, end)` in source positions. */
export type Slice = readonly [number, number];

/** In an update, null puts an option back to its default, and undefined leaves it alone. */
export interface Options extends PositionOptions {
  where?: Where | null;
  params?: Params | null;
  slice?: Slice | null;
  /** A column, an expression, or a CSS colour. */
  color?: string | null;
  /** A point's diameter or a line's width in pixels, a column, or an expression. */
  size?: number | string | null;
  /** How points are drawn. By default, a very large table with no colour or size is drawn as density. */
  mark?: 'point' | 'density' | null;
  /** The columns that a tooltip shows, or false for none. By default, those in use and the first few others. */
  tooltip?: string | readonly string[] | boolean | null;
  /** True for street tiles from OpenFreeMap, or a MapLibre style or its URL. By default nothing is fetched. */
  basemap?: boolean | string | object | null;
  /** Of the picture, in pixels. */
  height?: number | null;
  /** What a layer is called, where there are several. */
  name?: string | null;
}

/** An update that names columns of one of these sets unsets the others. */
const POSITIONS = [['lon', 'lat', 'lon2', 'lat2'], ['geometry'], ['x', 'y']] as const;
const NAMES = [
  'where',
  'params',
  'slice',
  ...POSITIONS.flat(),
  'color',
  'size',
  'mark',
  'tooltip',
  'basemap',
  'height',
  'name'
];

/** Options that have been checked against a schema. */
export interface Settings {
  options: Options;
  clause: ReturnType<typeof bind>;
  position?: Position;
  color?: Channel;
  size?: Channel;
  /** Exact names. They are not part of `need`, since they load only when a tooltip shows. */
  tooltip: string[];
  need: Need;
}

export function withChanges(options: Options, changes: Options): Options {
  for (const name of Object.keys(changes)) {
    if (NAMES.includes(name)) continue;
    const message = `There is no option ${name}. The options are ${NAMES.join(', ')}.`;
    throw new WhereError('unsupported', message, undefined, closest(name, NAMES));
  }
  const given: Options = Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined));
  const next = {...options, ...given};
  // Copied, since a caller may change its own object and pass it again.
  if (given.params) {
    check(typeof given.params === 'object' && !Array.isArray(given.params), 'params maps names to values.');
    next.params = {...given.params};
  }
  if (Array.isArray(given.slice)) next.slice = [...given.slice] as [number, number];
  const others = POSITIONS.filter(names => names.every(name => given[name] == null));
  if (others.length < POSITIONS.length) for (const name of others.flat()) if (next[name] != null) next[name] = null;
  return next;
}

function check(ok: boolean, rule: string): void {
  if (!ok) throw new WhereError('type', rule);
}

function colorChannel(fields: readonly Field[], color: string, params: Params): Channel | undefined {
  check(typeof color === 'string', 'color is a column, an expression, or a CSS colour such as "tomato".');
  if (parseColor(color) && !namesColumn(fields, color)) return undefined;
  const channel = channelOf(fields, color, params);
  const {name, type} = channel;
  const drawable = isContinuous(type) || ['text', 'boolean', 'null'].includes(type.kind);
  check(drawable, `color needs text, booleans, numbers or times, and ${name} is ${typeName(type)}.`);
  return channel;
}

function sizeChannel(fields: readonly Field[], size: number | string, params: Params): Channel | undefined {
  if (typeof size !== 'string') {
    check(
      typeof size === 'number' && size > 0 && size <= 256,
      'size is a column, an expression, or a diameter or width of up to 256 pixels.'
    );
    return undefined;
  }
  const channel = channelOf(fields, size, params);
  check(isContinuous(channel.type), `size needs numbers, and ${channel.name} is ${typeName(channel.type)}.`);
  return channel;
}

const TOOLTIP_COLUMNS = 10;

function tooltipColumns(fields: readonly Field[], tooltip: Options['tooltip'], inUse: readonly string[]): string[] {
  if (tooltip === false) return [];
  const plain = readable(fields.filter(({type}) => !isSpatial(type)));
  if (tooltip == null || tooltip === true)
    return plain.filter((name, i) => i < TOOLTIP_COLUMNS || inUse.includes(name));
  return [tooltip].flat().map(given => {
    check(typeof given === 'string', 'tooltip is a list of columns, or false for none.');
    const {name, type} = findField(fields, given);
    if (type.kind === 'unsupported') throw new WhereError('unsupported', `${name} cannot be shown: ${type.reason}.`);
    return name;
  });
}

/** Throws a WhereError for options that cannot be shown. It needs no DOM and no data. */
export function settle(fields: readonly Field[], options: Options, drawsNothing = false): Settings {
  const {where, params, slice, color, size, mark, basemap, height, name} = options;
  const isRow = (row: number): boolean => Number.isInteger(row) && row >= 0;
  check(
    slice == null || (Array.isArray(slice) && slice.length === 2 && slice.every(isRow) && slice[0] <= slice[1]),
    'slice is [start, end]: two whole numbers, with 0 <= start <= end.'
  );
  check(height == null || (Number.isFinite(height) && height > 0), 'height is a positive number of pixels.');
  check(name == null || typeof name === 'string', 'name is text.');
  const clause = bind(toExpr(where ?? ''), fields, params ?? {});
  const position = drawsNothing ? undefined : choosePosition(fields, options);
  check(mark == null || mark === 'point' || mark === 'density', 'mark is "point" or "density".');
  check(mark == null || position?.kind !== 'arc', 'mark is for points, and these rows are drawn as arcs.');
  const isStyle = typeof basemap === 'object' ? 'layers' in Object(basemap) : /string|boolean/.test(typeof basemap);
  check(basemap == null || isStyle, 'basemap is true for street tiles, or a MapLibre style, or its URL.');
  const channels = {
    color: color == null ? undefined : colorChannel(fields, color, params ?? {}),
    size: size == null ? undefined : sizeChannel(fields, size, params ?? {})
  };
  const exact = [...new Set([clause, ...Object.values(channels)].flatMap(user => user?.columns ?? []))];
  const drawn = position ? [...new Set(columnsOf(position))] : [];
  const tooltip = tooltipColumns(fields, options.tooltip, [...exact, ...drawn]);
  return {options, clause, position, ...channels, tooltip, need: {exact, drawn}};
}
