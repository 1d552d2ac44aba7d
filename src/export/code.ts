/** What is on screen, as code to paste. */
import {format} from '../dialect/format.js';
import type {Settings} from '../spec/options.js';
import {toSql} from '../sql/print.js';

/** A DuckDB query on a table called `df`, with the parameters' values written in. */
export function asSql({clause, options: {slice}}: Pick<Settings, 'clause' | 'options'>): string {
  const from = slice ? `(SELECT * FROM df LIMIT ${slice[1] - slice[0]} OFFSET ${slice[0]})` : 'df';
  return `SELECT * FROM ${from} WHERE ${toSql(clause.root)}`;
}

function python(value: unknown): string {
  if (value === null || value === undefined) return 'None';
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (typeof value === 'number' && !Number.isFinite(value)) return `float("${value}")`;
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value !== 'object') return String(value);
  if (value instanceof Date) return python({type: 'TIMESTAMPTZ', value: value.toISOString()});
  if (Symbol.iterator in value) return `[${Array.from(value as Iterable<unknown>, python).join(', ')}]`;
  return `{${Object.entries(value)
    .map(([key, item]) => `${python(key)}: ${python(item)}`)
    .join(', ')}}`;
}

export function asPython({clause, options}: Pick<Settings, 'clause' | 'options'>): string {
  const {where, params, ...rest} = options;
  const used = Object.entries(params ?? {}).filter(([name]) => clause.params.includes(name));
  const given = Object.entries({
    where: typeof where === 'string' ? where || null : where && format(where),
    params: used.length > 0 ? Object.fromEntries(used) : null,
    ...rest
  }).filter(([, value]) => value != null);
  return `wd.explore(${['df', ...given.map(([name, value]) => `${name}=${python(value)}`)].join(', ')})`;
}
