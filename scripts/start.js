import {PYTHON, run} from './commands.js';

// JupyterLab would ask PyPI for extensions and updates, and its blog for news. Offline, each is a stack trace.
const OFFLINE = [
  '--LabApp.extension_manager=readonly',
  '--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate',
  '--LabApp.news_url=None'
];

// `-y` lets one Ctrl-C stop the server. In a container the user is often root, which Jupyter must be told of.
const flags = process.getuid?.() === 0 ? ['-y', '--allow-root'] : ['-y'];
run(PYTHON, '-m', 'jupyterlab', 'notebooks/tour.ipynb', ...flags, ...OFFLINE, ...process.argv.slice(2));
