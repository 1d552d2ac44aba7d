import {computed} from '@preact/signals-core';
import type {Pixel} from '../../camera/view.js';
import {html} from '../../dom/elements.js';
import {hitsAt} from '../../render/picking.js';
import {watch} from '../../signals/waiting.js';
import type {LayerEditor} from '../../store/layer-editor.js';
import type {RowRef} from '../../store/selected-row.js';
import type {ViewStore} from '../../store/view-store.js';
import {targetsAmong} from './sketching.js';

/** A press that moves further than this is a pan. */
const CLICK_PX = 4;

async function keepGroup(editor: LayerEditor, group: number): Promise<void> {
  const [scene, [target]] = [editor.store.scene.peek(), targetsAmong([editor])];
  if (!scene || !target) return;
  const {groupRewrite} = await import('../../store/group-conditions.js');
  const {change, params} = groupRewrite(scene, group, target, editor.view.shared.params ?? {});
  editor.pick(change, params);
}

/** A click on a mark selects its row, and one on a group keeps that group's rows. One beside the marks, or Escape, selects none. */
export function addSelecting(frame: HTMLElement, store: ViewStore, editors: readonly LayerEditor[]): void {
  let pressed: Pixel = [0, 0];
  let wasFinger = false;

  function selectAt(pixel: Pixel, isFinger: boolean): void {
    const view = store.camera.view.peek();
    const scenes = store.layers.map(({scene}) => scene.peek());
    const [{layer: top, hit} = {layer: -1, hit: undefined}] = hitsAt(view, scenes, pixel, isFinger);
    // A tap is the only way to read a group's figures on a touch screen, so there it does no more.
    if (hit && 'group' in hit && !isFinger) keepGroup(editors[top], hit.group);
    for (const [
      layer,
      {
        selected,
        store: {scene, provider}
      }
    ] of editors.entries()) {
      const find = (): RowRef | undefined => {
        const [found] = hitsAt(view, [scene.value], pixel, isFinger);
        const rows = scene.value?.rows;
        return found && 'row' in found.hit && rows && provider.isCurrent(rows)
          ? {table: provider, rows, row: found.hit.row}
          : undefined;
      };
      selected.choose(layer === top ? find : undefined);
    }
  }

  frame.addEventListener(
    'pointerdown',
    ({clientX, clientY, pointerType}) => {
      pressed = [clientX, clientY];
      wasFinger = pointerType === 'touch';
    },
    true
  );
  frame.addEventListener('click', ({target, clientX, clientY}) => {
    if (!(target instanceof HTMLCanvasElement) || Math.hypot(clientX - pressed[0], clientY - pressed[1]) > CLICK_PX)
      return;
    const {left, top} = frame.getBoundingClientRect();
    selectAt([clientX - left, clientY - top], wasFinger);
  });
  frame.addEventListener('keydown', ({key, target}) => {
    if (key === 'Escape' && target instanceof HTMLCanvasElement) for (const {selected} of editors) selected.choose();
  });
}

/** Holds the card of the topmost layer that has a row selected. The card's code loads with the panels'. */
export function cardHolder(lifetime: AbortSignal, editors: readonly LayerEditor[]): HTMLElement {
  const holder = html('div', 'selection');
  const shown = computed(() => editors.findLast(({selected}) => selected.isOn));
  let panels: Promise<typeof import('../panels/index.js')> | undefined;
  const show = (): void =>
    void panels?.then(({showCard}) => showCard(holder, lifetime.aborted ? undefined : shown.peek(), editors));
  watch(lifetime, () => {
    if (shown.value) panels ??= import('../panels/index.js');
    show();
  });
  lifetime.addEventListener('abort', show);
  return holder;
}
