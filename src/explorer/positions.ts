import {findField} from '../binder/names.js';
import {WhereError} from '../predicate/diagnostics.js';
import {type Field, isNumeric, type Type, typeName} from '../types/type.js';

export interface PositionOptions {
  lon?: string | null;
  lat?: string | null;
  x?: string | null;
  y?: string | null;
}

/** Exact column names. On a map, `x` is the longitude. */
export interface Position {
  kind: 'map' | 'plot';
  x: string;
  y: string;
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

/** Nothing if the table has too few columns to draw. Throws a WhereError for options that cannot be met. */
export function choosePosition(fields: readonly Field[], options: PositionOptions): Position | undefined {
  const [lon, lat, x, y] = (['lon', 'lat', 'x', 'y'] as const).map(option => {
    const given = options[option];
    if (given == null) return undefined;
    if (typeof given !== 'string') throw new WhereError('type', `${option} is the name of a column.`);
    const {name, type} = findField(fields, given);
    const degrees = option.length > 1;
    if (degrees ? isNumeric(type) : isContinuous(type) || type.kind === 'boolean') return name;
    throw new WhereError(
      'type',
      `${option} needs numbers${degrees ? '' : ' or times'}, and ${name} is ${typeName(type)}.`
    );
  });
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
