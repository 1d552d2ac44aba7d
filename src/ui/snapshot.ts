import {html, isDark} from '../dom/elements.js';
import {toPng} from '../export/png.js';
import type {Renderer} from '../render/renderer.js';
import {until} from '../signals/waiting.js';
import type {LayerStore} from '../store/layer-store.js';
import {isDrawable} from '../store/result.js';
import type {ViewStore} from '../store/view-store.js';
import {savedLegend} from './legend.js';

const BASEMAP_MS = 20_000;
/** The first try takes the frame that is there. Each of the others draws it again. */
const TRIES = 3;

/** The rows have no positions, so no later try would give a picture. */
export class NothingToDraw extends Error {}

/** Throws the reason if the layer's rows are not going to come. */
function hasAllRows(layer: LayerStore): boolean {
  if (layer.isSettled) return true;
  const {state, failure = layer.failure.value} = layer.status.value;
  if (failure) throw failure;
  const {stalled} = layer.provider.source;
  if (stalled && state !== 'ready') throw new Error(`The picture is not finished: ${stalled}.`);
  return false;
}

function paint(store: ViewStore, picture: HTMLElement): Promise<Blob> {
  const title = html('div', 'heading', {}, store.shared.title ?? '');
  const legends = store.layers.map(({scene}) => savedLegend(scene.peek(), store.camera.view.peek()));
  // They are laid out by the page's own rules, and are gone again before it is next painted.
  const holder = html('div', '', {}, title, ...legends);
  holder.style.cssText = `position: absolute; width: ${picture.offsetWidth}px`;
  picture.after(holder);
  try {
    return toPng([title, picture, ...legends], isDark(picture) ? '#111' : '#fff');
  } finally {
    holder.remove();
  }
}

/** Calls `use` at a moment when the picture is finished. It rejects rather than go on with anything missing. */
export async function whenWhole<Result>(
  store: ViewStore,
  renderer: Renderer,
  use: () => Result
): Promise<Awaited<Result>> {
  const isAtRest = (): boolean => store.layers.every(hasAllRows) && store.frame.value === 'done';
  for (let tries = 0; tries < TRIES; ) {
    await until(isAtRest, store.lifetime);
    if (!store.layers.some(({scene}) => isDrawable(scene.peek())))
      throw new NothingToDraw('There is no picture to save.');
    await until(() => !renderer.basemap.isBusy.value, AbortSignal.timeout(BASEMAP_MS)).catch(() => {
      throw new Error('The basemap is still loading. Try again.');
    });
    if (!isAtRest()) continue;
    if (renderer.isWhole) return await use();
    if (++tries < TRIES) renderer.redraw();
  }
  throw new Error('The picture could not be drawn. Bring it into view, and try again.');
}

/** The finished picture as it is on screen, with its title and legends. */
export const snapshot = (store: ViewStore, renderer: Renderer): Promise<Blob> =>
  whenWhole(store, renderer, () => paint(store, renderer.element));
