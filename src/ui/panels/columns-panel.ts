import type {Column} from '../../columns/column.js';
import {inSlices} from '../../cpu/work.js';
import {binsOf, canBin, countCodes} from '../../data/bins.js';
import type {Visit} from '../../data/provider.js';
import {html} from '../../dom/elements.js';
import {Selection} from '../../selection/selection.js';
import type {Settings} from '../../spec/options.js';
import {same} from '../../types/same.js';
import {type Field, typeName} from '../../types/type.js';
import type {Panel, Workspace} from '../panel.js';
import {type Chart, type Counts, chartOf, type Outline} from './charts.js';

interface Card {
  name: string;
  body: HTMLElement;
  inView: boolean;
  column?: Column;
  codes?: Uint8Array;
  chart?: Chart;
  outline?: Outline;
  /** What the chart's counts are of. */
  counted?: unknown;
  /** The settings with which the engine failed. */
  failed?: Settings;
  marked?: string;
}

/** A chart for each column. Only those in view are loaded and counted, one at a time, in short tasks. */
export class ColumnsPanel implements Panel {
  readonly element = html('div', 'columns', {tabindex: 0, role: 'group', 'aria-label': 'Charts of the columns'});
  readonly #cards = new Map<Element, Card>();
  readonly #sightings: IntersectionObserver;
  #data: unknown[] = [];
  #working = false;

  constructor(private readonly space: Workspace) {
    const seen = (entries: IntersectionObserverEntry[]): void => {
      for (const {target, isIntersecting} of entries)
        Object.assign(this.#cards.get(target) ?? {}, {inView: isIntersecting});
      this.show();
    };
    this.#sightings = new IntersectionObserver(seen, {root: this.element, rootMargin: '60px'});
  }

  show(): void {
    const {data: source} = this.space.live;
    if (!same([source], this.#data)) {
      this.#data = [source];
      this.dispose();
      this.element.replaceChildren(...source.fields.map(field => this.#card(field)));
    }
    for (const card of this.#cards.values()) this.#mark(card);
    if (!this.#working) this.#work().catch(reportError);
  }

  dispose(): void {
    this.#sightings.disconnect();
    this.#cards.clear();
  }

  #card(field: Field): HTMLElement {
    const {name, type} = field;
    const body = html('div', canBin(field) ? 'chart' : '');
    const heading = html(
      'div',
      'heading',
      {title: name},
      html('span', 'title', {}, name),
      html('span', 'note', {}, typeName(type))
    );
    const element = html('div', 'column', {role: 'group', 'aria-label': name}, heading, body);
    if (canBin(field)) {
      this.#cards.set(element, {name, body, inView: false});
      this.#sightings.observe(element);
    }
    return element;
  }

  #mark(card: Card): void {
    const {text} = this.space;
    if (!card.chart || !card.inView || card.marked === text) return;
    card.marked = text;
    card.chart.showClause();
  }

  /** What is next to do for a card, if anything can be done yet. */
  #jobFor(card: Card): (() => Promise<void>) | undefined {
    const {shown, source, data, visit, settings} = this.space.live;
    if (data.engine)
      return visit && card.inView && card.failed !== settings ? this.#jobInEngine(card, visit) : undefined;
    const column = card.inView ? this.space.shelf.column(card.name) : undefined;
    if (!column || shown?.source !== source || shown.rows !== column.length) return undefined;
    if (card.column?.length !== column.length) return () => this.#build(card, column, source.only);
    const {kept} = shown;
    if (card.counted === kept) return undefined;
    return async () => {
      card.counted = kept;
      card.chart?.showCounts(await inSlices(countCodes(card.codes as Uint8Array, kept)));
    };
  }

  async #build(card: Card, column: Column, only?: Selection): Promise<void> {
    const bins = await binsOf(column);
    const all = await inSlices(countCodes(bins.codes, only ?? Selection.all(column.length)));
    Object.assign(card, {column, codes: bins.codes});
    this.#draw(card, bins, all);
  }

  #draw(card: Card, outline: Outline, all: Counts): void {
    const chart = chartOf(this.space, card.name, outline, all);
    Object.assign(card, {chart, outline, counted: undefined, marked: undefined});
    card.body.replaceChildren(chart.element);
    this.#mark(card);
  }

  #jobInEngine(card: Card, visit: Visit): (() => Promise<void>) | undefined {
    const {name, outline} = card;
    const tally = outline && visit.tallyFor(name, outline, this.space);
    if (outline && (!tally || tally.key === card.counted)) return undefined;
    return async () => {
      try {
        if (!tally) return this.#draw(card, ...(await visit.outlineOf(name)));
        const counts = await tally.run();
        if (!counts) return;
        card.counted = tally.key;
        card.chart?.showCounts(counts);
      } catch (error) {
        Object.assign(card, {failed: this.space.live.settings, outline: undefined});
        card.body.replaceChildren(html('span', 'note', {}, (error as Error).message));
      }
    };
  }

  /** Goes round the cards, so that none starves during a drag. */
  async #work(): Promise<void> {
    this.#working = true;
    try {
      for (let idle = false; !idle; ) {
        idle = true;
        for (const card of this.#cards.values()) {
          const job = this.#jobFor(card);
          if (!job) continue;
          idle = false;
          this.element.ariaBusy = 'true';
          await job();
        }
      }
    } finally {
      this.#working = false;
      this.element.ariaBusy = 'false';
    }
  }
}
