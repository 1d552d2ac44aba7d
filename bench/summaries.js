/** The density picture beside Datashader, and the column panel beside DuckDB-WASM, after a change to the clause. */
import {execFileSync} from 'node:child_process';
import {fileURLToPath} from 'node:url';
import {tableToIPC} from 'apache-arrow';
import {PYTHON} from '../scripts/commands.js';
import {withPage} from './support/browser.js';
import {generate} from './support/columns.js';
import {checkEqual, counted, growth, medianOf} from './support/timing.js';
import {inDuckDbWasm} from './support/wasm.js';

const SIZES = [10_000, 1_000_000, 10_000_000];
const LEASTS = [0.5, 0.51, 0.52, 0.53, 0.54, 0.55];
const OPTIONS = {x: 'f1', y: 'f2', where: 'f3 > $least', params: {least: 0}, mark: 'density'};
const CHARTED = ['f1', 'f2', 'f3', 'f4', 'i1', 'i2'];
const PEER = fileURLToPath(new URL('summaries_peer.py', import.meta.url));

async function density({page, call, serve}, rows) {
  const bytes = tableToIPC(generate(['f1', 'f2', 'f3'], rows).table);
  const opening = await call('show', serve(bytes), OPTIONS);
  const ours = await call('timeChanges', LEASTS);
  const {count, width, height} = await page.evaluate(() => {
    // Cells are 4 pixels wide, and a grid has one to spare each way.
    const {clientWidth, clientHeight} = view.querySelector('.wheredeck-frame');
    const [width, height] = [clientWidth, clientHeight].map(pixels => Math.ceil(pixels / 4) + 1);
    return {count: view.count, width, height};
  });
  const peer = JSON.parse(execFileSync(PYTHON, [PEER, width, height, ...LEASTS], {input: bytes}));
  checkEqual('Counts', count, peer.count);
  return {opening, ours, peer: peer.ms, note: `${width} x ${height} cells`};
}

/** The bins' edges are evenly spaced, so each column's bin is one subtraction and one multiplication. */
function binOf(name, {edges}) {
  const width = Number((edges[1] - edges[0]).toPrecision(6));
  return `floor((${name} - ${(edges[0] - width).toPrecision(6)}) * ${1 / width}::DOUBLE)::INT`;
}

async function histograms({page, call, serve}, rows) {
  const {table} = generate(CHARTED, rows);
  await call('show', serve(tableToIPC(table)), {...OPTIONS, height: 800});
  await page.getByRole('button', {name: 'Columns'}).click();
  await page.getByLabel(`Histogram of ${CHARTED.at(-1)}`).waitFor();
  const ours = await call('timeChanges', LEASTS);
  const shown = await call('histograms', CHARTED);
  const duckdb = await inDuckDbWasm(table);
  let answers;
  const peer = await medianOf(LEASTS.length - 1, round => {
    const query = (name, i) =>
      `SELECT ${binOf(name, shown[i])} AS bin, count(*) AS n FROM t WHERE f3 > ${LEASTS[round]} GROUP BY bin ORDER BY bin`;
    answers = CHARTED.map((name, i) => duckdb(query(name, i)).getChild('n').toArray());
  });
  checkEqual(
    'Histograms',
    answers,
    shown.map(({counts}) => counts.filter(Boolean))
  );
  return {ours, peer, note: 'ours also draws the density picture'};
}

export default async function run() {
  const rows = [];
  for (const [work, measure, peerName, target] of [
    ['Density picture after a change', density, 'Datashader', 2],
    ['Histograms of 6 columns after a change', histograms, 'DuckDB-WASM', 3]
  ]) {
    const results = [];
    for (const size of SIZES) results.push(await withPage('explorer', browser => measure(browser, size)));
    for (const [i, {ours, peer, note}] of results.entries())
      rows.push({
        work: `${work}, ${counted(SIZES[i])} rows`,
        ours,
        peer,
        peerName,
        unit: 'ms',
        note,
        target: i === 2 ? target : undefined
      });
    rows.push(growth(work, results[1].ours, results[2].ours));
    if (results[0].opening) rows.push(growth('Opening a density picture', results[1].opening, results[2].opening));
  }
  return rows;
}
