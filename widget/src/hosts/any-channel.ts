import type {AnyModel} from './any-model.js';
import {Remote} from './remote.js';

/** The layer of an anywidget model, and those over it, until `signal` aborts. */
export async function remotesOf(first: AnyModel, signal: AbortSignal): Promise<Remote[]> {
  const ids = (first.get('_over') as string[]).map(reference => reference.replace('IPY_MODEL_', ''));
  const over = await Promise.all(ids.map(id => first.widget_manager.get_model(id)));
  if (signal.aborted) return [];
  // marimo reruns cells only after an update of the model that it shows.
  const rerunCells = (): void => {
    const reruns = first.get('_reruns');
    if (typeof reruns !== 'number') return;
    first.set('_reruns', reruns + 1);
    first.save_changes();
  };
  const remotes = [first, ...over].map(model => new Remote(model, signal, rerunCells));
  Remote.join(remotes);
  return remotes;
}
