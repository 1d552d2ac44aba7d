import fc from 'fast-check';
import {expect, test} from 'vitest';
import {inOneGo} from '../../src/cpu/work.js';
import {NO_POSITION, STEPS, WORLD} from '../../src/layers/fixed-point.js';
import {TileIndex} from '../../src/marks/tile-index.js';
import {Selection} from '../../src/selection/selection.js';

const step = fc.oneof(
  fc.integer({min: 0, max: NO_POSITION}),
  fc.integer({min: 2 ** 31 - 50, max: 2 ** 31 + 50}),
  fc.constantFrom(0, NO_POSITION)
);

test('finds every kept point in an area, and no row that is not kept', () => {
  const points = fc.array(fc.tuple(step, step, fc.boolean()), {maxLength: 200});
  const property = fc.property(points, fc.tuple(step, step, step, step), (points, [a, b, c, d]) => {
    const index = inOneGo(TileIndex.build(Uint32Array.from(points.flatMap(point => point.slice(0, 2)))));
    const kept = Selection.all(points.length);
    for (const [row, [, , isKept]] of points.entries()) if (!isKept) kept.words[row >> 5] ^= 1 << row;
    const sides = [Math.min(a, b), Math.min(c, d), Math.max(a, b), Math.max(c, d)];
    const found = index.select(index.runsIn([sides.map(side => (side / STEPS) * WORLD)]), kept);
    for (const [row, [x, y, isKept]] of points.entries()) {
      const isInside = x >= sides[0] && y >= sides[1] && x <= sides[2] && y <= sides[3];
      if (!isKept || x === NO_POSITION) expect(found.has(row)).toBe(false);
      else if (isInside) expect(found.has(row)).toBe(true);
    }
  });
  fc.assert(property, {seed: 1, numRuns: 60});
});

test('reads few rows for a small part of a city, though strays lie across the world', () => {
  const rows = 100_000;
  const positions = new Uint32Array(rows * 2).map((_, i) => {
    const share = ((i >> 1) * (i % 2 ? 0.754878 : 0.56984)) % 1;
    return (i >> 1) % 1000 === 0 ? share * STEPS : 2 ** 31 + share * 2 ** 23;
  });
  const index = inOneGo(TileIndex.build(positions));
  const {count} = index.select(index.runsIn([[256.4, 256.4, 256.5, 256.5]]), Selection.all(rows));
  expect(count).toBeGreaterThan(900);
  expect(count).toBeLessThan(1500);
});
