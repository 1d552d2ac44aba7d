import {html, setText} from '../dom/elements.js';

const WHEEL_HINT = 'Click the picture, or hold Ctrl, to zoom with the wheel';
const TOUCH_HINT = 'Use two fingers to move the picture';

/**
 * The box around the canvas. The wheel scrolls the page over it, until it is clicked or Ctrl is held. So does one
 * finger that moves up or down. In full screen there is no page to scroll, and both move the picture.
 */
export function canvasFrame(): HTMLElement {
  const tip = html('div', 'tip', {'aria-hidden': 'true'});
  const frame = html('div', 'frame', {}, tip);
  const hint = (text: string): void => {
    setText(tip, text);
    tip.animate({opacity: [1, 1, 0]}, 1500);
  };
  let ownsWheel = false;
  frame.addEventListener('pointerdown', () => {
    ownsWheel = true;
  });
  frame.addEventListener('pointerleave', () => {
    ownsWheel = false;
  });
  const guardWheel = (event: WheelEvent): void => {
    if (ownsWheel || frame.closest(':fullscreen') || event.ctrlKey || event.metaKey) return;
    event.stopPropagation();
    hint(WHEEL_HINT);
  };
  frame.addEventListener('wheel', guardWheel, {capture: true, passive: true});
  // The browser cancels a finger's pointer when it takes the gesture for scrolling.
  frame.addEventListener('pointercancel', ({pointerType}) => pointerType === 'touch' && hint(TOUCH_HINT));
  // Two fingers that move together must not scroll the page as one does.
  const keepTwoFingers = (event: TouchEvent): void => {
    if (event.targetTouches.length > 1 && event.cancelable) event.preventDefault();
  };
  frame.addEventListener('touchmove', keepTwoFingers, {passive: false});
  return frame;
}
