/** Text that is not compared byte by byte. widget/wheredeck/sources/collations.py writes the mark. */
import type {Type} from '../types/type.js';

export const COLLATION = 'wheredeck:collation';

/** A collation's name, or for a struct those of some of its fields. A list has that of its items. */
export type Collations = string | {readonly [field: string]: Collations};

export function withCollations(type: Type, collations: Collations): Type {
  if (type.kind === 'list') return {...type, item: withCollations(type.item, collations)};
  if (typeof collations === 'string') return type.kind === 'text' ? {...type, collation: collations} : type;
  if (type.kind !== 'struct') return type;
  const fields = type.fields.map(field =>
    Object.hasOwn(collations, field.name) ? {...field, type: withCollations(field.type, collations[field.name])} : field
  );
  return {...type, fields};
}
