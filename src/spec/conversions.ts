/**
 * Which plain columns are to be read as geometry, going by the options and by names. Whatever holds the rows then
 * looks at the values and converts them: src/data/converted-source.ts, or widget/wheredeck/sources/converted.py.
 */
import {findField} from '../binder/names.js';
import {WhereError} from '../predicate/diagnostics.js';
import {type Field, isNumeric, isSpatial, type Type, typeName} from '../types/type.js';
import {coordinatePairs, madeColumn, type PositionOptions} from './positions.js';

export interface Conversion {
  /** One column of shapes or H3 ids, or the x and y of points. */
  from: string[];
  /** Shapes take the place of their column. Cells and points are added as a column of this name. */
  added: string;
  /** What its values may be. */
  accepts: ('shapes' | 'h3' | 'points')[];
  crs?: string;
  /** Only its name suggests it, so other values are no mistake. Of guesses, cells come last, and only if all fail. */
  isGuess?: boolean;
}

const SHAPES = /(^|[\s_.])(geom|geometry|geog|geography|geo_?json|geo|e?wk[tb]|shape)$|^(wk[tb]|geom|geometry)_/i;
/** Beside a longitude and a latitude, such a column only says the same again. */
const PLACES = /(^|[\s_.])(location|(multi)?(point|line|polygon)|boundary|outline|footprint|georeference)$/i;
const CELLS = /(^|[\s_.])(h3|hex|hexagon|cell)(_?(id|idx|index|cell|r|res|\d+))*$/i;
const AXES = [
  /^(point_)?(x|east|eastings?)([\s_]?(coord(inate)?|m|ft))?$/i,
  /^(point_)?(y|north|northings?)([\s_]?(coord(inate)?|m|ft))?$/i
];

const holdsShapes = ({kind}: Type): boolean => kind === 'text' || kind === 'binary' || kind === 'struct';
const holdsCells = (type: Type): boolean => type.kind === 'text' || (type.kind === 'int' && type.bits === 64);

function fitting(
  fields: readonly Field[],
  option: string,
  given: unknown,
  fits: (type: Type) => boolean,
  needs: string
): string {
  if (typeof given !== 'string') throw new WhereError('type', `${option} is the name of a column.`);
  const {name, type} = findField(fields, given);
  if (fits(type)) return name;
  throw new WhereError('type', `${option} needs ${needs}, and ${name} is ${typeName(type)}.`);
}

/** The columns of x and y that `crs` is about. */
function projectedPair(fields: readonly Field[], options: PositionOptions): string[] {
  const numeric = fields.filter(({type}) => isNumeric(type));
  const named = AXES.map(pattern => numeric.find(({name}) => pattern.test(name)));
  const found = named.every(Boolean) ? named : (coordinatePairs(numeric)[0] ?? named);
  return [options.x ?? options.lon, options.y ?? options.lat].map((given, i) => {
    const name = given ?? found[i]?.name;
    if (name === undefined) throw new WhereError('type', 'crs needs x and y, or a column of geometry.');
    return fitting(fields, `With crs, ${'xy'[i]}`, name, isNumeric, 'numbers');
  });
}

/** `fields` are the table's own. Throws a WhereError for options that cannot be met. */
export function conversionsFor(fields: readonly Field[], options: PositionOptions): Conversion[] {
  if (madeColumn(fields, options)) return [];
  let added = 'geometry';
  while (fields.some(({name}) => name.toLowerCase() === added)) added += '_';
  const crs = options.crs == null ? undefined : String(options.crs);
  const spatial = fields.filter(({type}) => isSpatial(type));
  const hasPair = coordinatePairs(fields).length > 0;
  const guess = (accepts: 'shapes' | 'h3', fits: (field: Field) => boolean): Conversion[] =>
    spatial.length > 0
      ? []
      : fields.filter(fits).map(({name}) => ({from: [name], added, accepts: [accepts], isGuess: true}));
  const shapes = guess(
    'shapes',
    ({name, type}) => holdsShapes(type) && (SHAPES.test(name) || (!hasPair && PLACES.test(name)))
  );
  const named = (conversion: Omit<Conversion, 'added'>): Conversion[] => [
    ...shapes.filter(({from}) => from[0] !== conversion.from[0]),
    {...conversion, added}
  ];

  if (options.h3 != null) {
    if (crs) throw new WhereError('type', 'H3 cells are in longitude and latitude, so they take no crs.');
    return named({
      from: [fitting(fields, 'h3', options.h3, holdsCells, 'H3 ids, as text or 64-bit integers')],
      accepts: ['h3']
    });
  }
  if (options.geometry != null) {
    const fits = (type: Type): boolean => isSpatial(type) || holdsShapes(type) || holdsCells(type);
    const name = fitting(fields, 'geometry', options.geometry, fits, 'geometry');
    if (!crs && spatial.some(field => field.name === name)) return [];
    return named({from: [name], accepts: crs ? ['shapes'] : ['shapes', 'h3'], crs});
  }
  const hasCoordinates = (options.x ?? options.y ?? options.lon ?? options.lat) != null;
  if (!crs)
    return hasCoordinates || hasPair
      ? shapes
      : [...shapes, ...guess('h3', ({name, type}) => holdsCells(type) && CELLS.test(name))];
  if (!hasCoordinates && spatial.length + shapes.length > 0) {
    const unstated = spatial.filter(({type}) => isSpatial(type) && !type.crs && !type.isLonLat);
    const from =
      unstated.length > 0
        ? unstated
        : spatial.length > 0
          ? spatial
          : fields.filter(({name}) => name === shapes[0].from[0]);
    return [
      ...shapes.slice(1).map(each => ({...each, crs})),
      ...from.map(({name}): Conversion => ({from: [name], added, accepts: ['shapes'], crs}))
    ];
  }
  if ((options.lon2 ?? options.lat2) != null)
    throw new WhereError('type', 'Arcs are in longitude and latitude, so they take no crs.');
  return named({from: projectedPair(fields, options), accepts: ['points'], crs});
}
