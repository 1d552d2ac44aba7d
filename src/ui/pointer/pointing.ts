/** What the pointer does on the picture, apart from moving it: the tooltip, the box and the lasso. */
import {signal} from '@preact/signals-core';
import type {Pixel} from '../../camera/view.js';
import {shownValue} from '../../data/value-text.js';
import {hitsAt} from '../../render/picking.js';
import {track, watch} from '../../signals/waiting.js';
import {backdropOf} from '../../store/backdrop.js';
import type {LayerEditor} from '../../store/layer-editor.js';
import {outlinesOf, regionFor} from '../../store/regions.js';
import type {ViewStore} from '../../store/view-store.js';
import {Sketch} from './sketch.js';
import {type Line, Tooltip} from './tooltip.js';

/** The pointer rests this long before a tooltip shows, so that passing over a map fetches no columns. */
const REST_MS = 60;

/** Of the topmost layer that has something there, and a tooltip. */
function linesAt(store: ViewStore, pixel: Pixel): Line[] {
  const scenes = store.layers.map(({scene}) => (scene.value?.layer.tooltip.length ? scene.value : undefined));
  const [found] = hitsAt(store.camera.view.value, scenes, pixel);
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
  let _resting: ReturnType<typeof setTimeout> | undefined;
  frame.append(tooltip.element);

  watch(store.lifetime, () => {
    if (!pointer.value) return tooltip.hide();
    track(store.camera.view, ...store.layers.flatMap(({scene, entry, provider}) => [scene, entry, provider.revision]));
    _resting ??= setTimeout(() => {
      _resting = undefined;
      const pixel = pointer.peek();
      if (pixel && !store.lifetime.aborted) tooltip.show(pixel, linesAt(store, pixel));
    }, REST_MS);
  });
  const follow = (event: PointerEvent): void => {
    const {left, top} = frame.getBoundingClientRect();
    const hovers = event.target instanceof HTMLCanvasElement && event.buttons === 0;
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

/** A box or a lasso gives every layer its condition, and they share the shape. */
export function addSketching(frame: HTMLElement, store: ViewStore, editors: readonly LayerEditor[]): void {
  const backdropFor = ({store: {result}}: LayerEditor) => {
    const view = store.camera.view.value;
    return view && result.value && backdropOf(result.value, view);
  };
  const sketch = new Sketch(frame, (tool, ring) => {
    const taken = store.shared.params ?? {};
    for (const editor of editors) {
      const backdrop = backdropFor(editor);
      const region = backdrop && regionFor(backdrop, ring, tool === 'box', editor.clause.peek(), taken);
      if (region) editor.rewrite(region.change, region.params);
    }
  });
  frame.append(sketch.element, sketch.buttons);
  watch(store.lifetime, () => {
    const backdrop = backdropFor(editors[0]);
    const used = new Set(store.layers.flatMap(({layer}) => layer.clause.params));
    const isProjected = store.layers.some(({provider}) =>
      provider.source.fields.some(({type}) => 'crs' in type && type.crs)
    );
    // A shape that states no system is in its column's, and cannot be drawn as degrees.
    const shapes = [...used]
      .map(name => store.shared.params?.[name])
      .filter(value => !(isProjected && 'crs' in Object(value)));
    sketch.show(backdrop ? outlinesOf(backdrop, shapes) : []);
    sketch.buttons.hidden = editors.every(({readOnly}) => readOnly.value);
  });
}
