/** Functions of text that holds JSON. */
import {WhereError} from '../predicate/diagnostics.js';
import {OnDemand} from '../types/on-demand.js';
import {BIGINT, BOOLEAN, TEXT, type Type, type Value} from '../types/type.js';
import {type Bound, constant, type Run, textOf} from './bound.js';
import type {Json, Step} from './json-values.js';
import {type Operator, type Site, sqlCall} from './operator.js';
import {defined, nameIn, scalar} from './scalar.js';
import {TEXT_LIST} from './text-parts.js';
import {coerce} from './unify.js';

type Library = typeof import('./json-values.js');
export const JSON_VALUES = new OnDemand<Library>('JSON', () => import('./json-values.js'));

const STEP = /\."((?:[^"\\]|\\.)+)"|\.([^.["*][^.[]*)|\[(?:#(?=-))?(-?\d+)\]/gy;

/** A key, a position from 0, a path such as `$.a[0]`, or a pointer such as `/a/0`. */
function pathOf(node: Bound): Step[] {
  const written = textOf(node);
  if (node.kind === 'constant' && node.type.kind === 'int' && node.value !== null) return [Number(node.value)];
  if (written === '') return [];
  if (written?.startsWith('/'))
    return written
      .split('/')
      .slice(1)
      .map(part => ({either: part.replaceAll('~1', '/').replaceAll('~0', '~')}));
  if (written !== undefined && !written.startsWith('$')) return [written];
  const steps = [...(written ?? '').slice(1).matchAll(STEP)];
  if (written !== `$${steps.map(([all]) => all).join('')}`) {
    const message = "A JSON path is a constant with no wildcard, such as 'name', 0 or '$.roads[0].name'.";
    throw new WhereError('literal', message, node.span);
  }
  return steps.map(([, quoted, key, index]) => quoted?.replace(/\\(["\\])/g, '$1') ?? key ?? Number(index));
}

function atPath(
  syntax: string,
  doc: string,
  type: Type,
  read: (json: Json | undefined, library: Library) => Value,
  aliases?: string[]
): Operator {
  const name = nameIn(syntax);
  function bind([text, given = constant(TEXT, '$')]: Bound[], site: Site): Bound {
    const path = pathOf(given);
    JSON_VALUES.request();
    const compile = (): Run => {
      const library = JSON_VALUES.get();
      return source => {
        const whole = library.readJson(source);
        return whole === undefined ? null : read(library.follow(whole, path), library);
      };
    };
    const args = [
      coerce(text, TEXT, site),
      given.type.kind === 'int' ? {...given, type: TEXT, value: `$[${path[0]}]`} : given
    ];
    return site.make({type, args, fails: true, compile, sql: sqlCall(name)});
  }
  return defined(syntax, doc, bind, aliases);
}

const partsOf = (json: Json): {items?: Json[]; keys?: string[]} =>
  typeof json === 'object' && 'items' in json ? json : {};

export const JSONS: Operator[] = [
  atPath(
    'json_extract_string(json, path)',
    "The value as text; also `json ->> path`. The path is a key, a position from 0, or like '$.a[0].b'. NULL for text that is not JSON.",
    TEXT,
    (json = 'null', {jsonText}) =>
      json === 'null' ? null : typeof json === 'object' && 'text' in json ? json.text : jsonText(json),
    ['->>', 'json_extract_path_text']
  ),
  atPath(
    'json_extract(json, path)',
    "The value as JSON; also `json -> path`. It is for another JSON function to read, as in `json -> 'a' ->> 'b'`.",
    TEXT,
    (json, {jsonText}) => (json === undefined ? null : jsonText(json)),
    ['->', 'json_extract_path']
  ),
  atPath('json_exists(json, path)', 'Whether there is a value, even null.', BOOLEAN, json => json !== undefined),
  atPath('json_array_length(json[, path])', 'The number of items, or 0 for what is not an array.', BIGINT, json =>
    json === undefined ? null : partsOf(json).keys ? 0 : (partsOf(json).items?.length ?? 0)
  ),
  atPath('json_keys(json[, path])', "The list of an object's keys.", TEXT_LIST, json =>
    json === undefined ? null : (partsOf(json).keys ?? [])
  ),
  scalar('json_valid(text)', 'Whether it is JSON.', [TEXT], BOOLEAN, {
    library: JSON_VALUES,
    from:
      ({readJson}) =>
      text =>
        readJson(text) !== undefined
  })
];
