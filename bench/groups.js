/** Means in cells, hexagons and regions after a new parameter, beside Datashader, HexagonLayer and GeoPandas. */
import {execFileSync} from 'node:child_process';
import {readFileSync} from 'node:fs';
import {fileURLToPath} from 'node:url';
import {makeTable, tableToIPC} from 'apache-arrow';
import {feature} from 'topojson-client';
import {PYTHON} from '../scripts/commands.js';
import {withPage} from './support/browser.js';
import {generate} from './support/columns.js';
import {checkEqual, counted} from './support/timing.js';

const [ROWS, HEXAGON_ROWS] = [10_000_000, 1_000_000];
const LEASTS = [0.5, 0.51, 0.52, 0.53, 0.54, 0.55, 0.56, 0.57, 0.58, 0.59];
const FILTER = {where: 'f3 > $least', params: {least: 0}, color: 'avg(f4)'};
const PEER = fileURLToPath(new URL('groups_peer.py', import.meta.url));
const DATA = new URL('../node_modules/vega-datasets/data/us-10m.json', import.meta.url);

/** Points all over the box of the United States. */
function points(rows) {
  const {f1, f2, f3, f4} = generate(['f1', 'f2', 'f3', 'f4'], rows).plain();
  return tableToIPC(makeTable({lon: f1.map(x => -125 + 58 * x), lat: f2.map(y => 25 + 24 * y), f3, f4}));
}

async function ours({call, serve}, bytes, options, regions) {
  const opening = await call('show', serve(bytes), {...FILTER, ...options}, regions && serve(JSON.stringify(regions)));
  return {opening, ours: await call('timeChanges', LEASTS), ...(await call('grouped'))};
}

const inPython = (input, ...args) => JSON.parse(execFileSync(PYTHON, [PEER, ...args, ...LEASTS], {input}));

export default async function run() {
  const bytes = points(ROWS);
  const cells = await withPage('groups', page => ours(page, bytes, {mark: 'density'}));
  const datashader = inPython(bytes, 'cells', cells.groups);
  checkEqual('Rows in cells', cells.rows, datashader.rows);

  const topology = JSON.parse(readFileSync(DATA, 'utf8'));
  const states = feature(topology, topology.objects.states);
  const regions = await withPage('groups', page => ours(page, bytes, {mark: 'region'}, states));
  const geopandas = inPython(Buffer.concat([Buffer.from(`${JSON.stringify(states)}\n`), bytes]), 'regions', 0);
  checkEqual('Rows in regions', regions.rows, geopandas.rows);

  const fewer = points(HEXAGON_ROWS);
  const hexagons = await withPage('groups', page => ours(page, fewer, {mark: 'hexagon', cell: '80 km'}));
  const deck = await withPage('groups', ({call, serve}) => call('timeHexagonLayer', serve(fewer), LEASTS));
  checkEqual('Rows in hexagons', hexagons.rows, deck.rows);

  const row = (work, rows, own, peer, peerName, target) => ({
    work: `${work}, ${counted(rows)} rows`,
    ours: own,
    peer,
    peerName,
    target,
    unit: 'ms'
  });
  return [
    row('Mean in cells after a change', ROWS, cells.ours, datashader.ms, 'Datashader', 3),
    row('Mean in hexagons after a change', HEXAGON_ROWS, hexagons.ours, deck.ms, 'HexagonLayer', 10),
    row('Mean in regions after a change', ROWS, regions.ours, geopandas.ms, 'sjoin and groupby', 20),
    row('Mean in regions, first use', ROWS, regions.opening, geopandas.first, 'sjoin and groupby', 1)
  ];
}
