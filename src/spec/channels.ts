import {bindValue} from '../binder/bind.js';
import {findField} from '../binder/names.js';
import {parse} from '../dialect/parse.js';
import {closest, WhereError} from '../predicate/diagnostics.js';
import {col, type Expr, type Params} from '../predicate/expr.js';
import type {Field, Type} from '../types/type.js';

/** What colour or size is taken from: a column, or an expression. */
export interface Channel {
  /** The column's exact name, or the expression as it was written. */
  name: string;
  expr: Expr;
  type: Type;
  columns: string[];
  params: string[];
  isColumn: boolean;
}

export const namesColumn = (fields: readonly Field[], text: string): boolean =>
  fields.some(({name}) => name.toLowerCase() === text.toLowerCase());

/** A column's name needs no quotes, and wins over any other reading. */
export function channelOf(fields: readonly Field[], text: string, params: Params): Channel {
  const isSlip =
    /^[\p{L}\d_ ]+$/u.test(text) &&
    closest(
      text,
      fields.map(({name}) => name)
    ) !== undefined;
  if (isSlip || namesColumn(fields, text)) {
    const {name, type} = findField(fields, text);
    return {name, type, expr: col(name), columns: [name], params: [], isColumn: true};
  }
  const expr = parse(text);
  const {root, columns, params: used} = bindValue(expr, fields, params);
  if (columns.length === 0) throw new WhereError('type', `${text || 'Empty text'} names no column.`);
  return {name: text, expr, type: root.type, columns, params: used, isColumn: false};
}
