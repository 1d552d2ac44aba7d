import {commas, containEvents, html, setText} from '../dom/elements.js';
import {type Data, isPromise, toSource, untag, type ViewOptions, whenResolved} from '../explorer/inputs.js';
import {type ExplorerLayer, membersOf} from '../explorer/members.js';
import {GpuUnavailable} from '../gpu/columns.js';
import {Live, type Stage} from '../store/layer-store.js';
import {STYLE} from '../ui/css/layout.js';
import {PANEL_STYLE} from '../ui/css/panels.js';
import {LayerPanel} from '../ui/layer-controls.js';

export type ClauseOptions = Pick<ViewOptions, 'where' | 'params' | 'invalidation'>;

/** Fires `input` and `change` as an explorer does. */
export interface ClauseInput extends HTMLElement, ExplorerLayer {
  dispose(): void;
}

/** A page has few WebGL contexts, so a box that draws nothing takes none. */
const NO_PICTURE: Stage = {
  drawsNothing: true,
  gpu: () => Promise.reject(new GpuUnavailable('there is no picture')),
  paint: async () => true
};

// With no picture to overflow onto, the list of completions must be free to leave the box.
const ALONE = '.wheredeck.wheredeck-alone { overflow: visible; isolation: auto; container: none; }';

/** The explorer's clause box and parameter controls alone. Its value is the filtered DataFrame. */
export function clauseInput(data: Data | PromiseLike<Data>, {invalidation, ...given}: ClauseOptions = {}): ClauseInput {
  if (isPromise(data)) return whenResolved(data, given, source => clauseInput(source, {invalidation}));
  const root = html('div', '', {class: 'wheredeck wheredeck-alone'});
  const status = html('div', 'status', {role: 'status'});
  const live = new Live(toSource(data), untag(given), NO_PICTURE, show);
  const panel = new LayerPanel(live, {
    update: (changes, source) => live.update(changes, source),
    show,
    fire: type => root.dispatchEvent(new CustomEvent(type, {bubbles: true, detail: {layer: 0}})),
    paramsElsewhere: () => [],
    densest: () => undefined,
    tabs: () => html('div', '')
  });
  const parts = [...panel.above, panel.messages, html('div', 'footer', {}, status)];
  containEvents(parts);
  root.append(...parts, html('style', '', {}, STYLE + PANEL_STYLE + ALONE));

  function show(): void {
    const {count, source, failure} = live;
    const total = commas(source.only?.count ?? source.numRows);
    panel.show();
    setText(status, count !== undefined ? `${commas(count)} of ${total} rows` : failure ? 'No count' : 'Loading…');
    root.dataset.state = panel.state;
    panel.announce();
  }

  function dispose(): void {
    panel.dispose();
    live.dispose();
  }

  show();
  invalidation?.then(dispose);
  Object.defineProperties(root, Object.getOwnPropertyDescriptors(membersOf(panel)));
  return Object.assign(root, {dispose}) as HTMLElement as ClauseInput;
}
