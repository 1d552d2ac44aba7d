/** A parameter change until its finished frame, beside deck.gl's stock layers with DataFilterExtension. */
import {withPage} from './support/browser.js';
import {checkEqual, counted} from './support/timing.js';

/** Each share of rows that is kept, and the ratio wanted there. */
const SHAPES = {0.1: 5, 1: 2};
const PANNED_ROWS = 10_000_000;

const CASES = [
  {
    kind: 'points',
    rows: 10_000,
    targets: {0.01: undefined, 0.1: undefined, 1: undefined},
    peerName: 'ScatterplotLayer'
  },
  {kind: 'points', rows: 300_000, targets: {0.01: 20, 0.1: 20, 1: 12}, peerName: 'ScatterplotLayer'},
  {kind: 'points', rows: 3_000_000, targets: {0.01: 100, 0.1: 75, 1: 50}, peerName: 'ScatterplotLayer'},
  {kind: 'lines', rows: 50_000, targets: SHAPES, peerName: 'PathLayer'},
  {kind: 'polygons', rows: 50_000, targets: SHAPES, peerName: 'SolidPolygonLayer'}
];

async function pan() {
  const among = await withPage('frames', ({call}) => call('pan', PANNED_ROWS, false, 15));
  const alone = await withPage('frames', ({call}) => call('pan', PANNED_ROWS, true, 15));
  checkEqual('The pixels that a pan covers', among.pixels, alone.pixels);
  const work = `A pan with 1% of ${counted(PANNED_ROWS)} points in view`;
  return {work, ours: among.ms, peer: alone.ms, peerName: 'wheredeck on those points alone', unit: 'ms', target: 0.5};
}

export default async function run() {
  const results = [];
  for (const {kind, rows, targets, peerName} of CASES) {
    const shares = Object.keys(targets).map(Number).sort();
    const ours = await withPage('frames', ({call}) => call('ours', kind, rows, shares, 15));
    const peer = await withPage('frames', ({call}) => call('stock', kind, rows, shares, rows > 300_000 ? 3 : 7));
    for (const [i, share] of shares.entries()) {
      if (!(Math.abs(ours[i].pixels / peer[i].pixels - 1) < 0.25))
        throw new Error(`Our ${kind} cover ${ours[i].pixels} pixels, and the peer's ${peer[i].pixels}.`);
      const work = `Parameter change to finished frame, ${counted(rows)} ${kind}, ${share * 100}% kept`;
      results.push({
        work,
        ours: ours[i].ms,
        peer: peer[i].ms,
        peerName,
        unit: 'ms',
        target: targets[share]
      });
    }
  }
  return [...results, await pan()];
}
