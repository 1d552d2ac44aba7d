import {mkdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {basename, join} from 'node:path';
import {gzipSync} from 'node:zlib';
import {build} from 'esbuild';
import {ROOT, run} from './commands.js';

const EXTENSION = join(ROOT, 'widget/labextension');
const STATIC = join(ROOT, 'widget/wheredeck/static');
const MODULES = join(STATIC, 'modules');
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

/**
 * deck.gl imports math.gl's whole projection engine for one asynchronous method, which only a layer in another
 * coordinate system calls. Ours never are, so the engine is made to load on demand.
 */
const projectionsOnDemand = {
  name: 'projections-on-demand',
  setup(bundler) {
    const modules = {
      engine: "export {projectionEngine} from '@math.gl/geospatial/projection';",
      proxy: `export const projectionEngine = {
        getCRS: async definition => (await import('projection-engine')).projectionEngine.getCRS(definition)
      };`
    };
    bundler.onResolve({filter: /^@math\.gl\/geospatial\/projection$/}, ({importer}) =>
      basename(importer) === 'crs.js' ? {path: 'proxy', namespace: 'projections'} : undefined
    );
    bundler.onResolve({filter: /^projection-engine$/}, () => ({path: 'engine', namespace: 'projections'}));
    bundler.onLoad({filter: /./, namespace: 'projections'}, ({path}) => ({contents: modules[path], resolveDir: ROOT}));
  }
};

/** deck.gl fetches a layer's data with loaders.gl if it is given a URL. Ours never are, so that code is left out. */
const withoutUrlLoading = {
  name: 'without-url-loading',
  setup(bundler) {
    const contents = `export const load = () => Promise.reject(new Error('A layer of wheredeck takes no URL.'));
      export const loadInBatches = load;`;
    bundler.onResolve({filter: /^@loaders\.gl\/core$/}, ({importer}) =>
      /@deck\.gl.*[\\/](layer|resource)\.js$/.test(importer) ? {path: 'load', namespace: 'no-urls'} : undefined
    );
    bundler.onLoad({filter: /./, namespace: 'no-urls'}, () => ({contents}));
  }
};

const constants = values =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [key, JSON.stringify(value)]));

/** deck.gl and luma.gl throw on finding another version's global, so ours go by other names. */
const OWN_GLOBALS = Object.fromEntries(
  ['deck', 'luma'].map(name => [`globalThis.${name}`, `globalThis.wheredeck_${name}`])
);

/** Gives the entry's name, the files, and what each imports. Names hold a hash, because JupyterLab lets browsers cache them for good. */
async function hashed(entry, values = {}, options = {}) {
  const {metafile, outputFiles} = await build({
    ...BUNDLE,
    entryPoints: [entry],
    outdir: join(EXTENSION, 'static'),
    entryNames: '[name].[hash]',
    chunkNames: '[name].[hash]',
    define: {...constants(values), ...OWN_GLOBALS},
    metafile: true,
    ...options
  });
  const [file] = Object.entries(metafile.outputs).find(([, {entryPoint}]) => entryPoint === entry);
  return [basename(file), outputFiles, metafile.outputs];
}

const MODULE = {format: 'esm', conditions: ['visgl:webgl-only', 'module']};

/**
 * As `hashed`, with a file for each dynamic import, and one for all that the entry needs at once. esbuild makes a file
 * of each set of modules that have the same importers, which would cut the entry into about 80 requests. So each
 * module that loads on demand is made to import the whole entry.
 */
async function split(entry, values, {plugins = [], ...others}) {
  const options = {
    ...MODULE,
    ...others,
    splitting: true,
    plugins: [projectionsOnDemand, withoutUrlLoading, ...plugins]
  };
  const {metafile} = await build({
    ...BUNDLE,
    ...options,
    entryPoints: [entry],
    outdir: '.',
    write: false,
    metafile: true
  });
  const atOnce = new Set([entry]);
  for (const file of atOnce)
    for (const {kind, path} of metafile.inputs[file]?.imports ?? []) if (kind !== 'dynamic-import') atOnce.add(path);
  const onDemand = Object.values(metafile.outputs)
    .map(({entryPoint}) => entryPoint)
    .filter(file => metafile.inputs[file]?.format === 'esm' && !atOnce.has(file))
    .map(file => join(ROOT, file));
  const withEntry = ({path}) =>
    onDemand.includes(path)
      ? {contents: `${readFileSync(path, 'utf8')}\n;import ${JSON.stringify(join(ROOT, entry))};`, loader: 'default'}
      : undefined;
  const importingEntry = {name: 'importing-entry', setup: bundler => bundler.onLoad({filter: /./}, withEntry)};
  return hashed(entry, values, {...options, plugins: [...options.plugins, importingEntry]});
}

async function buildExtension() {
  const [WORKER_FILE] = await hashed('widget/src/wire/worker.ts');
  const [WIDGET_FILE, , outputs] = await split(
    'widget/src/hosts/index.ts',
    {WORKER_FILE},
    {entryNames: 'widget.[hash]', plugins: [sharedBase]}
  );
  // luma.gl imports its device on demand, and every picture needs it.
  const FIRST_FILES = Object.entries(outputs)
    .filter(([file]) => /^(widget|webgl-device)\./.test(basename(file)))
    .flatMap(([file, {imports}]) => [
      file,
      ...imports.filter(({kind}) => kind !== 'dynamic-import').map(({path}) => path)
    ])
    .map(file => basename(file));
  const values = {WIDGET_FILE, FIRST_FILES: [...new Set(FIRST_FILES)], VERSION: version};
  const [entry] = await hashed('widget/src/hosts/remote-entry.ts', values, {entryNames: 'remoteEntry.[hash]'});
  const jupyterlab = {extension: true, _build: {load: `static/${entry}`, extension: './extension'}};
  writeFileSync(join(EXTENSION, 'package.json'), JSON.stringify({name, version, description, license, jupyterlab}));
}

/** The same view for hosts that serve no files, and the small scripts that load it. */
async function buildPortable() {
  const [PORTABLE_FILE, files] = await split('widget/src/hosts/portable.ts', {WORKER_FILE: null}, {write: false});
  for (const {path, contents} of files) writeFileSync(join(MODULES, `${basename(path)}.gz`), gzipSync(contents));
  const entryPoints = ['widget/src/hosts/shell.ts', 'widget/src/hosts/page.ts', 'widget/src/hosts/headless.ts'];
  await build({...BUNDLE, entryPoints, outdir: STATIC, format: 'esm', define: constants({PORTABLE_FILE})});
}

/** One file for a page with no bundler. What is imported on demand is inside it, and still runs only on demand. */
function buildStandalone() {
  const files = {entryPoints: ['src/standalone.ts'], outfile: 'dist/wheredeck.js'};
  return build({...BUNDLE, ...MODULE, ...files, define: OWN_GLOBALS});
}

async function buildAll() {
  for (const folder of [join(ROOT, 'dist'), EXTENSION, MODULES]) {
    rmSync(folder, {recursive: true, force: true});
    mkdirSync(folder, {recursive: true});
  }
  run('tsc', '--project', 'tsconfig.build.json');
  await Promise.all([
    build({...BUNDLE, entryPoints: ['widget/src/kernel/kernel.ts'], outdir: STATIC}),
    buildExtension(),
    buildPortable(),
    buildStandalone()
  ]);
}

// An install from git runs only npm's `prepare` script, which asks for `standalone`.
await (process.argv[2] === 'standalone' ? buildStandalone() : buildAll());
