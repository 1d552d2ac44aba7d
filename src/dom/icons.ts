import {html, svg} from './elements.js';

/** Strokes on a grid of 16. */
export const ICONS = {
  play: 'M5 3.5v9l7.5-4.5z',
  pause: 'M5.5 3.5v9M10.5 3.5v9',
  previous: 'M10 3.5L5.5 8l4.5 4.5',
  next: 'M6 3.5L10.5 8 6 12.5',
  close: 'M4.5 4.5l7 7M11.5 4.5l-7 7',
  plus: 'M8 3.5v9M3.5 8h9',
  minus: 'M3.5 8h9',
  home: 'M2.5 8L8 3l5.5 5M4.5 7v6h7V7',
  target: 'M8 4a4 4 0 100 8 4 4 0 000-8M8 1.5V5M8 11v3.5M1.5 8H5M11 8h3.5',
  expand: 'M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10',
  map: 'M2 4l4-1.5L10 4l4-1.5V12l-4 1.5L6 12l-4 1.5zM6 2.5V12M10 4v9.5',
  box: 'M2.5 5V3.5H5M7 3.5h2M11 3.5h2.5V5M13.5 7v2M13.5 11v1.5H11M9 12.5H7M5 12.5H2.5V11M2.5 9V7',
  circle: 'M8 2.5a5.5 5.5 0 100 11 5.5 5.5 0 000-11M8 8h5.5M8 7.6v.8',
  lasso: 'M5 10C1 8.5 1.5 3 8 3s7.5 6.5.5 7.5M5 10c0-2 3.5-1.5 3.5.5S6 12 5 10M6 11.7c.5 1.3 0 2-1.5 2.5'
};

export type Icon = keyof typeof ICONS;

export function setIcon(button: HTMLElement, icon: Icon, label: string): void {
  button.title = button.ariaLabel = label;
  button.replaceChildren(svg('svg', {viewBox: '0 0 16 16', 'aria-hidden': 'true'}, svg('path', {d: ICONS[icon]})));
}

export function iconButton(icon: Icon, label: string, act: () => unknown): HTMLButtonElement {
  const button = html('button', 'icon', {type: 'button'});
  setIcon(button, icon, label);
  button.addEventListener('click', act);
  return button;
}
