/** `m.count` after a new clause, beside DuckDB called directly on the same frame. */
import {execFileSync} from 'node:child_process';
import {join} from 'node:path';
import {PYTHON, ROOT} from '../scripts/commands.js';

export default async function count() {
  const results = JSON.parse(execFileSync(PYTHON, [join(ROOT, 'bench/count_runs.py')], {encoding: 'utf8'}));
  return results.map(({work, ours, theirs}) => ({
    work: `m.count after a new clause, ${work}`,
    ours,
    peer: theirs * 1.1 + 2,
    peerName: '1.1x DuckDB, plus 2 ms',
    unit: 'ms',
    target: 1,
    note: `DuckDB takes ${theirs.toPrecision(3)} ms`
  }));
}
