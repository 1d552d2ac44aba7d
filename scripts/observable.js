// Builds the Observable notebook, with its libraries, fonts and data, and serves it to this machine alone.
import {mkdtempSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {parseArgs} from 'node:util';
import {config, observable} from '@observablehq/notebook-kit/vite';
import {build, defaultClientConditions, mergeConfig, preview} from 'vite';
import {ROOT} from './commands.js';

const PAGE = 'observable.html';
const {port} = parseArgs({options: {port: {type: 'string', default: '4173'}}}).values;
const outDir = mkdtempSync(join(tmpdir(), 'wheredeck-'));
process.on('exit', () => rmSync(outDir, {recursive: true, force: true}));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit());

const openAtRoot = {
  name: 'open-at-root',
  configurePreviewServer({middlewares}) {
    middlewares.use(({url}, response, next) =>
      url.split('?')[0] === '/' ? response.writeHead(302, {location: PAGE}).end() : next()
    );
  }
};

const settings = mergeConfig(config(), {
  configFile: false,
  root: join(ROOT, 'notebooks'),
  logLevel: 'error',
  plugins: [observable(), openAtRoot],
  resolve: {
    conditions: ['visgl:webgl-only', ...defaultClientConditions],
    alias: [{find: /^wheredeck(\/\w+)?$/, replacement: join(ROOT, 'src$1/index.ts')}]
  },
  build: {outDir, reportCompressedSize: false, rolldownOptions: {input: join(ROOT, 'notebooks', PAGE)}},
  preview: {host: '127.0.0.1', port: Number(port)}
});
await build(settings);
const server = await preview(settings);
console.log(`The notebook is at ${server.resolvedUrls.local[0]}${PAGE}\nPress Ctrl-C to stop.`);
