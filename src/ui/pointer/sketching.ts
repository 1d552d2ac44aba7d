/** Joins the box, the lasso and the circle to the store. */
import {readCrs} from '../../columns/spatial-fields.js';
import {watch} from '../../signals/waiting.js';
import {backdropOf} from '../../store/backdrop.js';
import {circlesIn, circleThrough, ringOf, withCircle} from '../../store/circles.js';
import type {LayerEditor} from '../../store/layer-editor.js';
import {type Backdrop, coordinatesAt, outlinesOf, regionsFor, type Target} from '../../store/regions.js';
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

function backdropFor({store: {result}, view: {camera}}: LayerEditor): Backdrop | undefined {
  const view = camera.view.value;
  return view && result.value && backdropOf(result.value, view);
}

/** The layers that a shape on the picture can filter. */
export const targetsAmong = (editors: readonly LayerEditor[]): (Target & {editor: LayerEditor})[] =>
  editors.flatMap(editor => {
    const backdrop = backdropFor(editor);
    return backdrop && !editor.readOnly.peek() ? {editor, backdrop, clause: editor.clause.peek()} : [];
  });

function circleOutlines(editor: LayerEditor): unknown[] {
  const [geometry, {clause, params}] = [backdropFor(editor)?.map?.geometry, editor.filter.value];
  return (geometry ? circlesIn(clause, geometry, params) : []).map(circle => ({
    type: 'Polygon',
    coordinates: [ringOf(circle)]
  }));
}

/** A box, a lasso or a circle gives every layer its condition, and they share the shape. */
export function addSketching(frame: HTMLElement, store: ViewStore, editors: readonly LayerEditor[]): void {
  const sketch = new Sketch(frame, (tool, pixels) => {
    const targets = targetsAmong(editors);
    if (tool === 'circle') {
      for (const {editor, backdrop} of targets) {
        const {map} = backdrop;
        const [centre, edge] = pixels.map(pixel => coordinatesAt(backdrop, pixel));
        if (map) editor.rewrite(clause => withCircle(clause, map.geometry, circleThrough(centre, edge)));
      }
      return;
    }
    const regions = regionsFor(targets, pixels, tool === 'box', store.shared.params ?? {});
    for (const [i, {change, params}] of regions.entries()) targets[i].editor.pick(change, params);
  });
  frame.append(sketch.element, sketch.buttons);
  watch(store.lifetime, () => {
    const backdrop = editors.map(backdropFor).find(Boolean);
    sketch.show(backdrop ? outlinesOf(backdrop, [...outlinedValues(store), ...editors.flatMap(circleOutlines)]) : []);
    sketch.offerCircle(Boolean(backdrop?.map));
    sketch.buttons.hidden = editors.every(({readOnly}) => readOnly.value);
  });
}
