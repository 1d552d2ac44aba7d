/** Selection with its count in Node, beside DuckDB-WASM on a native table and Arquero on plain arrays. */
import {setTimeout} from 'node:timers/promises';
import * as aq from 'arquero';
import {DataFrame} from '../dist/index.js';
import {KINDS, NUMERIC, ON_FLIGHTS} from './support/clauses.js';
import {generate} from './support/columns.js';
import {fromTests} from './support/from-tests.js';
import {checkEqual, counted, growth, median, timed} from './support/timing.js';
import {inDuckDbWasm} from './support/wasm.js';

const ROUNDS = [0, 1, 2, 3, 4];
const [SMALL, MIDDLE, LARGE] = [10_000, 1_000_000, 10_000_000];
const unit = 'ms';

/** Each gives a way to count, having loaded the table if it must. */
const SIDES = {
  wheredeck({table}) {
    const frame = DataFrame.from(table);
    return where => frame.filter(where).count();
  },
  async 'DuckDB-WASM'({table}) {
    const query = await inDuckDbWasm(table);
    return where => query(`SELECT count(*) FROM t WHERE ${where}`).getChildAt(0).get(0);
  },
  Arquero({plain}) {
    const table = aq.table(plain());
    return (_, test, params) => table.params(params).filter(`(d, $) => ${test}`).numRows();
  }
};

/** Each side's time on its first use of the columns, and its median. None pays for loading, or for another's garbage. */
async function race(data, ask) {
  const sides = [];
  for (const [name, load] of Object.entries(SIDES)) {
    const count = await load(data);
    globalThis.gc();
    await setTimeout(100);
    const runs = ROUNDS.map(ask).map(question => timed(() => count(...question)));
    sides.push({name, first: runs[0].ms, ms: median(runs.map(run => run.ms)), counts: runs.map(run => run.result)});
  }
  checkEqual(`Counts of ${ask(0)[0]}`, ...sides.map(side => side.counts));
  return sides;
}

/** Against whichever peer is faster, which may be one on first use and the other later. */
function againstFastest(work, [ours, ...peers], target) {
  const [usual, first] = ['ms', 'first'].map(key => peers.toSorted((a, b) => a[key] - b[key])[0]);
  return [
    {work, ours: ours.ms, peerName: usual.name, peer: usual.ms, unit, target},
    {work: `${work}, first use`, ours: ours.first, peerName: first.name, peer: first.first, unit, target}
  ];
}

function meanRatio(work, rows, target) {
  const mean = key => Math.exp(rows.reduce((sum, row) => sum + Math.log(row[key]), 0) / rows.length);
  return {work, ours: mean('ours'), peerName: 'the faster peer', peer: mean('peer'), unit, target};
}

/** The C library's search for a byte that is not there reads memory as fast as one core can. */
function bandwidth(scanMs, bytes) {
  const memory = Buffer.alloc(bytes, 1);
  const peer = median(ROUNDS.map(() => timed(() => memory.indexOf(2)).ms));
  const rate = ms => (bytes / ms / 1e6).toFixed(1);
  const note = `${rate(scanMs)} against ${rate(peer)} GB/s`;
  return {work: 'Numeric, 10M rows', ours: scanMs, peerName: 'memchr over as many bytes', peer, unit, note};
}

async function numeric() {
  const rows = [];
  const times = {};
  for (const length of [SMALL, MIDDLE, LARGE]) {
    const [ours, ...peers] = await race(generate(NUMERIC.columns, length), NUMERIC.ask);
    times[length] = ours.ms;
    for (const [i, peer] of peers.entries()) {
      const note = `first use ${ours.first.toFixed(0)} against ${peer.first.toFixed(0)} ms`;
      const target = length === LARGE ? [8, 3][i] : undefined;
      rows.push({
        work: `Numeric, ${counted(length)} rows`,
        ours: ours.ms,
        peerName: peer.name,
        peer: peer.ms,
        unit,
        target,
        note
      });
    }
  }
  return [...rows, growth('Numeric', times[MIDDLE], times[LARGE]), bandwidth(times[LARGE], 17 * LARGE)];
}

async function kinds(length) {
  const pairs = [];
  for (const [kind, {columns, ask}] of Object.entries(KINDS))
    pairs.push(againstFastest(`${kind}, ${counted(length)} rows`, await race(generate(columns, length), ask), 2));
  const means = ['', ', first use'].map((when, i) => {
    const work = `Geometric mean of ${pairs.length} kinds, ${counted(length)} rows${when}`;
    return meanRatio(
      work,
      pairs.map(pair => pair[i]),
      length === LARGE ? 4 : undefined
    );
  });
  return length === LARGE ? [...pairs.flat(), ...means] : means;
}

async function flights() {
  const {table} = await (await fromTests('flights')).flights();
  const columns = Object.fromEntries(table.schema.names.map(name => [name, [...table.getChild(name)]]));
  return againstFastest('3M real flights', await race({table, plain: () => columns}, ON_FLIGHTS));
}

export default async function run() {
  return [
    ...(await numeric()),
    ...(await kinds(LARGE)),
    ...(await kinds(MIDDLE)),
    ...(await kinds(SMALL)),
    ...(await flights())
  ];
}
