import {Table} from '../columns/table.js';
import type {Where} from '../dialect/parse.js';
import type {DataFrame} from '../frame/data-frame.js';
import type {Params} from '../predicate/expr.js';
import {Live} from './live.js';
import type {Options, Slice} from './options.js';
import {Clause} from './panels/clause.js';
import {html} from './panels/dom.js';
import {LegendPanel} from './panels/legend.js';
import {Picture} from './panels/picture.js';
import {SliceControl} from './panels/slice.js';
import {Status} from './panels/status.js';
import {STYLE} from './panels/style.js';
import {type Source, tableSource} from './source.js';

export type {Options, Slice} from './options.js';
export type {Loaded, Need, Source} from './source.js';

/** An Arrow table, Arrow IPC bytes, a DataFrame, or a source of columns that load on demand. */
export type Data = Parameters<typeof Table.from>[0] | DataFrame | Source;

/** Fires `input` when `value` changes, and `change` when the user has edited the clause or the slice. */
export interface Explorer extends HTMLElement {
  /** Resolves when the count and the full picture are done. Rejects with a WhereError, having changed nothing. */
  update(changes?: Options): Promise<void>;
  /** Keeps the clause and the camera. `changes` apply in the same step, for data with other columns. */
  setData(data: Data, changes?: Options): Promise<void>;
  /** The matching rows. Undefined until they are first known. */
  readonly value: DataFrame | undefined;
  /** Undefined until every row has been tested. */
  readonly count: number | undefined;
  readonly where: Where;
  readonly params: Params;
  readonly slice: Slice | null;
  explain(options?: {analyze?: boolean}): string;
  /** Frees the WebGL context. */
  dispose(): void;
}

const DEFAULT_HEIGHT = 460;

function toSource(data: Data): Source {
  const {subscribe, selection, table} = Object(data) as Partial<Source & DataFrame>;
  if (typeof subscribe === 'function') return data as Source;
  if (table && typeof selection === 'function') {
    const only = selection.call(data);
    return tableSource(table, only.count < only.length ? only : undefined);
  }
  return tableSource(Table.from(data as Parameters<typeof Table.from>[0]));
}

/** A map or a plot of the rows that match a clause. Throws a WhereError for a bad clause or option. */
export function explore(data: Data, options: Options = {}): Explorer {
  const root = html('div', '', {class: 'wheredeck', 'data-drawn': 0, 'data-lm-suppress-shortcuts': 'true'});
  const picture = new Picture(rows => root.setAttribute('data-drawn', String(rows)));
  let live: Live;
  try {
    live = new Live(toSource(data), options, picture, show);
  } catch (error) {
    picture.dispose();
    throw error;
  }
  // The context is made while the first columns load. If there is none, the first refresh says so.
  picture.gpu().catch(() => {});
  const clause = new Clause(where => edit({where}));
  const slice = new SliceControl(range => edit({slice: range}));
  const status = new Status();
  const legend = new LegendPanel();
  let announced: DataFrame | undefined;

  const parts = [
    clause.element,
    html('div', 'body', {}, status.progress, clause.messages, picture.element),
    legend.element,
    html('div', 'footer', {}, status.element, slice.element)
  ];
  for (const part of parts) {
    for (const type of ['input', 'change']) part.addEventListener(type, event => event.stopPropagation());
  }
  // The style goes last and inside, so that it follows the view into a shadow root or another document.
  root.append(...parts, html('style', '', {}, STYLE));

  function show(): void {
    const {settings, shown, source, value} = live;
    const problem = live.failure?.message ?? shown?.points?.problem;
    picture.element.style.height = `${settings.options.height ?? DEFAULT_HEIGHT}px`;
    clause.show(settings, problem);
    status.show(live);
    slice.show(settings.options.slice, source.numRows);
    legend.show(shown?.colors.legend, shown?.settings.sizeColumn);
    root.dataset.state = clause.typo || problem ? 'error' : live.loading ? 'loading' : live.busy ? 'busy' : 'ready';
    if (value === announced) return;
    announced = value;
    root.dispatchEvent(new Event('input', {bubbles: true}));
  }

  async function edit(changes: Options): Promise<void> {
    const {where} = changes;
    const before = live.settings;
    const changed = (): boolean => root.dispatchEvent(new Event('change', {bubbles: true}));
    let accepted = false;
    try {
      const done = live.update(changes);
      if (where !== undefined) clause.typo = undefined;
      show();
      accepted = where === undefined || where !== before.options.where;
      if (accepted) changed();
      await done;
    } catch (error) {
      if (where === clause.text) clause.typo = error as Error;
      show();
      // It failed only when it ran, so listeners must hear that the clause went back.
      if (accepted) changed();
    }
  }

  async function update(changes: Options = {}, source?: Source): Promise<void> {
    // The clause in force, sent again, must not wipe out what the user is in the middle of typing.
    const keepText = changes.where === undefined || (clause.focused && changes.where === live.settings.options.where);
    const done = live.update(changes, source);
    const reset = (): void => {
      if (!keepText) clause.reset(live.settings);
      show();
    };
    reset();
    await done.catch(error => {
      reset();
      throw error;
    });
  }

  clause.reset(live.settings);
  show();
  const members = {
    update: (changes?: Options) => update(changes),
    setData: async (next: Data, changes?: Options) => update(changes, toSource(next)),
    get value() {
      return live.value;
    },
    get count() {
      return live.count;
    },
    get where() {
      return live.settings.options.where ?? '';
    },
    get params() {
      return live.settings.options.params ?? {};
    },
    get slice() {
      return live.settings.options.slice ?? null;
    },
    explain: ({analyze = false} = {}) => live.explain(analyze),
    dispose() {
      live.dispose();
      picture.dispose();
    }
  };
  return Object.defineProperties(root, Object.getOwnPropertyDescriptors(members)) as HTMLElement as Explorer;
}
