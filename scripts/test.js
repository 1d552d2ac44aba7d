// Runs the usual tests or, given `long` or `spark`, the slowest ones or those that need Spark.
import {findChromium} from './chromium.js';
import {PYTHON, run} from './commands.js';

const SPARK_TESTS = ['widget/tests/test_spark.py', 'widget/tests/test_spark_sql.py'];
const GALLERY_TESTS = 'widget/tests/test_gallery.py';

function inChromium(project, ...options) {
  try {
    findChromium();
  } catch (error) {
    console.error(`\nThe browser tests cannot run. ${error.message}`);
    process.exit(1);
  }
  run('vitest', 'run', '--project', project, ...options);
}

if (process.argv[2] === 'spark') {
  run(PYTHON, '-m', 'pytest', ...SPARK_TESTS);
  inChromium('spark');
} else if (process.argv[2] === 'long') {
  inChromium('browser', '--tagsFilter=long');
  run(PYTHON, '-m', 'pytest', GALLERY_TESTS);
} else {
  run('vitest', 'run', '--project', 'unit');
  run(PYTHON, '-m', 'pytest', ...[...SPARK_TESTS, GALLERY_TESTS].map(file => `--ignore=${file}`));
  inChromium('browser', '--tagsFilter=!long');
}
