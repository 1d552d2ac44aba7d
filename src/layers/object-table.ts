import {objectColumns} from '../columns/objects.js';
import {Table} from '../columns/table.js';
import type {Field} from '../types/type.js';

/** A column for each property of plain values. `fields` also names the others, such as a layer's paths. */
export function objectTable(objects: readonly unknown[]): {table: Table; fields: Field[]} {
  const all = objectColumns(objects);
  const fields = all.map(({column: {name, type}, odd}): Field => {
    const reason = `its values are of type ${odd}; give plain columns as whereData`;
    return {name, type: odd ? {kind: 'unsupported', reason} : type};
  });
  const plain = all.flatMap(({column, odd}) => (odd ? [] : column));
  return {table: new Table(plain, objects.length), fields};
}
