import {iconButton} from '../dom/icons.js';
import type {Options} from '../spec/options.js';
import type {Workspace} from './panel.js';

/** The switches for street tiles and for full screen. */
export class ViewButtons {
  readonly #streets: HTMLElement;
  /** The style that the switch turns on: the last that was used. */
  #style: Options['basemap'] = true;

  constructor(
    root: HTMLElement,
    parent: HTMLElement,
    private readonly space: Workspace
  ) {
    this.#streets = iconButton('map', 'Street map', () =>
      space.edit({basemap: space.live.settings.options.basemap ? false : this.#style})
    );
    const fullScreen = iconButton('expand', 'Full screen', () =>
      root.matches(':fullscreen') ? document.exitFullscreen() : root.requestFullscreen()
    );
    fullScreen.hidden = !document.fullscreenEnabled;
    parent.append(this.#streets, fullScreen);
  }

  show(): void {
    const {options, position} = this.space.live.settings;
    this.#style = options.basemap || this.#style;
    this.#streets.hidden = position?.kind === 'plot';
    this.#streets.ariaPressed = String(Boolean(options.basemap));
  }
}
