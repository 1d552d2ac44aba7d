import {createRequire} from 'node:module';
import {tableToIPC} from 'apache-arrow';
import {DataFrame} from '../../dist/index.js';

const require = createRequire(import.meta.url);
const BATCH_ROWS = 500_000;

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
  const connection = await opened;
  connection.query('DROP TABLE IF EXISTS t');
  const frame = DataFrame.from(table);
  for (let start = 0; start < table.numRows; start += BATCH_ROWS) {
    const batch = frame.slice(start, start + BATCH_ROWS).toArrow();
    connection.insertArrowFromIPCStream(tableToIPC(batch), {name: 't', create: start === 0});
  }
  return sql => connection.query(sql);
}
