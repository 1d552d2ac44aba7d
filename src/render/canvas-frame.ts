import {html} from '../dom/elements.js';

/** The box around the canvas. The wheel scrolls the page over it, until it is clicked or Ctrl is held. */
export function canvasFrame(): HTMLElement {
  const tip = html('div', 'tip', {'aria-hidden': 'true'}, 'Click the picture, or hold Ctrl, to zoom with the wheel');
  const frame = html('div', 'frame', {}, tip);
  let ownsWheel = false;
  frame.addEventListener('pointerdown', () => {
    ownsWheel = true;
  });
  frame.addEventListener('pointerleave', () => {
    ownsWheel = false;
  });
  const guardWheel = (event: WheelEvent): void => {
    if (ownsWheel || document.fullscreenElement?.contains(frame) || event.ctrlKey || event.metaKey) return;
    event.stopPropagation();
    tip.animate({opacity: [1, 1, 0]}, 1500);
  };
  frame.addEventListener('wheel', guardWheel, {capture: true, passive: true});
  return frame;
}
