/** A timeline's histogram, of the matching rows over all the rows, and its axis. */
import {computed} from '@preact/signals-core';
import type {Counts, Ranges} from '../../../data/aggregate.js';
import {commas} from '../../../data/status-text.js';
import {html, svg} from '../../../dom/elements.js';
import {labelOf, ticksOf} from '../../../scales/labels.js';
import {watch} from '../../../signals/waiting.js';
import {ColumnChart} from '../../../store/column-chart.js';
import type {LayerStore} from '../../../store/layer-store.js';
import type {Type} from '../../../types/type.js';
import {matchingScale} from '../../bar-scale.js';
import {lengthOf, type TimeWindow} from './time-window.js';

const HEIGHT = 100;
const [TICK_PIXELS, CHARACTER_PIXELS] = [90, 7.5];
/** A gap between bars, as a share of one. */
const GAP = 0.12;

/** Where a place is across the view, as a percentage. */
export function percentAt(window: TimeWindow, place: number): number {
  const view = window.view.value;
  return ((place - view[0]) / lengthOf(view)) * 100;
}

export interface Bars {
  element: SVGElement;
  /** The counts of the bar at a place. */
  describe(place: number): string;
}

export function barsOf(store: LayerStore, column: string, window: TimeWindow, lifetime: AbortSignal): Bars {
  const bins = computed(() => window.bins(column));
  const chart = new ColumnChart(store, column, lifetime, bins);
  chart.isInView.value = true;
  const [all, matching] = ['all', 'matching'].map(part => svg('path', {class: `wheredeck-${part}`}));
  const element = svg(
    'svg',
    {viewBox: `0 0 100 ${HEIGHT}`, preserveAspectRatio: 'none', 'aria-hidden': 'true'},
    all,
    matching
  );
  const edges = computed(() => (chart.all.value?.keys as Ranges | undefined)?.edges ?? []);
  const inView = (counts?: Counts): Counts | undefined => counts?.subarray(1, edges.value.length);
  const tallest = computed(() => Math.max(1, ...(inView(chart.all.value?.counts) ?? [])));
  const scale = computed(() => matchingScale(inView(chart.matching.value), edges.value.length, tallest.value));

  /** Until new bins have been counted, the old ones follow the zoom. A bin with any rows stays visible. */
  function draw(path: SVGElement, counts: Counts | undefined, full: number): void {
    const bars = Array.from(inView(counts) ?? [], (count, i) => {
      const [from, to] = [i, i + 1].map(edge => percentAt(window, edges.value[edge]));
      const [left, right] = [from + ((to - from) * GAP) / 2, to - ((to - from) * GAP) / 2];
      return count ? `M${left} ${HEIGHT}v${-Math.max(3, (count / full) * HEIGHT)}H${right}V${HEIGHT}z` : '';
    });
    path.setAttribute('d', bars.join(''));
  }
  watch(lifetime, () => draw(all, chart.all.value?.counts, tallest.value));
  watch(lifetime, () => draw(matching, chart.matching.value, scale.value));
  watch(lifetime, () => element.setAttribute('aria-busy', String(chart.isBusy.value)));

  function describe(place: number): string {
    if (chart.failure.value) return chart.failure.value.message;
    const bin = edges.value.findIndex(edge => edge > place);
    const [counts, kept] = [chart.all.value?.counts, chart.matching.value];
    if (bin < 1 || !counts) return '';
    const {name, ms} = window.binUnit.value;
    const start = labelOf(edges.value[bin - 1], window.spread.type, ms * 4);
    const note = kept && scale.value < tallest.value ? '. Matching bars are on their own scale.' : '';
    return `${start}, ${name}: ${kept ? `${commas(kept[bin])} of ` : ''}${commas(counts[bin])} rows${note}`;
  }
  return {element, describe};
}

export function axisOf(window: TimeWindow, lifetime: AbortSignal): HTMLElement {
  const element = html('div', 'time-axis', {'data-part': 'axis', 'aria-hidden': 'true'});
  // The places are already by the zone's clock.
  const type = {...window.spread.type, zone: undefined} as Type;
  watch(lifetime, () => {
    const view = window.view.value;
    const count = Math.min(window.pixels.value / TICK_PIXELS, lengthOf(view) / window.units[0].ms);
    /** Where the last label ends. One that would not fit after it is left out. */
    let taken = 0;
    const ticks = ticksOf(view, type, Math.max(2, Math.floor(count))).map(({value, label}) => {
      const left = percentAt(window, value);
      const right = left + ((label.length * CHARACTER_PIXELS) / window.pixels.value) * 100;
      const fits = left >= taken && right <= 100;
      if (fits) taken = right;
      const tick = html('span', '', {}, fits ? label : '');
      tick.style.left = `${left}%`;
      return tick;
    });
    element.replaceChildren(...ticks);
  });
  return element;
}
