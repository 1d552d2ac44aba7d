const MARGIN_PX = 6;

type Room = Record<'left' | 'right' | 'top' | 'bottom', number>;

/** Where a pop-up that belongs to `element` is not cut off. An explorer clips what leaves it; a box on its own does not. */
export function roomAround(element: Element): Room {
  const {clientWidth} = element.ownerDocument.documentElement;
  const explorer = element.closest('.wheredeck:not(.wheredeck-alone)')?.getBoundingClientRect();
  const {left, right, top, bottom} = explorer ?? {left: 0, right: clientWidth, top: 0, bottom: innerHeight};
  return {left: left + MARGIN_PX, right: Math.min(right, clientWidth) - MARGIN_PX, top, bottom: bottom - MARGIN_PX};
}

/** Moves a pop-up that has just opened to the left, and shortens it, until none of it is cut off. */
export function keepInView(popUp: HTMLElement): void {
  const {style} = popUp;
  style.translate = '';
  const [room, {right, top}] = [roomAround(popUp), popUp.getBoundingClientRect()];
  style.translate = `${Math.min(0, room.right - right)}px`;
  style.maxHeight = `${room.bottom - top}px`;
}
