/** Joins the box and the lasso to the store. */
import {readCrs} from '../../columns/spatial-fields.js';
import {watch} from '../../signals/waiting.js';
import {backdropOf} from '../../store/backdrop.js';
import type {LayerEditor} from '../../store/layer-editor.js';
import {type Backdrop, outlinesOf, regionsFor} from '../../store/regions.js';
import type {ViewStore} from '../../store/view-store.js';
import {Sketch} from './sketch.js';

/** The values of the parameters in use, except shapes that are not in degrees. */
function outlinedValues({layers, shared}: ViewStore): unknown[] {
  const used = new Set(layers.flatMap(({layer}) => layer.clause.params));
  const isProjected = layers.some(({provider}) => provider.source.fields.some(({type}) => 'crs' in type && type.crs));
  const isInDegrees = (value: unknown): boolean => {
    const {crs} = Object(value);
    // A shape with a null `crs` states no system, and is in its column's.
    return crs === null ? !isProjected : !readCrs(crs?.properties?.name).crs;
  };
  return [...used].map(name => shared.params?.[name]).filter(isInDegrees);
}

/** A box or a lasso gives every layer its condition, and they share the shape. */
export function addSketching(frame: HTMLElement, store: ViewStore, editors: readonly LayerEditor[]): void {
  const backdropFor = ({store: {result}}: LayerEditor): Backdrop | undefined => {
    const view = store.camera.view.value;
    return view && result.value && backdropOf(result.value, view);
  };
  const sketch = new Sketch(frame, (tool, ring) => {
    const targets = editors.flatMap(editor => {
      const backdrop = backdropFor(editor);
      return backdrop && !editor.readOnly.peek() ? {editor, backdrop, clause: editor.clause.peek()} : [];
    });
    const regions = regionsFor(targets, ring, tool === 'box', store.shared.params ?? {});
    for (const [i, {change, params}] of regions.entries()) targets[i].editor.pick(change, params);
  });
  frame.append(sketch.element, sketch.buttons);
  watch(store.lifetime, () => {
    const backdrop = editors.map(backdropFor).find(Boolean);
    sketch.show(backdrop ? outlinesOf(backdrop, outlinedValues(store)) : []);
    sketch.buttons.hidden = editors.every(({readOnly}) => readOnly.value);
  });
}
