import {html, isDark} from '../dom/elements.js';
import {toPng} from '../export/png.js';
import {until} from '../signals/waiting.js';
import type {ViewStore} from '../store/view-store.js';
import {savedLegend} from './legend.js';

/** The finished picture and its legends, as a PNG. */
export async function snapshot(store: ViewStore, picture: HTMLElement): Promise<Blob> {
  const isAtWork = (): boolean => store.layers.some(layer => layer.isFiltering.value || layer.isCounting.value);
  await until(() => store.frame.value === 'done' && !isAtWork(), store.lifetime);
  const legends = store.layers.map(({scene}) => savedLegend(scene.peek()));
  // They are laid out by the page's own rules, and are gone again before it is next painted.
  const holder = html('div', '', {}, ...legends);
  holder.style.cssText = 'position: absolute; width: 100%';
  picture.after(holder);
  try {
    return toPng([picture, ...legends], isDark(picture) ? '#111' : '#fff');
  } finally {
    holder.remove();
  }
}
