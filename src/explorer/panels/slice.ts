import type {Slice} from '../options.js';
import {commas, html, setText} from './dom.js';

/** Two thumbs on one track, for the first row and the row after the last. */
export class SliceControl {
  readonly #thumbs = ['Slice start', 'Slice end'].map(label =>
    html('input', '', {type: 'range', min: 0, 'aria-label': label})
  );
  readonly #track = html('span', 'track', {}, ...this.#thumbs);
  readonly #text = html('span', 'range');
  readonly element = html('div', 'slice', {}, 'Slice', this.#track, this.#text);

  constructor(onEdit: (slice: Slice | null) => void) {
    this.#thumbs.forEach((thumb, moved) => {
      thumb.addEventListener('input', () => {
        const values = this.#thumbs.map(({valueAsNumber}) => valueAsNumber);
        // A thumb pushes the other along, so that neither can be stuck under it.
        const [start, end] = values[0] > values[1] ? [values[moved], values[moved]] : values;
        onEdit(start === 0 && end === Number(thumb.max) ? null : [start, end]);
      });
    });
  }

  show(slice: Slice | null | undefined, rows: number): void {
    const ends = (slice ?? [0, rows]).map(row => Math.min(row, rows));
    this.#thumbs.forEach((thumb, i) => {
      thumb.max = String(rows);
      thumb.valueAsNumber = ends[i];
      this.#track.style.setProperty(i ? '--to' : '--from', `${(ends[i] / (rows || 1)) * 100}%`);
    });
    this.#thumbs[0].style.zIndex = ends[0] > rows / 2 ? '1' : '';
    this.#text.style.minWidth = `${commas(rows).length * 2 + 1}ch`;
    setText(this.#text, slice ? ends.map(commas).join(' – ') : 'all');
  }
}
