import {unplacedText} from '../data/status-text.js';
import {html, setText} from '../dom/elements.js';
import {watch} from '../signals/waiting.js';
import type {LayerEditor} from '../store/layer-editor.js';
import {including, unplacedCondition} from '../store/row-conditions.js';

/** The line with the count, and the bar that shows while there is something to wait for. */
export function statusParts(editor: LayerEditor): {line: HTMLElement; bar: HTMLElement} {
  const {
    store,
    view: {lifetime}
  } = editor;
  const [before, after] = [html('span', ''), html('span', '')];
  const link = html('button', 'link', {type: 'button', title: 'Keep only these rows'});
  link.addEventListener('click', () => {
    const {
      layer: {position},
      provider
    } = store;
    if (position) editor.rewrite(clause => including(clause, unplacedCondition(position, provider.source.fields)));
  });
  const line = html('div', 'status', {role: 'status'}, before, link, after);
  const bar = html('progress', '', {'aria-label': 'Rows loaded'});
  watch(lifetime, () => {
    const {text, unplaced = 0, isLong = false, progress} = store.status.value;
    const linked = editor.readOnly.value ? '' : unplacedText(unplaced);
    const at = text.indexOf(linked);
    setText(before, text.slice(0, at));
    setText(link, linked);
    setText(after, text.slice(at + linked.length));
    link.hidden = linked === '';
    line.toggleAttribute('data-long', isLong);
    bar.hidden = progress === undefined;
    bar.value = progress || 0;
  });
  watch(lifetime, () => {
    const isStale = store.result.value?.layer !== store.layer || store.status.value.state === 'busy';
    line.toggleAttribute('data-stale', isStale && store.status.value.state !== 'loading' && !store.isSettled);
  });
  return {line, bar};
}
