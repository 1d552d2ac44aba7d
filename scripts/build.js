import {run} from './commands.js';

run('tsc', '--project', 'tsconfig.build.json');
