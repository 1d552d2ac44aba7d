import type {Legend} from '../colors.js';
import {html} from './dom.js';

function painted(part: string, background: string): HTMLElement {
  const element = html('span', part);
  element.style.background = background;
  return element;
}

function partsOf({title, ramp, swatches}: Legend): HTMLElement[] {
  const bar = ramp && painted('bar', `linear-gradient(to right, ${ramp.colors})`);
  return [
    html('span', 'title', {}, title),
    ...(bar ? [html('span', 'ramp', {}, bar, ...ramp.labels.map(label => html('span', '', {}, label)))] : []),
    ...swatches.map(({label, color}) =>
      html('span', 'swatch', {title: label}, painted('dot', color), label === '' ? '(empty)' : label)
    )
  ];
}

export class LegendPanel {
  readonly element = html('div', 'legend');
  #shown: unknown[] = [];

  show(legend: Legend | undefined, sizeColumn: string | undefined): void {
    if (legend === this.#shown[0] && sizeColumn === this.#shown[1]) return;
    this.#shown = [legend, sizeColumn];
    const size =
      sizeColumn === undefined ? [] : [html('span', 'sized', {}, 'sized by ', html('span', 'title', {}, sizeColumn))];
    this.element.replaceChildren(...(legend ? partsOf(legend) : []), ...size);
  }
}
