import {tableToIPC} from 'apache-arrow';
import {DataFrame} from '../../dist/index.js';

const BATCH_ROWS = 500_000;

/** The table as Arrow IPC streams, each small enough for a WebAssembly library to take. */
export function* ipcBatches(table) {
  for (let start = 0; start < table.numRows; start += BATCH_ROWS)
    yield tableToIPC(
      DataFrame.from(table)
        .slice(start, start + BATCH_ROWS)
        .toArrow()
    );
}

/** Copies `table` into DuckDB-WASM's own storage as `t`. Gives a function from SQL to an Arrow table. */
export async function loadTable(connection, table) {
  await connection.query('DROP TABLE IF EXISTS t');
  let create = true;
  for (const bytes of ipcBatches(table)) {
    await connection.insertArrowFromIPCStream(bytes, {name: 't', create});
    create = false;
  }
  return sql => connection.query(sql);
}

export const onlyValue = query => async sql => (await query(sql)).getChildAt(0).get(0);
