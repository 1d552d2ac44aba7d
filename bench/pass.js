/** The GPU pass with its count, beside luma.gl's gpu-sql, on 32-bit columns because that takes no others. */
import {tableToIPC} from 'apache-arrow';
import {withPage} from './support/browser.js';
import {generate} from './support/columns.js';
import {checkEqual, counted, growth} from './support/timing.js';

const WHERE = 'i1 > :a AND (i2 >= :b OR i3 IN (1, 5, 9))';
const work = 'GPU pass with count';

export default async function run() {
  const rows = [];
  for (const size of [10_000, 1_000_000, 10_000_000]) {
    const measure = async ({call, serve}) => {
      const path = serve(tableToIPC(generate(['i1', 'i2', 'i3'], size).table));
      const [ours, peer] = [await call('ours', path, WHERE), await call('peer', path, WHERE)];
      checkEqual('Counts', ours.count, peer.count);
      return {ours: ours.ms, peer: peer.ms, peerName: 'gpu-sql', unit: 'ms', target: size === 1e6 ? 10 : undefined};
    };
    rows.push({work: `${work}, ${counted(size)} rows`, ...(await withPage('pass', measure, {webgpu: true}))});
  }
  return [...rows, growth(work, rows[1].ours, rows[2].ours)];
}
