import {findField} from '../binder/names.js';
import {WhereError} from '../predicate/diagnostics.js';
import {type Field, isNumeric, isSpatial, type Type, typeName} from '../types/type.js';

export interface PositionOptions {
  lon?: string | null;
  lat?: string | null;
  /** The far end of an arc. */
  lon2?: string | null;
  lat2?: string | null;
  geometry?: string | null;
  x?: string | null;
  y?: string | null;
}

/** Exact column names. On a map, `x` is the longitude. */
export interface PointPosition {
  kind: 'map' | 'plot';
  x: string;
  y: string;
}

export type Position =
  PointPosition | {kind: 'arc'; x: string; y: string; x2: string; y2: string} | {kind: 'geometry'; column: string};

export function columnsOf(position: Position): string[] {
  if (position.kind === 'geometry') return [position.column];
  return position.kind === 'arc' ? [position.x, position.y, position.x2, position.y2] : [position.x, position.y];
}

export function isContinuous(type: Type): boolean {
  return isNumeric(type) || ['date', 'time', 'timestamp', 'duration'].includes(type.kind);
}

const LONGITUDE = /^(.*[\s_.]|decimal|)(?:longitude|long|lon|lng)(_deg|_dd|)$/i;
const LATITUDE = /^(.*[\s_.]|decimal|)(?:latitude|lat)(_deg|_dd|)$/i;

/** The columns that `pattern` matches, by what surrounds the word: `pickup_lon` goes with `pickup_lat`. */
function candidates(fields: readonly Field[], pattern: RegExp): Map<string, string> {
  const found = new Map<string, string>();
  for (const {name, type} of fields) {
    const affixes = pattern.exec(name)?.slice(1).join('|').toLowerCase();
    if (affixes && isNumeric(type) && !found.has(affixes)) found.set(affixes, name);
  }
  return new Map([...found].sort(([a], [b]) => Number(a !== '|') - Number(b !== '|')));
}

function columnFor(
  fields: readonly Field[],
  options: PositionOptions,
  option: keyof PositionOptions
): string | undefined {
  const given = options[option];
  if (given == null) return undefined;
  if (typeof given !== 'string') throw new WhereError('type', `${option} is the name of a column.`);
  const {name, type} = findField(fields, given);
  const [fits, needs] =
    option === 'geometry'
      ? [isSpatial(type), 'geometry']
      : option === 'x' || option === 'y'
        ? [isContinuous(type) || type.kind === 'boolean', 'numbers or times']
        : [isNumeric(type), 'numbers'];
  if (fits) return name;
  throw new WhereError('type', `${option} needs ${needs}, and ${name} is ${typeName(type)}.`);
}

/** Nothing if the table has too few columns to draw. Throws a WhereError for options that cannot be met. */
export function choosePosition(fields: readonly Field[], options: PositionOptions): Position | undefined {
  const [geometry, ...numbers] = (['geometry', 'lon', 'lat', 'lon2', 'lat2', 'x', 'y'] as const).map(option =>
    columnFor(fields, options, option)
  );
  const [lon, lat, x2, y2, x, y] = numbers;
  if (numbers.every(name => name === undefined)) {
    const spatial = fields.filter(({type}) => isSpatial(type)).map(({name}) => name);
    const column = geometry ?? spatial.find(name => /^geom(etry)?$/i.test(name)) ?? spatial[0];
    if (column !== undefined) return {kind: 'geometry', column};
  } else if (geometry !== undefined) {
    throw new WhereError('type', 'Give geometry, or columns of coordinates, not both.');
  }
  if ((x2 ?? y2) === undefined) return choosePoints(fields, [lon, lat, x, y]);
  if (x2 === undefined || y2 === undefined) {
    throw new WhereError('type', `An arc needs ${x2 === undefined ? 'lon2' : 'lat2'} as well.`);
  }
  const start = choosePoints(
    fields.filter(({name}) => name !== x2 && name !== y2),
    [lon, lat, x, y]
  );
  if (start?.kind !== 'map') throw new WhereError('type', 'An arc needs lon and lat as well.');
  return {...start, kind: 'arc', x2, y2};
}

function choosePoints(fields: readonly Field[], [lon, lat, x, y]: (string | undefined)[]): PointPosition | undefined {
  const wantsMap = (lon ?? lat) !== undefined;
  const wantsPlot = (x ?? y) !== undefined;
  if (wantsMap && wantsPlot)
    throw new WhereError('type', 'Give lon and lat for a map, or x and y for a plot, not both.');

  if (!wantsPlot) {
    const [lons, lats] = [candidates(fields, LONGITUDE), candidates(fields, LATITUDE)];
    const pairs = [...lons].map(([affixes, name]) => [name, lats.get(affixes)]);
    const pair = pairs.find(([east, north]) => north && (lon ?? east) === east && (lat ?? north) === north);
    const east = lon ?? pair?.[0] ?? (wantsMap ? lons.get('|') : undefined);
    const north = lat ?? pair?.[1] ?? (wantsMap ? lats.get('|') : undefined);
    if (east !== undefined && north !== undefined) return {kind: 'map', x: east, y: north};
    if (wantsMap) throw new WhereError('type', `A map needs ${east === undefined ? 'lon' : 'lat'} as well.`);
  }

  const others = fields.filter(({name, type}) => isContinuous(type) && name !== x && name !== y);
  const spare = [...others.filter(({type}) => isNumeric(type)), ...others.filter(({type}) => !isNumeric(type))];
  const across = x ?? spare.shift()?.name;
  const up = y ?? spare.shift()?.name;
  if (across !== undefined && up !== undefined) return {kind: 'plot', x: across, y: up};
  if (wantsPlot) throw new WhereError('type', `A plot needs ${across === undefined ? 'x' : 'y'} as well.`);
  return undefined;
}
