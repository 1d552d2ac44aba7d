import {PYTHON, run} from './commands.js';

run(PYTHON, '-m', 'jupyterlab', 'notebooks/tour.ipynb', ...process.argv.slice(2));
