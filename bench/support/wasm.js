import {createRequire} from 'node:module';
import {loadTable} from './wasm-table.js';

const require = createRequire(import.meta.url);

let opened;

async function open() {
  const duckdb = require('@duckdb/duckdb-wasm/dist/duckdb-node-blocking.cjs');
  const bundle = name => ({mainModule: require.resolve(`@duckdb/duckdb-wasm/dist/duckdb-${name}.wasm`)});
  const db = await duckdb.createDuckDB(
    {mvp: bundle('mvp'), eh: bundle('eh')},
    new duckdb.VoidLogger(),
    duckdb.NODE_RUNTIME
  );
  await db.instantiate();
  return db.connect();
}

/** DuckDB-WASM, with `table` copied into its own storage as `t`. Gives a function from SQL to an Arrow table. */
export async function inDuckDbWasm(table) {
  opened ??= open();
  return loadTable(await opened, table);
}
