import {html} from '../dom/elements.js';
import type {Band, Legend, Swatch} from '../scales/colors.js';
import type {Channel} from '../spec/channels.js';
import {isPicked, pickedOf, rangeOf, toggleEntry, withRange} from '../store/conditions.js';
import {same} from '../types/same.js';
import type {Workspace} from './panel.js';

function painted(part: string, background: string): HTMLElement {
  const element = html('span', part);
  element.style.background = background;
  return element;
}

/** What the colours mean. A click on an entry keeps its rows, and another lets go. */
export class LegendPanel {
  readonly element = html('div', 'legend');
  #entries: {button: HTMLElement; isOn(clause: string): boolean}[] = [];
  #shown: unknown[] = [];
  #marked?: string;

  constructor(private readonly space: Workspace) {}

  /** Without `color`, the legend only explains. */
  show(legend: Legend | undefined, color?: Channel, sizedBy?: string): void {
    if (!same([legend, sizedBy], this.#shown)) {
      this.#shown = [legend, sizedBy];
      [this.#entries, this.#marked] = [[], undefined];
      const size =
        sizedBy === undefined ? [] : [html('span', 'sized', {}, 'sized by ', html('span', 'title', {}, sizedBy))];
      this.element.replaceChildren(...(legend ? this.#partsOf(legend, color) : []), ...size);
    }
    const {text} = this.space;
    if (text === this.#marked) return;
    this.#marked = text;
    // A pasted list of thousands is not worth reading again for each entry.
    for (const {button, isOn} of this.#entries) button.ariaPressed = String(text.length < 10_000 && isOn(text));
  }

  #partsOf({title, ramp, swatches}: Legend, color?: Channel): HTMLElement[] {
    const bar = ramp && html('span', 'bar', {}, ...ramp.bands.map(band => this.#band(band, color)));
    return [
      html('span', 'title', {}, title),
      ...(bar ? [html('span', 'ramp', {}, bar, ...ramp.labels.map(label => html('span', '', {}, label)))] : []),
      ...(color ? swatches.map(swatch => this.#swatch(swatch, color)) : [])
    ];
  }

  #swatch({label, color, entry}: Swatch, {expr}: Channel): HTMLElement {
    const button = html('button', 'swatch', {type: 'button', title: label}, painted('dot', color), label || '(empty)');
    button.addEventListener('click', () => this.space.rewrite(text => toggleEntry(text, expr, entry)));
    this.#entries.push({button, isOn: text => isPicked(pickedOf(text, expr), entry)});
    return button;
  }

  #band({colors, range, label = ''}: Band, channel?: Channel): HTMLElement {
    const shades = colors.map(color => painted('', color));
    if (!channel || !range) return html('span', 'band', {}, ...shades);
    const {expr, type} = channel;
    const button = html('button', 'band', {type: 'button', title: label, 'aria-label': label}, ...shades);
    const isOn = (text: string): boolean => same(range, rangeOf(text, expr, type));
    button.addEventListener('click', () =>
      this.space.rewrite(text => withRange(text, expr, type, isOn(text) ? undefined : range))
    );
    this.#entries.push({button, isOn});
    return button;
  }
}
