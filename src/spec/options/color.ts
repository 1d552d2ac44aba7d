/** The options that give rows their colours. */
import {bind} from '../../binder/bind.js';
import {col} from '../../predicate/expr.js';
import {isNumeric, typeName} from '../../types/type.js';
import {type Channel, channelOf, isChannel, namesColumn} from '../channels.js';
import {COLORMAP_NAMES, type Colormap, type GivenColormap, isColor, toColormap} from '../colormaps.js';
import {canBin} from '../fields.js';
import {aggregates} from '../marks.js';
import {measureOf} from '../measures.js';
import {check, checked, isWithin, listed, option, parseScalar, type Styled, using} from '../option-def.js';
import {isContinuous} from '../positions.js';

export const CLASS_SCHEMES = ['quantiles', 'equal_interval', 'natural_breaks'] as const;
export const SCHEMES = ['linear', 'log', 'sqrt', 'symlog', ...CLASS_SCHEMES] as const;
export type Scheme = (typeof SCHEMES)[number] | 'bins';

/** By their letters alone, so that mapclassify's spellings, such as `EqualInterval`, work too. */
const SPELLINGS = new Map<string, Scheme>([
  ...SCHEMES.map(name => [name.replace('_', ''), name] as const),
  ['quantile', 'quantiles'],
  ['fisherjenks', 'natural_breaks'],
  ['userdefined', 'bins']
]);
const MAX_CLASSES = 100;

/** An end or a break of a scale: a number, or a time as text. */
export type Limit = number | string;

const isLimit = (value: unknown): value is Limit => Number.isFinite(value) || typeof value === 'string';

/** The scheme in force. `bins` and `k` each imply one. */
export function schemeOf({scheme, k, bins}: Styled['values']): Scheme | undefined {
  return (scheme as Scheme | undefined) ?? (bins ? 'bins' : k ? 'quantiles' : undefined);
}

export const isClassed = (scheme: string | undefined): boolean =>
  scheme === 'bins' || CLASS_SCHEMES.some(name => name === scheme);

/** Why an option of a scale of numbers cannot be used. `limits` are the values that it would compare with. */
function scaleRefusal(name: string, {values}: Styled, limits: unknown = []): string | undefined {
  const {color, cmap} = values;
  if ((cmap as Colormap | undefined)?.categories) return `${name} does not go with a cmap that names categories.`;
  if (!isChannel(color))
    return aggregates(values) && (!color || values.mark !== 'flow')
      ? undefined
      : `${name} needs color to be a column or an expression.`;
  if (!isContinuous(color.type)) return `${name} needs numbers or times, and ${color.name} is ${typeName(color.type)}.`;
  const kind = isNumeric(color.type) ? 'number' : 'string';
  const wrong = [limits].flat().find(limit => typeof limit !== kind);
  if (wrong !== undefined) return `${name} is ${JSON.stringify(wrong)}, and ${color.name} is ${typeName(color.type)}.`;
  // This throws for text that is no such time.
  if (kind === 'string')
    for (const limit of [limits].flat()) bind(col('value').ge(limit as string), [{name: 'value', type: color.type}]);
  return undefined;
}

function limitRefusal(name: 'vmin' | 'vmax' | 'vcenter', layer: Styled): string | false | undefined {
  const {values} = layer;
  const scheme = schemeOf(values);
  const given = [values.vmin, values.vcenter, values.vmax].filter(limit => limit !== undefined) as Limit[];
  const isInOrder = given.every((limit, i) => i === 0 || given[i - 1] < limit);
  const isSetByData = name !== 'vcenter' && isClassed(scheme) && scheme !== 'equal_interval';
  return (
    scaleRefusal(name, layer, values[name]) ??
    ((!isInOrder && 'vmin, vcenter and vmax must be in ascending order.') ||
      (isSetByData && `${name} does not go with ${scheme}, whose classes cover every value.`) ||
      (scheme === 'log' &&
        (values[name] as number) <= 0 &&
        `${name} must be above 0 on a log scale. symlog takes any.`))
  );
}

const limit = (name: 'vmin' | 'vmax' | 'vcenter', label: string, doc: string, byDefault: string) =>
  option<Limit>({
    scope: 'layer',
    doc,
    byDefault,
    python: 'float | str',
    pythonAlso: 'datetime.date',
    control: {kind: 'text', label, placeholder: 'automatic', parse: parseScalar},
    resolve: checked<Limit>(isLimit, `${name} is a number, or a time as text.`),
    refusal: layer => limitRefusal(name, layer)
  });

function colormapRefusal({values}: Styled): string | false {
  const {color, cmap} = values;
  if (!isChannel(color)) return !(aggregates(values) && !color) && 'cmap needs color to be a column or an expression.';
  const hasCategories = ['text', 'boolean', 'int', 'float', 'null'].includes(color.type.kind);
  return (
    Boolean((cmap as Colormap | undefined)?.categories && !hasCategories) &&
    `cmap names categories, and ${color.name} is ${typeName(color.type)}.`
  );
}

export const COLOR_OPTIONS = {
  color: option<string, Channel | string>({
    scope: 'layer',
    doc: "A column, an expression, or a CSS colour. A column's name wins. A column of CSS colours is used as it is. On groups, an [aggregate](aggregates.md#measures).",
    byDefault: 'one colour for each layer',
    python: 'str',
    control: {kind: 'channel', label: 'Colour', placeholder: 'expression or colour', fits: canBin},
    resolve(color, {fields, params, mark}) {
      check(typeof color === 'string', 'color is a column, an expression, or a CSS colour such as "tomato".');
      if (isColor(color) && !namesColumn(fields, color)) return {value: color};
      const channel = (aggregates({mark}) ? measureOf : channelOf)(fields, color, params);
      const {name, type} = channel;
      const rule = `color needs text, booleans, numbers or times, and ${name} is ${typeName(type)}.`;
      check(canBin(channel) || type.kind === 'null', rule);
      return using(channel);
    }
  }),
  cmap: option<GivenColormap, Colormap>({
    scope: 'layer',
    doc: 'A matplotlib or d3 name in any letter case, with `_r` to reverse it; a list of colours; or `{category: colour}`. In Python also a matplotlib colormap.',
    byDefault: '[to suit the values](styling.md#colour)',
    python: 'str | list[str] | dict[str, str]',
    pythonAlso: 'Sequence[Any] | Mapping[Any, Any] | Callable[..., Any]',
    control: {
      kind: 'text',
      label: 'Colour map',
      placeholder: 'a name, or colours',
      suggestions: COLORMAP_NAMES,
      parse: text => (text.includes(',') ? text.split(/\s*,\s*(?![^(]*\))/) : text)
    },
    resolve: cmap => ({value: toColormap(cmap)}),
    refusal: colormapRefusal
  }),
  scheme: option<string, Scheme>({
    scope: 'layer',
    doc: `How numbers become colours: ${listed(SCHEMES).replace(/"\w+"/g, '`$&`')}. The last three make [classes](styling.md#classes).`,
    byDefault: 'the scale that best spreads the rows over the colours',
    python: 'str',
    control: {kind: 'list', label: 'Scheme', choices: () => SCHEMES, keeps: () => ({bins: null})},
    resolve(scheme) {
      const value = SPELLINGS.get(String(scheme).toLowerCase().replace(/[ _-]/g, ''));
      check(value !== undefined, `scheme is ${listed(SCHEMES)}. For your own classes, give bins.`);
      return {value: value as Scheme};
    },
    refusal: layer =>
      scaleRefusal('scheme', layer) ??
      (layer.values.scheme === 'bins' && !layer.values.bins && 'That scheme needs bins.')
  }),
  k: option<number>({
    scope: 'layer',
    doc: 'The number of classes. Alone, it means quantiles.',
    byDefault: '5',
    python: 'int',
    control: {kind: 'text', label: 'Classes', placeholder: '5', parse: parseScalar},
    resolve: checked(
      k => Number.isInteger(k) && isWithin(k, 2, MAX_CLASSES),
      `k is a whole number from 2 to ${MAX_CLASSES}.`
    ),
    refusal(layer) {
      const scheme = schemeOf(layer.values) ?? 'quantiles';
      const rule = `k does not go with ${scheme}. It is for ${listed(CLASS_SCHEMES)}.`;
      return scaleRefusal('k', layer) ?? (!CLASS_SCHEMES.some(name => name === scheme) && rule);
    }
  }),
  bins: option<readonly Limit[]>({
    scope: 'layer',
    doc: 'Your own classes, by their upper bounds. Values past the last make one more class.',
    byDefault: 'none',
    python: 'list[float | str]',
    pythonAlso: 'Iterable[Any]',
    control: {
      kind: 'text',
      label: 'Bins',
      placeholder: 'such as 1, 5, 10',
      parse: text => text.split(/\s*,\s*/).map(parseScalar)
    },
    resolve: checked(
      bins =>
        Array.isArray(bins) &&
        isWithin(bins.length, 1, MAX_CLASSES) &&
        bins.every((bound, i) => isLimit(bound) && (i === 0 || bins[i - 1] < bound)),
      `bins is a list of up to ${MAX_CLASSES} upper bounds, in ascending order.`
    ),
    refusal(layer) {
      const {scheme = 'bins', bins} = layer.values;
      return scaleRefusal('bins', layer, bins) ?? (scheme !== 'bins' && `Give bins or the scheme ${scheme}, not both.`);
    }
  }),
  vmin: limit(
    'vmin',
    'Least',
    'The value that has the first colour. Lower ones have it too.',
    'a round value near the least'
  ),
  vmax: limit('vmax', 'Greatest', 'The value that has the last colour.', 'a round value near the greatest'),
  vcenter: limit('vcenter', 'Middle', 'The middle of a diverging scale.', '0, if the values are signed')
};
