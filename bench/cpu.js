/** Selection with its count in Node, beside DuckDB-WASM on a native table and Arquero on plain arrays. */
import {KINDS, NUMERIC, ON_FLIGHTS} from './support/clauses.js';
import {generate} from './support/columns.js';
import {fromTests} from './support/from-tests.js';
import {Arquero, againstEach, againstFastest, database, race, raceKinds, withMeans} from './support/race.js';
import {counted, growth, median, timed} from './support/timing.js';
import {inDuckDbWasm} from './support/wasm.js';
import {onlyValue} from './support/wasm-table.js';

const [SMALL, MIDDLE, LARGE] = [10_000, 1_000_000, 10_000_000];
const PEERS = {'DuckDB-WASM': database(async table => onlyValue(await inDuckDbWasm(table))), Arquero};

/** The C library's search for a byte that is not there reads memory as fast as one core can. */
function bandwidth(scanMs, bytes) {
  const memory = Buffer.alloc(bytes, 1);
  const peer = median(Array.from({length: 5}, () => timed(() => memory.indexOf(2)).ms));
  const rate = ms => (bytes / ms / 1e6).toFixed(1);
  const note = `${rate(scanMs)} against ${rate(peer)} GB/s`;
  return {work: 'Numeric, 10M rows', ours: scanMs, peerName: 'memchr over as many bytes', peer, unit: 'ms', note};
}

async function numeric() {
  const rows = [];
  const times = {};
  for (const length of [SMALL, MIDDLE, LARGE]) {
    const [sides] = await race(generate(NUMERIC.columns, length), [NUMERIC.ask], PEERS);
    times[length] = sides[0].ms;
    rows.push(...againstEach(`Numeric, ${counted(length)} rows`, sides));
  }
  return [...rows, growth('Numeric', times[MIDDLE], times[LARGE]), bandwidth(times[LARGE], 17 * LARGE)];
}

/** The `selection` part has each kind on 10M rows. */
const meansOfKinds = async length => withMeans(await raceKinds(KINDS, length, PEERS), length, '').slice(-2);

async function flights() {
  const {table} = await (await fromTests('flights')).flights();
  const columns = Object.fromEntries(table.schema.names.map(name => [name, [...table.getChild(name)]]));
  const [sides] = await race({table, plain: () => columns}, [ON_FLIGHTS], PEERS);
  return againstFastest('3M real flights', sides);
}

export default async function run() {
  return [...(await numeric()), ...(await meansOfKinds(MIDDLE)), ...(await meansOfKinds(SMALL)), ...(await flights())];
}
