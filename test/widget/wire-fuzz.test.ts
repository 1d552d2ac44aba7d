import * as arrow from 'apache-arrow';
import {afterEach, beforeEach, expect, test, vi} from 'vitest';
import {decodeHere} from '../../widget/src/wire/chunks.js';
import {KernelSource} from '../../widget/src/wire/kernel-source.js';
import {Wire} from '../../widget/src/wire/wire.js';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const SEED = Number(process.env.WHEREDECK_SEED ?? 0);
const RUNS = process.env.WHEREDECK_ALL === '1' ? 3000 : 40;
const ROWS = 50;
const PART_BYTES = 136;
const COLUMNS = {
  a: Float64Array.from({length: ROWS}, (_, i) => i / 3),
  b: Int32Array.from({length: ROWS}, (_, i) => -i)
};
const NEED = {exact: ['a', 'b'], drawn: []};
const JUNK = [null, undefined, -1, 0.5, 1e99, Number.NaN, '1', [], {}, true];

function randomFrom(seed: number) {
  let state = (seed * 7919 + 1) % 2_147_483_647;
  return (below: number) => {
    state = (state * 48_271) % 2_147_483_647;
    return Math.floor((state / 2_147_483_647) * below);
  };
}

/** What the kernel says to a request. */
function answer({type, client, serial, column, start, end, part}) {
  if (type === 'ping') return [{type: 'pong', client, serial}];
  const bytes = arrow.tableToIPC(arrow.tableFromArrays({values: COLUMNS[column].slice(start, end)}));
  const checksum = new Uint32Array(bytes.slice().buffer).reduce((sum, word) => (sum + word) >>> 0, bytes.length);
  const parts = Math.ceil(bytes.length / PART_BYTES);
  if (part >= parts) return [{type: 'refused', reason: 'There is no such part.', client, serial}];
  const header = {type: 'chunk', client, serial, parts, checksum, compressed: false, exact: true};
  return [header, bytes.slice(part * PART_BYTES, (part + 1) * PART_BYTES)];
}

/** Loads through a channel that turns each answer into any number of others. Every row seen on the way must be right. */
async function loadThrough(mangle, shuffle = (_length: number) => 0) {
  const queue = [];
  const wire = new Wire(
    request => queue.push(...mangle(answer(request))),
    () => source.notify()
  );
  const schema = arrow.tableToIPC(arrow.tableFromArrays(COLUMNS));
  const manifest = {id: 't', rows: ROWS, cuts: [10, 20, 35], whole: false, problems: [], schema};
  const source = new KernelSource(manifest, wire, decodeHere);
  source.subscribe(() => {});
  let rows = source.load(NEED).exact.numRows;
  for (let step = 0; step < 5000 && (queue.length > 0 || vi.getTimerCount() > 0); step++) {
    if (queue.length > 0) wire.receive(...queue.splice(shuffle(queue.length), 1)[0]);
    await (queue.length > 0 ? vi.advanceTimersByTimeAsync(0) : vi.advanceTimersByTimeAsync(1000));
    const {exact} = source.load(NEED);
    if (exact.numRows === rows) continue;
    rows = exact.numRows;
    for (const name of NEED.exact)
      expect(exact.column(name).values(0, rows)).toEqual([...COLUMNS[name].slice(0, rows)]);
  }
  expect([queue.length, vi.getTimerCount()]).toEqual([0, 0]);
  return {rows, stalled: source.stalled};
}

test('every row arrives when messages are dropped, repeated and reordered', async () => {
  for (let run = 0; run < RUNS; run++) {
    const random = randomFrom(SEED * RUNS + run);
    const copies = reply => Array.from({length: [0, 1, 1, 1, 2][random(5)]}, () => reply);
    expect(await loadThrough(copies, length => random(Math.min(length, 3)))).toEqual({rows: ROWS, stalled: undefined});
  }
});

test('damaged messages give every row or an error, and never a wrong row', async () => {
  const outcomes = new Set();
  for (let run = 0; run < RUNS; run++) {
    const random = randomFrom(SEED * RUNS + run);
    const junk = () => JUNK[random(JUNK.length)];
    const damages = [
      (header, bytes) => [header, bytes?.with(random(bytes.length), random(256))],
      (header, bytes) => [header, bytes?.slice(0, random(bytes.length))],
      (header, bytes) => [header, bytes && Uint8Array.of(...bytes, ...new Uint8Array(random(20)))],
      header => [header],
      (header, bytes) => [{...header, [Object.keys(header)[random(Object.keys(header).length)]]: junk()}, bytes],
      (_, bytes) => [junk(), bytes]
    ];
    const {rows, stalled} = await loadThrough(reply => [random(6) ? reply : damages[random(damages.length)](...reply)]);
    if (rows < ROWS) expect(stalled).toMatch(/^[ab] could not be loaded: \w/);
    outcomes.add(rows === ROWS);
  }
  expect(outcomes.size).toBe(2);
});

test.each([
  ['changed', bytes => bytes.with(bytes.length - 20, 1)],
  ['cut short', bytes => bytes.slice(0, -8)],
  ['missing', () => undefined]
])('bytes that are always %s are reported', async (_, damage) => {
  expect(await loadThrough(([header, bytes]) => [[header, bytes && damage(bytes)]])).toEqual({
    rows: 0,
    stalled: expect.stringMatching(/^a could not be loaded: Its bytes were changed or cut short/)
  });
});
