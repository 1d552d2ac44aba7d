import {color as parseColor} from 'd3-color';
import {bind} from '../binder/bind.js';
import {findField} from '../binder/names.js';
import {toExpr, type Where} from '../dialect/parse.js';
import {closest, WhereError} from '../predicate/diagnostics.js';
import type {Params} from '../predicate/expr.js';
import {type Field, typeName} from '../types/type.js';
import {choosePosition, columnsOf, isContinuous, type Position, type PositionOptions} from './positions.js';
import type {Need} from './source.js';

/** `[start, end)` in source positions. */
export type Slice = readonly [number, number];

/** In an update, null puts an option back to its default, and undefined leaves it alone. */
export interface Options extends PositionOptions {
  where?: Where | null;
  params?: Params | null;
  slice?: Slice | null;
  /** A column, or a CSS colour. */
  color?: string | null;
  /** A point's diameter or a line's width in pixels, or a column. */
  size?: number | string | null;
  /** Of the picture, in pixels. */
  height?: number | null;
  /** What a layer is called, where there are several. */
  name?: string | null;
}

/** An update that names columns of one of these sets unsets the others. */
const POSITIONS = [['lon', 'lat', 'lon2', 'lat2'], ['geometry'], ['x', 'y']] as const;
const NAMES = ['where', 'params', 'slice', ...POSITIONS.flat(), 'color', 'size', 'height', 'name'];

/** Options that have been checked against a schema. */
export interface Settings {
  options: Options;
  clause: ReturnType<typeof bind>;
  position?: Position;
  colorColumn?: string;
  sizeColumn?: string;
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

function colorColumn(fields: readonly Field[], color: string): string | undefined {
  check(typeof color === 'string', 'color is the name of a column, or a CSS colour such as "tomato".');
  if (parseColor(color) && !fields.some(({name}) => name.toLowerCase() === color.toLowerCase())) return undefined;
  const {name, type} = findField(fields, color);
  const drawable = isContinuous(type) || ['text', 'boolean', 'null'].includes(type.kind);
  check(drawable, `color needs text, booleans, numbers or times, and ${name} is ${typeName(type)}.`);
  return name;
}

function sizeColumn(fields: readonly Field[], size: number | string): string | undefined {
  if (typeof size !== 'string') {
    check(
      typeof size === 'number' && size > 0 && size <= 256,
      'size is a column, or a diameter or width of up to 256 pixels.'
    );
    return undefined;
  }
  const {name, type} = findField(fields, size);
  check(isContinuous(type), `size needs numbers, and ${name} is ${typeName(type)}.`);
  return name;
}

/** Throws a WhereError for options that cannot be shown. It needs no DOM and no data. */
export function settle(fields: readonly Field[], options: Options): Settings {
  const {where, params, slice, color, size, height, name} = options;
  const isRow = (row: number): boolean => Number.isInteger(row) && row >= 0;
  check(
    slice == null || (Array.isArray(slice) && slice.length === 2 && slice.every(isRow) && slice[0] <= slice[1]),
    'slice is [start, end]: two whole numbers, with 0 <= start <= end.'
  );
  check(height == null || (Number.isFinite(height) && height > 0), 'height is a positive number of pixels.');
  check(name == null || typeof name === 'string', 'name is text.');
  const clause = bind(toExpr(where ?? ''), fields, params ?? {});
  const position = choosePosition(fields, options);
  const columns = {
    colorColumn: color == null ? undefined : colorColumn(fields, color),
    sizeColumn: size == null ? undefined : sizeColumn(fields, size)
  };
  const exact = [...new Set([...clause.columns, ...Object.values(columns).filter(name => name !== undefined)])];
  const drawn = position ? [...new Set(columnsOf(position))] : [];
  return {options, clause, position, ...columns, need: {exact, drawn}};
}
