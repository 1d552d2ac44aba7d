/** Spark's `floor` gives a BIGINT, and its `round` goes by a double's shortest text. These stay in doubles. */
import {cases, sharing} from './forms.js';

export const floorSql = (value: string): string => sharing([value], x => `(rint(${x}) - int(rint(${x}) > ${x}))`);

export const ceilSql = (value: string): string => `(- ${floorSql(`(- ${value})`)})`;

export const truncSql = (value: string): string => sharing([value], x => `(signum(${x}) * ${floorSql(`abs(${x})`)})`);

export const halfAwaySql = (value: string): string =>
  sharing([value], x => cases([`abs(${x} - rint(${x})) = 0.5D`, `${x} + signum(${x}) * 0.5D`, `rint(${x})`]));

/** NaN is above infinity. */
export const finiteSql = (x: string): string => `(abs(${x}) < double('inf'))`;
