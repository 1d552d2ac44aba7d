import type {Pixel} from '../../camera/view.js';
import {html} from '../../dom/elements.js';

export type Line = readonly [name: string, value: string | null];

const GAP_PX = 12;

/** Names and values beside the pointer, kept inside the picture. */
export class Tooltip {
  readonly element = html('dl', 'tooltip', {hidden: ''});

  show([x, y]: Pixel, lines: readonly Line[]): void {
    const {element} = this;
    element.hidden = lines.length === 0;
    element.replaceChildren(
      ...lines.flatMap(([name, value]) => [
        html('dt', '', {}, name),
        html('dd', value === null ? 'note' : '', {}, value ?? 'NULL')
      ])
    );
    const {clientWidth = 0, clientHeight = 0} = element.parentElement ?? {};
    const {offsetWidth, offsetHeight} = element;
    const left = x + GAP_PX + offsetWidth > clientWidth ? x - GAP_PX - offsetWidth : x + GAP_PX;
    const top = Math.min(y + GAP_PX, clientHeight - offsetHeight - 2);
    element.style.translate = `${Math.round(Math.max(0, left))}px ${Math.round(Math.max(0, top))}px`;
  }

  hide(): void {
    this.element.hidden = true;
  }
}
