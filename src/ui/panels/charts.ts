/** One column's matching rows over all its rows. */

import {type Histogram, MISSING, OTHER, type TopCategories} from '../../data/bins.js';
import {commas, html, setText, svg} from '../../dom/elements.js';
import {col} from '../../predicate/expr.js';
import {labelOf} from '../../scales/continuous.js';
import {type Entry, isPicked, pickedOf, type Range, rangeOf, toggleEntry, withRange} from '../../store/conditions.js';
import type {Workspace} from '../panel.js';

/** By the code of each bin. */
export type Counts = Uint32Array | Float64Array;
export type Outline = Omit<Histogram, 'codes'> | Omit<TopCategories, 'codes'>;

export interface Chart {
  element: HTMLElement;
  showCounts(matching: Counts): void;
  /** Marks what the clause picks of this column. */
  showClause(): void;
}

const HEIGHT = 100;

function histogramChart(space: Workspace, name: string, {edges, spread}: Omit<Histogram, 'codes'>, all: Counts): Chart {
  const {type, extent} = spread;
  const bins = edges.length + 1;
  const tallest = Math.max(1, ...all.subarray(0, bins));
  // A bin with any rows stays visible.
  const bar = (count: number, bin: number): string =>
    count ? `M${bin + 0.06} ${HEIGHT}v${-Math.max(3, (count / tallest) * HEIGHT)}h.88V${HEIGHT}z` : '';
  const bars = (counts: Counts): string => Array.from(counts.subarray(0, bins), bar).join('');
  const brush = svg('rect', {class: 'wheredeck-brush', height: HEIGHT});
  const matches = svg('path', {class: 'wheredeck-matching'});
  const chart = svg(
    'svg',
    {viewBox: `0 0 ${bins} ${HEIGHT}`, preserveAspectRatio: 'none'},
    brush,
    svg('path', {class: 'wheredeck-all', d: bars(all)}),
    matches
  );
  const label = (value: number, span = extent[1] - extent[0]): string => labelOf(value, type, span);
  const note = html('span', 'note');
  const plot = html(
    'div',
    'histogram',
    {
      tabindex: 0,
      role: 'slider',
      'aria-label': `Histogram of ${name}. Arrows pick a bin, Shift and arrows several, and Escape none.`,
      'aria-valuemin': 0,
      'aria-valuemax': bins - 1,
      'aria-valuenow': 0
    },
    chart
  );
  const ends = html(
    'div',
    'ends',
    {},
    html('span', '', {}, label(extent[0])),
    note,
    html('span', '', {}, label(extent[1]))
  );

  let matching = all;
  let [anchor, head] = [-1, -1];
  let dragged = false;
  const rangeAt = (first: number, last: number): Range => [edges[first - 1] ?? -Infinity, edges[last] ?? Infinity];
  const pick = (range?: Range): unknown => space.rewrite(text => withRange(text, col(name), type, range));
  const pickBins = (): unknown => pick(rangeAt(Math.min(anchor, head), Math.max(anchor, head)));
  const clamped = (bin: number): number => Math.max(0, Math.min(bins - 1, bin));
  const binAt = ({clientX}: PointerEvent): number => {
    const {left, width} = plot.getBoundingClientRect();
    return clamped(Math.floor(((clientX - left) / width) * bins));
  };
  const describe = (bin: number): string => {
    const [from, to] = rangeAt(bin, bin);
    const [low, high] = [Math.max(from, extent[0]), Math.min(to, extent[1])];
    const span = `${label(low, high - low)} to ${label(high, high - low)}`;
    return `${span}: ${commas(matching[bin])} of ${commas(all[bin])} rows`;
  };

  plot.addEventListener('pointerdown', event => {
    plot.setPointerCapture(event.pointerId);
    anchor = head = binAt(event);
    dragged = false;
  });
  plot.addEventListener('pointermove', event => {
    const bin = binAt(event);
    plot.title = describe(bin);
    if (!plot.hasPointerCapture(event.pointerId) || bin === head) return;
    head = bin;
    dragged = true;
    pickBins();
  });
  plot.addEventListener('click', () => {
    if (!dragged) rangeOf(space.text, col(name), type) ? pick() : pickBins();
  });
  plot.addEventListener('keydown', event => {
    const step = {ArrowLeft: -1, ArrowRight: 1}[event.key];
    if (event.key === 'Escape') pick();
    if (!step) return;
    event.preventDefault();
    head = clamped(head + step);
    if (!event.shiftKey || anchor < 0) anchor = head;
    plot.setAttribute('aria-valuenow', String(head));
    plot.setAttribute('aria-valuetext', describe(head));
    pickBins();
  });

  /** In bins, from the left. */
  const placeOf = (value: number): number => {
    const bin = edges.findLastIndex(edge => edge <= value) + 1;
    const [from, to] = [edges[bin - 1] ?? extent[0], edges[bin] ?? extent[1]];
    return bin + (Math.max(0, Math.min(1, (value - from) / (to - from))) || 0);
  };
  return {
    element: html('div', '', {}, plot, ends),
    showCounts(counts) {
      matching = counts;
      matches.setAttribute('d', bars(counts));
      setText(note, all[MISSING] ? `${commas(counts[MISSING])} missing` : '');
    },
    showClause() {
      const [from, to] = rangeOf(space.text, col(name), type)?.map(placeOf) ?? [0, 0];
      brush.setAttribute('x', String(from));
      brush.setAttribute('width', String(Math.max(0, to - from)));
    }
  };
}

function categoryChart(space: Workspace, name: string, {values}: Omit<TopCategories, 'codes'>, all: Counts): Chart {
  const entries: [code: number, label: string, entry: Entry][] = [
    ...values.map((value, code): [number, string, Entry] => [code, String(value) || '(empty)', value]),
    [OTHER, 'other', {except: values}],
    [MISSING, 'missing', null]
  ];
  const tallest = Math.max(1, ...all.subarray(0, values.length));
  const share = (count: number, code: number): string => `${(count / Math.max(tallest, all[code])) * 100}%`;
  const rows = entries
    .filter(([code]) => all[code] > 0)
    .map(([code, label, entry]) => {
      const count = html('span', 'count');
      const button = html(
        'button',
        'category',
        {type: 'button'},
        html(code < OTHER ? 'span' : 'i', '', {}, label),
        count
      );
      button.style.setProperty('--all', share(all[code], code));
      button.addEventListener('click', () => space.rewrite(text => toggleEntry(text, col(name), entry)));
      return {code, label, entry, button, count};
    });
  return {
    element: html('div', '', {}, ...rows.map(({button}) => button)),
    showCounts(counts) {
      for (const {code, label, button, count} of rows) {
        button.style.setProperty('--matching', share(counts[code], code));
        button.title = `${label}: ${commas(counts[code])} of ${commas(all[code])} rows`;
        setText(count, commas(counts[code]));
      }
    },
    showClause() {
      const picked = pickedOf(space.text, col(name));
      for (const {entry, button} of rows) button.ariaPressed = String(isPicked(picked, entry));
    }
  };
}

export const chartOf = (space: Workspace, name: string, outline: Outline, all: Counts): Chart =>
  'edges' in outline ? histogramChart(space, name, outline, all) : categoryChart(space, name, outline, all);
