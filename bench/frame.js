/** A parameter change until its finished frame, beside deck.gl's stock layers with DataFilterExtension. */
import {withPage} from './support/browser.js';
import {counted} from './support/timing.js';

/** Each share of rows that is kept, and the ratio wanted there. */
const POINTS = {0.01: 50, 0.1: 50, 1: 15};
const SHAPES = {0.1: 2, 1: 1};

const CASES = [
  {kind: 'points', rows: 10_000, targets: POINTS, peerName: 'ScatterplotLayer', hasTarget: false},
  {kind: 'points', rows: 300_000, targets: POINTS, peerName: 'ScatterplotLayer'},
  {kind: 'points', rows: 1_000_000, targets: POINTS, peerName: 'ScatterplotLayer'},
  {kind: 'lines', rows: 50_000, targets: SHAPES, peerName: 'PathLayer'},
  {kind: 'polygons', rows: 50_000, targets: SHAPES, peerName: 'SolidPolygonLayer'}
];

export default async function run() {
  const results = [];
  for (const {kind, rows, targets, peerName, hasTarget = true} of CASES) {
    const shares = Object.keys(targets).map(Number).sort();
    const ours = await withPage('frames', ({call}) => call('ours', kind, rows, shares, 7));
    const peer = await withPage('frames', ({call}) => call('stock', kind, rows, shares, rows > 300_000 ? 1 : 3));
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
        target: hasTarget ? targets[share] : undefined
      });
    }
  }
  return results;
}
