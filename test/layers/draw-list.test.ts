import {expect, test} from 'vitest';
import {spread} from '../../src/layers/draw-list.js';
import {Selection} from '../../src/selection/selection.js';

test.each([1, 64, 4999, 5000])('spreads %i picks over the kept rows, one from each run', count => {
  const kept = new Selection(new Int32Array(625).fill(0x55555555), 20_000).within(5000, 15_000);
  const rows = [...spread(kept, count)];
  expect(new Set(rows).size).toBe(count);
  expect(
    rows.every((row, i) => kept.has(row) && Math.abs(row - 5000 - (i * 10_000) / count) <= 10_000 / count + 2)
  ).toBe(true);
});

test('does not fall in step with periodic rows', () => {
  expect(new Set(spread(Selection.all(6400), 800).map(row => row % 8)).size).toBe(8);
});
