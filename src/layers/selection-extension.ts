import {type Layer, LayerExtension} from '@deck.gl/core';
import type {Texture} from '@luma.gl/core';
import {bitmapOf, WORDS_GLSL} from '../gpu/bitmap.js';
import {Selection} from '../selection/selection.js';

/** deck.gl's `rowIndexes` attribute is a float. */
export const MAX_INDEXED_ROWS = 2 ** 24;

const NO_ROWS = new Selection(new Int32Array(0), 0);
const module = {
  name: 'selection',
  vs: `uniform highp usampler2D selection_bitmap;
${WORDS_GLSL}
bool selection_has(highp int row) {
  ivec2 size = textureSize(selection_bitmap, 0);
  return row >> 5 < size.x * size.y && (wordAt(selection_bitmap, row >> 5) >> (row & 31) & 1u) != 0u;
}`
};

/** Shader parts that drop a hidden row's vertices before any other work. `row` is GLSL for its index. */
export function selectionShaders(row: string): object {
  const test = `
  if (!selection_has(int(${row}))) {
    gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
    return;
  }`;
  return {plugins: [{name: 'selection', module, injections: {'glsl:vs:#main-start': test}}]};
}

/** To be called before each draw of a layer that has `selectionShaders`. With no bitmap, nothing is drawn. */
export function bindBitmap(layer: Layer, bitmap: Texture | undefined): void {
  const selection_bitmap = bitmap ?? bitmapOf(layer.context.device, NO_ROWS);
  for (const model of layer.getModels()) model.setBindings({selection_bitmap});
}

/** Draws only the rows in the `selection` prop, on a layer that has a `rowIndexes` attribute. */
export class SelectionExtension extends LayerExtension {
  static override extensionName = 'SelectionExtension';
  static override defaultProps = {selection: null};

  override getShaders(): object {
    return selectionShaders('rowIndexes');
  }

  override draw(this: Layer<{selection: Selection}>): void {
    bindBitmap(this, bitmapOf(this.context.device, this.props.selection));
  }
}
