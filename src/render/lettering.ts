import type {View} from '../camera/view.js';
import {html, setText, svg} from '../dom/elements.js';
import {crowdOf} from '../marks/crowd.js';
import type {Scene} from '../marks/mark.js';
import {once} from '../types/on-demand.js';
import {same} from '../types/same.js';
import {LAST_ZOOM} from './land-outline.js';

const PLACES_ZOOM = 3.75;
/** Under more marks than this, place names could not be read. */
const MAX_ROWS = 3000;

const loadLabels = once(() => import('./labels.js'));

/** Holds the labels and the place names. The code that lays them out loads when some are first wanted. */
export class Lettering {
  readonly labels = svg('svg', {class: 'wheredeck-labels'});
  readonly places = svg('svg', {class: 'wheredeck-places', 'aria-hidden': 'true'});
  readonly credit = html('div', 'source');
  #placesFor?: unknown[];
  #latest = 0;

  /** Place names are left out where the rows have labels of their own. Resolves when all is written. */
  async show(scenes: readonly Scene[], view: View, hasOutline: boolean): Promise<void> {
    const turn = ++this.#latest;
    const zoom = view.camera.zoom[0];
    const hasLabels = scenes.some(({labels}) => labels);
    const isCovered = (scene: Scene): boolean =>
      Boolean(scene.aggregate ?? scene.groups) || crowdOf(scene, view).rows > MAX_ROWS;
    const hasPlaces =
      hasOutline && !hasLabels && !scenes.some(isCovered) && view.isMap && zoom >= PLACES_ZOOM && zoom < LAST_ZOOM;
    const placesFor = hasPlaces ? [view, ...scenes.map(({placement}) => placement)] : [];
    const code = hasLabels || hasPlaces ? await loadLabels() : undefined;
    if (turn !== this.#latest) return;
    const font = (): string => {
      const {fontWeight, fontSize, fontFamily} = getComputedStyle(hasLabels ? this.labels : this.places);
      return `${fontWeight} ${fontSize} ${fontFamily}`;
    };
    this.labels.replaceChildren(...(code && hasLabels ? code.rowLabels(scenes, view, font()) : []));
    if (same(placesFor, this.#placesFor)) return;
    const names = code && hasPlaces ? await code.placeNames(scenes, view, font()) : [];
    if (turn !== this.#latest) return;
    this.#placesFor = placesFor;
    this.places.replaceChildren(...names);
    setText(this.credit, names.length > 0 ? 'Natural Earth · GeoNames' : '');
  }
}
