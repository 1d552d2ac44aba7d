/** The window and its two ends. Each holds an unseen slider, which is what keys and screen readers move. */
import {html} from '../../../dom/elements.js';
import {watch} from '../../../signals/waiting.js';
import {percentAt} from './bars.js';
import {clamp, type TimeWindow} from './time-window.js';
import {indexAt, indexFrom, nearestIndex} from './units.js';

export interface Handles {
  parts: HTMLElement[];
  sliders: Record<'start' | 'window' | 'end', HTMLInputElement>;
}

export function handlesOf(names: readonly string[], window: TimeWindow, lifetime: AbortSignal): Handles {
  const slider = (label: string): HTMLInputElement => html('input', '', {type: 'range', 'aria-label': label});
  const ends = names.map(name => slider(`$${name} slider`));
  const middle = slider(`Window from $${names[0]} to $${names[1]}`);
  middle.setAttribute('aria-description', 'Space plays. Plus and minus zoom, and 0 shows everything.');
  const grips = ['start', 'end'].map((part, side) => html('div', 'grip', {'data-part': part}, ends[side]));
  const frame = html('div', 'window', {'data-part': 'window'}, grips[0], middle, grips[1]);
  const shade = html('div', 'shade');

  /** A slider counts units from the first. One for the last day that is kept counts the unit that ends there. */
  const zeroOf = (side: number): number => window.stops[0] + (side === 1 && window.shifts[1] ? 1 : 0);

  watch(lifetime, () => {
    const [kept, unit] = [window.kept.value, window.unit.value];
    const places = kept.map(end => percentAt(window, clamp(end, ...window.whole.value)));
    const [from, to] = places.map(place => clamp(place, 0, 100));
    for (const {style} of [shade, frame]) {
      style.left = `${(from + Math.max(from, to)) / 2}%`;
      style.width = `${Math.max(0, to - from)}%`;
    }
    for (const [side, input] of ends.entries()) {
      grips[side].toggleAttribute('data-away', places[side] !== [from, to][side]);
      input.min = String(window.stops[0] + side - zeroOf(side));
      input.max = String(window.stops[1] + side - 1 - zeroOf(side));
      input.valueAsNumber = nearestIndex(kept[side], unit) - zeroOf(side);
    }
    const [back, forward] = window.room(kept);
    middle.max = String(forward - back || 1);
    middle.valueAsNumber = -back;
  });

  for (const [side, input] of ends.entries()) {
    input.addEventListener('input', () => {
      const [kept, unit] = [window.kept.value, window.unit.value];
      const [asked, shown] = [input.valueAsNumber + zeroOf(side), nearestIndex(kept[side], unit)];
      // One step from between two units stops at the nearest start on that side.
      const next = asked > shown ? indexAt(kept[side], unit) + 1 : indexFrom(kept[side], unit) - 1;
      window.keepInView(window.resized(kept, side, Math.abs(asked - shown) === 1 ? next : asked), side);
    });
  }
  middle.addEventListener('input', () => window.step(middle.valueAsNumber + window.room(window.kept.value)[0]));
  return {parts: [shade, frame], sliders: {start: ends[0], window: middle, end: ends[1]}};
}
