/** What is on screen, as code to paste. */
import {NOW} from '../binder/bind.js';
import {settled} from '../cpu/aggregates.js';
import type {Rows} from '../data/rows.js';
import {format} from '../dialect/format.js';
import {withAggregates} from '../functions/aggregates.js';
import type {Constant} from '../functions/bound.js';
import {pickParams} from '../spec/channels.js';
import {type Options, pythonName} from '../spec/options.js';
import type {ResolvedLayer} from '../spec/resolve.js';
import {toSql} from '../sql/print.js';

/** A DuckDB query on a table called `df`, with the values of parameters and aggregates written in. */
export function asSql({clause, options: {slice}}: ResolvedLayer, rows?: Rows): string {
  const root = withAggregates(clause.root, aggregate => {
    if (rows?.isComplete && !rows.areWithheld)
      return (settled(aggregate, rows.exact, () => rows.source.only) as Constant).value;
    throw new Error("The clause's aggregates are not known here yet. In Python, m.sql() has them.");
  });
  const from = slice ? `(SELECT * FROM df LIMIT ${slice[1] - slice[0]} OFFSET ${slice[0]})` : 'df';
  return `SELECT * FROM ${from} WHERE ${toSql(root)}`;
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

/** `shared` are the view's options. Only the parameters that the layer uses are written. */
export function asPython(layer: ResolvedLayer, shared: Options, variable = 'df'): string {
  const {where, params: _params, ...rest} = {...layer.options, ...shared};
  const used = Object.values(layer.paramsUsed)
    .flat()
    .filter(name => name !== NOW);
  const given = Object.entries({
    where: typeof where === 'string' ? where || null : where && format(where),
    params: used.length > 0 ? pickParams({...layer.params, ...layer.implicit}, used) : null,
    ...rest
  }).filter(([, value]) => value != null);
  return `wd.explore(${[variable, ...given.map(([name, value]) => `${pythonName(name)}=${python(value)}`)].join(', ')})`;
}
