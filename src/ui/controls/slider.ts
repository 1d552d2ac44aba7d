import {html} from '../../dom/elements.js';
import {iconButton, setIcon} from '../../dom/icons.js';

/** How long a whole track takes to play, if drawing keeps up. */
const PLAY_MS = 10_000;
const [FASTEST_STEP_MS, SLOWEST_STEP_MS] = [50, 500];

/** How long each step lasts, when a track of so many plays. */
export const stepDuration = (steps: number): number =>
  Math.max(FASTEST_STEP_MS, Math.min(SLOWEST_STEP_MS, PLAY_MS / steps));

/** One thumb or two on a track of whole positions, and a button that plays them along it. */
export class Slider {
  readonly #thumbs: HTMLInputElement[];
  readonly #track: HTMLElement;
  readonly #button: HTMLButtonElement;
  readonly element: HTMLElement;
  #positions: readonly number[] = [];
  #last = 0;
  #playing?: symbol;

  /** `onMove` resolves when the move is on screen. `moved` is the thumb, unless all of them moved. */
  constructor(
    private readonly name: string,
    labels: readonly string[],
    private readonly onMove: (positions: number[], moved?: number) => Promise<void>
  ) {
    this.#thumbs = labels.map(label => html('input', '', {type: 'range', min: 0, 'aria-label': label}));
    this.#track = html('span', 'track', {'data-thumbs': labels.length}, ...this.#thumbs);
    this.#button = iconButton('play', `Play ${name}`, () => (this.#playing ? this.stop() : this.#play()));
    this.element = html('span', 'slider', {}, this.#button, this.#track);
    this.#thumbs.forEach((thumb, moved) => {
      thumb.addEventListener('input', () => {
        this.stop();
        const positions = this.#positions.with(moved, thumb.valueAsNumber);
        // A thumb pushes the other along, so that neither can be stuck under it.
        if (positions[0] > positions[1]) onMove(positions.fill(positions[moved]));
        else onMove(positions, moved);
      });
    });
  }

  /** `texts` say the values to a screen reader. */
  show(positions: readonly number[], last: number, texts: readonly string[]): void {
    [this.#positions, this.#last] = [positions, last];
    this.#thumbs.forEach((thumb, i) => {
      thumb.max = String(last);
      thumb.valueAsNumber = positions[i];
      thumb.setAttribute('aria-valuetext', texts[i]);
    });
    const [to, from = 0] = positions.toReversed().map(position => (position / (last || 1)) * 100);
    this.#track.style.setProperty('--from', `${from}%`);
    this.#track.style.setProperty('--to', `${to}%`);
    this.#thumbs[0].style.zIndex = from > 50 ? '1' : '';
  }

  stop(): void {
    if (!this.#playing) return;
    this.#playing = undefined;
    setIcon(this.#button, 'play', `Play ${this.name}`);
  }

  /** Two thumbs move as a window. If they span the whole track, it is a tenth of it. */
  async #play(): Promise<void> {
    const run = Symbol();
    this.#playing = run;
    setIcon(this.#button, 'pause', `Pause ${this.name}`);
    const last = this.#last;
    const [first, second = first] = this.#positions;
    const width = second - first === last ? Math.ceil(last / 10) : second - first;
    const step = Math.ceil(last / (PLAY_MS / FASTEST_STEP_MS));
    const ms = stepDuration(last / step);
    for (let at = second === last ? 0 : first + step; this.#playing === run; at += step) {
      const start = Math.min(at, last - width);
      const positions = [start, start + width].slice(0, this.#thumbs.length);
      await Promise.all([this.onMove(positions), new Promise(resolve => setTimeout(resolve, ms))]);
      if (this.#playing === run && (start + width >= last || !this.element.isConnected)) this.stop();
    }
  }
}
