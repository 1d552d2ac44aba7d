import type {Viewport} from '@deck.gl/core';

/** A flat view as a shader takes it: where an origin falls in clip space, and how far one step moves from there. */
export interface Clip {
  origin: number[];
  clipOrigin: number[];
  clipPerX: number[];
  clipPerY: number[];
}

export const CLIP_TYPES = {clipOrigin: 'vec4<f32>', clipPerX: 'vec4<f32>', clipPerY: 'vec4<f32>'} as const;

/** The origin is the view's centre in steps of `step`, made by `round` into numbers that the shader holds exactly. */
export function clipAbout(viewport: Viewport, step: readonly number[], round: (steps: number) => number): Clip {
  const matrix = viewport.viewProjectionMatrix;
  const origin = step.map((size, axis) => round(viewport.center[axis] / size));
  const [clipPerX, clipPerY] = step.map((size, axis) => [0, 1, 2, 3].map(i => matrix[axis * 4 + i] * size));
  const clipOrigin = clipPerX.map((perX, i) => perX * origin[0] + clipPerY[i] * origin[1] + matrix[12 + i]);
  return {origin, clipOrigin, clipPerX, clipPerY};
}
