import type {Column} from '../../columns/column.js';
import {readable} from '../../data/source.js';
import {shownValue} from '../../data/value-text.js';
import {commas, html, setText} from '../../dom/elements.js';
import type {Selection} from '../../selection/selection.js';
import {same} from '../../types/same.js';
import {isNumeric, typeName} from '../../types/type.js';
import type {Panel, Workspace} from '../panel.js';

const ROW_PX = 24;
const ROWS = 8;
/** Browsers cap an element's height, so past this a pixel of scrolling stands for more than a pixel of rows. */
const MAX_SCROLL_PX = 4_000_000;
const KEY_ROWS: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: ROWS,
  PageUp: -ROWS,
  End: Infinity,
  Home: -Infinity
};

const alignment = (column?: Column): Record<string, string> =>
  column && isNumeric(column.type) ? {'data-number': ''} : {};

function cell(column: Column | undefined, row: number): HTMLElement {
  const text = column ? shownValue(column, row) : '…';
  return html('td', text === null ? 'note' : '', {title: text ?? '', ...alignment(column)}, text ?? 'NULL');
}

/** The matching rows. Only those in view are in the page. */
export class TablePanel implements Panel {
  readonly #table = html('table', '');
  readonly #shortfall = html('caption', 'note');
  readonly #spacer = html('div', '');
  readonly element = html(
    'div',
    'table',
    {tabindex: 0, role: 'group', 'aria-label': 'The matching rows'},
    this.#table,
    this.#spacer
  );
  /** The rank of the top row, which may be between rows. */
  #first = 0;
  #last = 0;
  #scrolledTo = 0;
  #shown: unknown[] = [];

  constructor(private readonly space: Workspace) {
    const {element} = this;
    element.addEventListener('scroll', () => {
      if (element.scrollTop === this.#scrolledTo) return;
      this.#scrolledTo = element.scrollTop;
      this.#first = Math.min(1, element.scrollTop / (this.#reach || 1)) * this.#last;
      this.show();
    });
    element.addEventListener(
      'keydown',
      event => Object.hasOwn(KEY_ROWS, event.key) && this.#step(KEY_ROWS[event.key], event)
    );
    element.addEventListener(
      'wheel',
      event => {
        const scaled = this.#last * ROW_PX > MAX_SCROLL_PX;
        if (scaled && !event.shiftKey && Math.abs(event.deltaY) > Math.abs(event.deltaX))
          this.#step(event.deltaY / ROW_PX, event);
      },
      {passive: false}
    );
  }

  get #reach(): number {
    return this.element.scrollHeight - this.element.clientHeight;
  }

  show(): void {
    const {shown, source} = this.space.live;
    if (shown?.source !== source || !shown.complete) return;
    const {kept} = shown;
    const {live} = this.space;
    setText(this.#shortfall, live.visit?.shortfall(live) ?? '');
    const names = readable(source.fields);
    const columns = this.space.shelf.columns(names);
    const last = Math.max(0, kept.count - ROWS);
    if (last !== this.#last) {
      this.#last = last;
      this.#spacer.style.height = `${Math.min(last * ROW_PX, MAX_SCROLL_PX)}px`;
      this.#first = this.#scrolledTo = this.element.scrollTop = 0;
    }
    const first = Math.round(this.#first);
    const keys = [kept, first, ...columns];
    if (same(keys, this.#shown)) return;
    this.#shown = keys;
    this.#fill(names, columns, kept, first);
  }

  #fill(names: string[], columns: Column[], kept: Selection, first: number): void {
    const heads = names.map((name, i) =>
      html('th', '', {scope: 'col', title: columns[i] ? typeName(columns[i].type) : '', ...alignment(columns[i])}, name)
    );
    const rows: HTMLElement[] = [];
    // An engine does not say where in its table a row was.
    const isRanked = this.space.live.source.part !== undefined;
    const wanted = Math.min(ROWS, kept.count - first);
    for (let row = kept.positionOf(first); rows.length < wanted; row++) {
      if (!kept.has(row)) continue;
      const cells = names.map((_, i) => cell(columns[i], row));
      rows.push(
        html(
          'tr',
          '',
          {'aria-rowindex': first + rows.length + 2},
          html('th', 'note', {scope: 'row'}, commas(isRanked ? first + rows.length + 1 : row)),
          ...cells
        )
      );
    }
    const head = html(
      'tr',
      '',
      {'aria-rowindex': 1},
      html('th', 'note', {scope: 'col'}, isRanked ? 'match' : 'row'),
      ...heads
    );
    this.#table.ariaRowCount = String(kept.count + 1);
    this.#table.replaceChildren(
      ...(isRanked ? [this.#shortfall] : []),
      html('thead', '', {}, head),
      html('tbody', '', {}, ...rows)
    );
  }

  #step(rows: number, event: Event): void {
    const first = Math.max(0, Math.min(this.#last, this.#first + rows));
    if (first === this.#first) return;
    event.preventDefault();
    this.#first = first;
    this.element.scrollTop = (first / this.#last) * this.#reach;
    this.#scrolledTo = this.element.scrollTop;
    this.show();
  }
}
