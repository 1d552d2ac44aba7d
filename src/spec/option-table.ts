/**
 * Every option, once. The types, the checks, the Style panel, docs/options.md and Python's traits and signature all
 * come from here. docs/architecture.md shows how to add one.
 */
import {color as parseColor} from 'd3-color';
import {bind} from '../binder/bind.js';
import {findField} from '../binder/names.js';
import {toExpr, type Where} from '../dialect/parse.js';
import {WhereError} from '../predicate/diagnostics.js';
import type {Params} from '../predicate/expr.js';
import {isNumeric, typeName} from '../types/type.js';
import {type Channel, channelOf, namesColumn} from './channels.js';
import {canBin} from './fields.js';
import {MARK_CHOICES, MARKS, type MarkChoice, mayBePoints} from './marks.js';
import {check, checked, type ListControl, type OptionDef, option, type Resolved} from './option-def.js';
import {isContinuous} from './positions.js';

/** `[start, end)` in source positions. */
export type Slice = readonly [number, number];

const isRow = (row: number): boolean => Number.isInteger(row) && row >= 0;

export const checkParams = checked<Params>(
  params => typeof params === 'object' && !Array.isArray(params),
  'params maps names to values.'
);

const using = (value: Channel): Resolved<Channel> => ({
  value,
  columns: value.columns,
  params: Object.keys(value.params)
});

/** `choosePosition` checks these together, since what one may be depends on the others. */
const coordinate = (def: Pick<OptionDef<string, string>, 'placing' | 'doc' | 'byDefault' | 'control'>) =>
  option<string>({scope: 'layer', python: 'str', resolve: value => ({value}), ...def});

const axisControl = (axis: 'x' | 'y'): ListControl => ({
  kind: 'list',
  label: `${axis.toUpperCase()} axis`,
  choices: ({fields, position}) =>
    position?.kind === 'plot' ? fields.filter(({type}) => isContinuous(type)).map(({name}) => name) : [],
  chosen: ({position}) => (position?.kind === 'plot' ? position[axis] : undefined),
  // The other axis may be a default, which would move.
  keeps: ({position}) => (position?.kind === 'plot' ? {x: position.x, y: position.y} : {})
});

export const OPTIONS = {
  where: option<Where, ReturnType<typeof bind>>({
    scope: 'layer',
    doc: 'A [clause](dialect.md). In JavaScript also a predicate tree, which is read-only if it holds `custom` or `glsl`.',
    byDefault: 'every row',
    python: 'str',
    resolve(where, {fields, params}) {
      const value = bind(toExpr(where), fields, params);
      return {value, columns: value.columns, params: value.params};
    }
  }),
  params: option<Params>({
    scope: 'view',
    doc: 'A value for each `$name`. An update replaces the whole set.',
    byDefault: 'none',
    python: 'dict[str, Any]',
    pythonAlso: 'Mapping[str, Any]',
    resolve: checkParams
  }),
  slice: option<Slice>({
    scope: 'layer',
    doc: 'The first row to keep and the row after the last, by position. In Python also a `slice` or a `range`.',
    byDefault: 'every row',
    python: 'tuple[int, int]',
    pythonAlso: 'builtins.slice | range | list[int]',
    resolve: checked(
      slice => Array.isArray(slice) && slice.length === 2 && slice.every(isRow) && slice[0] <= slice[1],
      'slice is [start, end]: two whole numbers, with 0 <= start <= end.'
    )
  }),

  color: option<string, Channel | string>({
    scope: 'layer',
    doc: "A column, an expression, or a CSS colour. A column's name wins.",
    byDefault: 'one colour for each layer',
    python: 'str',
    control: {kind: 'channel', label: 'Colour', placeholder: 'or an expression, or a colour', fits: canBin},
    resolve(color, {fields, params}) {
      check(typeof color === 'string', 'color is a column, an expression, or a CSS colour such as "tomato".');
      if (parseColor(color) && !namesColumn(fields, color)) return {value: color};
      const channel = channelOf(fields, color, params);
      const {name, type} = channel;
      const rule = `color needs text, booleans, numbers or times, and ${name} is ${typeName(type)}.`;
      check(canBin(channel) || type.kind === 'null', rule);
      return using(channel);
    }
  }),
  size: option<number | string, Channel | number>({
    scope: 'layer',
    doc: "A point's diameter or a line's width in pixels, a column of numbers, or an expression.",
    byDefault: 'smaller as more rows match',
    python: 'str | float',
    control: {
      kind: 'channel',
      label: 'Size',
      placeholder: 'or an expression, or pixels',
      fits: ({type}) => isNumeric(type),
      parse: text => (Number(text) > 0 ? Number(text) : text)
    },
    resolve(size, {fields, params}) {
      if (typeof size !== 'string') {
        const rule = 'size is a column, an expression, or a diameter or width of up to 256 pixels.';
        check(typeof size === 'number' && size > 0 && size <= 256, rule);
        return {value: size};
      }
      const channel = channelOf(fields, size, params);
      check(isContinuous(channel.type), `size needs numbers, and ${channel.name} is ${typeName(channel.type)}.`);
      return using(channel);
    }
  }),
  mark: option<MarkChoice>({
    scope: 'layer',
    doc: `How points are drawn. ${MARK_CHOICES.map(name => `\`"${name}"\`: ${MARKS[name].doc}.`).join(' ')}`,
    byDefault: 'density above 2,000,000 rows, if there is no `color` or `size`',
    python: `Literal[${MARK_CHOICES.map(name => `"${name}"`).join(', ')}]`,
    control: {kind: 'list', label: 'Mark', choices: ({marks}) => marks, chosen: ({mark}) => mark},
    resolve(mark, {position}) {
      check(MARK_CHOICES.includes(mark), `mark is ${MARK_CHOICES.map(name => `"${name}"`).join(' or ')}.`);
      check(mayBePoints(position), 'mark is for points, and these rows are drawn as arcs.');
      return {value: mark};
    }
  }),

  geometry: coordinate({
    placing: 'geometry',
    doc: 'A column of [geometry](geometry.md) or geography: points, lines, polygons, or any mix.',
    byDefault: 'the active or primary geometry, before `lon` and `lat`'
  }),
  lon: coordinate({
    placing: 'degrees',
    doc: 'A column of longitudes, for a map. They may run from 0 to 360.',
    byDefault: 'found by name'
  }),
  lat: coordinate({placing: 'degrees', doc: 'A column of latitudes.', byDefault: 'found by name'}),
  lon2: coordinate({
    placing: 'degrees',
    doc: 'The longitude of the far end of an arc, which follows a great circle from `lon` and `lat`.',
    byDefault: 'no arcs'
  }),
  lat2: coordinate({placing: 'degrees', doc: 'The latitude of that end.', byDefault: 'no arcs'}),
  x: coordinate({
    placing: 'plot',
    doc: 'A column of numbers or times, across a scatter plot.',
    byDefault: 'the first numeric column, if there is no map',
    control: axisControl('x')
  }),
  y: coordinate({
    placing: 'plot',
    doc: 'The column that goes up the plot.',
    byDefault: 'the next numeric column',
    control: axisControl('y')
  }),

  tooltip: option<string | readonly string[] | boolean, string[] | undefined>({
    scope: 'layer',
    doc: 'The columns that a tooltip shows, or false for none.',
    byDefault: 'the first 10 columns, and those in use',
    python: 'str | list[str] | bool',
    widgetKey: '_tooltip',
    // It names no `columns`, since these load only when a tooltip shows.
    resolve(tooltip, {fields}) {
      if (typeof tooltip === 'boolean') return {value: tooltip ? undefined : []};
      const value = [tooltip].flat().map(given => {
        check(typeof given === 'string', 'tooltip is a list of columns, or false for none.');
        const {name, type} = findField(fields, given);
        if (type.kind === 'unsupported')
          throw new WhereError('unsupported', `${name} cannot be shown: ${type.reason}.`);
        return name;
      });
      return {value};
    }
  }),
  selected: option<number>({
    scope: 'selection',
    doc: 'The position of the row whose [card](explorer.md#inspecting-rows) is shown. A click sets it, and new data clears it.',
    byDefault: 'none',
    python: 'int',
    resolve: checked(isRow, "selected is a row's position: a whole number from 0.")
  }),
  name: option<string>({
    scope: 'layer',
    doc: 'What a layer is called, where there are several.',
    byDefault: 'Layer 1, and so on',
    python: 'str',
    resolve: checked(name => typeof name === 'string', 'name is text.')
  }),
  basemap: option<boolean | string | object>({
    scope: 'view',
    doc: 'True for street tiles from [OpenFreeMap](https://openfreemap.org), or a MapLibre style or its URL.',
    byDefault: 'an offline outline of the countries, which fades out before street level',
    python: 'bool | str | dict[str, Any]',
    resolve: checked(
      style => (typeof style === 'object' ? 'layers' in style : /string|boolean/.test(typeof style)),
      'basemap is true for street tiles, or a MapLibre style, or its URL.'
    )
  }),
  height: option<number>({
    scope: 'view',
    doc: 'Of the picture, in pixels.',
    byDefault: '460',
    python: 'float',
    resolve: checked(height => Number.isFinite(height) && height > 0, 'height is a positive number of pixels.')
  })
};
