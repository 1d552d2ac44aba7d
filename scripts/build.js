import {mkdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {basename, join} from 'node:path';
import {build} from 'esbuild';
import {ROOT, run} from './commands.js';

const EXTENSION = join(ROOT, 'widget/labextension');
const {name, version, description, license} = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const BUNDLE = {absWorkingDir: ROOT, bundle: true, minify: true, target: 'es2022', logLevel: 'warning'};

/** JupyterLab's copy of the widget classes is the only one that its manager accepts. */
const sharedBase = {
  name: 'shared-base',
  setup(bundler) {
    bundler.onResolve({filter: /^@jupyter-widgets\/base$/}, ({path}) => ({path, namespace: 'shared'}));
    bundler.onLoad({filter: /./, namespace: 'shared'}, () => ({
      contents: 'export const {DOMWidgetModel, DOMWidgetView, unpack_models} = globalThis.wheredeckWidgetBase;'
    }));
  }
};

/** Gives the file's name, which holds a hash because JupyterLab lets browsers cache it for good. */
async function extensionFile(entry, stem, constants, options) {
  const {metafile} = await build({
    ...BUNDLE,
    entryPoints: [entry],
    outdir: join(EXTENSION, 'static'),
    entryNames: `${stem}.[hash]`,
    define: Object.fromEntries(Object.entries(constants).map(([key, value]) => [key, JSON.stringify(value)])),
    metafile: true,
    ...options
  });
  return basename(Object.keys(metafile.outputs)[0]);
}

/** Only a map needs these. Splitting at every dynamic import would make the first view wait for twenty files. */
const separateAtlases = {
  name: 'separate-atlases',
  setup(bundler) {
    bundler.onResolve({filter: /^world-atlas\//}, async ({path}) => ({
      path: `./${await extensionFile(path, basename(path, '.json'), {}, {format: 'esm'})}`,
      external: true
    }));
  }
};

async function buildExtension() {
  const WORKER_FILE = await extensionFile('./widget/src/worker.ts', 'worker', {});
  const WIDGET_FILE = await extensionFile(
    './widget/src/index.ts',
    'widget',
    {WORKER_FILE},
    {format: 'esm', conditions: ['visgl:webgl-only', 'module'], plugins: [sharedBase, separateAtlases]}
  );
  const entry = await extensionFile('./widget/src/remote-entry.ts', 'remoteEntry', {WIDGET_FILE, VERSION: version});
  const jupyterlab = {extension: true, _build: {load: `static/${entry}`, extension: './extension'}};
  writeFileSync(join(EXTENSION, 'package.json'), JSON.stringify({name, version, description, license, jupyterlab}));
}

for (const folder of [join(ROOT, 'dist'), EXTENSION]) {
  rmSync(folder, {recursive: true, force: true});
  mkdirSync(folder);
}
run('tsc', '--project', 'tsconfig.build.json');
await Promise.all([
  build({...BUNDLE, entryPoints: ['widget/src/kernel.ts'], outfile: 'widget/wheredeck/static/kernel.js'}),
  buildExtension()
]);
