// The one file that JupyterLab loads on every page. It is a module federation container, which is two
// functions; written out, it lets esbuild make the extension, with no second bundler.
import type * as Base from '@jupyter-widgets/base';
import {greetKernels, type SessionContext} from './greeting.js';
import {type Renderers, showStills} from './saved-output.js';
import {type Notebook, storeStills} from './stored-stills.js';

/** Set by the build. */
declare const VERSION: string;
declare const WIDGET_FILE: string;
declare const FIRST_FILES: string[];

/** For each package that the page shares, each version that is on offer. */
type ShareScope = Record<string, Record<string, {loaded?: unknown; get(): Promise<() => unknown>}>>;

interface Panel {
  content: Notebook & {rendermime: Renderers};
  sessionContext: SessionContext;
}

/** The part of JupyterLab's INotebookTracker that is used. */
interface Notebooks {
  forEach(visit: (panel: Panel) => void): void;
  widgetAdded: {connect(slot: (sender: unknown, panel: Panel) => void): void};
}

const page = globalThis as {_JUPYTERLAB?: Record<string, unknown>; wheredeckWidgetBase?: unknown};
const widgetUrl = new URL(WIDGET_FILE, (document.currentScript as HTMLScriptElement).src).href;
let shared: ShareScope;
let preloads: HTMLLinkElement[] | undefined;

/** The copy that the page uses: the one already loaded, or else the newest. */
async function sharedPackage<Package>(name: string): Promise<Package | undefined> {
  const offers = Object.entries(shared[name] ?? {})
    .sort(([a], [b]) => b.localeCompare(a, 'en', {numeric: true}))
    .map(([, offer]) => offer);
  return (await (offers.find(offer => offer.loaded) ?? offers[0])?.get())?.() as Package | undefined;
}

/** Every file is asked for at once, or the browser would learn of each only from the one that imports it. */
function loadWidget(): Promise<Base.ExportMap> {
  preloads ??= FIRST_FILES.map(file =>
    Object.assign(document.createElement('link'), {rel: 'modulepreload', href: new URL(file, widgetUrl).href})
  );
  document.head.append(...preloads);
  return import(widgetUrl);
}

function prepare({content, sessionContext}: Panel): void {
  showStills(content.rendermime);
  storeStills(content);
  greetKernels(sessionContext, VERSION);
}

page._JUPYTERLAB ??= {};
page._JUPYTERLAB.wheredeck = {
  init(scope: ShareScope): void {
    shared = scope;
  },
  async get(): Promise<() => unknown> {
    const base = await sharedPackage<typeof Base>('@jupyter-widgets/base');
    if (!base) throw new Error('wheredeck needs the jupyterlab_widgets package, which comes with ipywidgets.');
    const notebook = await sharedPackage<{INotebookTracker: unknown}>('@jupyterlab/notebook');
    // The build makes the widget's imports of that package read this.
    page.wheredeckWidgetBase = base;
    const plugin = {
      id: 'wheredeck:widget',
      autoStart: true,
      requires: [base.IJupyterWidgetRegistry],
      optional: notebook ? [notebook.INotebookTracker] : [],
      activate(_app: unknown, registry: Base.IJupyterWidgetRegistry, notebooks?: Notebooks | null): void {
        // The name is `_MODULE` in widget/wheredeck/explorer.py.
        registry.registerWidget({name: '_wheredeck', version: VERSION, exports: loadWidget});
        notebooks?.forEach(prepare);
        notebooks?.widgetAdded.connect((_, panel) => prepare(panel));
      }
    };
    return () => ({__esModule: true, default: plugin});
  }
};
