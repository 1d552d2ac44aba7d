/** A picture at any size. It is drawn out of sight, by a store and a context of its own, so the view does not move. */
import {html} from '../dom/elements.js';
import {toPng} from '../export/png.js';
import {GlContext} from '../render/gl-context.js';
import {Renderer} from '../render/renderer.js';
import {check, isWithin} from '../spec/option-def.js';
import type {Options} from '../spec/options.js';
import {type GivenLayer, ViewStore} from '../store/view-store.js';
import {STYLE} from './css/index.js';
import {savedLegend} from './legend.js';
import {farRowsNote, heading, scaleBar} from './map-furniture.js';
import {whenWhole} from './snapshot.js';

export interface PrintOptions {
  /** Of the whole image, title and legends included. Given one, the other follows in a ratio of 16 to 10. */
  width?: number;
  height?: number;
  /** The image's pixels for each CSS pixel, which sets how large text and marks are. By default they grow with the image. */
  scale?: number;
  theme?: 'light' | 'dark';
}

const [LEAST_PX, MOST_PX] = [100, 4096];
const ASPECT = 1.6;
/** By default, a large image is laid out as a picture this wide would be. */
const LAYOUT_PX = 1000;
const THEMES = {light: {ink: '#1a1a1a', paper: '#fff'}, dark: {ink: '#eee', paper: '#111'}};

function resolved({width, height, scale, theme = 'light'}: PrintOptions): Required<PrintOptions> {
  const within = (pixels: number): number => Math.max(LEAST_PX, Math.min(MOST_PX, Math.round(pixels)));
  width ??= within((height ?? 1000) * ASPECT);
  height ??= within(width / ASPECT);
  const fits = [width, height].every(pixels => Number.isInteger(pixels) && isWithin(pixels, LEAST_PX, MOST_PX));
  check(fits, `A picture's width and height are whole numbers of pixels, from ${LEAST_PX} to 4,096.`);
  scale ??= Math.max(1, Math.sqrt(width * height * ASPECT) / LAYOUT_PX);
  check(isWithin(scale, 0.5, 8), "A picture's scale is from 0.5 to 8.");
  check(Object.hasOwn(THEMES, theme), 'A picture\'s theme is "light" or "dark".');
  return {width, height, scale, theme};
}

/** `seenAt` is the size of a picture on which the camera was set. The print then shows at least what that did. */
export async function print(
  layers: readonly GivenLayer[],
  shared: Options,
  options: PrintOptions,
  seenAt?: readonly number[]
): Promise<Blob> {
  const {width, height, scale, theme} = resolved(options);
  const frame = html('div', 'frame');
  // Fills are not smoothed, so the canvas has more pixels than the image where there is room.
  const context = new GlContext(frame, scale * Math.min(2, MOST_PX / Math.max(width, height)));
  const store = new ViewStore(layers, shared, context);
  const renderer = new Renderer(store, frame, context);
  frame.append(html('div', 'corner', {}, farRowsNote(store), scaleBar(store)));
  const legends = html('div', '');
  const root = html(
    'div',
    '',
    {class: 'wheredeck', inert: ''},
    heading(store),
    renderer.element,
    legends,
    html('style', '', {}, STYLE)
  );
  const {ink, paper} = THEMES[theme];
  root.style.cssText = `position: fixed; top: 0; left: -20000px; min-width: 0; border: 0; border-radius: 0;
    width: ${width / scale}px; height: ${height / scale}px; color: ${ink}; --wd-paper: ${paper}`;
  renderer.element.style.cssText += 'flex: 1 1 0; min-height: 40%';
  document.body.append(root);

  const showLegends = (): void =>
    legends.replaceChildren(...store.layers.map(({scene}) => savedLegend(scene.peek(), store.camera.view.peek())));
  function matchCamera(): void {
    const {camera} = shared;
    const growth = Math.min(
      frame.clientWidth / (seenAt?.[0] ?? Number.NaN),
      frame.clientHeight / (seenAt?.[1] ?? Number.NaN)
    );
    if (camera?.zoom !== undefined && growth > 0) store.camera.set({...camera, zoom: camera.zoom + Math.log2(growth)});
  }
  try {
    // The legends take their room from the picture, and what they say depends on what is in view.
    await whenWhole(store, renderer, () => {
      showLegends();
      matchCamera();
    });
    return await whenWhole(store, renderer, () => {
      renderer.element.style.flex = `0 0 ${renderer.element.getBoundingClientRect().height}px`;
      showLegends();
      return toPng([root], paper, [width, height]);
    });
  } finally {
    store.dispose();
    context.dispose();
    root.remove();
  }
}
