// wheredeck beside lonboard in one JupyterLab. Each run has a new page and a new kernel.
import {execFileSync} from 'node:child_process';
import {readFileSync, statSync} from 'node:fs';
import {join} from 'node:path';
import {poseAsGpu} from '../scripts/chromium.js';
import {PYTHON, ROOT} from '../scripts/commands.js';
import {startLab} from '../test/widget/lab.js';
import {growth, median} from './support/timing.js';

const CASES = [
  {name: '10,000 rows', rows: 10_000, columns: 6, runs: 3, targets: {}},
  {name: '100,000 rows', rows: 100_000, columns: 6, runs: 3, targets: {ms: 1}},
  {name: '1M rows', rows: 1_000_000, columns: 6, runs: 3, targets: {ms: 4, sent: 2, memory: 2}},
  {name: '1M rows of 30 columns', rows: 1_000_000, columns: 30, runs: 1, targets: {ms: 3, sent: 5, memory: 2}},
  {name: '10M rows', rows: 10_000_000, columns: 6, runs: 1, targets: {ms: 3, sent: 2, memory: 2}},
  {name: '100,000 polygons', rows: 100_000, columns: 6, sides: 12, runs: 3, targets: {ms: 3}}
];
/**
 * The software renderer also composites JupyterLab's own page, which takes a large share of the processor, and each WebGL
 * call waits behind it. So these cases are run again with Chromium's own software compositor.
 */
const REPEATED = ['1M rows', '100,000 polygons'];
const MEASURES = [
  ['ms', 'cell start to draw call', 'ms'],
  ['sent', 'data and code sent', 'MB'],
  ['memory', 'extra kernel memory', 'MB'],
  ['page', 'extra page memory', 'MB']
];
/** Of a row: two coordinates of 32 bits, and the code of its colour. */
const NARROWED_BYTES = 9;
const WASM = join(ROOT, 'node_modules/parquet-wasm/esm/parquet_wasm_bg.wasm');
const CELLS = readFileSync(new URL('notebook_cells.py', import.meta.url), 'utf8');

/**
 * Runs in the page, the same for both sides. `drawn` resolves when one frame's draw calls have covered
 * every row. Those calls are not passed on, since drawing millions of points in software takes minutes.
 */
function instrument({rows, sides}) {
  let [socketBytes, inFrame] = [0, 0];
  const {promise, resolve} = Promise.withResolvers();
  window.WebSocket = class extends WebSocket {
    constructor(...args) {
      super(...args);
      this.addEventListener('message', ({data}) => {
        socketBytes += data.byteLength ?? data.length;
      });
    }
  };
  const points = {
    drawArrays: ([mode, , count]) => (mode === 0 ? count : 0),
    drawElements: ([mode, count]) => (mode === 0 ? count : 0),
    drawArraysInstanced: ([mode, , count, instances]) => (mode === 0 ? count * instances : instances),
    drawElementsInstanced: ([mode, count, , , instances]) => (mode === 0 ? count * instances : instances)
  };
  const triangles = (mode, count) => (mode === 4 ? count / 3 / (sides - 2) : 0);
  const polygons = {
    drawElements: ([mode, count]) => triangles(mode, count),
    drawElementsInstanced: ([mode, count, , , instances]) => triangles(mode, count * instances)
  };
  for (const [name, pointsOf] of Object.entries(sides ? polygons : points)) {
    const original = WebGL2RenderingContext.prototype[name];
    WebGL2RenderingContext.prototype[name] = function (...args) {
      if (pointsOf(args) <= 1) return original.apply(this, args);
      if (inFrame === 0) queueMicrotask(() => (inFrame = 0));
      inFrame += pointsOf(args);
      if (inFrame > rows - 0.5) resolve({at: performance.now(), socketBytes, points: inFrame});
    };
  }
  performance.setResourceTimingBufferSize(10_000);
  window.measure = async () => {
    const [start, before] = [performance.now(), socketBytes];
    window.jupyterapp.commands.execute('notebook:run-cell');
    const drawn = await promise;
    const code = performance
      .getEntriesByType('resource')
      .filter(({name, startTime}) => name.includes('/lab/extensions/') && startTime > start && startTime < drawn.at);
    const bytes = code.reduce((total, {encodedBodySize}) => total + encodedBodySize, drawn.socketBytes - before);
    return {ms: drawn.at - start, bytes, points: drawn.points};
  };
}

/** The JavaScript heap and its array buffers. What is on the GPU lies in another process, and is left out. */
async function pageBytes(page) {
  const session = await page.context().newCDPSession(page);
  await session.send('HeapProfiler.collectGarbage');
  const {usedSize, backingStorageSize, embedderHeapUsedSize} = await session.send('Runtime.getHeapUsage');
  return usedSize + backingStorageSize + embedderHeapUsedSize;
}

async function measure(lab, side, {rows, columns, sides}) {
  let wasmBytes = 0;
  const notebook = await lab.open(['m = show(frame)\nm'], {
    async prepare(page) {
      await poseAsGpu(page);
      await page.addInitScript(instrument, {rows, sides});
      await page.route(/parquet_wasm_bg\.wasm$/, route => {
        wasmBytes = statSync(WASM).size;
        return route.fulfill({path: WASM, headers: {'access-control-allow-origin': '*'}});
      });
    }
  });
  // Importing the library counts towards memory, and not towards time.
  await notebook.python(
    `${CELLS}\nframe = make_frame(${rows}, ${columns}, ${sides ?? 0})\nwatch = MemoryWatch()\nshow = load_${side}()`
  );
  // JupyterLab goes on starting up for a moment after it is ready.
  await notebook.page.waitForTimeout(1000);
  const idle = await pageBytes(notebook.page);
  const {ms, bytes, points} = await (await notebook.page.waitForFunction(() => window.measure())).jsonValue();
  if (Math.round(points) !== rows) throw new Error(`${side} drew ${points} rows, not ${rows}.`);
  const memory = Number(await notebook.python('print(watch.extra())'));
  const page = ((await pageBytes(notebook.page)) - idle) / 1e6;
  await notebook.close();
  return {ms, sent: (bytes + wasmBytes) / 1e6, memory: memory / 1e6, page};
}

function importTime(statement) {
  const code = `import time; t = time.perf_counter(); ${statement}; print((time.perf_counter() - t) * 1000)`;
  return median([0, 1, 2].map(() => Number(execFileSync(PYTHON, ['-c', code], {encoding: 'utf8'}))));
}

async function compare(cases, measures, browserOptions) {
  const results = [];
  const lab = await startLab(browserOptions);
  try {
    for (const one of cases) {
      const runs = {wheredeck: [], lonboard: []};
      for (let round = 0; round < one.runs; round++) {
        for (const side of Object.keys(runs)) runs[side].push(await measure(lab, side, one));
      }
      for (const [key, what, unit] of measures) {
        const [ours, peer] = Object.values(runs).map(figures => median(figures.map(figure => figure[key])));
        results.push({work: `${one.name}: ${what}`, ours, peer, peerName: 'lonboard', unit, target: one.targets[key]});
      }
    }
  } finally {
    await lab.stop();
  }
  return results;
}

export default async function run() {
  const results = [
    {work: 'import wheredeck', ours: importTime('import wheredeck'), unit: 'ms', note: 'to be under 300 ms'},
    {work: 'from wheredeck import explore', ours: importTime('from wheredeck import explore'), unit: 'ms'}
  ];
  results.push(...(await compare(CASES, MEASURES)));
  const repeated = CASES.filter(({name}) => REPEATED.includes(name));
  const inSoftware = await compare(repeated, MEASURES.slice(0, 1), {args: ['--disable-gpu-compositing']});
  results.push(...inSoftware.map(row => ({...row, work: `${row.work}, with the page composited by the CPU`})));
  const ourFigure = (name, what) => results.find(({work}) => work === `${name}: ${what}`).ours;
  const growths = MEASURES.map(([, what, unit]) =>
    growth(what, ourFigure('1M rows', what), ourFigure('10M rows', what), unit)
  );
  const budget = {peerName: '1.5 times the narrowed columns, plus 100 MB', peer: 1.5 * 10 * NARROWED_BYTES + 100};
  const ours = ourFigure('10M rows', 'extra page memory');
  return [...results, ...growths, {work: '10M rows: extra page memory', ours, ...budget, unit: 'MB', target: 1}];
}
