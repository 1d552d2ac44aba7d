// What a view says of a table in an engine: where each part of the work ran.
import {commas} from '../../../src/data/status-text.js';
import type {ResolvedLayer} from '../../../src/spec/resolve.js';
import {toSql} from '../../../src/sql/print.js';
import type {EngineTable} from './client.js';
import type {FetchedView} from './fetch-planner.js';
import {termsOf} from './questions.js';

/** Once nothing more is awaited. `unit` ran the clause on the rows that are here. */
export function restingText({name, budget}: EngineTable, fetched: FetchedView, unit: 'CPU' | 'GPU'): string {
  const {density, extract, rowsFollow} = fetched;
  if (rowsFollow) return `density by ${name}, until the clause is at rest`;
  if (density) return `density by ${name}, until at most ${commas(budget)} in view match`;
  if (!extract) return `counted by ${name}`;
  const here = `${commas(extract.rows.numRows)} rows`;
  return extract.area
    ? `counted by ${name} · ${here} around the view are here, filtered on the ${unit}`
    : `${here} from ${name} are here, filtered on the ${unit}`;
}

/** The engine's part of the plan. `ms` is how long it took, if that is to be shown. */
export function enginePlan(
  table: EngineTable,
  fetched: FetchedView | undefined,
  latest: ResolvedLayer,
  ms?: number
): string[] {
  const {name, budget, manifest} = table;
  const {extract, density} = fetched ?? {};
  const {layer, scope} = extract?.choice ?? {layer: latest, scope: {}};
  const {slice} = layer.options;
  const filters = [
    ...termsOf(layer.clause.root, scope.without).map(term => toSql(term)),
    ...(slice ? [`rows ${commas(slice[0])} to ${commas(slice[1])}`] : []),
    ...(scope.area ? ['around the view'] : [])
  ];
  const counts = density ? `count, and density on ${density.keys.cells.join(' x ')} cells` : 'count';
  const gives = extract ? `${commas(extract.rows.numRows)} rows of ${extract.columns.join(', ')}` : counts;
  return [
    `In ${name}: ${gives}${ms === undefined ? '' : ` (${commas(Math.round(ms))} ms)`}`,
    `  Scan ${commas(manifest.rows)} rows, with a budget of ${commas(budget)}`,
    ...filters.map(filter => `  Filter ${filter}`),
    ...(scope.without?.length ? [`  Left for the browser: the terms with $${scope.without.join(', $')}`] : []),
    ...(scope.area ? [`In ${name}: the count of the whole clause, for every change`] : [])
  ];
}
