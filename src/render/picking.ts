import type {Pixel, View} from '../camera/view.js';
import type {Hit} from '../marks/mark.js';
import {type FilterResult, isDrawable} from '../store/result.js';

/** How far a mouse pointer and a finger may miss a mark by. */
const [SLACK_PX, FINGER_SLACK_PX] = [3, 20];

/** What each layer has at a pixel, from the top down. `scenes` are the layers from the bottom up. */
export function* hitsAt(
  view: View | undefined,
  scenes: readonly (FilterResult | undefined)[],
  pixel: Pixel,
  isFinger = false
): Generator<{layer: number; hit: Hit}> {
  if (!view?.size.every((length, axis) => pixel[axis] >= 0 && pixel[axis] < length)) return;
  for (const [layer, scene] of [...scenes.entries()].reverse()) {
    const box = isDrawable(scene) && scene.mark.box(scene);
    for (const probe of box ? view.probesAt(pixel, box, isFinger ? FINGER_SLACK_PX : SLACK_PX) : []) {
      const hit = scene?.mark.pick(scene, probe, view);
      if (!hit) continue;
      yield {layer, hit};
      break;
    }
  }
}
