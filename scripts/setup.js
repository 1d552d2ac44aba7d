// Takes a fresh clone to a working one. It imports no package, since it runs before any is installed.
import {spawnSync} from 'node:child_process';
import {createHash} from 'node:crypto';
import {existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {PYTHON, ROOT, run} from './commands.js';

function digest(inputs) {
  const hash = createHash('sha256').update(ROOT);
  const add = path => {
    if (!statSync(path).isDirectory()) hash.update(path).update(readFileSync(path));
    else for (const name of readdirSync(path).sort()) add(join(path, name));
  };
  for (const input of inputs) add(join(ROOT, input));
  return hash.digest('hex');
}

/** Does `work` unless `stamp` shows that it was done on these same inputs. */
function step(stamp, inputs, work) {
  const path = join(ROOT, stamp);
  if (existsSync(path) && readFileSync(path, 'utf8') === digest(inputs)) return;
  work();
  writeFileSync(path, digest(inputs));
}

function findPython() {
  const check = ['-c', 'import sys; print(sys.executable); sys.exit(sys.version_info < (3, 11))'];
  for (const name of [process.env.PYTHON, 'python3', 'python', 'python3.13', 'python3.12', 'python3.11']) {
    const result = name && spawnSync(name, check, {encoding: 'utf8'});
    if (result?.status === 0) return result.stdout.trim();
  }
  console.error('Python 3.11 or later is needed. Install it, or set PYTHON to its path.');
  process.exit(1);
}

/** Installing copies the extension. A link in its place lets a rebuild show on the next page load. */
function linkExtension() {
  const link = join(ROOT, '.venv/share/jupyter/labextensions/wheredeck');
  rmSync(link, {recursive: true, force: true});
  mkdirSync(dirname(link), {recursive: true});
  symlinkSync(join(ROOT, 'widget/labextension'), link, 'junction');
}

function installPython(extra) {
  step(`.venv/.installed-${extra}`, ['pyproject.toml'], () => {
    if (!existsSync(PYTHON)) run(findPython(), '-m', 'venv', '.venv');
    // Otherwise pip would follow the link, and delete the build.
    rmSync(join(ROOT, '.venv/share/jupyter/labextensions/wheredeck'), {recursive: true, force: true});
    run(PYTHON, '-m', 'pip', 'install', '--quiet', '--editable', `.[${extra}]`);
    linkExtension();
  });
}

step('node_modules/.installed', ['package-lock.json'], () => run('npm', 'install', '--no-audit', '--no-fund'));
step('dist/.built', ['src', 'widget/src', 'scripts/build.js', 'package-lock.json'], () =>
  run('node', 'scripts/build.js')
);
// Each argument is one of pyproject.toml's optional dependencies.
for (const extra of process.argv.slice(2)) installPython(extra);
