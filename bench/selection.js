/** Selection with its count in a page, beside DuckDB-WASM on a native table and Arquero on plain arrays. */
import {readFileSync} from 'node:fs';
import {createRequire} from 'node:module';
import {withPage} from './support/browser.js';
import {againstEach, KIND_TARGETS, withMeans} from './support/race.js';

const ROWS = 10_000_000;
const duckdbFile = name => readFileSync(createRequire(import.meta.url).resolve(`@duckdb/duckdb-wasm/dist/${name}`));

export default async function run() {
  const [[, numeric], ...kinds] = await withPage(
    'selection',
    ({call, serve}) =>
      call('run', serve(duckdbFile('duckdb-eh.wasm')), `${duckdbFile('duckdb-browser-eh.worker.js')}`, ROWS),
    {args: ['--js-flags=--expose-gc']}
  );
  return [
    ...againstEach('Numeric, 10M rows in a page', numeric, [15, 6]),
    ...withMeans(kinds, ROWS, ' in a page', KIND_TARGETS)
  ];
}
