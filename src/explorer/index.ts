import {containEvents, html, isDark} from '../dom/elements.js';
import {toPng} from '../export/png.js';
import type {Picked} from '../marks/pick.js';
import {WhereError} from '../predicate/diagnostics.js';
import {Picture} from '../render/renderer.js';
import {type Options, withChanges} from '../spec/options.js';
import {Live} from '../store/layer-store.js';
import {checkTogether, sharedOf, updateLayer} from '../store/view-store.js';
import {STYLE} from '../ui/css/layout.js';
import {PANEL_STYLE} from '../ui/css/panels.js';
import {type Host, LayerPanel, STATES} from '../ui/layer-controls.js';
import {ColumnsPanel} from '../ui/panels/columns-panel.js';
import {Drawers} from '../ui/panels/drawers.js';
import {takeAwayPanel} from '../ui/panels/export-panel.js';
import {planPanel} from '../ui/panels/plan-panel.js';
import {looksPanel} from '../ui/panels/style-panel.js';
import {TablePanel} from '../ui/panels/table-panel.js';
import {Pointing} from '../ui/pointer/pointing.js';
import {ViewButtons} from '../ui/view-buttons.js';
import {type Changes, type Data, isPromise, toSource, untag, type ViewOptions, whenResolved} from './inputs.js';
import {type ExplorerLayer, membersOf} from './members.js';

export type {Loaded, Need, Source} from '../data/source.js';
export type {Picked} from '../marks/pick.js';
export type {Options, Slice} from '../spec/options.js';
export type {Changes, Data, ViewOptions} from './inputs.js';
export type {ExplorerLayer} from './members.js';

export interface LayerSpec {
  data: Data;
  options: Changes;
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
export function layer(data: Data, options: Changes = {}): LayerSpec {
  return {data, options};
}

/** The explorer's own options are those of its first layer. Parameters are pooled, wherever they are given. */
function specsOf(data: Data | readonly LayerSpec[], changes: Changes): {data: Data; options: Options}[] {
  if (!Array.isArray(data) || !data.some(spec => spec?.data && spec.options)) {
    return [{data: data as Data, options: untag(changes)}];
  }
  if (!data.every(spec => spec?.data && spec.options)) {
    throw new WhereError('type', 'A list given to explore holds either rows, or layer(data, options) for each table.');
  }
  const given: Options[] = [];
  for (const each of [...data.map(spec => spec.options), changes]) {
    const taken = given.flatMap(({params}) => Object.keys(params ?? {}));
    given.push(withChanges({}, untag(each, null, taken)));
  }
  const options = given[data.length];
  const shared = {
    ...given.map(sharedOf).reduce(withChanges),
    params: Object.assign({}, ...given.map(({params}) => params))
  };
  return data.map((spec, i) => ({
    data: spec.data,
    options: {...withChanges(given[i], i === 0 ? options : {}), ...shared}
  }));
}

/** A map or a plot of the rows that match a clause. Throws a WhereError for a bad clause or option. */
export function explore(
  data: Data | PromiseLike<Data> | readonly LayerSpec[],
  {invalidation, ...options}: ViewOptions = {}
): Explorer {
  if (isPromise(data)) return whenResolved(data, options, (source, first) => explore(source, {...first, invalidation}));
  const specs = specsOf(data, options);
  const root = html('div', '', {class: 'wheredeck', 'data-drawn': 0, 'data-lm-suppress-shortcuts': 'true'});
  const picture = new Picture({
    drawn: rows => root.setAttribute('data-drawn', String(rows)),
    moved() {
      pointing.show();
      for (const live of lives) live.look();
    },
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
  containEvents(parts);
  // The style goes last and inside, so that it follows the view into a shadow root or another document.
  root.append(...parts, html('style', '', {}, STYLE + PANEL_STYLE));

  function show(): void {
    picture.element.style.height = `${lives[0].settings.options.height ?? DEFAULT_HEIGHT}px`;
    for (const part of [...panels, drawers, pointing, viewButtons]) part.show();
    root.dataset.state = STATES.find(state => panels.some(panel => panel.state === state));
    for (const panel of panels) panel.announce();
  }

  show();
  invalidation?.then(dispose);
  const layers = panels.map(membersOf);
  const update = async (changes?: Changes): Promise<void> => {
    await Promise.all(panels.map((panel, i) => panel.update(i === 0 ? changes : {})));
  };
  Object.defineProperties(root, Object.getOwnPropertyDescriptors(layers[0]));
  return Object.assign(root, {layers, update, pick: picture.pick.bind(picture), dispose}) as HTMLElement as Explorer;
}
