/** The options of the marks that gather rows: into cells, regions and tracks. */
import {typeName} from '../../types/type.js';
import {type Channel, channelOf} from '../channels.js';
import {canBin} from '../fields.js';
import {aggregates} from '../marks.js';
import {measureOf} from '../measures.js';
import {check, checked, isWithin, option, parseScalar, using} from '../option-def.js';
import {isContinuous} from '../positions.js';

/** Meters are true at `latitude`. */
export type CellSize = {pixels: number} | {meters: number; latitude?: number} | {resolution: number};

const METERS: Record<string, number> = {m: 1, km: 1000, mi: 1609.344, ft: 0.3048};
const WIDTH = /^\s*(\d*\.?\d+(?:e[+-]?\d+)?)\s*(px|m|km|mi|ft)(?:\s+at\s+(-?\d*\.?\d+)°?)?\s*$/i;

function cellSize(cell: number | string): CellSize {
  const [, number, unit = 'px', at] = typeof cell === 'number' ? ['', cell] : (WIDTH.exec(String(cell)) ?? []);
  check(number !== undefined, 'cell is a number of pixels, or a width such as "500 m" or "2 km".');
  if (String(unit).toLowerCase() === 'px') {
    check(
      isWithin(Number(number), 1, 1000),
      'cell is from 1 to 1,000 pixels. For a width on the ground, write "500 m".'
    );
    return {pixels: Number(number)};
  }
  const meters = Number(number) * METERS[String(unit).toLowerCase()];
  check(
    isWithin(meters, 1, 5e6) && Math.abs(Number(at ?? 0)) <= 85,
    'cell is from 1 m to 5,000 km wide, at up to 85 degrees.'
  );
  return {meters, latitude: at === undefined ? undefined : Number(at)};
}

const trackColumn = (name: 'track' | 'time', doc: string, fits: typeof canBin, needs: string) =>
  option<string, Channel>({
    scope: 'layer',
    doc,
    byDefault: name === 'track' ? 'all the rows are one track' : 'the first column of dates or times',
    python: 'str',
    control: {kind: 'channel', label: name === 'track' ? 'Track' : 'Time', placeholder: 'or an expression', fits},
    resolve(text, {fields, params}) {
      check(typeof text === 'string', `${name} is a column or an expression.`);
      const channel = channelOf(fields, text, params);
      check(fits(channel), `${name} needs ${needs}, and ${channel.name} is ${typeName(channel.type)}.`);
      return using(channel);
    }
  });

export const GROUP_OPTIONS = {
  cell: option<number | string, CellSize>({
    scope: 'layer',
    doc: 'The width of a [cell](aggregates.md#cells): pixels, or a length such as `"500 m"`. For `h3`, the resolution.',
    byDefault: '4 pixels for `density`, 16 for `grid` and `hexagon`; for `h3`, about 60 cells across the data',
    python: 'float | str',
    control: {kind: 'text', label: 'Cell', placeholder: 'pixels, or 500 m', parse: parseScalar},
    resolve(cell, {mark}) {
      if (mark !== 'h3') return {value: cellSize(cell)};
      check(
        Number.isInteger(cell) && isWithin(cell, 0, 15),
        'For h3, cell is a resolution: a whole number from 0 to 15.'
      );
      return {value: {resolution: cell as number}};
    },
    refusal: ({values: {cell}, position}) =>
      position?.kind === 'plot' && 'meters' in Object(cell) && 'On a plot, cell is in pixels.'
  }),
  elevation: option<string, Channel>({
    scope: 'layer',
    doc: 'A column, an expression or an aggregate that [raises](aggregates.md#elevation) cells and polygons.',
    byDefault: 'flat',
    python: 'str',
    control: {
      kind: 'channel',
      label: 'Elevation',
      placeholder: 'or such as count(*)',
      fits: ({type}) => isContinuous(type)
    },
    resolve(text, {fields, params, mark}) {
      check(typeof text === 'string', 'elevation is a column or an expression.');
      const channel = (aggregates({mark}) ? measureOf : channelOf)(fields, text, params);
      check(isContinuous(channel.type), `elevation needs numbers, and ${channel.name} is ${typeName(channel.type)}.`);
      return using(channel);
    },
    refusal({values, kinds, position}) {
      if (position?.kind === 'plot') return 'elevation is for a map, and this is a plot.';
      if (aggregates(values)) return false;
      if (kinds?.some(kind => kind !== 'polygon'))
        return 'elevation is for polygons and cells. For points, try mark="hexagon".';
      const flat = ['size', 'stroke', 'strokeWidth', 'fill', 'label'].find(name => values[name] !== undefined);
      return flat && `Raised polygons cannot use ${flat}.`;
    }
  }),
  regions: option<string>({
    scope: 'layer',
    doc: 'For `region`: the `name` of the layer whose polygons gather the points.',
    byDefault: 'the one other layer that has geometry',
    python: 'str',
    control: {kind: 'text', label: 'Regions', placeholder: "a layer's name"},
    resolve: checked(name => typeof name === 'string', 'regions is the name of a layer.')
  }),
  track: trackColumn(
    'track',
    'For `track`: the column that says which [track](aggregates.md#tracks) a row is on.',
    canBin,
    'text or numbers'
  ),
  time: trackColumn(
    'time',
    'For `track`: the column that orders each track.',
    ({type}) => isContinuous(type),
    'times or numbers'
  )
};
