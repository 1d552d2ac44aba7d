import {html} from '../dom/elements.js';
import {iconButton} from '../dom/icons.js';

interface Actions {
  zoom(by: number): void;
  fit(): void;
  fitMatches(): void;
  /** There is a new size, or the picture is in view after losing its context. */
  show(): void;
}

/** Keeps more pictures in view than there are contexts from taking them from each other at full speed. */
const REOPEN_MS = 1000;

/** The box around the canvas: its buttons, its size, and whether the wheel is ours or the page's. */
export class Frame {
  readonly element: HTMLElement;
  readonly buttons = html('div', 'buttons');
  readonly #resizes: ResizeObserver;
  readonly #sightings: IntersectionObserver;
  #canvas?: HTMLCanvasElement;
  #size = '0,0';
  #reopening?: ReturnType<typeof setTimeout>;

  constructor({zoom, fit, fitMatches, show}: Actions) {
    const buttons = [
      iconButton('plus', 'Zoom in', () => zoom(1)),
      iconButton('minus', 'Zoom out', () => zoom(-1)),
      iconButton('home', 'Fit to the data', fit),
      iconButton('target', 'Zoom to the matches', fitMatches)
    ];
    this.buttons.append(...buttons);
    const tip = html('div', 'tip', {'aria-hidden': 'true'}, 'Click the picture, or hold Ctrl, to zoom with the wheel');
    this.element = html('div', 'frame', {}, this.buttons, tip);

    let ownsWheel = false;
    this.element.addEventListener('pointerdown', () => {
      ownsWheel = true;
    });
    this.element.addEventListener('pointerleave', () => {
      ownsWheel = false;
    });
    const guardWheel = (event: WheelEvent): void => {
      if (ownsWheel || document.fullscreenElement?.contains(this.element) || event.ctrlKey || event.metaKey) return;
      event.stopPropagation();
      tip.animate({opacity: [1, 1, 0]}, 1500);
    };
    this.element.addEventListener('wheel', guardWheel, {capture: true, passive: true});

    this.#resizes = new ResizeObserver(() => {
      const before = this.#size;
      if (`${this.measure()}` !== before) show();
    });
    this.#resizes.observe(this.element);
    this.#sightings = new IntersectionObserver(entries => {
      if (!entries.at(-1)?.isIntersecting) return;
      this.#sightings.disconnect();
      show();
    });
  }

  measure(): number[] {
    const size = [this.element.clientWidth, this.element.clientHeight];
    this.#size = `${size}`;
    return size;
  }

  /** A canvas whose context is lost cannot be given another. */
  newCanvas(): HTMLCanvasElement {
    this.#canvas?.remove();
    this.#canvas = html('canvas', '', {role: 'img', 'aria-label': 'A picture of the matching rows'});
    this.element.prepend(this.#canvas);
    return this.#canvas;
  }

  showAgain(): void {
    this.#canvas?.remove();
    this.#reopening = setTimeout(() => this.#sightings.observe(this.element), REOPEN_MS);
  }

  dispose(): void {
    clearTimeout(this.#reopening);
    this.#resizes.disconnect();
    this.#sightings.disconnect();
    this.#canvas?.remove();
  }
}
