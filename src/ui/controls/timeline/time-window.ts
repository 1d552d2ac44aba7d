import {computed, signal} from '@preact/signals-core';
import {range} from 'd3-array';
import type {Ranges} from '../../../data/aggregate.js';
import type {Extent} from '../../../layers/fixed-point.js';
import type {Params, ParamValue, Scalar} from '../../../predicate/expr.js';
import {instant, wallClock} from '../../../scales/clock.js';
import {placeOf, scalarAt} from '../../../scales/literals.js';
import {CALENDAR, type Spread} from '../../../scales/stops.js';
import type {ControlSpec} from '../../../spec/controls.js';
import {shiftOf} from '../../../store/ranges.js';
import {DAY_MS, indexAt, indexFrom, later, startOf, UNITS, type Unit} from './units.js';

/** An engine counts at most 250 bins, and a few more than this may be partly in view. */
const MAX_BINS = 240;
const BIN_PIXELS = 3;
/** The closest zoom shows this many of the shortest unit. */
const FEWEST_BINS = 7;
/** Of more units than `offered` lists, it has the block of this many that an end is in, and those on either side. */
const BLOCK_UNITS = 90;

export const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));
export const lengthOf = ([from, to]: Extent): number => to - from;

/**
 * The stretch of time that two parameters keep, and the stretch that a timeline shows. Places are by the clock of the
 * column's zone. A window of dates ends where its last day does. It has no DOM.
 */
export class TimeWindow {
  /** The shortest window that keeps every row. */
  readonly reach: Extent;
  readonly units: readonly Unit[];
  readonly kept = signal<Extent>([0, 0]);
  readonly pixels = signal(MAX_BINS * BIN_PIXELS);
  readonly chosenUnit = signal<Unit | undefined>(undefined);
  readonly zoomed = signal<Extent | undefined>(undefined);

  readonly whole = computed(() => this.#rounded(this.reach, this.#unitFor(this.reach)));
  readonly view = computed(() => this.zoomed.value ?? this.whole.value);
  /** That of the histogram's bars. */
  readonly binUnit = computed(() => this.#unitFor(this.zoomed.value ?? this.reach));
  /** That by which the window is dragged, stepped and played. */
  readonly unit = computed(() => this.chosenUnit.value ?? this.binUnit.value);

  /** From each parameter's value to its end of the window. */
  readonly shifts: number[];

  constructor(
    private readonly spec: ControlSpec,
    readonly spread: Spread,
    private readonly setParams: (params: Params) => Promise<void>
  ) {
    const {type, extent} = spread;
    const strict = spec.strict ?? [false, false];
    const isDate = type.kind === 'date';
    const [before, after] = isDate ? [0, DAY_MS] : strict.map(Number);
    const [least, greatest] = extent.map(end => clamp(end, ...CALENDAR));
    this.reach = [Math.floor(least) - before, Math.ceil(greatest) + after];
    this.shifts = strict.map((isStrict, side) => shiftOf({side, isStrict}, type));
    this.units = UNITS.filter(({ms}) => !isDate || ms >= DAY_MS);
  }

  /** Takes the parameters' values. An end that is NULL, or past the calendar, is drawn where the rows end. */
  follow(values: readonly ParamValue[]): void {
    const [from, to] = values.map((value, side) => {
      const place = placeOf(value as Scalar, this.spread.type);
      return place >= CALENDAR[0] && place <= CALENDAR[1] ? place + this.shifts[side] : this.reach[side];
    });
    this.kept.value = [from, to];
  }

  /** Sets the parameters of the ends that differ. Resolves when the rows are drawn. */
  async keep(window: Extent): Promise<void> {
    const changes = this.spec.names.flatMap((name, side) =>
      window[side] === this.kept.peek()[side] ? [] : [[name, this.#valueAt(window[side], side)]]
    );
    if (changes.length > 0) await this.setParams(Object.fromEntries(changes));
  }

  /** The values that the parameters can be given by dragging an end, or by moving the window as it is. */
  offered(): Scalar[] {
    // A window that starts within a unit can move one step past the stops.
    const [unit, least, most] = [this.unit.value, this.stops[0] - 1, this.stops[1] + 1];
    return this.kept.value.flatMap((end, side) => {
      const own = indexAt(end, unit);
      const block = Math.floor(clamp(own, least, most) / BLOCK_UNITS);
      const [first, last] = [block - 1, block + 2].map(each => clamp(each * BLOCK_UNITS, least, most));
      const indexes = most - least <= 3 * BLOCK_UNITS ? range(least, most + 1) : range(first, last + 1);
      const places = new Set(indexes.flatMap(index => [startOf(index, unit), later(end, index - own, unit)]));
      return [...places].map(place => this.#valueAt(place, side));
    });
  }

  /** The numbers of the units at whose starts a window's ends may be put: the first, and the last. */
  get stops(): Extent {
    return [indexAt(this.reach[0], this.unit.value), indexFrom(this.reach[1], this.unit.value)];
  }

  /** The window from the start of one unit to the start of another. It is at least one unit long. */
  between(first: number, last: number): Extent {
    const [least, most] = this.stops;
    const from = clamp(first, least, most - 1);
    return [startOf(from, this.unit.value), startOf(clamp(last, from + 1, most), this.unit.value)];
  }

  /** With one end at the start of a unit. It pushes the other end along, so that the window is never empty. */
  resized(window: Extent, side: number, index: number): Extent {
    const pushed = side === 0 ? this.between(index, index + 1) : this.between(index - 1, index);
    const other = window[1 - side];
    if (side === 0) return [pushed[0], other > pushed[0] ? other : pushed[1]];
    return [other < pushed[1] ? other : pushed[0], pushed[1]];
  }

  /** How many units a window can move back, as a negative number, and forward, before it is past the rows. */
  room([from, to]: Extent): Extent {
    const [unit, [first, last]] = [this.unit.value, this.reach];
    const [back, forward] = [indexAt(first, unit) - indexAt(from, unit), indexAt(last, unit) - indexAt(to, unit)];
    return [
      Math.min(0, later(from, back, unit) > first ? back - 1 : back),
      Math.max(0, later(to, forward, unit) < last ? forward + 1 : forward)
    ];
  }

  isWhole(window: Extent): boolean {
    return lengthOf(this.room(window)) === 0;
  }

  moved(window: Extent, count: number): Extent {
    const steps = clamp(count, ...this.room(window));
    return [later(window[0], steps, this.unit.value), later(window[1], steps, this.unit.value)];
  }

  /** What takes the place of a window that keeps every row, and so cannot move: the chosen unit, or a tenth of the view. */
  opening(): Extent {
    const [unit, view] = [this.unit.value, this.view.value];
    const first = Math.max(this.stops[0], indexAt(view[0], unit));
    return this.between(first, first + (this.chosenUnit.value ? 1 : Math.round(lengthOf(view) / unit.ms / 10)));
  }

  step(count: number): Promise<void> {
    const window = this.kept.value;
    return this.keepInView(this.isWhole(window) ? this.opening() : this.moved(window, count));
  }

  /** As `keep`, and pans to the window if it has left the view. `side` is the end that matters. */
  keepInView(window: Extent, side = Number(window[1] > this.kept.peek()[1])): Promise<void> {
    const view = this.view.value;
    const [length, end] = [lengthOf(view), window[side]];
    if (end < view[0] || end > view[1]) {
      // Most of the way across, so that a window that plays does not have the bars counted again at each step.
      const behind = Math.min(0.9 * length, Math.max(0, lengthOf(window)) + 0.1 * length);
      this.show(end > view[1] ? end - behind : end + behind - length, length);
    }
    return this.keep(window);
  }

  /** Zooms and pans, as far as the rows go. */
  show(from: number, length: number): void {
    const whole = this.whole.value;
    const shown = this.#allowed(length);
    const start = clamp(from, whole[0], whole[1] - shown);
    this.zoomed.value = shown < lengthOf(whole) ? [start, start + shown] : undefined;
  }

  /** Shows a stretch of this length, with `place` at this share of the way across. */
  zoom(length: number, place: number, share: number): void {
    this.show(place - share * this.#allowed(length), length);
  }

  /** About the middle of as much of the window as is in view. */
  zoomBy(factor: number): void {
    const view = this.view.value;
    const [from, to] = this.kept.value.map(end => clamp(end, ...view));
    this.zoom(lengthOf(view) / factor, from < to ? (from + to) / 2 : (view[0] + view[1]) / 2, 0.5);
  }

  /** The histogram's keys. Bin `i` ends at edge `i`, so the first and the last are out of view. */
  bins(column: string): Ranges {
    const [unit, [from, to], {spread}] = [this.binUnit.value, this.view.value, this];
    const first = indexAt(from, unit);
    const starts = Array.from({length: indexFrom(to, unit) - first + 1}, (_, i) => startOf(first + i, unit));
    // A time that the clocks skip stands for a later one.
    const edges = [...new Set(starts.map(start => wallClock(instant(start, spread.type), spread.type)))];
    return {kind: 'ranges', column, spread, edges: edges.sort((a, b) => a - b)};
  }

  #valueAt(end: number, side: number): Scalar {
    return scalarAt(clamp(end - this.shifts[side], ...CALENDAR), this.spread.type);
  }

  #allowed(length: number): number {
    return Math.min(lengthOf(this.whole.value), Math.max(length, FEWEST_BINS * this.units[0].ms));
  }

  #unitFor(stretch: Extent): Unit {
    const most = clamp(this.pixels.value / BIN_PIXELS, 30, MAX_BINS);
    return this.units.find(({ms}) => lengthOf(stretch) / ms <= most) as Unit;
  }

  /** The greatest value must lie in a bar, even where it is the start of one. */
  #rounded([from, to]: Extent, unit: Unit): Extent {
    const last = Math.max(indexFrom(to, unit), indexAt(Math.min(to, this.spread.extent[1]), unit) + 1);
    return [startOf(indexAt(from, unit), unit), startOf(last, unit)];
  }
}
