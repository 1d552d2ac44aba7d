/**
 * What a clause must know of a column beyond its Arrow type. The kernel writes it in the field's metadata, in
 * widget/wheredeck/sources/annotations.py.
 */
import type {Ordering, Type} from '../types/type.js';
import {adoptZoneRules} from '../types/zones.js';
import {COLLATION, withCollations} from './collations.js';

export const CATEGORIES = 'wheredeck:categories';
const STRAY = 'wheredeck:stray';
const ZONES = 'wheredeck:zones';

/** Labels in order, or null if no one order is known. For a struct or list, those of its children by position. */
export type Categories = readonly string[] | null | {readonly [child: number]: Categories | undefined};

/** The first value that kept a column of a CSV file from being `expected`. An exported page has no value or line. */
interface Stray {
  expected: string;
  value?: string;
  line?: number;
}

const NO_ONE_ORDER: Ordering = {unordered: 'its parts do not list their categories in one order.'};

export function withCategories(type: Type, categories: Categories | undefined): Type {
  if (categories === undefined) return type;
  if (categories === null) return {...type, ...NO_ONE_ORDER};
  if (Array.isArray(categories)) return {...type, categories};
  const inner = categories as Record<number, Categories>;
  if (type.kind === 'list') return {...type, item: withCategories(type.item, inner[0])};
  if (type.kind !== 'struct') return type;
  return {...type, fields: type.fields.map((field, i) => ({...field, type: withCategories(field.type, inner[i])}))};
}

function strayReason({expected, value, line}: Stray): string {
  const start = `nearly all of its values are ${expected}, but it is text because`;
  if (value === undefined) return `${start} one is not.`;
  const option = `wheredeck.read(path, na_values=[${JSON.stringify(value)}])`;
  return `${start} line ${line} of its file has ${JSON.stringify(value)}. Mend that, or read it as missing: ${option}.`;
}

/** `type` with what the metadata says of its order. Any rules that it has for time zones come into use. */
export function annotated(plain: Type, metadata?: ReadonlyMap<string, string> | null): Type {
  if (!metadata?.size) return plain;
  const [categories, stray, zones, collations] = [CATEGORIES, STRAY, ZONES, COLLATION].map(key => metadata.get(key));
  const type = collations ? withCollations(plain, JSON.parse(collations)) : plain;
  if (zones) adoptZoneRules(zones);
  if (stray && type.kind === 'text') return {...type, unordered: strayReason(JSON.parse(stray))};
  return categories ? withCategories(type, JSON.parse(categories)) : type;
}
