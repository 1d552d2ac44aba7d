/** Spells out what a collation does to a test, so that every evaluator and engine compares plain text. */
import {argsOf, type Bound} from '../functions/bound.js';
import type {Site} from '../functions/operator.js';
import {WhereError} from '../predicate/diagnostics.js';
import {quoteText} from '../predicate/quoting.js';
import type {Type} from '../types/type.js';

const COMPARING = new Set(['=', '<>', '<', '<=', '>', '>=', 'between', 'in', 'is distinct from', 'list_contains']);
/** DuckDB applies a collation to these too. */
const SEARCHING = new Set(['like', 'ilike', 'contains', 'starts_with']);
/** These compare text as well, but give a value that folding their arguments would change. */
const UNFOLDABLE = new Set([
  'nullif',
  'least',
  'greatest',
  'min',
  'max',
  'list_has_any',
  'list_has_all',
  'list_position',
  'strpos'
]);
/** The function that each of DuckDB's built-in collations applies to both sides. */
const FOLDS: Record<string, string | undefined> = {noaccent: 'strip_accents', nocase: 'lower'};

const ownCollation = (type: Type): string | undefined =>
  type.kind === 'list' ? ownCollation(type.item) : type.collation;
const holdsText = (type: Type): boolean => (type.kind === 'list' ? holdsText(type.item) : type.kind === 'text');

/** As in DuckDB, text that is made from collated text has its collation. Text that is made from a UUID has none. */
function collationOf(node: Bound): string | undefined {
  if (!holdsText(node.type)) return undefined;
  if (node.kind === 'constant') return node.type.collation === 'uuid' ? undefined : node.type.collation;
  const inherited = (): string | undefined =>
    argsOf(node)
      .map(collationOf)
      .find(name => name && name !== 'uuid');
  return ownCollation(node.type) ?? inherited();
}

/** For a cast, whose result is no longer a UUID. */
export function withoutUuid(node: Bound): Bound {
  return node.type.collation === 'uuid' ? {...node, type: {kind: 'text'}} : node;
}

/** In lower case with its four hyphens, as a column's UUIDs are. */
function canonicalUuid(node: Bound, site: Site): Bound {
  if (node.type.kind !== 'text' || node.type.collation === 'uuid') return node;
  if (node.kind !== 'constant') return site.call('lower', node);
  if (node.value === null) return node;
  const digits = (node.value as string).replace(/^\{(.*)\}$/s, '$1').replaceAll('-', '');
  if (!/^[0-9a-f]{32}$/i.test(digits)) {
    const message = `${quoteText((node.value as string).slice(0, 60))} is not a UUID. LIKE matches part of one.`;
    throw new WhereError('type', message, node.span ?? site.span);
  }
  return {...node, value: digits.toLowerCase().replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')};
}

/** The arguments of `op`, changed so that comparing their bytes gives the answer that their collation does. */
export function collated(op: string, args: Bound[], site: Site): Bound[] {
  if (!COMPARING.has(op) && !SEARCHING.has(op) && !UNFOLDABLE.has(op)) return args;
  const source = args.find(collationOf);
  if (!source) return args;
  const collation = collationOf(source) as string;
  if (collation === 'uuid') return SEARCHING.has(op) ? args : args.map(arg => canonicalUuid(arg, site));
  const folds = collation.split('.').map(name => FOLDS[name]);
  const isMixed = args.some(arg => (collationOf(arg) ?? collation) !== collation);
  if (folds.includes(undefined) || isMixed || UNFOLDABLE.has(op) || args.some(({type}) => type.kind === 'list')) {
    throw new WhereError(
      'unsupported',
      `This text has a ${collation} collation, which this test cannot follow. To compare its bytes, select it with COLLATE "binary" in the relation.`,
      source.span ?? site.span
    );
  }
  // LIKE's escape character is folded too, since the pattern is.
  return args.map(arg =>
    holdsText(arg.type) ? folds.reduce((text, fold) => site.call(fold as string, text), arg) : arg
  );
}
