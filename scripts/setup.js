// Takes a fresh clone to a working one. It imports no package, since it runs before any is installed.
import {spawnSync} from 'node:child_process';
import {createHash} from 'node:crypto';
import {existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {PYTHON, ROOT, run} from './commands.js';

/** npm only warns of the wrong Node, and the tools then fail with errors that do not name it. */
function checkNode() {
  const wanted = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).engines.node;
  const [major, minor] = process.versions.node.split('.').map(Number);
  const fits = [...wanted.matchAll(/(\^|>=)(\d+)\.(\d+)/g)].some(([, sign, first, second]) =>
    major === Number(first) ? minor >= Number(second) : sign === '>=' && major > Number(first)
  );
  if (fits) return;
  console.error(`wheredeck's build tools need Node ${wanted}, and this is Node ${process.versions.node}.`);
  process.exit(1);
}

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
  const check = ['-X', 'utf8', '-c', 'import sys; print(sys.executable); sys.exit(sys.version_info < (3, 11))'];
  // macOS's own python3 is too old, and Windows may have only the launcher, py.
  const names = ['python3', 'python', 'py', ...[14, 13, 12, 11].map(minor => `python3.${minor}`)];
  for (const name of [process.env.PYTHON, ...names]) {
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
  step(`.venv/.installed-${extra}`, ['pyproject.toml', 'scripts/setup.js'], () => {
    if (!existsSync(PYTHON)) run(findPython(), '-m', 'venv', '.venv');
    // JupyterLab runs scripts of its own from here, which Node would otherwise take for ES modules, like ours.
    writeFileSync(join(ROOT, '.venv/package.json'), '{"type": "commonjs"}');
    // Otherwise pip would follow the link, and delete the build.
    rmSync(join(ROOT, '.venv/share/jupyter/labextensions/wheredeck'), {recursive: true, force: true});
    run(PYTHON, '-m', 'pip', 'install', '--quiet', '--disable-pip-version-check', '--editable', `.[${extra}]`);
    linkExtension();
  });
}

checkNode();
step('node_modules/.installed', ['package-lock.json'], () => run('npm', 'install', '--no-audit', '--no-fund'));
step('dist/.built', ['src', 'widget/src', 'scripts/build.js', 'package-lock.json'], () =>
  run(process.execPath, 'scripts/build.js')
);
// Each argument is one of pyproject.toml's optional dependencies.
for (const extra of process.argv.slice(2)) installPython(extra);
