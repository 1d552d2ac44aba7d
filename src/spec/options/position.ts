/** The options that place rows on a map or a plot. `choosePosition` checks them together. */
import {canBin} from '../fields.js';
import {checked, type ListControl, listed, type OptionDef, option, pythonLiteral} from '../option-def.js';
import {AXIS_SCALES, type AxisScale} from '../positions.js';

const coordinate = (def: Pick<OptionDef<string, string>, 'placing' | 'doc' | 'byDefault' | 'control'>) =>
  option<string>({scope: 'layer', python: 'str', resolve: value => ({value}), ...def});

const axisControl = (axis: 'x' | 'y'): ListControl => ({
  kind: 'list',
  label: `${axis.toUpperCase()} axis`,
  choices: ({fields, position}) =>
    position?.kind === 'plot' ? [...new Set([...fields.filter(canBin).map(({name}) => name), position[axis]])] : [],
  chosen: ({position}) => (position?.kind === 'plot' ? position[axis] : undefined),
  // The other axis may be a default, which would move.
  keeps: ({position}) => (position?.kind === 'plot' ? {x: position.x, y: position.y} : {})
});

const axisScale = (axis: 'x' | 'y', doc: string) =>
  option<AxisScale>({
    scope: 'layer',
    doc,
    byDefault: '`"linear"`',
    python: pythonLiteral(AXIS_SCALES),
    placing: 'plot',
    control: {kind: 'list', label: `${axis.toUpperCase()} scale`, choices: () => AXIS_SCALES},
    resolve: checked(scale => AXIS_SCALES.includes(scale), `${axis}Scale is ${listed(AXIS_SCALES)}.`),
    refusal: ({position}) => position?.kind !== 'plot' && `${axis}Scale is for a plot. Give x and y as well.`
  });

export const POSITION_OPTIONS = {
  geometry: coordinate({
    placing: 'geometry',
    doc: 'A column of [geometry](geometry.md) or geography: points, lines, polygons, or any mix. It may hold WKT, WKB or GeoJSON.',
    byDefault: 'the active or primary geometry, before `lon` and `lat`'
  }),
  h3: coordinate({
    placing: 'h3',
    doc: 'A column of [H3 ids](geometry.md#plain-columns), as text or integers, which are drawn as their cells.',
    byDefault: 'found by name, if nothing else makes a map'
  }),
  crs: option<string | number>({
    scope: 'layer',
    doc: 'The [coordinate system](geometry.md#plain-columns) of `x` and `y`, which puts them on a map, or of geometry that states none. Such as `"EPSG:27700"`.',
    byDefault: 'none',
    python: 'str | int',
    resolve: checked(
      crs => (typeof crs === 'string' ? crs !== '' : Number.isInteger(crs)),
      'crs is a code such as "EPSG:27700", a PROJ string or WKT.'
    )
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
    doc: 'A column or an expression, such as `hour(date)`, across a scatter plot: numbers, times or categories.',
    byDefault: 'the first numeric column, if there is no map',
    control: axisControl('x')
  }),
  y: coordinate({
    placing: 'plot',
    doc: 'The same, up the plot.',
    byDefault: 'the next numeric column',
    control: axisControl('y')
  }),
  xScale: axisScale('x', '`"linear"`, `"log"`, which has no place for zero or less, or `"symlog"`, which has.'),
  yScale: axisScale('y', 'The same, for `y`.')
};
