/** The options that say how rows are drawn, apart from their colours. */
import {isNumeric, isSpatial, typeName} from '../../types/type.js';
import {type Channel, channelOf, isChannel} from '../channels.js';
import {isColor} from '../colormaps.js';
import {canBin} from '../fields.js';
import {aggregates, MARK_CHOICES, MARKS, type MarkChoice} from '../marks.js';
import {measureOf} from '../measures.js';
import {
  check,
  checked,
  isWithin,
  listed,
  option,
  parseScalar,
  pythonLiteral,
  type Styled,
  using
} from '../option-def.js';
import {isContinuous} from '../positions.js';

const MAX_PIXELS = 256;
const UNITS = ['pixels', 'meters'] as const;

const areLines = ({kinds}: Styled): boolean => kinds?.length === 1 && kinds[0] === 'line';

const paint = (name: string) =>
  checked<boolean | string>(
    value => typeof value === 'boolean' || isColor(value),
    `${name} is a CSS colour, or false for none.`
  );

function fillRefusal(layer: Styled): string | false {
  const {fill, stroke, color} = layer.values;
  const leavesColorOut =
    color !== undefined && fill !== true && fill !== undefined && stroke !== true && stroke !== undefined;
  return (
    (areLines(layer) && 'fill is for points and polygons, and these rows are lines.') ||
    (fill === false && stroke === false && 'With no fill and no stroke, nothing would be drawn.') ||
    (leavesColorOut && 'With both fill and stroke set, color would have nothing to colour.')
  );
}

function strokeRefusal(layer: Styled): string | false {
  const {stroke, color} = layer.values;
  if (!areLines(layer) || stroke === true) return false;
  if (stroke === false) return 'These rows are lines, so with no stroke nothing would be drawn.';
  return color !== undefined && 'These rows are lines, so color and stroke would both colour them. Give one.';
}

function strokeWidthRefusal({values: {size, stroke}, kinds}: Styled): string | false {
  const isSizeAWidth = size !== undefined && kinds !== undefined && kinds.length > 0 && !kinds.includes('point');
  return (
    (stroke === false && 'strokeWidth needs a stroke.') ||
    (isSizeAWidth && 'On lines and polygons, size and strokeWidth would both set the width. Give one.')
  );
}

export const MARK_OPTIONS = {
  mark: option<MarkChoice>({
    scope: 'layer',
    doc: `How points are drawn, or [gathered](aggregates.md). ${MARK_CHOICES.map(name => `\`"${name}"\`: ${MARKS[name].doc}.`).join(' ')}`,
    byDefault: 'density above 2,000,000 rows, if no option styles the rows themselves',
    python: pythonLiteral(MARK_CHOICES),
    control: {kind: 'list', label: 'Mark', choices: ({marks}) => marks, chosen: ({mark}) => mark},
    resolve: checked(mark => MARK_CHOICES.includes(mark), `mark is ${listed(MARK_CHOICES)}.`),
    refusal({kinds, position, values: {mark}}) {
      if (mark === 'flow')
        return position?.kind !== 'arc' && 'The flow mark needs two ends: lon and lat, and lon2 and lat2.';
      if ((mark === 'h3' || mark === 'region') && position?.kind === 'plot') return `The ${mark} mark is for a map.`;
      const others = kinds?.filter(kind => kind !== 'point') ?? [];
      const what = position?.kind === 'arc' ? 'drawn as arcs' : others.map(kind => `${kind}s`).join(' and ');
      return others.length > 0 && mark !== undefined && `mark is for points, and these rows are ${what}.`;
    }
  })
};

export const LOOK_OPTIONS = {
  size: option<number | string, Channel | number>({
    scope: 'layer',
    doc: "A point's diameter or a line's width: a number, a column of numbers, or an expression. In pixels, a column's values are [scaled](styling.md#size).",
    byDefault: 'smaller as more rows are in view',
    python: 'str | float',
    control: {
      kind: 'channel',
      label: 'Size',
      placeholder: 'expression or number',
      fits: ({type}) => isNumeric(type),
      parse: text => (Number(text) > 0 ? Number(text) : text)
    },
    resolve(size, {fields, params, mark}) {
      if (typeof size !== 'string') {
        check(Number.isFinite(size) && size > 0, 'size is a column, an expression, or a diameter or width above 0.');
        return {value: size};
      }
      const channel = (aggregates({mark}) ? measureOf : channelOf)(fields, size, params);
      check(isContinuous(channel.type), `size needs numbers, and ${channel.name} is ${typeName(channel.type)}.`);
      return using(channel);
    },
    refusal: ({values: {size, units, stroke, mark}, kinds}) =>
      (typeof size === 'number' &&
        aggregates({mark}) &&
        mark !== 'flow' &&
        'On cells, size is an aggregate. Give their width as cell.') ||
      (units !== 'meters' &&
        (size as number) > MAX_PIXELS &&
        `size is a diameter or width of up to ${MAX_PIXELS} pixels.`) ||
      (stroke === false && `${kinds}` === 'polygon' && "size is the width of a polygon's stroke, and there is none.")
  }),
  units: option<(typeof UNITS)[number]>({
    scope: 'layer',
    doc: 'What `size` is in. In `"meters"`, a column\'s values are used as they are, and marks grow as you zoom in.',
    byDefault: '`"pixels"`',
    python: pythonLiteral(UNITS),
    control: {kind: 'list', label: 'Size in', choices: () => UNITS},
    resolve: checked(units => UNITS.includes(units), `units is ${listed(UNITS)}.`),
    refusal({values: {size, units}, position}) {
      if (units === 'pixels') return false;
      if (position?.kind === 'plot') return 'Meters are for a map, and this is a plot.';
      if (isChannel(size) && !isNumeric(size.type))
        return `Meters are numbers, and ${size.name} is ${typeName(size.type)}.`;
      return size === undefined && 'units needs a size.';
    }
  }),
  opacity: option<number>({
    scope: 'layer',
    doc: 'From 0 to 1.',
    byDefault: 'lower where rows in view cover each other',
    python: 'float',
    control: {kind: 'text', label: 'Opacity', placeholder: 'from 0 to 1', parse: parseScalar},
    resolve: checked(opacity => isWithin(opacity, 0, 1), 'opacity is a number from 0 to 1.')
  }),
  fill: option<boolean | string>({
    scope: 'layer',
    doc: 'Of points and polygons: a colour, or false for none. `color` then goes to the stroke.',
    byDefault: '`color`',
    python: 'bool | str',
    control: {kind: 'text', label: 'Fill', placeholder: 'a colour, or none', parse: parseScalar},
    resolve: paint('fill'),
    refusal: fillRefusal
  }),
  stroke: option<boolean | string>({
    scope: 'layer',
    doc: 'Of outlines and lines: a colour, or false for none.',
    byDefault: 'a faint outline on marks that are large enough',
    python: 'bool | str',
    control: {kind: 'text', label: 'Stroke', placeholder: 'a colour, or none', parse: parseScalar},
    resolve: paint('stroke'),
    refusal: strokeRefusal
  }),
  strokeWidth: option<number>({
    scope: 'layer',
    doc: 'Of outlines and lines, in pixels.',
    byDefault: 'about 1',
    python: 'float',
    control: {kind: 'text', label: 'Stroke width', placeholder: 'pixels', parse: parseScalar},
    resolve: checked(width => isWithin(width, 0, MAX_PIXELS), `strokeWidth is from 0 to ${MAX_PIXELS} pixels.`),
    refusal: strokeWidthRefusal
  }),
  label: option<string, Channel>({
    scope: 'layer',
    doc: 'A column or an expression to write beside each mark that has room. Larger marks come first.',
    byDefault: 'none',
    python: 'str',
    control: {kind: 'channel', label: 'Label', placeholder: 'or an expression', fits: canBin},
    resolve(label, {fields, params}) {
      check(typeof label === 'string', 'label is a column or an expression.');
      const channel = channelOf(fields, label, params);
      check(!isSpatial(channel.type), `label cannot be geometry, which ${channel.name} is.`);
      return using(channel);
    }
  }),
  context: option<boolean>({
    scope: 'layer',
    doc: 'True draws the rows that the clause leaves out, faintly, beneath.',
    byDefault: 'false',
    python: 'bool',
    control: {kind: 'switch', label: 'Show the rows left out'},
    resolve: checked(context => typeof context === 'boolean', 'context is true or false.')
  }),
  legend: option<boolean | string>({
    scope: 'layer',
    doc: "The legend's title, or false for no legend.",
    byDefault: 'the column or the expression',
    python: 'bool | str',
    control: {
      kind: 'text',
      label: 'Legend',
      placeholder: 'a title, or none',
      parse: text => (/^(none|false)$/i.test(text) ? false : text)
    },
    resolve: checked(
      legend => /^(string|boolean)$/.test(typeof legend),
      "legend is the legend's title, or false for none."
    )
  })
};
