/** One column's matching rows over all its rows. */
import {useSignal} from '@preact/signals';
import type {RefObject, VNode} from 'preact';
import {useEffect, useRef} from 'preact/hooks';
import type {ColumnKeys, Counts, Ranges, Values} from '../../data/aggregate.js';
import {commas} from '../../data/status-text.js';
import {col} from '../../predicate/expr.js';
import {MISSING, OTHER} from '../../scales/codes.js';
import {labelOf} from '../../scales/labels.js';
import type {Entry, Range} from '../../scales/legend.js';
import {reachFor} from '../../store/column-chart.js';
import {pickedEntries, toggleEntry} from '../../store/conditions.js';
import type {LayerEditor} from '../../store/layer-editor.js';
import {isRangePicked, pickRange, rangeOf} from '../../store/ranges.js';
import {matchingScale} from '../bar-scale.js';
import {watchReach} from '../reach.js';

interface ChartProps<Keys> {
  editor: LayerEditor;
  keys: Keys;
  all: Counts;
  /** Undefined until they have been counted. */
  matching: Counts | undefined;
  clause: string;
}

const HEIGHT = 100;
const ENLARGED = 'Matching bars are on their own scale.';

/** For the element of a chart, so that an engine gets ready when the user reaches for it. */
function useReach({store}: LayerEditor, keys: ColumnKeys): RefObject<HTMLDivElement | null> {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const onReach = (): void => store.provider.prepare?.(reachFor(keys, store.provider.source.fields));
    return watchReach(element.current as HTMLElement, onReach);
  }, [store, keys]);
  return element;
}

/** A bin with any rows stays visible. */
function barsPath(counts: Counts, bins: number, tallest: number): string {
  const bar = (count: number, bin: number): string =>
    count ? `M${bin + 0.06} ${HEIGHT}v${-Math.max(3, (count / tallest) * HEIGHT)}h.88V${HEIGHT}z` : '';
  return Array.from(counts.subarray(0, bins), bar).join('');
}

/** Where a value is on the chart, in bins from the left. */
function binPlace({edges, spread: {extent}}: Ranges, value: number): number {
  const bin = edges.findLastIndex(edge => edge <= value) + 1;
  const [from, to] = [edges[bin - 1] ?? extent[0], edges[bin] ?? extent[1]];
  return bin + (Math.max(0, Math.min(1, (value - from) / (to - from))) || 0);
}

export function Histogram({editor, keys, all, matching, clause}: ChartProps<Ranges>): VNode {
  const {column, edges, spread} = keys;
  const {type, extent} = spread;
  const bins = edges.length + 1;
  const tallest = Math.max(1, ...all.subarray(0, bins));
  const scale = matchingScale(matching, bins, tallest);
  const element = useReach(editor, keys);
  const brush = useRef({anchor: -1, head: -1, hasMoved: false}).current;
  /** The bin that the pointer or the keys are on. */
  const current = useSignal<number | undefined>(undefined);

  const label = (value: number, span = extent[1] - extent[0]): string => labelOf(value, type, span);
  const rangeAt = (first: number, last: number): Range => [edges[first - 1] ?? -Infinity, edges[last] ?? Infinity];
  const pick = (range?: Range): void => editor.pick(filter => pickRange(filter, col(column), spread, range));
  const pickBins = (): void => pick(rangeAt(Math.min(brush.anchor, brush.head), Math.max(brush.anchor, brush.head)));
  const clamped = (bin: number): number => Math.max(0, Math.min(bins - 1, bin));
  const binAt = ({clientX, currentTarget}: PointerEvent): number => {
    const {left, width} = (currentTarget as HTMLElement).getBoundingClientRect();
    return clamped(Math.floor(((clientX - left) / width) * bins));
  };
  const describe = (bin: number): string => {
    const [from, to] = rangeAt(bin, bin);
    const [low, high] = [Math.max(from, extent[0]), Math.min(to, extent[1])];
    const span = `${label(low, high - low)} to ${label(high, high - low)}`;
    return `${span}: ${commas((matching ?? all)[bin])} of ${commas(all[bin])} rows`;
  };

  const events = {
    onPointerDown(event: PointerEvent): void {
      (event.currentTarget as HTMLElement).setPointerCapture(event.pointerId);
      Object.assign(brush, {anchor: binAt(event), head: binAt(event), hasMoved: false});
    },
    onPointerMove(event: PointerEvent): void {
      const bin = binAt(event);
      current.value = bin;
      if (!(event.currentTarget as HTMLElement).hasPointerCapture(event.pointerId) || bin === brush.head) return;
      Object.assign(brush, {head: bin, hasMoved: true});
      pickBins();
    },
    onClick(): void {
      if (brush.hasMoved) return;
      if (isRangePicked(editor.filter.peek(), col(column), type, rangeAt(brush.head, brush.head))) pick();
      else pickBins();
    },
    onKeyDown(event: KeyboardEvent): void {
      const step = {ArrowLeft: -1, ArrowRight: 1}[event.key];
      if (event.key === 'Escape') pick();
      if (!step) return;
      event.preventDefault();
      brush.head = current.value = clamped(brush.head + step);
      if (!event.shiftKey || brush.anchor < 0) brush.anchor = brush.head;
      pickBins();
    }
  };

  const filter = {...editor.filter.value, clause};
  const [from, to] = rangeOf(filter, col(column), type)?.map(value => binPlace(keys, value)) ?? [0, 0];
  const description = current.value === undefined || current.value >= bins ? undefined : describe(current.value);
  return (
    <div>
      <div
        ref={element}
        class="wheredeck-histogram"
        tabIndex={0}
        role="slider"
        aria-label={`Histogram of ${column}. Arrows pick a bin, Shift and arrows several, and Escape none.`}
        aria-valuemin={0}
        aria-valuemax={bins - 1}
        aria-valuenow={current.value ?? 0}
        aria-valuetext={description}
        title={description}
        {...events}
      >
        <svg viewBox={`0 0 ${bins} ${HEIGHT}`} preserveAspectRatio="none" aria-hidden="true">
          <rect class="wheredeck-brush" height={HEIGHT} x={from} width={Math.max(0, to - from)} />
          <path class="wheredeck-all" d={barsPath(all, bins, tallest)} />
          <path class="wheredeck-matching" d={matching && barsPath(matching, bins, scale)} />
        </svg>
      </div>
      <div class="wheredeck-ends">
        <span>{label(extent[0])}</span>
        <span class="wheredeck-note" title={ENLARGED}>
          {matching && scale < tallest && 'bars enlarged'}
        </span>
        <span>{label(extent[1])}</span>
      </div>
    </div>
  );
}

export function TopValues({editor, keys, all, matching, clause}: ChartProps<Values>): VNode {
  const {column, values} = keys;
  const element = useReach(editor, keys);
  const entries: [code: number, label: string, entry: Entry][] = [
    ...values.map((value, code): [number, string, Entry] => [code, String(value) || '(empty)', value]),
    [OTHER, 'other', {except: values}],
    [MISSING, 'missing', null]
  ];
  const tallest = Math.max(1, ...all.subarray(0, values.length));
  const scale = matchingScale(matching, values.length, tallest);
  const share = (counts: Counts | undefined, code: number, full: number): string =>
    `${((counts?.[code] ?? 0) / Math.max(full, full < tallest ? (counts?.[code] ?? 0) : all[code])) * 100}%`;
  const isPicked = pickedEntries({...editor.filter.value, clause}, col(column));
  const buttons = entries
    .filter(([code]) => all[code] > 0)
    .map(([code, label, entry]) => (
      <button
        key={code}
        type="button"
        class="wheredeck-category"
        style={{'--all': share(all, code, tallest), '--matching': share(matching, code, scale)}}
        title={matching && `${label}: ${commas(matching[code])} of ${commas(all[code])} rows`}
        aria-pressed={isPicked(entry)}
        onClick={() => editor.pick(filter => toggleEntry(filter, col(column), entry))}
      >
        {code < OTHER ? <span>{label}</span> : <i>{label}</i>}
        <span class="wheredeck-count">{matching && commas(matching[code])}</span>
      </button>
    ));
  return (
    <div ref={element}>
      {buttons}
      {matching && scale < tallest && (
        <div class="wheredeck-ends" title={ENLARGED}>
          bars enlarged
        </div>
      )}
    </div>
  );
}
