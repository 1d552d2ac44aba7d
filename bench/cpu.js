/** Selection with its count in Node, beside DuckDB-WASM on a native table and Arquero on typed arrays. */
import {createRequire} from 'node:module';
import * as arrow from 'apache-arrow';
import * as aq from 'arquero';
import {DataFrame} from '../dist/index.js';
import {median, timed} from './support/timing.js';

const require = createRequire(import.meta.url);
const ROUNDS = 5;
const BATCH_ROWS = 1_000_000;

function generate(length) {
  let state = 1;
  const random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  const below = n => Math.floor(random() * n);
  const column = (Kind, value) => new Kind(length).map(value);
  const words = Array.from({length: 200}, () => below(36 ** 5).toString(36));
  const text = value => {
    const data = Buffer.alloc(length * 16);
    const valueOffsets = new Int32Array(length + 1);
    for (let i = 0; i < length; i++) valueOffsets[i + 1] = valueOffsets[i] + data.latin1Write(value(), valueOffsets[i]);
    return arrow.makeData({type: new arrow.Utf8(), length, valueOffsets, data});
  };
  const arrays = {
    f64: column(Float64Array, random),
    i64: column(BigInt64Array, () => BigInt(below(1e10))),
    u8: column(Uint8Array, () => below(20)),
    g64: column(Float64Array, random),
    i32: column(Int32Array, () => below(100_000))
  };
  const vectors = Object.entries({
    ...arrays,
    ts: arrow.makeData({
      type: new arrow.TimestampMicrosecond(),
      data: column(BigInt64Array, () => BigInt(16e14 + below(1e8) * 1e6))
    }),
    few: text(() => words[below(words.length)]),
    many: text(() => `${words[below(words.length)]} ${below(36 ** 6).toString(36)}`)
  }).map(([name, values]) => [name, arrow.makeVector(values)]);
  return {arrays, table: new arrow.Table(Object.fromEntries(vectors))};
}

async function loadDuckDb(table) {
  const duckdb = require('@duckdb/duckdb-wasm/dist/duckdb-node-blocking.cjs');
  const bundle = name => ({mainModule: require.resolve(`@duckdb/duckdb-wasm/dist/duckdb-${name}.wasm`)});
  const db = await duckdb.createDuckDB(
    {mvp: bundle('mvp'), eh: bundle('eh')},
    new duckdb.VoidLogger(),
    duckdb.NODE_RUNTIME
  );
  await db.instantiate();
  const connection = db.connect();
  const frame = DataFrame.from(table);
  for (let start = 0; start < table.numRows; start += BATCH_ROWS) {
    const batch = frame.slice(start, start + BATCH_ROWS).toArrow();
    connection.insertArrowFromIPCStream(arrow.tableToIPC(batch), {name: 't', create: start === 0});
  }
  return where => Number(connection.query(`SELECT count(*) FROM t WHERE ${where}`).getChildAt(0).get(0));
}

/** Each round `i` asks another question, so that nothing is answered from a cache. */
const OTHER_CLAUSES = {
  'IN with 1,000 values': i => `i32 IN (${Array.from({length: 1000}, (_, k) => k * 97 + i)})`,
  arithmetic: i => `f64 * ${i + 2} + g64 > 1.5`,
  'time part': i => `hour(ts + INTERVAL ${i} MINUTE) BETWEEN 7 AND 9`,
  'LIKE on 200 distinct texts': i => `few LIKE '%${i}%'`,
  'LIKE on all-distinct texts': i => `many LIKE '%a${i}%'`
};

function race(ours, peers) {
  const times = [ours, ...peers].map(() => []);
  for (let i = 0; i < ROUNDS; i++) {
    const runs = [ours, ...peers].map(count => timed(() => count(i)));
    if (runs.some(({result}) => result !== runs[0].result))
      throw new Error(`Counts differ: ${runs.map(run => run.result)}`);
    for (const [side, {ms}] of runs.entries()) times[side].push(ms);
  }
  return {
    medians: times.map(median),
    note: `first use ${times[0][0].toFixed(0)} ms against ${times[1][0].toFixed(0)} ms`
  };
}

export default async function run() {
  const rows = [];
  for (const length of [10_000, 1_000_000, 10_000_000]) {
    const {arrays, table} = generate(length);
    const frame = DataFrame.from(table);
    const duckdb = await loadDuckDb(table);
    const arquero = aq.table(arrays);
    const size = `${length.toLocaleString('en-US')} rows`;
    const numeric = i => `f64 > 0.${3 + i} AND (i64 >= ${(3 + i) * 1e9} OR u8 IN (1, 5, ${9 + i}))`;
    const inArquero = i =>
      arquero
        .params({a: Number(`0.${3 + i}`), b: BigInt((3 + i) * 1e9), c: 9 + i})
        .filter('(d, $) => d.f64 > $.a && (d.i64 >= $.b || d.u8 === 1 || d.u8 === 5 || d.u8 === $.c)')
        .numRows();
    const {medians, note} = race(i => frame.filter(numeric(i)).count(), [i => duckdb(numeric(i)), inArquero]);
    const shared = {work: `CPU selection, numeric, ${size}`, ours: medians[0], unit: 'ms'};
    const largest = length === 10_000_000;
    rows.push({...shared, peerName: 'DuckDB-WASM', peer: medians[1], target: largest ? 5 : undefined, note});
    rows.push({...shared, peerName: 'Arquero', peer: medians[2]});
    for (const [kind, clause] of largest ? Object.entries(OTHER_CLAUSES) : []) {
      const {medians, note} = race(i => frame.filter(clause(i)).count(), [i => duckdb(clause(i))]);
      rows.push({
        work: `CPU selection, ${kind}, ${size}`,
        ours: medians[0],
        peerName: 'DuckDB-WASM',
        peer: medians[1],
        unit: 'ms',
        note
      });
    }
  }
  return rows;
}
