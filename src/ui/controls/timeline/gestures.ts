/** What the mouse, fingers and the wheel do on a timeline. */
import type {Extent} from '../../../layers/fixed-point.js';
import {clamp, lengthOf, type TimeWindow} from './time-window.js';
import {indexAt, nearestIndex} from './units.js';

/** What was pressed, as its `data-part` has it. */
type Part = 'start' | 'end' | 'window' | 'axis' | 'bars';

/** A press that moves no further than this is a click. */
const CLICK_PX = 3;
/** The wheel halves or doubles the view over this many pixels. */
const WHEEL_PX = 200;
const LINE_PX = 16;

interface Press {
  part: Part;
  x: number;
  /** As they were when it began. */
  place: number;
  kept: Extent;
  view: Extent;
  hasMoved: boolean;
}

/** Where across the track a pointer is, from 0 to 1. */
function shareAt(track: HTMLElement, clientX: number): number {
  const {left, width} = track.getBoundingClientRect();
  return (clientX - left) / width;
}

export function placeAt(track: HTMLElement, window: TimeWindow, clientX: number): number {
  const view = window.view.value;
  return view[0] + shareAt(track, clientX) * lengthOf(view);
}

/** The window once a press has been dragged to `place`. */
function dragged(window: TimeWindow, {part, kept, view, place: from}: Press, place: number): Extent {
  const unit = window.unit.value;
  if (part === 'start' || part === 'end') {
    const side = Number(part === 'end');
    return window.resized(kept, side, nearestIndex(clamp(kept[side], ...view) + place - from, unit));
  }
  if (part === 'window') return window.moved(kept, Math.round((place - from) / unit.ms));
  const to = clamp(place, ...view);
  return window.between(indexAt(Math.min(from, to), unit), indexAt(Math.max(from, to), unit) + 1);
}

/** A click beside the window brings it there. If it keeps every row, the click picks one unit. */
function clicked(window: TimeWindow, {kept, place}: Press): Extent {
  const unit = window.unit.value;
  if (window.isWhole(kept)) return window.between(indexAt(place, unit), indexAt(place, unit) + 1);
  return window.moved(kept, Math.round((place - (kept[0] + kept[1]) / 2) / unit.ms));
}

/** `onPress` hears of a press that may move the window. */
export function addGestures(track: HTMLElement, window: TimeWindow, onPress: (part: Part) => void): void {
  /** Each pointer that is down: where it is, and the time that was under it when the last of them came down. */
  const pointers = new Map<number, {x: number; place: number}>();
  let press: Press | undefined;
  let ownsWheel = false;

  const abandon = (): void => {
    if (press?.hasMoved && press.part !== 'axis') window.keep(press.kept);
    press = undefined;
  };
  const pinch = (): void => {
    const [a, b] = pointers.values();
    const [left, right] = [a, b].map(({x}) => shareAt(track, x));
    const length = (b.place - a.place) / (right - left);
    if (length > 0) window.zoom(length, (a.place + b.place) / 2, (left + right) / 2);
  };

  track.addEventListener('pointerdown', ({button, pointerId, clientX: x, target}) => {
    if (button !== 0) return;
    ownsWheel = true;
    track.setPointerCapture(pointerId);
    pointers.set(pointerId, {x, place: 0});
    for (const pointer of pointers.values()) pointer.place = placeAt(track, window, pointer.x);
    if (pointers.size > 1) return abandon();
    const kept = window.kept.value;
    const pressed = ((target as Element).closest<HTMLElement>('[data-part]')?.dataset.part ?? 'bars') as Part;
    // A window that fills the view would leave nowhere to draw another.
    const view = window.view.value;
    const fills = window.isWhole(kept) || (kept[0] <= view[0] && kept[1] >= view[1]);
    const part = pressed === 'window' && fills ? 'bars' : pressed;
    press = {part, x, place: placeAt(track, window, x), kept, view, hasMoved: false};
    if (part !== 'axis') onPress(part);
  });
  track.addEventListener('pointermove', ({pointerId, clientX: x}) => {
    const pointer = pointers.get(pointerId);
    if (!pointer) return;
    pointer.x = x;
    if (pointers.size > 1) return pinch();
    if (!press || (!press.hasMoved && Math.abs(x - press.x) <= CLICK_PX)) return;
    press.hasMoved = true;
    if (press.part === 'axis') window.zoom(lengthOf(press.view), press.place, shareAt(track, x));
    else window.keep(dragged(window, press, placeAt(track, window, x)));
  });
  track.addEventListener('pointerup', ({pointerId}) => {
    pointers.delete(pointerId);
    if (press?.part === 'bars' && !press.hasMoved) window.keep(clicked(window, press));
    press = undefined;
  });
  // The browser has taken the finger for scrolling.
  track.addEventListener('pointercancel', ({pointerId}) => {
    pointers.delete(pointerId);
    abandon();
  });
  // The press has put the focus on a slider, and must not take it away again.
  track.addEventListener('mousedown', event => event.preventDefault());

  // As on the picture, the wheel scrolls the page until a click, or unless Ctrl is held.
  track.addEventListener('pointerleave', () => {
    ownsWheel = false;
  });
  const onWheel = (event: WheelEvent): void => {
    if (!ownsWheel && !event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const [across, down] = [event.deltaX, event.deltaY].map(delta => delta * (event.deltaMode ? LINE_PX : 1));
    const length = lengthOf(window.view.value) * 2 ** (down / WHEEL_PX);
    window.zoom(length, placeAt(track, window, event.clientX + across), shareAt(track, event.clientX));
  };
  track.addEventListener('wheel', onWheel, {passive: false});
}
