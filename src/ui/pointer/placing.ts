/** Where a box goes so that it is near a pixel, inside the picture, and does not cover that pixel. */
import type {Pixel} from '../../camera/view.js';

/** A finger hides more than a mouse pointer does. */
const [MOUSE_GAP_PX, FINGER_GAP_PX] = [12, 28];

/**
 * `size` is the box's and `room` the picture's. The box goes above a finger, and beside a mouse pointer. If it fits
 * on no side, it goes above or below with a `height` that cuts it short.
 */
export function placeNear(
  [x, y]: Pixel,
  [width, height]: readonly number[],
  room: readonly number[],
  isFinger: boolean
): {left: number; top: number; height: number} {
  const gap = isFinger ? FINGER_GAP_PX : MOUSE_GAP_PX;
  const inside = (start: number, length: number, most: number): number => Math.max(0, Math.min(start, most - length));
  const [above, below] = [y - gap, room[1] - y - gap];
  const over = (isAbove: boolean) => {
    const kept = Math.max(0, Math.min(height, isAbove ? above : below));
    return {left: inside(x - width / 2, width, room[0]), top: isAbove ? above - kept : y + gap, height: kept};
  };
  if (isFinger && height <= above) return over(true);
  const left = [x + gap, x - gap - width].find(start => start >= 0 && start + width <= room[0]);
  if (left === undefined) return over(height <= above || above > below);
  const kept = Math.min(height, room[1]);
  return {left, top: inside(isFinger ? 0 : y + gap, kept, room[1]), height: kept};
}
