/** Between pixels, places in the world square, and degrees. */

import type {Camera} from '../render/camera.js';
import {WORLD} from './fixed-point.js';

/** From the top left of the picture. */
export type Pixel = readonly [number, number];

const RADIANS = Math.PI / 180;
const MAX_LATITUDE = 89.9;

export function pixelAt({center, zoom}: Camera, [width, height]: readonly number[], [x, y]: readonly number[]): Pixel {
  return [width / 2 + (x - center[0]) * 2 ** zoom[0], height / 2 - (y - center[1]) * 2 ** zoom[1]];
}

export function degreesAt([x, y]: readonly number[]): [number, number] {
  return [(x / WORLD) * 360 - 180, Math.atan(Math.sinh((y / WORLD - 0.5) * 2 * Math.PI)) / RADIANS];
}

export function placeOfDegrees([lon, lat]: readonly number[]): [number, number] {
  const north = Math.max(-MAX_LATITUDE, Math.min(MAX_LATITUDE, lat));
  return [((lon + 180) / 360) * WORLD, (Math.asinh(Math.tan(north * RADIANS)) / (2 * Math.PI) + 0.5) * WORLD];
}
