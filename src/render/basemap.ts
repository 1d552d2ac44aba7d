import {signal} from '@preact/signals-core';
import type {Map as MapLibre, StyleSpecification} from 'maplibre-gl';
import type {View} from '../camera/view.js';
import {WHOLE_WORLD} from '../camera/world.js';
import {html} from '../dom/elements.js';
import {degreesAt} from '../layers/mercator.js';
import {type BasemapOption, isTileUrl, type TileSet} from '../spec/options/view.js';

const STREETS = 'https://tiles.openfreemap.org/styles/';

/** Leaflet's template may also have `{s}` for a subdomain, `{r}` for sharper tiles, and `{-y}` for rows that count up. */
function rasterStyle({url, attribution, maxZoom = 19}: TileSet): StyleSpecification {
  const template = url.replace('{r}', '{ratio}').replace('{-y}', '{y}');
  const tiles = [...new Set([...'abc'].map(subdomain => template.replace('{s}', subdomain)))];
  const host = /^\w+:\/\/(?:[^/@]*@)?(?:\{s\}\.)?([^/]+)/.exec(url)?.[1];
  const credit =
    attribution ??
    (/(^|\.)openstreetmap\.org$/.test(host ?? '') ? '© OpenStreetMap contributors' : host && `Tiles: ${host}`);
  const scheme = url.includes('{-y}') ? 'tms' : 'xyz';
  return {
    version: 8,
    sources: {tiles: {type: 'raster', tiles, scheme, tileSize: 256, maxzoom: maxZoom, attribution: credit ?? ''}},
    layers: [{id: 'tiles', type: 'raster', source: 'tiles'}]
  };
}

function styleFor(option: BasemapOption): string | StyleSpecification {
  if (option === 'light' || option === 'dark') return STREETS + (option === 'dark' ? 'dark' : 'positron');
  if (typeof option === 'object' && !('layers' in option)) return rasterStyle(option as TileSet);
  return isTileUrl(option) ? rasterStyle({url: option}) : (option as string | StyleSpecification);
}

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
  /** Tiles are still to be fetched or drawn. */
  readonly isBusy = signal(false);
  #style?: BasemapOption;
  #map?: MapLibre;
  #view?: View;
  #hasStyle = false;
  #hasLoaded = false;

  /** By default, `pixelRatio` is the screen's. */
  constructor(private readonly pixelRatio?: number) {}

  /** True stands for the street tiles that suit the theme. */
  show(option: BasemapOption | undefined, view: View, isDark: boolean): void {
    const style = option === true ? (isDark ? 'dark' : 'light') : option;
    const wanted = (view.isMap && style !== 'none' && style) || undefined;
    if (view !== this.#view) {
      this.#view = view;
      this.#follow();
    }
    if (wanted === this.#style) return;
    this.dispose();
    this.#style = wanted;
    this.isBusy.value = wanted !== undefined;
    if (wanted) this.#open(wanted).catch(error => this.#failed(error));
  }

  dispose(): void {
    this.#map?.remove();
    this.#map = this.#style = undefined;
    this.#hasStyle = this.#hasLoaded = false;
    this.credit.replaceChildren();
  }

  #follow(): void {
    if (!this.#view?.isMap) return;
    const {center, zoom, pitch = 0, bearing = 0} = this.#view.camera;
    this.#map?.setRenderWorldCopies(this.#view.copiesOf(WHOLE_WORLD).length > 1);
    if (this.#map && this.#hasStyle) this.isBusy.value = true;
    this.#map?.jumpTo({center: degreesAt(center), zoom: zoom[0], pitch, bearing});
  }

  #failed({message}: {message: string}): void {
    if (!this.#hasStyle) this.isBusy.value = false;
    if (!this.#hasLoaded) this.credit.replaceChildren(`The basemap could not be loaded: ${message}`);
  }

  async #open(style: BasemapOption): Promise<void> {
    const {default: maplibre} = await import('maplibre-gl');
    if (style !== this.#style || this.#map) return;
    const map = new maplibre.Map({
      container: this.element,
      style: styleFor(style),
      pixelRatio: this.pixelRatio,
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
    map.on('style.load', () => {
      this.#hasStyle = true;
    });
    for (const type of ['render', 'idle']) {
      map.on(type, () => {
        if (this.#hasStyle) this.isBusy.value = type !== 'idle';
      });
    }
    // Not on `load`, which waits for every tile in view: those that have come are drawn meanwhile.
    map.on('sourcedata', ({sourceDataType}) => {
      if (sourceDataType !== 'metadata') return;
      const sources = Object.keys(map.getStyle().sources).map(id => map.getSource(id)?.attribution ?? '');
      this.credit.replaceChildren(...credits([...new Set(sources)].filter(Boolean).join(' · ')));
      this.#hasLoaded = true;
    });
  }
}
