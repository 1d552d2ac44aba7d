// A real JupyterLab on loopback, with settings of its own, for the tests and the benchmark.
import {spawn} from 'node:child_process';
import {randomUUID} from 'node:crypto';
import {once} from 'node:events';
import {cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync} from 'node:fs';
import {createServer} from 'node:net';
import {tmpdir} from 'node:os';
import {dirname, join} from 'node:path';
import {setTimeout as sleep} from 'node:timers/promises';
import {launchChromium} from '../../scripts/chromium.js';
import {ENV, PYTHON, ROOT} from '../../scripts/commands.js';

const SETTINGS = {
  'apputils-extension/notification': {fetchNews: 'false', checkForUpdates: false},
  'notebook-extension/tracker': {windowingMode: 'none'}
};

function write(path, json) {
  mkdirSync(dirname(path), {recursive: true});
  writeFileSync(path, JSON.stringify(json));
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const {port} = server.address();
  await once(server.close(), 'close');
  return port;
}

/** An environment in which Jupyter reads and writes none of the user's own settings. */
export function envWithin(home) {
  const folders = {
    JUPYTER_PATH: 'data',
    JUPYTER_CONFIG_DIR: 'config',
    JUPYTER_DATA_DIR: 'data',
    JUPYTER_RUNTIME_DIR: 'run',
    IPYTHONDIR: 'ipython'
  };
  return {...ENV, ...Object.fromEntries(Object.entries(folders).map(([key, name]) => [key, join(home, name)]))};
}

export function notebookOf(cells) {
  const cell = (source, i) => ({
    id: `c${i}`,
    cell_type: 'code',
    source,
    metadata: {},
    outputs: [],
    execution_count: null
  });
  const kernelspec = {name: 'python3', display_name: 'Python 3'};
  return {nbformat: 4, nbformat_minor: 5, metadata: {kernelspec}, cells: cells.map(cell)};
}

export async function startServer(home) {
  const token = randomUUID();
  for (const [plugin, values] of Object.entries(SETTINGS)) {
    write(join(home, `config/lab/user-settings/@jupyterlab/${plugin}.jupyterlab-settings`), values);
  }
  write(join(home, 'config/jupyter_server_config.json'), {
    ServerApp: {
      ip: '127.0.0.1',
      port: 0,
      root_dir: join(home, 'notebooks'),
      allow_root: true,
      jpserver_extensions: {jupyter_lsp: false}
    },
    IdentityProvider: {token},
    JupyterNotebookApp: {expose_app_in_browser: true},
    LabApp: {
      open_browser: false,
      expose_app_in_browser: true,
      news_url: null,
      check_for_updates_class: 'jupyterlab.NeverCheckForUpdate',
      extension_manager: 'readonly'
    }
  });
  mkdirSync(join(home, 'notebooks'));
  cpSync(join(ROOT, 'notebooks/gallery_data.py'), join(home, 'notebooks/gallery_data.py'));
  symlinkSync(join(ROOT, 'node_modules'), join(home, 'node_modules'), 'junction');
  // Voilà does not follow the link that set-up makes, so the extension is copied, as installing does.
  cpSync(join(ROOT, 'widget/labextension'), join(home, 'data/labextensions/wheredeck'), {recursive: true});
  const server = spawn(PYTHON, ['-m', 'jupyterlab'], {env: envWithin(home), stdio: ['ignore', 'ignore', 'pipe']});
  let log = '';
  server.stderr.on('data', text => {
    log += text;
  });
  for (;;) {
    const origin = /http:\/\/127\.0\.0\.1:[1-9]\d*/.exec(log)?.[0];
    if (origin) return {server, origin, token};
    if (server.exitCode !== null) throw new Error(`JupyterLab did not start:\n${log}`);
    await sleep(100);
  }
}

/** A notebook open in a page. */
class Notebook {
  /** Uncaught errors, and requests to other hosts, which are refused. */
  problems = [];

  constructor(page) {
    this.page = page;
    page.on('pageerror', error => this.problems.push(error.stack));
  }

  async ready() {
    await this.page.waitForFunction(() => {
      const kernel = window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel;
      return kernel?.connectionStatus === 'connected' && kernel.status === 'idle';
    });
    await this.page.evaluate(() => window.jupyterapp.restored);
  }

  command(name) {
    return this.page.evaluate(async id => void (await window.jupyterapp.commands.execute(id)), name);
  }

  async runCell(index) {
    await this.page.evaluate(i => {
      window.jupyterapp.shell.currentWidget.content.activeCellIndex = i;
    }, index);
    await this.command('notebook:run-cell');
  }

  /** Runs code in the notebook's kernel, and gives what it prints. */
  python(code) {
    return this.page.evaluate(async code => {
      const future = window.jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestExecute({code});
      let printed = '';
      future.onIOPub = ({content}) => {
        if (content.name === 'stdout') printed += content.text;
      };
      const {content} = await future.done;
      if (content.status !== 'ok') throw new Error(content.traceback?.join('\n') ?? content.status);
      return printed.trim();
    }, code);
  }

  /** Calls a method of JupyterLab's connection to the kernel, such as `restart`. */
  kernel(method) {
    return this.page.evaluate(
      name => window.jupyterapp.shell.currentWidget.sessionContext.session.kernel[name](),
      method
    );
  }

  async close() {
    await this.page.evaluate(() => window.jupyterapp.serviceManager.sessions.shutdownAll());
    await this.page.context().close();
  }
}

export async function startLab(browserOptions) {
  const home = mkdtempSync(join(tmpdir(), 'wheredeck-lab-'));
  const browser = await launchChromium(browserOptions);
  const {server, origin, token} = await startServer(home);
  let opened = 0;
  return {
    browser,
    folder: join(home, 'notebooks'),
    /** `source` is the code of each cell, or a notebook's path in the project. `prepare` sees the page first. */
    async open(source, {prepare, app = 'lab', viewport = {width: 1280, height: 900}} = {}) {
      const name = Array.isArray(source) ? `notebook-${opened}.ipynb` : source.split('/').at(-1);
      write(
        join(home, 'notebooks', name),
        Array.isArray(source) ? notebookOf(source) : JSON.parse(readFileSync(join(ROOT, source), 'utf8'))
      );
      const page = await (await browser.newContext({viewport})).newPage();
      page.setDefaultTimeout(90_000);
      const notebook = new Notebook(page);
      await page.route(
        url => url.origin !== origin,
        route => {
          notebook.problems.push(`request to ${route.request().url()}`);
          return route.abort();
        }
      );
      await prepare?.(page);
      const route = {lab: `lab/workspaces/w${opened++}/tree`, notebook: 'notebooks', voila: 'voila/render'}[app];
      await page.goto(`${origin}/${route}/${name}?token=${token}`);
      if (app !== 'voila') await notebook.ready();
      return notebook;
    },
    async stop() {
      await browser.close();
      server.kill();
      if (server.exitCode === null) await once(server, 'exit');
      rmSync(home, {recursive: true, force: true});
    }
  };
}
