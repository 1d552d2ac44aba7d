import {html} from '../dom/elements.js';
import {iconButton} from '../dom/icons.js';
import {watch} from '../signals/waiting.js';
import type {Options} from '../spec/options.js';
import type {LayerEditor} from '../store/layer-editor.js';

/** The buttons on the picture that move the camera, switch street tiles and fill the screen with `root`. */
export function viewButtons(root: HTMLElement, editor: LayerEditor): HTMLElement {
  const {view} = editor;
  /** The style that the switch turns on: the last that was used. */
  let style: Options['basemap'] = true;
  const hasTiles = (): boolean => Boolean(view.shared.basemap) && view.shared.basemap !== 'none';
  const streets = iconButton('map', 'Street map', () => editor.edit({basemap: hasTiles() ? false : style}));
  const fullScreen = iconButton('expand', 'Full screen', () =>
    root.matches(':fullscreen') ? document.exitFullscreen() : root.requestFullscreen()
  );
  fullScreen.hidden = !document.fullscreenEnabled;
  watch(view.lifetime, () => {
    const {basemap} = view.shared;
    style = hasTiles() ? basemap : style;
    streets.hidden = editor.store.layer.position?.kind === 'plot';
    streets.ariaPressed = String(hasTiles());
  });
  return html(
    'div',
    'buttons',
    {},
    iconButton('plus', 'Zoom in', () => view.camera.zoomBy(1)),
    iconButton('minus', 'Zoom out', () => view.camera.zoomBy(-1)),
    iconButton('home', 'Fit to the data', () => view.camera.fitAll()),
    iconButton('target', 'Zoom to the matches', () => view.zoomToMatches()),
    streets,
    fullScreen
  );
}
