/** Rows that are only part of a table bring the values of its aggregates, in the metadata of each column. */
import {parseDouble, parseScaled} from '../types/from-text.js';
import {scaleOf, type Type, type Value} from '../types/type.js';
import type {Column} from './column.js';

/** `Dataset.as_part` writes it, in Python. */
export const AGGREGATES = 'wheredeck:aggregates';

/** Each aggregate's value as text, by its key. */
export type KnownAggregates = Readonly<Record<string, string | null | undefined>>;

/** Undefined for a whole table, whose aggregates can be worked out from its rows. */
export function knownAggregates(columns: readonly Column[]): KnownAggregates | undefined {
  const json = columns[0]?.field.metadata.get(AGGREGATES);
  return json === undefined ? undefined : JSON.parse(json);
}

export function valueFromText(text: string | null, type: Type): Value {
  if (text === null || type.kind === 'text') return text;
  if (type.kind === 'boolean') return text === 'True';
  if (type.kind !== 'float') return parseScaled(text, scaleOf(type));
  return parseDouble(text);
}
