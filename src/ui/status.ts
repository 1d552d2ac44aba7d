import {html, setText} from '../dom/elements.js';
import {watch} from '../signals/waiting.js';
import type {LayerStore} from '../store/layer-store.js';

/** The line with the count, and the bar that shows while there is something to wait for. */
export function statusParts(store: LayerStore, lifetime: AbortSignal): {line: HTMLElement; bar: HTMLElement} {
  const line = html('div', 'status', {role: 'status'});
  const bar = html('progress', '', {'aria-label': 'Rows loaded'});
  watch(lifetime, () => {
    const {text, isLong = false, progress} = store.status.value;
    setText(line, text);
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
