import {PYTHON, run} from './commands.js';

run('biome', 'check', '--error-on-warnings');
run('tsc');
run(PYTHON, '-m', 'ruff', 'check');
run(PYTHON, '-m', 'ruff', 'format', '--check');
run(PYTHON, '-m', 'mypy');
