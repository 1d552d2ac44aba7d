import type {Viewport} from '@deck.gl/core';

/** The ground plane in clip space, as a shader takes it: where an origin falls, and how far one step moves from there. */
export interface Clip {
  origin: number[];
  clipOrigin: number[];
  clipPerX: number[];
  clipPerY: number[];
}

export const CLIP_TYPES = {clipOrigin: 'vec4<f32>', clipPerX: 'vec4<f32>', clipPerY: 'vec4<f32>'} as const;

/**
 * The place on the ground that is in the middle of the screen, in common space.
 * In a copy of a repeated world, `viewport.center` is a whole world away from it.
 */
export function groundAtCenter({viewProjectionMatrix: m, center}: Viewport): number[] {
  const determinant = m[0] * m[5] - m[4] * m[1];
  if (determinant === 0) return center.slice(0, 2);
  return [(m[4] * m[13] - m[5] * m[12]) / determinant, (m[1] * m[12] - m[0] * m[13]) / determinant];
}

/**
 * Puts the origin in the middle of the screen, so that what is in view is a small float away from it.
 * It is counted in steps of `step`, and `round` makes it a number that the shader holds exactly.
 */
export function clipAbout(viewport: Viewport, step: readonly number[], round: (steps: number) => number): Clip {
  const matrix = viewport.viewProjectionMatrix;
  const origin = groundAtCenter(viewport).map((place, axis) => round(place / step[axis]));
  const [clipPerX, clipPerY] = step.map((size, axis) => [0, 1, 2, 3].map(i => matrix[axis * 4 + i] * size));
  const clipOrigin = clipPerX.map((perX, i) => perX * origin[0] + clipPerY[i] * origin[1] + matrix[12 + i]);
  return {origin, clipOrigin, clipPerX, clipPerY};
}

/** One unit of the world square, across and up, in deck.gl's common space. A plot's axes are scaled apart. */
export const unitsOf = (viewport: Viewport): number[] =>
  viewport.isGeospatial ? [1, 1] : viewport.projectFlat([1, 1]);
