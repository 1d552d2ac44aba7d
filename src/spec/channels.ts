import {bindValue} from '../binder/bind.js';
import {findField} from '../binder/names.js';
import type {Path} from '../binder/paths.js';
import {parse} from '../dialect/parse.js';
import {keyOf} from '../functions/bound.js';
import {closest, WhereError} from '../predicate/diagnostics.js';
import {col, type Expr, type Params} from '../predicate/expr.js';
import type {Field, Type} from '../types/type.js';

/** An expression of a table's columns, which may be just one column. */
export interface Subject {
  expr: Expr;
  type: Type;
  columns: string[];
  paths?: readonly Path[];
  /** The parameters that it uses, with their values. */
  params: Params;
  /** The labels whose place among ordered categories it relies on. */
  categories: string[];
  /** Equal for subjects that compute the same values. */
  key: string;
}

/** What a colour, a size, a label or an axis is taken from. */
export interface Channel extends Subject {
  /** The column's exact name, or the expression as it was written. */
  name: string;
}

export const isChannel = (value: unknown): value is Channel => 'expr' in Object(value);

export const isPlainColumn = ({expr: {node}}: Subject): boolean => node.kind === 'column' && node.path.length === 1;

export const pickParams = (params: Params, names: readonly string[]): Params =>
  Object.fromEntries(names.map(name => [name, params[name]]));

export function subjectOf(expr: Expr, fields: readonly Field[], params: Params = {}): Subject {
  const {root, columns, paths, categories, params: used} = bindValue(expr, fields, params);
  return {expr, type: root.type, columns, paths, categories, params: pickParams(params, used), key: keyOf(root)};
}

export const namesColumn = (fields: readonly Field[], text: string): boolean =>
  fields.some(({name}) => name.toLowerCase() === text.toLowerCase());

/** A column's name needs no quotes, and wins over any other reading. */
export function channelOf(fields: readonly Field[], text: string, params: Params): Channel {
  const names = fields.map(({name}) => name);
  const isMisspeltName = /^[\p{L}\d_ ]+$/u.test(text) && closest(text, names) !== undefined;
  if (isMisspeltName || namesColumn(fields, text)) {
    const {name} = findField(fields, text);
    return {...subjectOf(col(name), fields), name};
  }
  const subject = subjectOf(parse(text), fields, params);
  if (subject.columns.length === 0) throw new WhereError('type', `${text || 'Empty text'} names no column.`);
  return {...subject, name: text};
}
