import {expect, test} from 'vitest';
import {View} from '../../src/camera/view.js';
import {STEPS, WORLD} from '../../src/layers/fixed-point.js';
import {point} from '../../src/marks/point.js';
import {Selection} from '../../src/selection/selection.js';

test('picks the topmost kept point, past the rows that a float can number', () => {
  const rows = 2 ** 24 + 4;
  const fixed = new Uint32Array(rows * 2).fill(STEPS / 2, 2 ** 25);
  const scene = {
    placement: {points: {fixed}},
    kept: Selection.all(rows).within(0, 2 ** 24 + 2),
    rows: {source: {numRows: rows}},
    layer: {values: {}}
  };
  const view = new View(true, {center: [WORLD / 2, WORLD / 2], zoom: [0, 0]}, [600, 600]);
  const at = (pixels: number) =>
    point.pick(scene, {place: [WORLD / 2 + pixels, WORLD / 2], east: [1, 0], north: [0, -1], slack: 3}, view)?.row;
  expect([at(0), at(3), at(9)]).toEqual([2 ** 24 + 1, 2 ** 24 + 1, undefined]);
});
