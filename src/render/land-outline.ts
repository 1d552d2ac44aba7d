import type {View} from '../camera/view.js';
import {WHOLE_WORLD} from '../camera/world.js';
import {html, svg} from '../dom/elements.js';
import {WORLD} from '../layers/fixed-point.js';

const DETAIL_ZOOM = 3;
/** Between these zooms the outline fades, since closer in it would put harbours at sea. */
const [FADE_ZOOM, LAST_ZOOM] = [7, 9];

type Detail = 'coarse' | 'fine';

const ATLASES = {
  coarse: () => import('world-atlas/countries-110m.json'),
  fine: () => import('world-atlas/countries-50m.json')
};
const shapes: Partial<Record<Detail, Promise<string[]>>> = {};

/** Natural Earth's countries, as SVG paths on the world square. */
async function load(detail: Detail): Promise<string[]> {
  const [{geoMercator, geoPath}, {feature}, atlas] = await Promise.all([
    import('d3-geo'),
    import('topojson-client'),
    ATLASES[detail]()
  ]);
  const topology = atlas.default as unknown as Parameters<typeof feature>[0];
  const countries = feature(topology, topology.objects.countries);
  const projection = geoMercator()
    .scale(WORLD / (2 * Math.PI))
    .translate([WORLD / 2, WORLD / 2])
    .precision(0);
  return 'features' in countries ? countries.features.map(country => geoPath(projection)(country) ?? '') : [];
}

/** Land and borders under a map. As SVG they are painted only when the camera moves, never for a filter. */
export class LandOutline {
  readonly #land = svg('g');
  readonly #sheet = svg('svg', {}, this.#land);
  readonly element = html('div', 'outline', {'aria-hidden': 'true'}, this.#sheet);
  #drawn?: string;
  #view?: View;
  #filled = Promise.resolve();

  /** Resolves when the countries are there. */
  show(view: View): Promise<void> {
    const zoom = view.isMap ? view.camera.zoom[0] : Infinity;
    const strength = Math.max(0, Math.min(1, (LAST_ZOOM - zoom) / (LAST_ZOOM - FADE_ZOOM)));
    this.element.style.display = strength > 0 ? '' : 'none';
    if (strength === 0) return Promise.resolve();
    if (view !== this.#view) {
      this.#view = view;
      this.element.style.opacity = String(strength);
      this.#place(view);
    }
    const detail = zoom < DETAIL_ZOOM ? 'coarse' : 'fine';
    const copies = view.copiesOf(WHOLE_WORLD);
    if (`${detail} ${copies}` !== this.#drawn) this.#filled = this.#fill(detail, copies);
    return this.#filled;
  }

  /** The sheet has the ground that is in view, seen from above. CSS then tilts and turns it as the camera does. */
  #place(view: View): void {
    const [left, bottom, right, top] = view.area;
    const scale = 2 ** view.camera.zoom[0];
    this.#land.setAttribute('transform', `scale(${scale}) translate(${-left} ${top - WORLD})`);
    this.#land.setAttribute('stroke-width', String(0.7 / scale));
    const {style} = this.#sheet;
    [style.width, style.height] = [right - left, top - bottom].map(length => `${length * scale}px`);
    const {pitch, bearing} = view.camera;
    style.transform = pitch || bearing ? `matrix3d(${view.groundMatrix([left, top], 1 / scale)})` : '';
  }

  async #fill(detail: Detail, copies: readonly number[]): Promise<void> {
    const drawn = `${detail} ${copies}`;
    this.#drawn = drawn;
    shapes[detail] ??= load(detail);
    // The points are worth showing without it, so a part of the bundle that fails to load is only reported.
    const paths = await shapes[detail].catch(error => reportError(error));
    if (!paths || drawn !== this.#drawn) return;
    const copy = (shift: number) => svg('g', {transform: `translate(${shift})`}, ...paths.map(d => svg('path', {d})));
    this.#land.replaceChildren(...copies.map(copy));
  }
}
