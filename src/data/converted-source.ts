/** A table in the page, whose plain columns are read as geometry where the options or their names say so. */
import {Field, Utf8} from 'apache-arrow';
import type {Column} from '../columns/column.js';
import {readCrs, typeOfField} from '../columns/spatial-fields.js';
import {Table} from '../columns/table.js';
import {WhereError} from '../predicate/diagnostics.js';
import {type Conversion, conversionsFor} from '../spec/conversions.js';
import {isSpatial} from '../types/type.js';
import type {Converting, Encoding} from './converted-columns.js';
import type {Loaded, Source} from './source.js';

const SAMPLE_ROWS = 1000;
/** How each form starts, as text. widget/wheredeck/sources/converted.py has the same. */
const STARTS: [Encoding, RegExp][] = [
  ['wkt', /^\s*(SRID=\d+;)?((MULTI)?(POINT|LINESTRING|POLYGON)|GEOMETRYCOLLECTION)\s*(Z|M|ZM)?\s*(\(|EMPTY)/i],
  ['hex', /^(\\x)?(01[\da-f]{2}0\d00[\da-f]0|00[\da-f]0000\d[\da-f]{2})[\da-f]{8}/i],
  ['geojson', /^\s*\{.*"(coordinates|geometries)"\s*:/s],
  ['h3', /^(8[\da-f]{14}|[56]\d{17})$/i]
];

/** Text that a program wrote for a missing value. */
const isBlank = (value: unknown): boolean =>
  value === null || (typeof value === 'string' && /^\s*(|NA|N\/A|NaN|None|NULL)\s*$/i.test(value));

const asText = (value: unknown): string =>
  value instanceof Uint8Array
    ? Array.from(value.subarray(0, 9), byte => byte.toString(16).padStart(2, '0')).join('')
    : String(value);

function sampleOf(column: Column): string[] {
  const sample: string[] = [];
  for (let start = 0; start < column.length && sample.length < SAMPLE_ROWS; start += SAMPLE_ROWS) {
    const values = column.values(start, Math.min(column.length, start + SAMPLE_ROWS));
    sample.push(...values.filter(value => !isBlank(value)).map(asText));
  }
  return sample;
}

/** The SRID in EWKT, or in EWKB as hex. */
function sridOf(text: string): string | undefined {
  const [, order, word] = /^(?:\\x)?(?:(01)[\da-f]{6}[26ae]0|00[26ae]0[\da-f]{6})([\da-f]{8})/i.exec(text) ?? [];
  if (!word) return /^\s*SRID=(\d+)/i.exec(text)?.[1];
  return String(Number.parseInt(order ? (word.match(/../g) ?? []).reverse().join('') : word, 16));
}

/** Undefined for a guess that the values do not bear out. */
function encodingFor({from, accepts, isGuess}: Conversion, column: Column, sample: string[]): Encoding | undefined {
  if (from.length === 2) return 'points';
  if (isSpatial(column.type)) return 'own';
  const forms = STARTS.filter(([form]) => accepts.includes(form === 'h3' ? 'h3' : 'shapes'));
  const share = (start: RegExp): number => sample.filter(text => start.test(text)).length / sample.length;
  const [found] = forms.find(([, start]) => (isGuess ? share(start) === 1 : !(share(start) < 0.5))) ?? [];
  if (found || isGuess) return found === 'hex' && column.type.kind === 'binary' ? 'wkb' : found;
  const expected = accepts.includes('shapes') ? 'WKT, WKB or GeoJSON' : 'H3 ids';
  throw new WhereError('type', `${column.name} does not hold ${expected}.`);
}

function planOf(table: Table, conversion: Conversion): Converting | undefined {
  const columns = conversion.from.map(name => table.column(name));
  const [{name, type}] = columns;
  const sample = columns.length === 1 && !isSpatial(type) ? sampleOf(columns[0]) : [];
  const encoding = encodingFor(conversion, columns[0], sample);
  if (!encoding) return undefined;
  const srids = new Set(encoding === 'h3' ? [] : sample.flatMap(text => sridOf(text) ?? []));
  if (srids.size > 1) throw new WhereError('type', `${name} mixes the SRIDs ${[...srids].slice(0, 2).join(' and ')}.`);
  const own = isSpatial(type) ? type : readCrs([...srids][0]);
  const given = readCrs(conversion.crs);
  if (conversion.crs && (own.crs ?? own.isLonLat) && (own.crs !== given.crs || own.isLonLat !== given.isLonLat))
    throw new WhereError(
      'type',
      `crs is for geometry that states no system, and ${name} is in ${own.crs ?? 'longitude and latitude'}.`
    );
  const crs =
    conversion.crs ??
    own.crs ??
    (own.isLonLat || encoding === 'h3' || encoding === 'geojson' ? 'OGC:CRS84' : undefined);
  const isAdded = encoding === 'h3' || encoding === 'points';
  const proj = readCrs(crs).crs && crs?.replace(/^(?=\d+$)/, 'EPSG:');
  const extras = {
    isPrimary: !conversion.isGuess,
    madeFrom: isAdded ? [...conversion.from, conversion.crs ?? []].flat() : undefined,
    ...(proj && {
      crs: readCrs(crs).crs,
      system: {unit: 'unit', isProjected: !/longlat/.test(proj), area: null, definition: {proj}}
    })
  };
  const stored = encoding === 'own' ? columns[0].field.metadata : undefined;
  const metadata = new Map([
    [
      'ARROW:extension:name',
      stored?.get('ARROW:extension:name') ??
        `geoarrow.${{points: 'point', hex: 'wkb', wkb: 'wkb'}[encoding as string] ?? 'wkt'}`
    ],
    ['ARROW:extension:metadata', JSON.stringify({...JSON.parse(stored?.get('ARROW:extension:metadata') || '{}'), crs})],
    ['wheredeck:geometry', JSON.stringify(extras)]
  ]);
  return {columns, encoding, proj, name: isAdded ? conversion.added : name, metadata, isBlank};
}

function converted(source: Source, table: Table, plans: readonly Converting[]): Source {
  const made = plans.map(({name, metadata}) => ({
    name,
    type: typeOfField(new Field(name, new Utf8(), true, metadata))
  }));
  const nothing = new Table([], 0);
  const listeners = new Set<() => void>();
  let outcome: Loaded | Error | undefined;
  import('./converted-columns.js')
    .then(({convertTable}) => convertTable(table, plans))
    .catch(error => error)
    .then(settled => {
      outcome = settled;
      for (const listener of listeners) listener();
    });
  return {
    ...source,
    fields: [...new Map([...table.fields, ...made].map(field => [field.name, field])).values()],
    load() {
      if (outcome instanceof Error) throw outcome;
      return outcome ?? {exact: nothing, drawn: nothing};
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    }
  };
}

/** Gives `source`, which holds `table`, the means to convert it. The same conversions give the same source. */
export function convertible(source: Source, table: Table): Source {
  let latest = {key: '[]', source};
  source.placedBy = options => {
    const conversions = conversionsFor(table.fields, options);
    const key = JSON.stringify(conversions);
    if (key === latest.key) return latest.source;
    const plans: Converting[] = [];
    for (const each of conversions) {
      const isSpare = each.isGuess && each.accepts[0] === 'h3' && plans.length > 0;
      plans.push(...[isSpare ? [] : (planOf(table, each) ?? [])].flat());
    }
    latest = {key, source: plans.length > 0 ? converted(source, table, plans) : source};
    return latest.source;
  };
  return source;
}
