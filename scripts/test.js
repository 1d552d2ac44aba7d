// Runs every test that needs no Spark or, given `spark`, those that do.
import {findChromium} from './chromium.js';
import {PYTHON, run} from './commands.js';

const SPARK_TESTS = ['widget/tests/test_spark.py', 'widget/tests/test_spark_sql.py'];

function inChromium(project) {
  try {
    findChromium();
  } catch (error) {
    console.error(`\nThe browser tests cannot run. ${error.message}`);
    process.exit(1);
  }
  run('vitest', 'run', '--project', project);
}

if (process.argv[2] === 'spark') {
  run(PYTHON, '-m', 'pytest', ...SPARK_TESTS);
  inChromium('spark');
} else {
  run('vitest', 'run', '--project', 'unit');
  run(PYTHON, '-m', 'pytest', ...SPARK_TESTS.map(file => `--ignore=${file}`));
  inChromium('browser');
}
