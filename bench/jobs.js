/** Whole jobs in Python, each beside DuckDB or GeoPandas doing the same. */
import {execFileSync} from 'node:child_process';
import {join} from 'node:path';
import {PYTHON, ROOT} from '../scripts/commands.js';

export default async function jobs() {
  const results = JSON.parse(execFileSync(PYTHON, [join(ROOT, 'bench/job_runs.py')], {encoding: 'utf8'}));
  return results.map(({work, ours, theirs, peer, allowance}) => ({
    work,
    ours,
    peer: theirs * allowance,
    peerName: `${allowance}x ${peer}`,
    unit: 'ms',
    target: 1,
    note: `${peer} takes ${theirs.toPrecision(3)} ms`
  }));
}
