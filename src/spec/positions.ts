import {findField} from '../binder/names.js';
import {WhereError} from '../predicate/diagnostics.js';
import type {Params} from '../predicate/expr.js';
import {type Field, isNumeric, isSpatial, type Type, typeName} from '../types/type.js';
import {type Channel, channelOf, isPlainColumn} from './channels.js';
import {OptionRefused} from './option-refused.js';

export const AXIS_SCALES = ['linear', 'log', 'symlog'] as const;
export type AxisScale = (typeof AXIS_SCALES)[number];

export interface PositionOptions {
  lon?: string | null;
  lat?: string | null;
  /** The far end of an arc. */
  lon2?: string | null;
  lat2?: string | null;
  geometry?: string | null;
  h3?: string | null;
  crs?: string | number | null;
  x?: string | null;
  y?: string | null;
  xScale?: AxisScale | null;
  yScale?: AxisScale | null;
}

/** What goes across a plot, or up it. Text has a band for each category. */
export interface Axis extends Channel {
  scale: AxisScale | 'band';
}

/** A column that is drawn as it is needs no more digits than the picture has. */
export const mayBeRounded = (axis: Axis): boolean => axis.scale === 'linear' && isPlainColumn(axis);

/** Exact column names, or on a plot what its axes are called. On a map, `x` is the longitude. */
export type Position =
  | {kind: 'map'; x: string; y: string}
  | {kind: 'plot'; x: string; y: string; axes: readonly Axis[]}
  | {kind: 'arc'; x: string; y: string; x2: string; y2: string}
  | {kind: 'geometry'; column: string};

export function columnsOf(position: Position): string[] {
  if (position.kind === 'geometry') return [position.column];
  if (position.kind === 'plot') return position.axes.flatMap(({columns}) => columns);
  return position.kind === 'arc' ? [position.x, position.y, position.x2, position.y2] : [position.x, position.y];
}

export function isContinuous(type: Type): boolean {
  return isNumeric(type) || ['date', 'time', 'timestamp', 'duration'].includes(type.kind);
}

const LONGITUDE = /^(.*[\s_.]|decimal|[xy]|)(?:longitude|long|lon|lng)(_deg|_dd|_?wgs_?84|[\s_.][xy]| ?\([xy]\)|)$/i;
const LATITUDE = /^(.*[\s_.]|decimal|[xy]|)(?:latitude|lat)(_deg|_dd|_?wgs_?84|[\s_.][xy]| ?\([xy]\)|)$/i;

/** The affixes of a name that is the bare word, such as `lon`. */
const BARE = '|';

/** Text counts, because whatever draws a map reads it as numbers. */
const holdsDegrees = (type: Type): boolean => isNumeric(type) || type.kind === 'text';

/** The columns that `pattern` matches, by what surrounds the word. Of two with the same, numbers win over text. */
function byAffixes(fields: readonly Field[], pattern: RegExp): Map<string, Field> {
  const found = new Map<string, Field>();
  for (const field of fields) {
    const affixes = pattern.exec(field.name)?.slice(1).join('|').toLowerCase();
    const known = affixes && found.get(affixes);
    if (affixes && (!known || (isNumeric(field.type) && !isNumeric(known.type)))) found.set(affixes, field);
  }
  return found;
}

/** Columns named as a longitude and its latitude, such as `start_lon` and `start_lat`, or `x_lon` and `y_lat`. The likeliest come first. */
export function coordinatePairs(fields: readonly Field[]): Field[][] {
  const latitudes = byAffixes(fields, LATITUDE);
  return [...byAffixes(fields, LONGITUDE)]
    .flatMap(([affixes, lon]) => {
      const lat = latitudes.get(affixes) ?? latitudes.get(affixes.replace(/(?<![a-z])x(?![a-z])/, 'y'));
      if (!lat) return [];
      const rank = (isNumeric(lon.type) && isNumeric(lat.type) ? 0 : 2) + (affixes === BARE ? 0 : 1);
      return [{pair: [lon, lat], rank}];
    })
    .sort((a, b) => a.rank - b.rank)
    .map(({pair}) => pair);
}

/** Why `choosePosition` gave nothing for a table that has columns named as coordinates. Undefined if it has none. */
export function whyNoMap(fields: readonly Field[]): string | undefined {
  const unfit = coordinatePairs(fields)[0]?.find(({type}) => !holdsDegrees(type));
  if (!unfit) return undefined;
  const {name, type} = unfit;
  const fault =
    type.kind === 'unsupported'
      ? `cannot be read: ${type.reason}`
      : type.kind === 'null'
        ? 'has no values'
        : `is ${typeName(type)}, not numbers`;
  return `There is no map, because ${name} ${fault}. Give other columns as lon and lat, or as x and y for a plot.`;
}

/** The geometry that the table names as its primary one, or else one called `geometry`, or else the first. */
function defaultGeometry(fields: readonly Field[]): string | undefined {
  const spatial = fields.filter(({type}) => isSpatial(type));
  const primary = spatial.find(({type}) => 'isPrimary' in type && type.isPrimary);
  return (primary ?? spatial.find(({name}) => /^geom(etry)?$/i.test(name)) ?? spatial[0])?.name;
}

/** The geometry that was made from the very columns and system that these options name. See conversions.ts. */
export function madeColumn(
  fields: readonly Field[],
  {geometry, h3, crs, x, y, lon, lat}: PositionOptions
): string | undefined {
  if ((geometry ?? h3 ?? crs) == null) return undefined;
  const given = [geometry, h3, crs, x, y, lon, lat].flatMap(each => (each == null ? [] : String(each).toLowerCase()));
  const isMade = ({type}: Field): boolean =>
    isSpatial(type) && given.every(name => type.madeFrom?.some(own => own.toLowerCase() === name));
  return fields.findLast(isMade)?.name;
}

function columnFor(
  fields: readonly Field[],
  options: PositionOptions,
  option: 'geometry' | 'lon' | 'lat' | 'lon2' | 'lat2'
): string | undefined {
  const given = options[option];
  if (given == null) return undefined;
  if (typeof given !== 'string') throw new WhereError('type', `${option} is the name of a column.`);
  const {name, type} = findField(fields, given);
  const [fits, needs] = option === 'geometry' ? [isSpatial(type), 'geometry'] : [holdsDegrees(type), 'numbers'];
  if (fits) return name;
  throw new WhereError('type', `${option} needs ${needs}, and ${name} is ${typeName(type)}.`);
}

function axisFor(
  fields: readonly Field[],
  options: PositionOptions,
  option: 'x' | 'y',
  params: Params
): Axis | undefined {
  const [given, scale] = [options[option], options[`${option}Scale`] ?? 'linear'];
  if (given == null) return undefined;
  if (typeof given !== 'string') throw new WhereError('type', `${option} is a column or an expression.`);
  const channel = channelOf(fields, given, params);
  const {name, type} = channel;
  if (!isContinuous(type) && type.kind !== 'boolean' && type.kind !== 'text')
    throw new WhereError('type', `${option} needs numbers, times or text, and ${name} is ${typeName(type)}.`);
  if (scale !== 'linear' && !isNumeric(type))
    throw new OptionRefused(`${option}Scale`, `A ${scale} scale needs numbers, and ${name} is ${typeName(type)}.`);
  return {...channel, scale: type.kind === 'text' ? 'band' : scale};
}

/** An axis that was not given takes the first column of numbers, or else of times, that the other does not use. */
function choosePlot(fields: readonly Field[], options: PositionOptions, params: Params): Position | undefined {
  const given = (['x', 'y'] as const).map(option => axisFor(fields, options, option, params));
  const used = given.flatMap(axis => axis?.columns ?? []);
  const others = fields.filter(({name, type}) => isContinuous(type) && !used.includes(name));
  const spare = [...others.filter(({type}) => isNumeric(type)), ...others.filter(({type}) => !isNumeric(type))];
  const [across, up] = (['x', 'y'] as const).map(
    (option, i) => given[i] ?? axisFor(fields, {...options, [option]: spare.shift()?.name}, option, params)
  );
  if (across && up) return {kind: 'plot', x: across.name, y: up.name, axes: [across, up]};
  if (used.length > 0) throw new WhereError('type', `A plot needs ${across ? 'y' : 'x'} as well.`);
  return undefined;
}

/**
 * Nothing if the table has too few columns to draw, or has coordinates that cannot be used: see `whyNoMap`.
 * Throws a WhereError for options that cannot be met.
 */
export function choosePosition(
  fields: readonly Field[],
  options: PositionOptions,
  params: Params = {}
): Position | undefined {
  const made = madeColumn(fields, options);
  if (made !== undefined) return {kind: 'geometry', column: made};
  const [geometry, lon, lat, x2, y2] = (['geometry', 'lon', 'lat', 'lon2', 'lat2'] as const).map(option =>
    columnFor(fields, options, option)
  );
  const [wantsMap, wantsPlot] = [(lon ?? lat ?? x2 ?? y2) !== undefined, (options.x ?? options.y) != null];
  if (geometry !== undefined && (wantsMap || wantsPlot))
    throw new WhereError('type', 'Give geometry, or columns of coordinates, not both.');
  if (wantsMap && wantsPlot)
    throw new WhereError('type', 'Give lon and lat for a map, or x and y for a plot, not both.');
  if (wantsPlot) return choosePlot(fields, options, params);
  const column = wantsMap ? undefined : (geometry ?? defaultGeometry(fields));
  if (column !== undefined) return {kind: 'geometry', column};
  if ((x2 ?? y2) === undefined)
    return chooseMap(fields, lon, lat) ?? (whyNoMap(fields) ? undefined : choosePlot(fields, options, params));
  if (x2 === undefined || y2 === undefined) {
    throw new WhereError('type', `An arc needs ${x2 === undefined ? 'lon2' : 'lat2'} as well.`);
  }
  const start = chooseMap(
    fields.filter(({name}) => name !== x2 && name !== y2),
    lon,
    lat
  );
  if (!start) throw new WhereError('type', 'An arc needs lon and lat as well.');
  return {...start, kind: 'arc', x2, y2};
}

function chooseMap(fields: readonly Field[], lon?: string, lat?: string): (Position & {kind: 'map'}) | undefined {
  const wantsMap = (lon ?? lat) !== undefined;
  const usable = fields.filter(({type}) => holdsDegrees(type));
  const pair = coordinatePairs(usable).find(
    ([east, north]) => (lon ?? east.name) === east.name && (lat ?? north.name) === north.name
  );
  const bare = (pattern: RegExp): Field | undefined => (wantsMap ? byAffixes(usable, pattern).get(BARE) : undefined);
  const east = lon ?? (pair?.[0] ?? bare(LONGITUDE))?.name;
  const north = lat ?? (pair?.[1] ?? bare(LATITUDE))?.name;
  if (east !== undefined && north !== undefined) return {kind: 'map', x: east, y: north};
  if (wantsMap) throw new WhereError('type', `A map needs ${east === undefined ? 'lon' : 'lat'} as well.`);
  return undefined;
}
