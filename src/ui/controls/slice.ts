import {commas} from '../../data/status-text.js';
import {html, setText} from '../../dom/elements.js';
import {track, watch} from '../../signals/waiting.js';
import type {LayerEditor} from '../../store/layer-editor.js';
import {Slider} from './slider.js';

/** Two thumbs on one track, for the first row and the row after the last. */
export function sliceControl(editor: LayerEditor): HTMLElement {
  const {store, view} = editor;
  const slider = new Slider('the slice', ['Slice start', 'Slice end'], ([start, end]) =>
    editor.setSlice(start === 0 && end === store.provider.source.numRows ? null : [start, end])
  );
  const text = html('span', 'range');
  const element = html('div', 'slice', {}, 'Slice', slider.element, text);
  watch(view.lifetime, () => {
    const {source, unordered, revision} = store.provider;
    track(revision);
    const {slice} = store.layer.values;
    const ends = (slice ?? [0, source.numRows]).map(row => Math.min(row, source.numRows));
    slider.element.style.display = unordered ? 'none' : '';
    element.title = unordered ?? '';
    slider.show(ends, source.numRows, ends.map(commas));
    // Room for the longest text, so that the track does not move under the pointer.
    text.style.minWidth = unordered ? '' : `${commas(source.numRows).length * 2 + 1}ch`;
    setText(text, unordered ? 'needs a row order' : slice ? ends.map(commas).join(' – ') : 'all');
  });
  view.lifetime.addEventListener('abort', () => slider.stop());
  return element;
}
