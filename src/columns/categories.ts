/** Reads the order of categories from ordered Arrow dictionaries, for a table that no kernel has described. */
import type {Data, DataType, Field} from 'apache-arrow';
import {orderOf} from '../types/order.js';
import {toText} from '../types/to-text.js';
import type {Type} from '../types/type.js';
import {CATEGORIES, type Categories, withCategories} from './annotations.js';
import {decodeChunk} from './decode.js';
import {typeOf} from './schema.js';

const holdsOrdered = (type: DataType): boolean =>
  (type as {isOrdered?: boolean}).isOrdered || (type.children ?? []).some(child => holdsOrdered(child.type));

function isSubsequence(part: readonly string[], whole: readonly string[]): boolean {
  let found = 0;
  for (const label of whole) if (label === part[found]) found++;
  return found === part.length;
}

/** The longest dictionary gives the order, if the others agree with it. Numbers that ascend need none. */
function labelsOf(type: Type, chunks: readonly Data[]): Categories | undefined {
  if (['struct', 'list', 'binary', 'unsupported'].includes(type.kind)) return undefined;
  const lists = [...new Set(chunks.map(chunk => chunk.dictionary))].map(dictionary =>
    [...new Set(dictionary?.data.flatMap(part => decodeChunk(part)))].filter(value => value !== null)
  );
  const order = orderOf(type);
  const ascend = lists.every(list => list.every((value, i) => i === 0 || order(list[i - 1], value) < 0));
  if (ascend && type.kind !== 'text') return undefined;
  const texts = lists.map(list => list.map(value => toText(value, type)));
  const longest = texts.reduce((a, b) => (b.length > a.length ? b : a), []);
  return texts.every(labels => isSubsequence(labels, longest)) ? longest : null;
}

function categoriesIn(type: DataType, chunks: readonly Data[]): Categories | undefined {
  if (!holdsOrdered(type)) return undefined;
  if ('isOrdered' in type) return labelsOf(typeOf(type), chunks);
  const ofChild = (child: Field, i: number) =>
    categoriesIn(
      child.type,
      chunks.map(chunk => chunk.children[i])
    );
  return {...type.children.map(ofChild)};
}

/** The chunks are read only if the field has an ordered dictionary, and its metadata lists no categories. */
export function withDictionaryOrder(type: Type, field: Field, chunks: () => readonly Data[]): Type {
  if (!holdsOrdered(field.type) || field.metadata.has(CATEGORIES)) return type;
  return withCategories(type, categoriesIn(field.type, chunks()));
}
