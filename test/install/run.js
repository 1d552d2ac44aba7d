// Installs wheredeck in each of four ways, outside the checkout, and runs the main job with it.
import assert from 'node:assert/strict';
import {execFile} from 'node:child_process';
import {cpSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {pathToFileURL} from 'node:url';
import {promisify} from 'node:util';
import {build} from 'esbuild';
import {launchChromium} from '../../scripts/chromium.js';
import {PYTHON, ROOT} from '../../scripts/commands.js';

const home = mkdtempSync(join(tmpdir(), 'wheredeck-install-'));
const source = join(home, 'source');
const url = `git+${pathToFileURL(source)}`;
const ENV = {...process.env, npm_config_prefer_offline: 'true', npm_config_audit: 'false', npm_config_fund: 'false'};

async function run(cwd, [program, ...args], env = ENV) {
  return (await promisify(execFile)(program, args, {cwd, env, maxBuffer: 1 << 26})).stdout.trim();
}

/** A repository of the working tree, so that all four ways test the same code. */
async function snapshot() {
  const files = await run(ROOT, ['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const file of files.split('\0').filter(file => file && existsSync(join(ROOT, file)))) {
    cpSync(join(ROOT, file), join(source, file));
  }
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', '-c', 'commit.gpgsign=false'];
  for (const args of [['init'], ['add', '.'], [...author, 'commit', '-m', 'Snapshot']])
    await run(source, ['git', ...args]);
}

async function draws(browser, file, way) {
  const page = await browser.newPage({offline: true});
  page.setDefaultTimeout(60_000);
  await page.goto(pathToFileURL(file).href);
  await page.locator('.wheredeck[data-drawn="3"]').getByText('2 of 3 rows').waitFor();
  await page.locator('.wheredeck-clause').fill("regexp_matches(name, '^C')");
  await page.getByText('1 of 3 rows').waitFor();
  await page.close();
  console.log(`Works: ${way}`);
}

const TOWNS = '{"lon": [0, 10, 20], "lat": [0, 30, 10], "n": [1, 2, 3], "name": ["Ayr", "Bex", "Cham"]}';

const PYTHON_JOB = `
import pathlib, shutil, sys, wheredeck as wd
assert not shutil.which("node") and wd.__file__.startswith(sys.prefix)
assert pathlib.Path(wd.__file__).with_name("py.typed").exists()
assert list(pathlib.Path(sys.prefix, "share/jupyter/labextensions/wheredeck/static").glob("remoteEntry.*"))
m = wd.explore(${TOWNS}, "n > $least", params={"least": 1})
assert m.filtered["name"].to_pylist() == ["Bex", "Cham"]
m.to_html("page.html", rows="all", columns="all")
wd.explore(m.data).to_file("towns.gpkg")`;

/** On the file that the job above has left. The environment has neither pandas nor GeoPandas. */
async function checkCommand(browser, way, env) {
  const wheredeck = (...args) => run(home, [join(home, 'venv/bin/wheredeck'), ...args], env);
  assert.match(await wheredeck('--help'), /--color/);
  await wheredeck('towns.gpkg', '--where', 'n > $least', '--param', 'least=1', '-o', 'kept.geojson');
  assert.equal(await wheredeck('kept.geojson', '--count'), '2');
  await assert.rejects(wheredeck('towns.gpkg', '--where', 'm > 1'), {code: 2, stdout: '', stderr: /m > 1\n +\^/});
  await wheredeck('towns.gpkg', '--where', 'n > 1', '--rows', 'all', '--columns', 'all', '-o', 'command.html');
  await draws(browser, join(home, 'command.html'), `the command, by ${way}`);
}

/** The second way reuses the first one's dependencies. */
async function checkPython(browser) {
  const bin = join(home, 'venv/bin');
  const python = join(bin, 'python');
  const pip = [PYTHON, '-m', 'pip', '--python', python];
  await run(home, [PYTHON, '-m', 'venv', '--without-pip', 'venv']);
  await run(ROOT, [PYTHON, '-m', 'hatchling', 'build', '--target', 'wheel', '--directory', join(home, 'wheel')]);
  const noNode = {...ENV, PATH: bin};
  const wheel = join(home, 'wheel', readdirSync(join(home, 'wheel'))[0]);
  for (const [way, package_, env] of [
    ['the wheel, with no Node', wheel, noNode],
    ['pip install from git', url, ENV]
  ]) {
    await run(home, [...pip, 'install', '--no-compile', package_], env);
    await run(home, [python, '-c', PYTHON_JOB], noNode);
    await draws(browser, join(home, 'page.html'), way);
    await checkCommand(browser, way, noNode);
    await run(home, [...pip, 'uninstall', '--yes', 'wheredeck']);
  }
}

const NODE_JOB = `
import {tableFromArrays} from 'apache-arrow';
import {DataFrame} from 'wheredeck';
const towns = DataFrame.from(tableFromArrays(${TOWNS}));
console.log(towns.filter("n > $least AND regexp_matches(name, 'x')", {least: 1}).count());`;

const PAGE_JOB = `
import {tableFromArrays} from 'apache-arrow';
import type {DataFrame} from 'wheredeck';
import {explore} from 'wheredeck/explorer';
const view = document.body.appendChild(explore(tableFromArrays(${TOWNS}), {where: 'n > 1'}));
view.value satisfies DataFrame | undefined;
// @ts-expect-error: this would pass if the package had no types
view.count satisfies string | undefined;`;

async function checkNpm(browser, way, package_) {
  const folder = mkdtempSync(join(home, 'app-'));
  const files = {
    'package.json': '{"type": "module"}',
    'job.js': NODE_JOB,
    'page.ts': PAGE_JOB,
    'page.html': '<!doctype html><meta charset="utf-8"><body><script src="bundle.js"></script>'
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  await run(folder, ['npm', 'install', package_]);
  assert.equal(await run(folder, [process.execPath, 'job.js']), '1');
  const strict = ['--noEmit', '--strict', '--skipLibCheck', '--target', 'es2022', '--module', 'nodenext'];
  await run(folder, [join(ROOT, 'node_modules/.bin/tsc'), ...strict, 'page.ts']);
  await build({absWorkingDir: folder, entryPoints: ['page.ts'], bundle: true, outfile: 'bundle.js'});
  await draws(browser, join(folder, 'page.html'), way);
  return folder;
}

async function checkTarball(browser) {
  const output = await run(ROOT, ['npm', 'pack', '--pack-destination', home]);
  const folder = await checkNpm(browser, 'the npm pack tarball', join(home, output.split('\n').at(-1)));
  assert(existsSync(join(folder, 'node_modules/wheredeck/dist/wheredeck.js')), 'The standalone module is missing.');
}

const browser = await launchChromium();
try {
  await snapshot();
  const checks = [checkPython(browser), checkTarball(browser), checkNpm(browser, 'npm install from git', url)];
  for (const {reason} of await Promise.allSettled(checks)) {
    if (!reason) continue;
    console.error(reason);
    process.exitCode = 1;
  }
} finally {
  await browser.close();
  rmSync(home, {recursive: true, force: true});
}
