import {PYTHON, run} from './commands.js';

// `-y` lets one Ctrl-C stop the server. In a container the user is often root, which Jupyter must be told of.
const flags = process.getuid?.() === 0 ? ['-y', '--allow-root'] : ['-y'];
run(PYTHON, '-m', 'jupyterlab', 'notebooks/tour.ipynb', ...flags, ...process.argv.slice(2));
