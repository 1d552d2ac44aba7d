/** Selection on a page's main thread. DuckDB-WASM runs in a worker, as its documentation has it. */
import {AsyncDuckDB, VoidLogger} from '@duckdb/duckdb-wasm';
import {KINDS, NUMERIC} from '../support/clauses.js';
import {Arquero, database, raceKinds} from '../support/race.js';
import {loadTable, onlyValue} from '../support/wasm-table.js';

const urlOf = (content, type) => URL.createObjectURL(new Blob([content], {type}));

export async function run(modulePath, workerSource, length) {
  const db = new AsyncDuckDB(new VoidLogger(), new Worker(urlOf(workerSource, 'text/javascript')));
  await db.instantiate(urlOf(await (await fetch(modulePath)).arrayBuffer(), 'application/wasm'));
  const connection = await db.connect();
  const peers = {'DuckDB-WASM': database(async table => onlyValue(await loadTable(connection, table))), Arquero};
  return raceKinds({numeric: NUMERIC, ...KINDS}, length, peers);
}
