import {Table} from '../columns/table.js';
import type {Where} from '../dialect/parse.js';
import type {DataFrame} from '../frame/data-frame.js';
import {WhereError} from '../predicate/diagnostics.js';
import type {Params} from '../predicate/expr.js';
import {toPng} from './export/png.js';
import {checkTogether, sharedOf, updateLayer} from './group.js';
import {Live} from './live.js';
import {type Options, type Slice, withChanges} from './options.js';
import {ColumnsPanel} from './panels/columns.js';
import {html, isDark} from './panels/dom.js';
import {Drawers} from './panels/drawers.js';
import {type Host, LayerPanel, STATES} from './panels/layer.js';
import {looksPanel} from './panels/looks.js';
import {PANEL_STYLE} from './panels/panel-style.js';
import {type Picked, Picture} from './panels/picture.js';
import {planPanel} from './panels/plan.js';
import {Pointing} from './panels/pointing.js';
import {STYLE} from './panels/style.js';
import {TablePanel} from './panels/table.js';
import {takeAwayPanel} from './panels/take-away.js';
import {ViewButtons} from './panels/view-buttons.js';
import {type Source, tableSource} from './source.js';

export type {Options, Slice} from './options.js';
export type {Picked} from './panels/picture.js';
export type {Loaded, Need, Source} from './source.js';

/** An Arrow table, Arrow IPC bytes, a DataFrame, or a source of columns that load on demand. */
export type Data = Parameters<typeof Table.from>[0] | DataFrame | Source;

export interface LayerSpec {
  data: Data;
  options: Options;
}

/** One table in an explorer, with its own clause. `params`, `basemap` and `height` are shared with the other layers. */
export interface ExplorerLayer {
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
  /** All the options in force, the user's choices included. */
  readonly options: Options;
  explain(options?: {analyze?: boolean}): string;
}

/**
 * Stands for its first layer, but `update` waits for them all. Fires `input` when a layer's `value` changes, and
 * `change` when the user has edited a clause, a parameter, a slice or how rows are drawn; `event.detail.layer` says which.
 */
export interface Explorer extends HTMLElement, ExplorerLayer {
  readonly layers: readonly ExplorerLayer[];
  /** The matching row that is drawn at a place, given in CSS pixels from the top left of the canvas. */
  pick(x: number, y: number): Picked | undefined;
  /** Frees the WebGL context. */
  dispose(): void;
}

const DEFAULT_HEIGHT = 460;

/** One of several tables for `explore`. Later layers are drawn over earlier ones. */
export function layer(data: Data, options: Options = {}): LayerSpec {
  return {data, options};
}

function toSource(data: Data): Source {
  const {subscribe, selection, table} = Object(data) as Partial<Source & DataFrame>;
  if (typeof subscribe === 'function') return data as Source;
  if (table && typeof selection === 'function') {
    const only = selection.call(data);
    return tableSource(table, only.count < only.length ? only : undefined);
  }
  return tableSource(Table.from(data as Parameters<typeof Table.from>[0]));
}

/** The explorer's own options are those of its first layer. Parameters are pooled, wherever they are given. */
function specsOf(data: Data | readonly LayerSpec[], options: Options): LayerSpec[] {
  if (!Array.isArray(data)) return [layer(data as Data, options)];
  if (data.length === 0 || !data.every(spec => spec?.data && spec.options)) {
    throw new WhereError('type', 'A list given to explore holds one or more of layer(data, options).');
  }
  const given = [...data.map(spec => spec.options), options].map(each => withChanges({}, each));
  const shared = {
    ...given.map(sharedOf).reduce(withChanges),
    params: Object.assign({}, ...given.map(({params}) => params))
  };
  return data.map((spec, i) => layer(spec.data, {...withChanges(given[i], i === 0 ? options : {}), ...shared}));
}

function membersOf(panel: LayerPanel): ExplorerLayer {
  const {live} = panel;
  return {
    update: changes => panel.update(changes),
    setData: async (next, changes) => panel.update(changes, toSource(next)),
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
    get options() {
      return live.settings.options;
    },
    explain: ({analyze = false} = {}) => live.explain(analyze)
  };
}

/** A map or a plot of the rows that match a clause. Throws a WhereError for a bad clause or option. */
export function explore(data: Data | readonly LayerSpec[], options: Options = {}): Explorer {
  const specs = specsOf(data, options);
  const root = html('div', '', {class: 'wheredeck', 'data-drawn': 0, 'data-lm-suppress-shortcuts': 'true'});
  const picture = new Picture({
    drawn: rows => root.setAttribute('data-drawn', String(rows)),
    moved: () => pointing.show(),
    counted: show
  });
  const drawers = new Drawers();
  const lives: Live[] = [];
  let panels: LayerPanel[] = [];
  const dispose = (): void => {
    for (const part of [drawers, ...panels]) part.dispose();
    for (const live of lives) live.dispose();
    picture.dispose();
  };
  try {
    for (const spec of specs) lives.push(new Live(toSource(spec.data), spec.options, picture.addStage(), show));
    checkTogether(lives.map(live => live.settings));
  } catch (error) {
    dispose();
    throw error;
  }
  // The context is made while the first columns load. If there is none, the first refresh says so.
  picture.gpu().catch(() => {});
  const snapshot = (): Promise<Blob> =>
    toPng([picture.element, ...panels.map(panel => panel.legend)], isDark(root) ? '#111' : '#fff');
  panels = lives.map((live, layer) => {
    const host: Host = {
      update: (changes, source) => updateLayer(lives, live, changes, source),
      show,
      fire: type => root.dispatchEvent(new CustomEvent(type, {bubbles: true, detail: {layer}})),
      paramsElsewhere: () =>
        lives.flatMap(({settings: {clause, color, size}}, i) =>
          [color, size, i === layer ? undefined : clause].flatMap(user => user?.params ?? [])
        ),
      densest: () => picture.heat(layer).density?.most,
      tabs: space =>
        drawers.tabsFor([
          {label: 'Columns', place: 'side', make: () => new ColumnsPanel(space)},
          {label: 'Style', place: 'side', make: () => looksPanel(space)},
          {label: 'Table', place: 'bottom', make: () => new TablePanel(space)},
          {label: 'Plan', place: 'bottom', make: () => planPanel(space)},
          {label: 'Export', place: 'side', make: () => takeAwayPanel(space, snapshot)}
        ])
    };
    return new LayerPanel(live, host, lives.length > 1 ? `Layer ${layer + 1}` : undefined);
  });

  const pointing = new Pointing(picture, panels);
  const viewButtons = new ViewButtons(root, picture.buttons, panels[0]);
  const notices = html('div', 'notices', {}, ...panels.map(panel => panel.messages));
  const parts = [
    ...panels.flatMap(panel => panel.above),
    html(
      'div',
      'body',
      {},
      ...panels.flatMap(panel => panel.over),
      html('div', 'stage', {}, notices, picture.element),
      drawers.side
    ),
    ...panels.flatMap(panel => [panel.legend, panel.footer]),
    drawers.bottom
  ];
  for (const part of parts) {
    // Keys too, since hosts without Lumino listen for their shortcuts further up.
    for (const type of ['input', 'change', 'keydown']) part.addEventListener(type, event => event.stopPropagation());
  }
  // The style goes last and inside, so that it follows the view into a shadow root or another document.
  root.append(...parts, html('style', '', {}, STYLE + PANEL_STYLE));

  function show(): void {
    picture.element.style.height = `${lives[0].settings.options.height ?? DEFAULT_HEIGHT}px`;
    for (const part of [...panels, drawers, pointing, viewButtons]) part.show();
    root.dataset.state = STATES.find(state => panels.some(panel => panel.state === state));
    for (const panel of panels) panel.announce();
  }

  show();
  const layers = panels.map(membersOf);
  const update = async (changes?: Options): Promise<void> => {
    await Promise.all(panels.map((panel, i) => panel.update(i === 0 ? changes : {})));
  };
  Object.defineProperties(root, Object.getOwnPropertyDescriptors(layers[0]));
  return Object.assign(root, {layers, update, pick: picture.pick.bind(picture), dispose}) as HTMLElement as Explorer;
}
