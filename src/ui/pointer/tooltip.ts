import type {Pixel} from '../../camera/view.js';
import {html} from '../../dom/elements.js';
import {placeNear} from './placing.js';

export type Line = readonly [name: string, value: string | null];

/** Names and values near the pointer, kept inside the picture. */
export class Tooltip {
  readonly element = html('dl', 'tooltip', {hidden: ''});

  show(pixel: Pixel, lines: readonly Line[], isFinger: boolean): void {
    const {element} = this;
    element.hidden = lines.length === 0;
    element.replaceChildren(
      ...lines.flatMap(([name, value]) => [
        html('dt', '', {}, name),
        html('dd', value === null ? 'note' : '', {}, value ?? 'NULL')
      ])
    );
    const {clientWidth = 0, clientHeight = 0} = element.parentElement ?? {};
    element.style.maxHeight = '';
    const size = [element.offsetWidth, element.offsetHeight];
    const {left, top, height} = placeNear(pixel, size, [clientWidth, clientHeight], isFinger);
    element.style.translate = `${Math.round(left)}px ${Math.round(top)}px`;
    element.style.maxHeight = `${height}px`;
  }

  hide(): void {
    this.element.hidden = true;
  }
}
