/** The options that say which rows are kept, and what is told of them. */
import type {Binding} from '../../binder/bind.js';
import {bindClause} from '../../binder/clause.js';
import {findField} from '../../binder/names.js';
import type {Where} from '../../dialect/parse.js';
import {WhereError} from '../../predicate/diagnostics.js';
import type {Params} from '../../predicate/expr.js';
import {parseMoment} from '../../types/from-text.js';
import {check, checked, option} from '../option-def.js';

/** `[start, end)` in source positions. */
export type Slice = readonly [number, number];

const isRow = (row: number): boolean => Number.isInteger(row) && row >= 0;

export const checkParams = checked<Params>(
  params => typeof params === 'object' && !Array.isArray(params),
  'params maps names to values.'
);

export const FILTER_OPTIONS = {
  where: option<Where, Binding>({
    scope: 'layer',
    doc: 'A [clause](dialect.md). In JavaScript also a predicate tree, which is read-only if it holds `custom` or `glsl`.',
    byDefault: 'every row',
    python: 'str',
    resolve(where, {fields, params}) {
      const value = bindClause(where, fields, params);
      return {value, columns: value.columns, paths: value.paths, params: value.params};
    }
  }),
  params: option<Params>({
    scope: 'view',
    doc: 'A value for each `$name`. An update replaces the whole set.',
    byDefault: 'none',
    python: 'dict[str, Any]',
    pythonAlso: 'Mapping[str, Any]',
    resolve: checkParams
  }),
  now: option<string>({
    scope: 'layer',
    doc: 'The time that `now()` stands for, such as `"2024-05-01 12:00Z"`. A new clause sets it anew.',
    byDefault: 'when the clause was set',
    python: 'str',
    resolve: checked(
      now => typeof now === 'string' && parseMoment(now) !== null,
      'now is a time as text, such as "2024-05-01 12:00Z".'
    )
  }),
  slice: option<Slice>({
    scope: 'layer',
    doc: 'The first row to keep and the row after the last, by position. In Python also a `slice` or a `range`.',
    byDefault: 'every row',
    python: 'tuple[int, int]',
    pythonAlso: 'builtins.slice | range | list[int]',
    resolve: checked(
      slice => Array.isArray(slice) && slice.length === 2 && slice.every(isRow) && slice[0] <= slice[1],
      'slice is [start, end]: two whole numbers, with 0 <= start <= end.'
    )
  })
};

export const ROW_OPTIONS = {
  tooltip: option<string | readonly string[] | boolean, string[] | undefined>({
    scope: 'layer',
    doc: 'The columns that a tooltip shows, or false for none.',
    byDefault: 'the first 10 columns, and those in use',
    python: 'str | list[str] | bool',
    widgetKey: '_tooltip',
    // It names no `columns`, since these load only when a tooltip shows.
    resolve(tooltip, {fields}) {
      if (typeof tooltip === 'boolean') return {value: tooltip ? undefined : []};
      const value = [tooltip].flat().map(given => {
        check(typeof given === 'string', 'tooltip is a list of columns, or false for none.');
        const {name, type} = findField(fields, given);
        if (type.kind === 'unsupported')
          throw new WhereError('unsupported', `${name} cannot be shown: ${type.reason}.`);
        return name;
      });
      return {value};
    }
  }),
  selected: option<number>({
    scope: 'selection',
    doc: 'The position of the row whose [card](explorer.md#inspecting-rows) is shown. A click sets it, and new data clears it.',
    byDefault: 'none',
    python: 'int',
    resolve: checked(isRow, "selected is a row's position: a whole number from 0.")
  }),
  name: option<string>({
    scope: 'layer',
    doc: 'What a layer is called, where there are several.',
    byDefault: 'Layer 1, and so on',
    python: 'str',
    resolve: checked(name => typeof name === 'string', 'name is text.')
  })
};
