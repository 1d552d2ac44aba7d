import {expect, test} from 'vitest';
import {encodeDegrees, encodePlane, LAST_STEP, NO_POSITION, STEPS} from '../../src/layers/fixed-point.js';

function degrees(lon: number[], lat: number[]) {
  const out = new Uint32Array(lon.length * 2);
  encodeDegrees(Float64Array.from(lon), Float64Array.from(lat), lon.length, out);
  return out;
}

test('is within two steps of Web Mercator at every latitude', () => {
  const lat = Array.from({length: 100_001}, (_, i) => -85.05 + i * 0.001701);
  const out = degrees(lat, lat);
  const error = (value, i) =>
    Math.abs(out[i * 2 + 1] - STEPS * (0.5 + Math.asinh(Math.tan((value * Math.PI) / 180)) / 2 / Math.PI));
  expect(Math.max(...lat.map(error))).toBeLessThan(2);
});

test('wraps longitudes, holds the poles at the edges, and marks what is no position', () => {
  const out = degrees([270, -90, 180, 0, Number.NaN, 400, 0], [90, -90, 0, 91, 0, 0, Number.NaN]);
  expect([...out.filter((_, i) => i % 2 === 0)]).toEqual([
    STEPS / 4,
    STEPS / 4,
    LAST_STEP,
    ...Array(4).fill(NO_POSITION)
  ]);
  expect([out[1] / STEPS, out[3] / STEPS]).toEqual([expect.closeTo(1, 6), expect.closeTo(0, 6)]);
});

test('spans a plot over the largest doubles, and leaves out infinities', () => {
  const values = Float64Array.of(-Number.MAX_VALUE, Number.MAX_VALUE, Infinity);
  const out = new Uint32Array(6);
  encodePlane([values, values], Array(2).fill(values.slice(0, 2)), 3, out);
  expect([out[0], out[2], out[4]]).toEqual([0, LAST_STEP, NO_POSITION]);
});
