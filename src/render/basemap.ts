import type {Map as MapLibre, StyleSpecification} from 'maplibre-gl';
import {html} from '../dom/elements.js';
import {degreesAt} from '../layers/mercator.js';
import type {Camera} from './camera.js';

/** True for street tiles from OpenFreeMap, or a MapLibre style, or its URL. */
export type BasemapStyle = boolean | string | object;

const STREETS = 'https://tiles.openfreemap.org/styles/';

/** A style's attribution is HTML from another site, so only its words and web links are kept. */
function credits(markup: string): (HTMLElement | string)[] {
  const {body} = new DOMParser().parseFromString(markup, 'text/html');
  return Array.from(body.childNodes, node => {
    const href = node instanceof Element ? node.getAttribute('href') : null;
    const text = node.textContent ?? '';
    return href && /^https?:/i.test(href)
      ? html('a', '', {href, target: '_blank', rel: 'noopener noreferrer'}, text)
      : text;
  });
}

/** Tiles under the picture. MapLibre is loaded when a style is first asked for, and only follows our camera. */
export class Basemap {
  readonly element = html('div', 'basemap');
  readonly credit = html('div', 'credit');
  #style?: BasemapStyle;
  #map?: MapLibre;
  #camera?: Camera;

  /** `isDark` picks the default style. */
  constructor(private readonly isDark: () => boolean) {}

  show(style: BasemapStyle | undefined, camera: Camera | undefined): void {
    const wanted = (camera && style) || undefined;
    if (camera !== this.#camera) {
      this.#camera = camera;
      this.#follow();
    }
    if (wanted === this.#style) return;
    this.dispose();
    this.#style = wanted;
    if (wanted) this.#open(wanted).catch(error => this.#failed(error));
  }

  dispose(): void {
    this.#map?.remove();
    this.#map = this.#style = undefined;
    this.element.removeAttribute('data-loaded');
    this.credit.replaceChildren();
  }

  #follow(): void {
    if (this.#camera) this.#map?.jumpTo({center: degreesAt(this.#camera.center), zoom: this.#camera.zoom[0]});
  }

  #failed({message}: {message: string}): void {
    if (!this.element.hasAttribute('data-loaded'))
      this.credit.replaceChildren(`The basemap could not be loaded: ${message}`);
  }

  async #open(style: BasemapStyle): Promise<void> {
    const {default: maplibre} = await import('maplibre-gl');
    if (style !== this.#style || this.#map) return;
    const map = new maplibre.Map({
      container: this.element,
      style: style === true ? STREETS + (this.isDark() ? 'dark' : 'positron') : (style as string | StyleSpecification),
      interactive: false,
      attributionControl: false,
      renderWorldCopies: false,
      minZoom: -2,
      maxZoom: 24,
      transformConstrain: (center, zoom) => ({center, zoom}),
      canvasContextAttributes: {preserveDrawingBuffer: true}
    });
    this.#map = map;
    map.getCanvas().removeAttribute('tabindex');
    this.#follow();
    map.on('error', ({error}) => this.#failed(error));
    map.on('load', () => {
      const sources = Object.keys(map.getStyle().sources).map(id => map.getSource(id)?.attribution ?? '');
      this.credit.replaceChildren(...credits([...new Set(sources)].filter(Boolean).join(' · ')));
      this.element.setAttribute('data-loaded', '');
    });
  }
}
