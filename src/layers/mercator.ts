/** Between degrees and places on the world square. */
import {WORLD} from './fixed-point.js';

const RADIANS = Math.PI / 180;
const MAX_LATITUDE = 89.9;

export function degreesAt([x, y]: readonly number[]): [number, number] {
  return [(x / WORLD) * 360 - 180, Math.atan(Math.sinh((y / WORLD - 0.5) * 2 * Math.PI)) / RADIANS];
}

export function placeOfDegrees([lon, lat]: readonly number[]): [number, number] {
  const north = Math.max(-MAX_LATITUDE, Math.min(MAX_LATITUDE, lat));
  return [((lon + 180) / 360) * WORLD, (Math.asinh(Math.tan(north * RADIANS)) / (2 * Math.PI) + 0.5) * WORLD];
}

export const EQUATOR_METERS = 40_075_016.686;

/** How much of the world square a meter on the ground covers, at some y. */
export const meterAt = (y: number): number => (WORLD / EQUATOR_METERS) * Math.cosh((y / WORLD - 0.5) * 2 * Math.PI);
