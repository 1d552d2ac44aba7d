/** What the pointer does on the picture, apart from moving it: the tooltip. */
import {signal} from '@preact/signals-core';
import type {Pixel} from '../../camera/view.js';
import {shownValue} from '../../data/value-text.js';
import {hitsAt} from '../../render/picking.js';
import {track, watch} from '../../signals/waiting.js';
import type {ViewStore} from '../../store/view-store.js';
import {type Line, Tooltip} from './tooltip.js';

/** The pointer rests this long before a tooltip shows, so that passing over a map fetches no columns. */
const REST_MS = 60;

/** Of the topmost layer that has something there, and a tooltip. */
function linesAt(store: ViewStore, pixel: Pixel, isFinger: boolean): Line[] {
  const scenes = store.layers.map(({scene}) => (scene.value?.layer.tooltip.length ? scene.value : undefined));
  const [found] = hitsAt(store.camera.view.value, scenes, pixel, isFinger);
  if (!found) return [];
  const {hit} = found;
  if ('lines' in hit) return hit.lines;
  const {provider, layer} = store.layers[found.layer];
  if (!provider.isCurrent(scenes[found.layer]?.rows)) return [];
  const columns = provider.columns(layer.tooltip);
  return layer.tooltip.map((name, i) => [name, columns[i] ? shownValue(columns[i], hit.row) : '…']);
}

export function addTooltip(frame: HTMLElement, store: ViewStore): void {
  const tooltip = new Tooltip();
  const pointer = signal<Pixel | undefined>(undefined);
  let isFinger = false;
  let _resting: ReturnType<typeof setTimeout> | undefined;
  frame.append(tooltip.element);

  watch(store.lifetime, () => {
    if (!pointer.value) return tooltip.hide();
    track(store.camera.view, ...store.layers.flatMap(({scene, entry, provider}) => [scene, entry, provider.revision]));
    _resting ??= setTimeout(() => {
      _resting = undefined;
      const pixel = pointer.peek();
      if (pixel && !store.lifetime.aborted) tooltip.show(pixel, linesAt(store, pixel, isFinger), isFinger);
    }, REST_MS);
  });
  const follow = (event: PointerEvent): void => {
    const {left, top} = frame.getBoundingClientRect();
    const hovers = event.target instanceof HTMLCanvasElement && event.buttons === 0;
    isFinger = event.pointerType === 'touch';
    pointer.value = hovers ? [event.clientX - left, event.clientY - top] : undefined;
  };
  const leave = (): void => {
    pointer.value = undefined;
  };
  frame.addEventListener('pointermove', follow);
  frame.addEventListener('pointerup', follow);
  frame.addEventListener('pointerleave', ({pointerType}) => pointerType === 'touch' || leave());
  frame.addEventListener('keydown', ({key}) => key === 'Escape' && leave());
}
