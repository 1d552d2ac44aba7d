import {attributeSpelling} from '../dialect/spellings.js';
import type {BoundColumn} from '../functions/bound.js';
import {closest, type Span, WhereError} from '../predicate/diagnostics.js';
import {nameText, quoteText} from '../predicate/quoting.js';
import {type Field, isZoned, type Type, typeName} from '../types/type.js';

const LISTED = 12;

/** What people write for a value that SQL spells otherwise. */
const SQL_FOR = new Map([
  ...['none', 'undefined', 'na', 'nat', 'nil'].map(word => [word, 'NULL'] as const),
  ['nan', "'nan'::DOUBLE"],
  ...['inf', 'infinity'].map(word => [word, "'inf'::DOUBLE"] as const)
]);

function matching(fields: readonly Field[], name: string): Field[] {
  const same = fields.filter(field => field.name === name);
  const folded = name.toLowerCase();
  return same.length > 0 ? same : fields.filter(field => field.name.toLowerCase() === folded);
}

export const hasField = (fields: readonly Field[], name: string): boolean => matching(fields, name).length > 0;

/** The time zone of these columns, if those that have one agree. */
export function zoneOf(fields: readonly Field[], paths: Iterable<readonly string[]>): string | undefined {
  const zones = new Set<string>();
  for (const path of paths) {
    const start: Type | undefined = {kind: 'struct', fields};
    const type = path.reduce<Type | undefined>(
      (outer, name) => (outer?.kind === 'struct' ? matching(outer.fields, name)[0]?.type : undefined),
      start
    );
    if (type && isZoned(type)) zones.add(type.zone);
  }
  return zones.size === 1 ? [...zones][0] : undefined;
}

function unknownColumn(fields: readonly Field[], name: string, span: Span | undefined, mayBeText: boolean): WhereError {
  const names = fields.map(field => field.name);
  const message = `There is no column called ${nameText(name)}.`;
  const sql = SQL_FOR.get(name.toLowerCase());
  if (sql) return new WhereError('habit', message, span, sql);
  const near = closest(name, names);
  const asText = `Text goes in single quotes (${quoteText(name)}); double quotes are for names.`;
  if (near !== undefined)
    return new WhereError('unknown-column', mayBeText ? `${message} ${asText}` : message, span, nameText(near));
  if (mayBeText) return new WhereError('unknown-column', `${message} ${asText}`, span, quoteText(name));
  const listed = names.slice(0, LISTED).map(nameText).join(', ') + (names.length > LISTED ? ', …' : '');
  return new WhereError('unknown-column', `${message} The columns are: ${listed || 'none'}.`, span);
}

/** Letter case matters only where it tells two names apart. */
export function findField(fields: readonly Field[], name: string, span?: Span, mayBeText = false): Field {
  const found = matching(fields, name);
  if (found.length === 1) return found[0];
  if (found.length === 0) throw unknownColumn(fields, name, span, mayBeText);
  const names = found.map(field => nameText(field.name)).join(', ');
  throw new WhereError('unknown-column', `${nameText(name)} could be any of ${found.length} columns: ${names}.`, span);
}

/** Follows `a.b.c` through structs, to the exact names and the type at the end. What follows a map is left in `keys`. */
export function findPath(
  fields: readonly Field[],
  path: readonly string[],
  span?: Span,
  mayBeText = false
): Pick<BoundColumn, 'path' | 'positions' | 'type'> & {keys: readonly string[]} {
  if (path.length > 1 && matching(fields, path[0]).length === 0) {
    const [meant] = [path.join('.'), path[1]].flatMap(name => matching(fields, name));
    const rest = meant?.name.includes('.') ? [] : path.slice(2);
    const fix = meant && [meant.name, ...rest].map(nameText).join('.');
    if (fix) throw new WhereError('habit', `There is no column called ${nameText(path[0])}.`, span, fix);
  }
  const found: string[] = [];
  const positions: (number | undefined)[] = [];
  let type: Type = {kind: 'struct', fields};
  for (const name of path) {
    const parent = found.map(nameText).join('.');
    if (type.kind === 'list' && type.isMap) break;
    if (type.kind !== 'struct') {
      const advice = type.kind === 'list' ? ` Take one item first, as in ${parent}[1].${nameText(name)}.` : '';
      const fix = attributeSpelling(parent, path.slice(found.length));
      throw new WhereError('type', `${parent} is ${typeName(type)}, and has no fields.${advice}`, span, fix);
    }
    if (found.length > 0 && matching(type.fields, name).length === 0) {
      const near = closest(
        name,
        type.fields.map(field => field.name)
      );
      throw new WhereError(
        'unknown-column',
        `${parent} is ${typeName(type)}, with no field ${nameText(name)}.`,
        span,
        near && [...found, near, ...path.slice(found.length + 1)].map(nameText).join('.')
      );
    }
    // A fix of the first name must leave the others.
    const own = span && path.length > 1 ? {start: span.start, end: span.start + nameText(name).length} : span;
    const field = findField(type.fields, name, own, mayBeText && path.length === 1);
    if (found.length > 0) {
      const hasTwin = type.fields.some(other => other !== field && other.name.toLowerCase() === name.toLowerCase());
      positions.push(hasTwin ? type.fields.indexOf(field) + 1 : undefined);
    }
    found.push(field.name);
    type = field.type;
  }
  if (type.kind === 'unsupported') {
    throw new WhereError(
      'unsupported',
      `The column ${found.map(nameText).join('.')} cannot be used: ${type.reason}.`,
      span
    );
  }
  return {path: found, positions, type, keys: path.slice(found.length)};
}
