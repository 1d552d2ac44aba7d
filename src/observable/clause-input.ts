import {countText} from '../data/status-text.js';
import {containEvents, html, setText} from '../dom/elements.js';
import {type Data, isPromise, toSource, untag, type ViewOptions, whenResolved} from '../explorer/inputs.js';
import {type ExplorerLayer, editorsFor, membersOf} from '../explorer/members.js';
import {GpuUnavailable} from '../gpu/columns.js';
import {watch} from '../signals/waiting.js';
import {inScope, withChanges} from '../spec/options.js';
import {type Display, ViewStore} from '../store/view-store.js';
import {parameterControls} from '../ui/controls/parameters.js';
import {LAYOUT_STYLE} from '../ui/css/layout.js';
import {PANEL_STYLE} from '../ui/css/panels.js';
import {TOUCH_STYLE} from '../ui/css/touch.js';
import {ClauseBox} from '../ui/editor/clause-box.js';

export type ClauseOptions = Pick<ViewOptions, 'where' | 'params' | 'invalidation'>;

/** Fires `input` and `change` as an explorer does. */
export interface ClauseInput extends HTMLElement, ExplorerLayer {
  dispose(): void;
}

/** A page has few WebGL contexts, so a box that draws nothing takes none. */
const NO_PICTURE: Display = {drawsNothing: true, gpu: () => Promise.reject(new GpuUnavailable('there is no picture'))};

// With no picture to overflow onto, the list of completions must be free to leave the box.
const ALONE = '.wheredeck.wheredeck-alone { overflow: visible; isolation: auto; container: none; }';

/** The explorer's clause box and parameter controls alone. Its value is the filtered DataFrame. */
export function clauseInput(data: Data | PromiseLike<Data>, clauseOptions: ClauseOptions = {}): ClauseInput {
  if (isPromise(data)) return whenResolved(data, source => clauseInput(source, clauseOptions));
  const {invalidation, ...given} = clauseOptions;
  const options = withChanges({}, untag(given));
  const layers = [{source: toSource(data), options: inScope('layer', options)}];
  const store = new ViewStore(layers, inScope('view', options), NO_PICTURE);
  const root = html('div', '', {class: 'wheredeck wheredeck-alone'});
  const [editor] = editorsFor(root, store);
  const clause = new ClauseBox(editor);
  const status = html('div', 'status', {role: 'status'});
  watch(store.lifetime, () => {
    const {
      status: {
        value: {count}
      },
      provider: {source},
      failure
    } = editor.store;
    const total = source.only?.count ?? source.numRows;
    setText(status, count !== undefined ? countText(count, total) : failure.value ? 'No count' : 'Loading…');
  });
  const parts = [clause.element, parameterControls(editor), clause.messages, html('div', 'footer', {}, status)];
  containEvents(parts);
  root.append(...parts, html('style', '', {}, LAYOUT_STYLE + PANEL_STYLE + TOUCH_STYLE + ALONE));
  const dispose = (): void => store.dispose();
  invalidation?.then(dispose);
  Object.defineProperties(root, Object.getOwnPropertyDescriptors(membersOf(editor)));
  return Object.assign(root, {dispose}) as HTMLElement as ClauseInput;
}
