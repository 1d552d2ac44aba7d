import type {Model} from '@luma.gl/engine';

/**
 * The most vertices or indices in one draw call. Firefox refuses more than 30 million with OUT_OF_MEMORY, and counts
 * only one instance of an instanced draw. This is a multiple of 6, so that no line or triangle is cut.
 */
export const drawLimit = {vertices: 24_000_000};

/** Draws `count` of the model's indices, or else its vertices, from `first`. Gives false if the model is not ready. */
export function splitDraw(model: Model, first: number, count: number, draw: () => boolean): boolean {
  for (let done = 0; done < count; done += drawLimit.vertices) {
    const start = first + done;
    model.setDrawOffsets(model.indexBuffer ? {firstVertex: 0, firstIndex: start} : {firstVertex: start, firstIndex: 0});
    model.setVertexCount(Math.min(count - done, drawLimit.vertices));
    if (!draw()) return false;
  }
  return true;
}
