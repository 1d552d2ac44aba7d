import {DuckDBInstance} from '@duckdb/node-api';
import * as arrow from 'apache-arrow';

/** The 3,000,000 flights of vega-datasets (US Bureau of Transportation Statistics), and DuckDB's count for a clause. */
export async function flights() {
  const duckdb = await (await DuckDBInstance.create()).connect();
  await duckdb.run(`CREATE TABLE flights AS FROM 'node_modules/vega-datasets/data/flights-3m.parquet'`);
  const read = async sql => (await duckdb.runAndReadAll(sql)).getColumns();
  const [date, delay, distance, origin] = await read(
    'SELECT epoch_us(date)::DOUBLE, delay::INT, distance::INT, origin FROM flights'
  );
  const valueOffsets = new Int32Array(origin.length + 1);
  for (const [i, code] of origin.entries()) valueOffsets[i + 1] = valueOffsets[i] + code.length;
  const vector = (type, buffers) => arrow.makeVector(arrow.makeData({type, length: date.length, ...buffers}));
  const table = new arrow.Table({
    date: vector(new arrow.TimestampMicrosecond(), {data: BigInt64Array.from(date, BigInt)}),
    delay: arrow.makeVector(Int32Array.from(delay)),
    distance: arrow.makeVector(Int32Array.from(distance)),
    origin: vector(new arrow.Utf8(), {valueOffsets, data: new TextEncoder().encode(origin.join(''))})
  });
  return {table, count: async where => (await read(`SELECT count(*)::INT FROM flights WHERE ${where}`))[0][0]};
}
