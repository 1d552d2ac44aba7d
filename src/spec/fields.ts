import type {Path} from '../binder/paths.js';
import type {Field} from '../types/type.js';
import {isContinuous} from './positions.js';

/** The columns that an explorer is using, by their exact names. */
export interface Need {
  /** Read by the clause, or shown as values. */
  exact: readonly string[];
  /** The parts of those that are read. Of a column that has any, the other parts may be NULL. */
  paths?: readonly Path[];
  /** Only drawn as positions, so they may be rounded to 32-bit fixed point, and geometry may come in any GeoArrow form. */
  drawn: readonly string[];
}

export const columnsIn = ({exact, drawn}: Need): string[] => [...new Set([...exact, ...drawn])];

/** The names of the columns whose values can be shown. */
export function readable(fields: readonly Field[]): string[] {
  return [...new Set(fields.filter(({type}) => type.kind !== 'unsupported').map(({name}) => name))];
}

/** Whether a column can be put in a chart's bins, or on a colour scale. */
export const canBin = ({type}: Pick<Field, 'type'>): boolean =>
  isContinuous(type) || type.kind === 'text' || type.kind === 'boolean';
