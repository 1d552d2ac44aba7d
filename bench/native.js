/** The numeric kinds of clause in Node, on one core, beside native DuckDB on every core with a table of its own. */
import {mkdtempSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {DuckDBInstance} from '@duckdb/node-api';
import * as parquet from 'parquet-wasm/esm';
import {NUMERIC, NUMERIC_KINDS} from './support/clauses.js';
import {database, raceKinds, withMeans} from './support/race.js';
import {ipcBatches} from './support/wasm-table.js';

const ROWS = 10_000_000;

/** Parquet only carries the rows there. */
async function load(connection, table) {
  const folder = mkdtempSync(join(tmpdir(), 'wheredeck-'));
  try {
    let part = 1000;
    for (const bytes of ipcBatches(table)) {
      const settings = new parquet.WriterPropertiesBuilder().setDictionaryEnabled(false).build();
      writeFileSync(join(folder, `${part++}`), parquet.writeParquet(parquet.Table.fromIPCStream(bytes), settings));
    }
    await connection.run('CREATE OR REPLACE TABLE t AS FROM read_parquet($1)', [join(folder, '*')]);
  } finally {
    rmSync(folder, {recursive: true});
  }
  return async sql => (await connection.runAndReadAll(sql)).getRows()[0][0];
}

export default async function run() {
  parquet.initSync({module: readFileSync(new URL('parquet_wasm_bg.wasm', import.meta.resolve('parquet-wasm/esm')))});
  const instance = await DuckDBInstance.create(':memory:', {autoinstall_known_extensions: 'false'});
  const connection = await instance.connect();
  const peers = {'native DuckDB': database(table => load(connection, table))};
  const raced = await raceKinds({'the numeric clause': NUMERIC, ...NUMERIC_KINDS}, ROWS, peers);
  return withMeans(raced, ROWS, ' in Node', {mean: 2});
}
