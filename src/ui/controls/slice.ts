import {commas, html, setText} from '../../dom/elements.js';
import type {Slice} from '../../spec/options.js';
import {Slider} from './slider.js';

/** Two thumbs on one track, for the first row and the row after the last. */
export class SliceControl {
  readonly #slider: Slider;
  readonly #text = html('span', 'range');
  readonly element: HTMLElement;
  #rows = 0;

  constructor(onEdit: (slice: Slice | null) => Promise<void>) {
    this.#slider = new Slider('the slice', ['Slice start', 'Slice end'], ([start, end]) =>
      onEdit(start === 0 && end === this.#rows ? null : [start, end])
    );
    this.element = html('div', 'slice', {}, 'Slice', this.#slider.element, this.#text);
  }

  /** `unordered` says why there can be none. */
  show(slice: Slice | null | undefined, rows: number, unordered?: string | null): void {
    this.#slider.element.style.display = unordered ? 'none' : '';
    this.element.title = unordered ?? '';
    this.#rows = rows;
    const ends = (slice ?? [0, rows]).map(row => Math.min(row, rows));
    this.#slider.show(ends, rows, ends.map(commas));
    // Room for the longest text, so that the track does not move under the pointer.
    this.#text.style.minWidth = unordered ? '' : `${commas(rows).length * 2 + 1}ch`;
    setText(this.#text, unordered ? 'needs a row order' : slice ? ends.map(commas).join(' – ') : 'all');
  }

  stop(): void {
    this.#slider.stop();
  }
}
