import {spawnSync} from 'node:child_process';
import {delimiter, join} from 'node:path';
import {fileURLToPath} from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));
export const WINDOWS = process.platform === 'win32';
const VENV_BIN = join(ROOT, '.venv', WINDOWS ? 'Scripts' : 'bin');
export const PYTHON = join(VENV_BIN, WINDOWS ? 'python.exe' : 'python');

/** The environment with the project's own Python and npm programs first on PATH. */
export const ENV = {
  ...process.env,
  PATH: [VENV_BIN, join(ROOT, 'node_modules', '.bin'), process.env.PATH].join(delimiter)
};

/** Runs a program in the project's root. If it fails, so does this process. */
export function run(program, ...args) {
  const options = {cwd: ROOT, env: ENV, stdio: 'inherit'};
  // On Windows, npm and the programs that it installs are batch files, which need a shell.
  const {status, error} =
    WINDOWS && !program.endsWith('.exe')
      ? spawnSync([program, ...args.map(arg => `"${arg}"`)].join(' '), {...options, shell: true})
      : spawnSync(program, args, options);
  if (status === 0) return;
  console.error(`\nFailed: ${[program, ...args].join(' ')}${error ? `\n${error.message}` : ''}`);
  process.exit(status ?? 1);
}
