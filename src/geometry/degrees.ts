/**
 * Python sends a column in another coordinate system twice: as it is, and reprojected by PROJ. The map draws the
 * second form and ST_Transform reads it, so the page tests the very coordinates that the kernel does.
 */
import {Field, LargeBinary} from 'apache-arrow';
import type {Column} from '../columns/column.js';
import {metadataInDegrees} from '../columns/spatial-fields.js';
import {isSpatial, type Type} from '../types/type.js';

const links = new WeakMap<Column, Column>();

/** Whether a column of this type comes with a form in longitude and latitude. */
export const isReprojected = (type: Type): boolean => isSpatial(type) && type.system !== undefined;

export function fieldInDegrees({name, type}: {name: string; type: Type}): Field {
  return new Field(name, new LargeBinary(), true, metadataInDegrees(type));
}

/** Notes that `inDegrees` has the rows of `column` in longitude and latitude. */
export function linkDegrees(column: Column, inDegrees: Column): void {
  links.set(column, inDegrees);
}

export function degreesOf(column: Column): Column {
  const inDegrees = links.get(column);
  if (inDegrees) return inDegrees;
  throw new Error(`${column.name} is not here in longitude and latitude. Reproject it first.`);
}
