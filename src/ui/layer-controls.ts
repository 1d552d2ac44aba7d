import {html, setText} from '../dom/elements.js';
import {watch} from '../signals/waiting.js';
import type {LayerEditor} from '../store/layer-editor.js';
import {parameterControls} from './controls/parameters.js';
import {sliceControl} from './controls/slice.js';
import {ClauseBox} from './editor/clause-box.js';
import {legendOf} from './legend.js';
import {statusParts} from './status.js';

export interface LayerControls {
  /** The clause and its parameters. */
  above: HTMLElement[];
  /** These two lie over the picture. */
  progress: HTMLElement;
  messages: HTMLElement;
  /** The legend, and the footer with the status. */
  below: HTMLElement[];
}

/** The layer's name, beside a bar of its colour if it has just one. */
function nameTag({store, view, index}: LayerEditor): HTMLElement {
  const tag = html('span', 'name');
  watch(view.lifetime, () => {
    const colors = store.result.value?.colors;
    setText(tag, store.layer.values.name ?? `Layer ${index + 1}`);
    tag.style.borderColor = colors && !colors.codes ? `rgb(${colors.palette.subarray(0, 3)})` : '';
  });
  return tag;
}

/** `tabs` open the layer's panels. Only a layer that is one of several shows its name. */
export function layerControls(editor: LayerEditor, tabs: HTMLElement, editors: readonly LayerEditor[]): LayerControls {
  const {view} = editor;
  const clause = new ClauseBox(editor);
  const {line, bar} = statusParts(editor);
  const footer = html('div', 'footer', {}, line, sliceControl(editor), tabs);
  if (view.layers.length > 1) for (const part of [clause.element, footer]) part.prepend(nameTag(editor));
  return {
    above: [clause.element, parameterControls(editor, editors)],
    progress: bar,
    messages: clause.messages,
    below: [legendOf(editor), footer]
  };
}
