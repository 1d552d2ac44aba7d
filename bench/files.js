/** Files, the command, cells, scales and newer functions through Python. WHEREDECK_ROWS lists other sizes. */
import {execFileSync} from 'node:child_process';
import {join} from 'node:path';
import {PYTHON, ROOT} from '../scripts/commands.js';
import {counted} from './support/timing.js';

const SIZES = (process.env.WHEREDECK_ROWS ?? '10000,1000000').split(',');

export default async function files() {
  return SIZES.flatMap(size =>
    execFileSync(PYTHON, [join(ROOT, 'bench/file_runs.py'), size], {encoding: 'utf8'})
      .trim()
      .split('\n')
      .map(line => JSON.parse(line))
      .map(({work, rows, ours, peer, peerName}) => ({
        work: `${work}: ${counted(rows)} rows`,
        ours,
        peer,
        peerName: peerName ?? undefined,
        unit: 'ms'
      }))
  );
}
