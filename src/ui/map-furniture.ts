/** What is written on and over the picture, apart from the data: the title, the scale bar, and two offers. */
import type {View} from '../camera/view.js';
import {wrapped} from '../camera/world.js';
import {commas} from '../data/status-text.js';
import {html, setText, svg} from '../dom/elements.js';
import {WORLD} from '../layers/fixed-point.js';
import {degreesAt, meterAt} from '../layers/mercator.js';
import {FADE_ZOOM} from '../render/land-outline.js';
import {watch} from '../signals/waiting.js';
import type {LayerEditor} from '../store/layer-editor.js';
import type {ViewStore} from '../store/view-store.js';

const LONGEST_BAR_PX = 110;

export function heading(store: ViewStore): HTMLElement {
  const element = html('div', 'heading', {role: 'heading', 'aria-level': 3});
  watch(store.lifetime, () => setText(element, store.shared.title ?? ''));
  return element;
}

/** A round distance, and its length in pixels at the middle of the picture. */
function barFor({camera: {center, zoom}}: View): {label: string; pixels: number} {
  const perMeter = meterAt(center[1]) * 2 ** zoom[0];
  const power = 10 ** Math.floor(Math.log10(LONGEST_BAR_PX / perMeter));
  const meters = power * ([5, 2].find(digit => digit * power * perMeter <= LONGEST_BAR_PX) ?? 1);
  const label = meters >= 1000 ? `${commas(meters / 1000)} km` : `${Number(meters.toPrecision(1))} m`;
  return {label, pixels: meters * perMeter};
}

export function scaleBar(store: ViewStore): HTMLElement {
  const [line, label] = [svg('path'), html('span', '')];
  const drawing = svg('svg', {height: 7, 'aria-hidden': 'true'}, line);
  const element = html('div', 'scale', {}, drawing, label);
  watch(store.lifetime, () => {
    const view = store.camera.view.value;
    element.hidden = !view?.isMap;
    if (!view?.isMap) return;
    const bar = barFor(view);
    drawing.setAttribute('width', (bar.pixels + 1).toFixed(1));
    line.setAttribute('d', `M.5 0v6h${bar.pixels.toFixed(1)}v-6`);
    setText(label, bar.label);
  });
  return element;
}

/** Latitude and longitude, with as many digits as a pixel tells apart. */
export function pointerPosition(frame: HTMLElement, store: ViewStore): HTMLElement {
  const element = html('span', 'position');
  frame.addEventListener('pointermove', ({clientX, clientY}) => {
    const view = store.camera.view.peek();
    const {left, top} = frame.getBoundingClientRect();
    const [x, y] = view?.isMap ? view.placeAt([clientX - left, clientY - top]) : [];
    if (!view || !(y >= 0 && y <= WORLD)) return setText(element, '');
    const digits = Math.max(1, Math.ceil(Math.log10((WORLD * 2 ** view.camera.zoom[0]) / 360)));
    const [lon, lat] = degreesAt([wrapped(x), y]);
    const part = (degrees: number, sides: string): string => {
      const shown = Number(degrees.toFixed(digits));
      return `${Math.abs(shown).toFixed(digits)}° ${sides[Number(shown < 0)]}`;
    };
    setText(element, `${part(lat, 'NS')}, ${part(lon, 'EW')}`);
  });
  frame.addEventListener('pointerleave', () => setText(element, ''));
  return element;
}

/** Says how many far rows the first view leaves out. */
export function farRowsNote({camera, lifetime}: ViewStore): HTMLElement {
  const text = html('span', '');
  const showAll = html('button', 'link', {type: 'button'}, 'Show all');
  showAll.addEventListener('click', () => camera.fitAll());
  const element = html('div', 'offer', {}, text, showAll);
  watch(lifetime, () => {
    const rows = camera.leftOut.value;
    element.hidden = rows === 0;
    setText(text, rows === 0 ? '' : `${commas(rows)} far ${rows === 1 ? 'row is' : 'rows are'} outside this view.`);
  });
  return element;
}

/** Shows once the outline has begun to fade. */
export function streetsOffer(editor: LayerEditor): HTMLElement {
  const {view: store} = editor;
  const button = html('button', 'offer', {type: 'button', title: 'Fetches tiles from openfreemap.org'}, 'Show streets');
  button.addEventListener('click', () => editor.edit({basemap: true}));
  watch(store.lifetime, () => {
    const view = store.camera.view.value;
    button.hidden = !view?.isMap || view.camera.zoom[0] <= FADE_ZOOM || Boolean(store.shared.basemap);
  });
  return button;
}
