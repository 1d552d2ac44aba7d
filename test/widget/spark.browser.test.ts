import {spawnSync} from 'node:child_process';
import {join} from 'node:path';
import {describe, expect, test} from 'vitest';
import {ROOT} from '../../scripts/commands.js';
import {exploresPastTheBudget} from './past-budget.js';

const hasJava = Boolean(process.env.JAVA_HOME) || spawnSync('java', ['-version']).status === 0;
if (!hasJava && process.env.CI === 'true') throw new Error('CI needs Java, to run Spark.');

const SOURCE = `
import os, sys, pyarrow.parquet as pq
sys.path.append(${JSON.stringify(join(ROOT, 'widget/tests'))})
from spark_sessions import session
pq.write_table(table, "trips.parquet")
source = session().read.parquet(os.path.abspath("trips.parquet"))`;

describe.skipIf(!hasJava)('a Spark DataFrame', () => {
  const {find, status, shows, python, DENSITY} = exploresPastTheBudget('Spark', SOURCE);

  test('what Spark cannot answer is named, over the last good picture', async () => {
    await python('m.update(where="", params={})');
    await shows('TRUE', DENSITY);
    expect(await find('.wheredeck-slice').textContent()).toMatch(/needs a row order/);
    await find('.wheredeck-clause').fill("fare::VARCHAR LIKE '1%'");
    await status().toMatch(/last good picture/);
    expect(await find('.wheredeck-error').textContent()).toMatch(/a cast from float64 to text/);
    await find('.wheredeck-clause').fill('fare < 60');
    await shows('fare < 60', DENSITY);
  });
});
