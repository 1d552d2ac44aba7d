import {findChromium} from './chromium.js';
import {PYTHON, run} from './commands.js';

run('vitest', 'run', '--project', 'unit');
run(PYTHON, '-m', 'pytest', '-m', 'not integration');
run(PYTHON, '-m', 'pytest', '-m', 'integration');
try {
  findChromium();
} catch (error) {
  console.error(`\nThe browser tests cannot run. ${error.message}`);
  process.exit(1);
}
run('vitest', 'run', '--project', 'browser');
