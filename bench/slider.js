/**
 * A slider over the density of generated Parquet rows: in JupyterLab, and in Mosaic on the same DuckDB, with the same
 * cells and stops. WHEREDECK_ROWS sets how many rows, and the budget is a fifth of them.
 */
import assert from 'node:assert/strict';
import {spawn} from 'node:child_process';
import {join} from 'node:path';
import {setTimeout as sleep} from 'node:timers/promises';
import {Coordinator, clauseInterval, makeClient, Selection} from '@uwdata/mosaic-core';
import {count, loadParquet, Query, sql} from '@uwdata/mosaic-sql';
import {PYTHON, ROOT} from '../scripts/commands.js';
import {startLab} from '../test/widget/lab.js';
import {counted, median} from './support/timing.js';
import {overhear, tripsFile} from './support/trips.js';

const ROWS = Number(process.env.WHEREDECK_ROWS ?? 100e6);
const ROUNDS = 3;
const SETTLE_MS = 4000;
const FOREVER = {timeout: 600_000};
/** Fares are from 0 to 100, and the slider has a stop at each half. */
const STOPS = 200;
/** The stops of a round's moves. None comes twice, and each keeps more rows than the budget. */
const movesOf = round => Array.from({length: 9}, (_, move) => 1 + (((round * 9 + move) * 37) % 149));

/** From the slider getting the focus until its aggregate is in the page. */
function prepare(page) {
  return page.evaluate(async () => {
    const root = document.querySelector('.wheredeck');
    const began = performance.now();
    root.querySelector('[aria-label="$least slider"]').focus();
    while (!/^(Not p|P)repared/m.test(root.explain())) await new Promise(resolve => setTimeout(resolve, 20));
    return performance.now() - began;
  });
}

/**
 * The count and the cells come in one step, so the first clock stops when there is a count of the new clause. The second
 * also has the colouring, the legend and the draw calls. The answer is read before the page can run another task.
 */
function move(page, stop) {
  return page.evaluate(async stop => {
    const root = document.querySelector('.wheredeck');
    const slider = root.querySelector('[aria-label="$least slider"]');
    const [before, began] = [root.count, performance.now()];
    slider.valueAsNumber = stop;
    slider.dispatchEvent(new Event('input', {bubbles: true}));
    let ms;
    for (let turn = 0; turn < 500; turn++) {
      await undefined;
      if (ms === undefined && (root.count ?? before) !== before) ms = performance.now() - began;
    }
    const drawnMs = performance.now() - began;
    const cells = root.cells.select('count').toArray();
    return {ms, drawnMs, answer: {least: root.params.least, count: root.count, cells: cells.map(cell => cell.count)}};
  }, stop);
}

async function ourRound(notebook, asked, round) {
  const {page} = notebook;
  const ready = () => page.locator('.wheredeck[data-state=ready] [aria-label="$least slider"]').waitFor(FOREVER);
  await notebook.runCell(0);
  await ready();
  // The explorer saves its first picture in the notebook meanwhile, which is no part of preparing.
  await sleep(SETTLE_MS);
  const preparing = await prepare(page);
  const [grid, before] = [asked.at(-1), asked.length];
  const moves = [];
  for (const stop of movesOf(round)) {
    await ready();
    await sleep(200);
    moves.push(await move(page, stop));
  }
  assert.equal(asked.length, before, 'A move asked the engine.');
  await notebook.python('m.close()');
  return {preparing, moves, grid};
}

/** Mosaic's own servers would add HTTP or a socket. */
function connectorFor(server) {
  const chunks = server.stdout[Symbol.asyncIterator]();
  async function read() {
    let bytes = Buffer.alloc(0);
    while (bytes.length < 4 || bytes.length < 4 + bytes.readUInt32LE()) {
      const {value, done} = await chunks.next();
      if (done) throw new Error('DuckDB has stopped.');
      bytes = Buffer.concat([bytes, value]);
    }
    return bytes.subarray(4);
  }
  const answer = async ({type, sql}) => {
    server.stdin.write(`${JSON.stringify({type, sql})}\n`);
    const bytes = await read();
    return type === 'exec' ? undefined : new Uint8Array(bytes);
  };
  let last = Promise.resolve();
  return {
    query(request) {
      last = last.then(() => answer(request));
      return last;
    }
  };
}

/** The number of each row's cell, as a raster mark has it, with the arithmetic of the explorer's query. */
function cellOf({area, cells}) {
  const [x, y] = ['lon', `ln(tan(lat * ${Math.PI / 360}e0 + ${Math.PI / 4}e0))`].map((value, axis) => {
    const [from, to] = [area[axis], area[axis + 2]].map(place => (place / 512 - 0.5) * (axis ? 2 * Math.PI : 360));
    return `floor((${value} - (${from}e0)) * ${cells[axis] / (to - from)}e0)`;
  });
  return sql`CAST(${x} + ${y} * ${cells[0]} AS INTEGER)`;
}

async function mosaicRound(file, grid, round) {
  const server = spawn(PYTHON, [join(ROOT, 'bench/slider_peer.py')], {stdio: ['pipe', 'pipe', 'inherit']});
  try {
    const coordinator = new Coordinator(connectorFor(server), {logger: null});
    await coordinator.exec(loadParquet('trips', file, {view: true}));
    const selection = Selection.intersect();
    let hear;
    const heard = () => new Promise((resolve, reject) => (hear = {resolve, reject}));
    const first = heard();
    const client = makeClient({
      coordinator,
      selection,
      query: filter =>
        Query.from('trips')
          .select({cell: cellOf(grid), rows: count()})
          .where(filter)
          .groupby('cell'),
      queryResult: table => hear.resolve(table),
      queryError: error => hear.reject(error)
    });
    await first;
    const options = {source: {}, scale: {type: 'linear', domain: [0, 100], range: [0, STOPS]}};
    const clauseAt = stop => clauseInterval('fare', [(stop * 100) / STOPS, 100], options);
    let began = performance.now();
    // As its inputs do when the pointer enters them.
    selection.activate(clauseAt(0));
    await coordinator.preaggregator.entries.get(client).result;
    const preparing = performance.now() - began;
    const moves = [];
    for (const stop of movesOf(round)) {
      await sleep(200);
      const answered = heard();
      began = performance.now();
      selection.update(clauseAt(stop));
      const table = await answered;
      const ms = performance.now() - began;
      const cells = table.toArray().toSorted((a, b) => a.cell - b.cell);
      const counts = cells.map(({rows}) => rows);
      moves.push({ms, answer: {least: (stop * 100) / STOPS, count: counts.reduce((a, b) => a + b), cells: counts}});
    }
    return {preparing, moves};
  } finally {
    server.kill();
  }
}

export default async function slider() {
  const file = tripsFile(ROWS);
  const asked = [];
  const [ours, theirs] = [[], []];
  const lab = await startLab();
  try {
    const call = `wd.explore(${JSON.stringify(file)}, "fare >= $least", params={"least": 0}, budget=${ROWS / 5})`;
    const notebook = await lab.open([`import wheredeck as wd\nm = ${call}\nm`], {
      prepare: overhear(text => asked.push(JSON.parse(text)))
    });
    for (let round = 0; round < ROUNDS; round++) {
      ours.push(await ourRound(notebook, asked, round));
      theirs.push(await mosaicRound(file, ours[round].grid, round));
    }
  } finally {
    await lab.stop();
  }
  const answersOf = rounds => rounds.flatMap(({moves}) => moves.map(({answer}) => JSON.stringify(answer)));
  const expected = answersOf(theirs);
  for (const [i, answer] of answersOf(ours).entries())
    assert(answer === expected[i], `The answers differ: ${answer.slice(0, 200)} against ${expected[i].slice(0, 200)}`);

  const row = (work, timesOf, target, note) => ({
    work: `${work}, ${counted(ROWS)} Parquet rows`,
    ours: median(ours.flatMap(timesOf)),
    peer: median(theirs.flatMap(timesOf)),
    peerName: 'Mosaic on DuckDB',
    unit: 'ms',
    target,
    note
  });
  const size = `${counted(ours[0].moves[0].answer.cells.length)} cells, ${ours[0].grid.steps.edges.length} stops`;
  return [
    row('A slider’s move, until count and cells are in the page', ({moves}) => moves.map(({ms}) => ms), 10, 'no query'),
    {
      work: 'That move, until its cells are coloured and their frame is sent to the GPU',
      ours: median(ours.flatMap(({moves}) => moves.map(({drawnMs}) => drawnMs))),
      unit: 'ms'
    },
    row('Preparing for that slider', ({preparing}) => preparing, 1, `${size}; ours includes bringing it to the page`)
  ];
}
