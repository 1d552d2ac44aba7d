/** Explores generated Parquet rows in JupyterLab. WHEREDECK_ROWS sets how many, and the budget is a tenth of them. */
import assert from 'node:assert/strict';
import {startLab} from '../test/widget/lab.js';
import {median} from './support/timing.js';
import {IMPORT, overhear, tripsFile} from './support/trips.js';

const ROWS = Number(process.env.WHEREDECK_ROWS ?? 200e6);
const FOREVER = {timeout: 1_200_000};

/** Each keeps more rows than the budget, and none is asked twice. */
const CLAUSES = {
  'a number': [20, 30, 40].map(least => `fare > ${least}`),
  'text and two numbers': [5, 10, 15].map(least => `kind IN ('bus', 'cab') AND riders > 1 AND fare > ${least}`),
  'a time, which skips row groups': [7, 8, 9].map(month => `started >= TIMESTAMP '2024-0${month}-01'`)
};

/** Pastes a clause, and gives the time until its picture and count are done. */
function change(page, clause) {
  return page.evaluate(async text => {
    const root = document.querySelector('.wheredeck');
    root.querySelector('.cm-content').focus();
    document.execCommand('selectAll');
    await new Promise(resolve => setTimeout(resolve, 300));
    const began = performance.now();
    document.execCommand('insertText', false, text);
    await new Promise(resolve => {
      const watcher = new MutationObserver(() => {
        if (root.where !== text || !['ready', 'error'].includes(root.dataset.state)) return;
        watcher.disconnect();
        resolve();
      });
      watcher.observe(root, {attributeFilter: ['data-state']});
    });
    return {ms: performance.now() - began, count: root.count, status: root.querySelector('[role=status]').textContent};
  }, clause);
}

export default async function large() {
  const file = tripsFile(ROWS);
  const densities = new Map();
  const prepare = overhear(text => {
    const {kind, where} = JSON.parse(text);
    if (kind === 'density') densities.set(where, text);
  });
  const lab = await startLab();
  try {
    const cell = `import wheredeck as wd\nm = wd.explore(${JSON.stringify(file)}, budget=${ROWS / 10})\nm`;
    const notebook = await lab.open([cell], {prepare});
    const {page} = notebook;
    await notebook.python(IMPORT);
    const began = performance.now();
    await notebook.runCell(0);
    await page.locator('.wheredeck[data-state=ready] .wheredeck-ramp').waitFor(FOREVER);
    const opening = performance.now() - began;
    await page.locator('.wheredeck .cm-content').waitFor();

    const ours = new Map();
    for (const clause of Object.values(CLAUSES).flat()) ours.set(clause, await change(page, clause));
    // Just under the budget, which is when the kernel holds the most.
    const crossing = await change(page, 'fare >= 90.2');
    assert(crossing.count > ROWS * 0.09 && (await page.locator('.wheredeck').textContent()).includes('are here'));
    const peak = Number(await notebook.python('print(peak_megabytes())'));

    const table = `${ROWS / 1e6}M Parquet rows`;
    const asked = clause => `json.loads(${JSON.stringify(densities.get(clause))})`;
    const rows = [];
    for (const [kind, clauses] of Object.entries(CLAUSES)) {
      const peers = [];
      for (const clause of clauses) {
        peers.push(JSON.parse(await notebook.python(`by_hand(m, ${JSON.stringify(file)}, ${asked(clause)})`)));
        assert.equal(ours.get(clause).count, peers.at(-1).count);
      }
      const byHand = {peer: median(peers.map(({ms}) => ms)), peerName: 'the query by hand', unit: 'ms', target: 0.77};
      const onScreen = median(clauses.map(clause => ours.get(clause).ms));
      rows.push(
        {
          work: `The query for a clause change, ${table}: ${kind}`,
          ours: median(peers.map(peer => peer.ours)),
          ...byHand
        },
        {work: `Clause change to density and count on screen, ${table}: ${kind}`, ours: onScreen, ...byHand}
      );
    }
    const scan = await notebook.python(`scan_of(m, ${asked(CLAUSES['a number'][0])})`);
    assert(
      /Filters:.*fare > 20/s.test(scan) && /Projections:.*lon/s.test(scan) && !/riders|kind|started/.test(scan),
      scan
    );
    return [
      {work: `Cell start to the first density, ${table}`, ours: opening, unit: 'ms'},
      ...rows,
      {work: `Crossing to ${crossing.count.toLocaleString('en-US')} rows`, ours: crossing.ms, unit: 'ms'},
      {
        work: `The kernel's peak memory, ${table}`,
        ours: peak,
        peer: 2000,
        peerName: 'the limit',
        unit: 'MB',
        target: 1,
        note: 'filters and column pruning reach the scan'
      }
    ];
  } finally {
    await lab.stop();
  }
}
