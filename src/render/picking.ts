import type {Pixel, View} from '../camera/view.js';
import type {Hit} from '../marks/mark.js';
import {type FilterResult, isDrawable} from '../store/result.js';

/** What each layer has at a pixel, from the top down. `scenes` are the layers from the bottom up. */
export function* hitsAt(
  view: View | undefined,
  scenes: readonly (FilterResult | undefined)[],
  pixel: Pixel
): Generator<{layer: number; hit: Hit}> {
  if (!view?.size.every((length, axis) => pixel[axis] >= 0 && pixel[axis] < length)) return;
  for (const [layer, scene] of [...scenes.entries()].reverse()) {
    const box = isDrawable(scene) && scene.mark.box(scene);
    for (const probe of box ? view.probesAt(pixel, box) : []) {
      const hit = scene?.mark.pick(scene, probe);
      if (!hit) continue;
      yield {layer, hit};
      break;
    }
  }
}
