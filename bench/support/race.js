/** Selection with its count beside other engines. It runs in Node and in a page. */
import * as aq from 'arquero';
import {DataFrame} from '../../dist/index.js';
import {generate} from './columns.js';
import {checkEqual, counted, median} from './timing.js';

const ROUNDS = [0, 1, 2, 3, 4];
const unit = 'ms';

/** A side loads a table if it must, and gives a way to count. Ours starts afresh for each kind of clause. */
const wheredeck = ({table}) => {
  const frame = DataFrame.from(table);
  return where => frame.filter(where).count();
};

export function Arquero({plain}) {
  const table = aq.table(plain());
  return (_, test, params) =>
    table
      .params(params)
      .filter(typeof test === 'string' ? `(d, $) => ${test}` : test)
      .numRows();
}

/** `load` copies a table into the database as `t`, and gives a function from SQL to its one value. */
export const database =
  load =>
  async ({table}) => {
    const query = await load(table);
    return (where, _, __, own = where) => query(`SELECT count(*) FROM t WHERE ${own}`);
  };

/** None pays for loading, or for another's garbage. */
async function timeRounds(name, count, ask) {
  globalThis.gc();
  await new Promise(resolve => setTimeout(resolve, 100));
  const [times, counts] = [[], []];
  for (const question of ROUNDS.map(ask)) {
    const began = performance.now();
    counts.push(await count(...question));
    times.push(performance.now() - began);
  }
  return {name, first: times[0], ms: median(times), counts};
}

/** For each `ask`, each side's time on its first use and its median, ours first. A peer loads the data once. */
export async function race(data, asks, peers) {
  const results = [];
  for (const ask of asks) results.push([await timeRounds('wheredeck', wheredeck(data), ask)]);
  for (const [name, load] of Object.entries(peers)) {
    const count = await load(data);
    for (const [i, ask] of asks.entries()) results[i].push(await timeRounds(name, count, ask));
  }
  for (const [i, ask] of asks.entries()) checkEqual(`Counts of ${ask(0)[0]}`, ...results[i].map(side => side.counts));
  return results;
}

/** Gives `[kind, sides]` for each. Kinds on the same columns share their data. */
export async function raceKinds(kinds, length, peers) {
  const results = new Map(Object.keys(kinds).map(kind => [kind, undefined]));
  for (const shared of new Set(Object.values(kinds).map(({columns}) => `${columns}`))) {
    const names = Object.keys(kinds).filter(kind => `${kinds[kind].columns}` === shared);
    const asks = names.map(kind => kinds[kind].ask);
    const raced = await race(generate(shared.split(','), length), asks, peers);
    for (const [i, kind] of names.entries()) results.set(kind, raced[i]);
  }
  return [...results];
}

/** A row for each peer, with its target. */
export const againstEach = (work, [ours, ...peers], targets = []) =>
  peers.map((peer, i) => ({
    work,
    ours: ours.ms,
    peerName: peer.name,
    peer: peer.ms,
    unit,
    target: targets[i],
    note: `first use ${ours.first.toFixed(0)} against ${peer.first.toFixed(0)} ms`
  }));

/** Later uses and then the first, against whichever peer is faster at each. */
export function againstFastest(work, [ours, ...peers], target) {
  const [usual, first] = ['ms', 'first'].map(key => peers.toSorted((a, b) => a[key] - b[key])[0]);
  return [
    {work, ours: ours.ms, peerName: usual.name, peer: usual.ms, unit, target},
    {work: `${work}, first use`, ours: ours.first, peerName: first.name, peer: first.first, unit}
  ];
}

/** The rows of each kind, and then their geometric means. */
export function withMeans(raced, length, place, targets = {}) {
  const size = `${counted(length)} rows${place}`;
  const pairs = raced.map(([kind, sides]) => againstFastest(`${kind}, ${size}`, sides, targets.each));
  const [, ...peers] = raced[0][1];
  const means = ['', ', first use'].map((when, i) => {
    const mean = key => Math.exp(pairs.reduce((sum, pair) => sum + Math.log(pair[i][key]), 0) / pairs.length);
    return {
      work: `Geometric mean of ${pairs.length} kinds, ${size}${when}`,
      ours: mean('ours'),
      peerName: peers.length > 1 ? 'the faster peer' : peers[0].name,
      peer: mean('peer'),
      unit,
      target: i ? targets.first : targets.mean
    };
  });
  return [...pairs.flat(), ...means];
}

export const KIND_TARGETS = {each: 2, mean: 6, first: 4};
