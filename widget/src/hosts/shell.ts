// anywidget's `_esm`. It is sent with every widget, so it only fetches the view, once for the page.

import {Wire} from '../wire/wire.js';
import type {AnyModel, Listener} from './any-model.js';
import {loadPortable, pageModules, type Read} from './modules.js';

function render({model, el}: {model: AnyModel; el: HTMLElement}): () => void {
  const removal = new AbortController();
  const {signal} = removal;
  const note = el.appendChild(document.createElement('pre'));
  const show = (): void => {
    note.textContent = `WHERE ${model.get('where') || 'TRUE'}\n${wire.stalled ?? 'loading'}`;
  };
  const wire = new Wire(request => model.send(request), show);
  const receive: Listener = (reply, buffers) => wire.receive(reply, buffers?.[0]);
  const read: Read = async name => (await wire.pull({type: 'code', name})).bytes;
  model.on('msg:custom', receive);
  show();
  loadPortable(read)
    .then(async ({Mount, remotesOf}) => {
      const remotes = signal.aborted ? [] : await remotesOf(model, signal);
      if (signal.aborted) return;
      const mount = new Mount(el, remotes);
      signal.addEventListener('abort', () => mount.dispose());
    })
    .catch(error => el.replaceChildren(`wheredeck could not load: ${error.message}`));
  return () => {
    removal.abort();
    wire.cancel();
    pageModules().remove(read);
    model.off('msg:custom', receive);
  };
}

export default {render};
