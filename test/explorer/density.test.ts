import fc from 'fast-check';
import {expect, test} from 'vitest';
import {View} from '../../src/camera/view.js';
import {inSlices} from '../../src/cpu/work.js';
import {countCells, gridFor} from '../../src/data/cells.js';
import {NO_POSITION, STEPS, WORLD} from '../../src/layers/fixed-point.js';
import {Selection} from '../../src/selection/selection.js';

const ROWS = 200;
const coordinate = fc.oneof({arbitrary: fc.nat(), weight: 9}, fc.constant(NO_POSITION));
const selection = fc.int32Array({minLength: 7, maxLength: 7}).map(words => new Selection(words, ROWS));

test('each selection is counted exactly, whether its grid is new or was used before', async () => {
  const positions = fc.array(coordinate, {minLength: 2 * ROWS, maxLength: 2 * ROWS});
  const steps = fc.array(fc.tuple(selection, fc.constantFrom(300, 300, 300, 1200)), {minLength: 4});
  const property = fc.asyncProperty(positions, steps, async (given, steps) => {
    const fixed = Uint32Array.from(given);
    for (const [kept, pixels] of steps) {
      const grid = gridFor(new View(false, {center: [100, 100], zoom: [1, 1]}, [pixels, pixels]));
      const expected = new Map();
      for (const row of kept.indices().filter(row => fixed[row * 2] !== NO_POSITION)) {
        const [x, y] = [0, 1].map(i => Math.floor((fixed[row * 2 + i] * WORLD) / STEPS / grid.side[i]) - grid.first[i]);
        const cell = y * grid.cells[0] + x;
        if (Math.min(x, y) >= 0 && Math.max(x, y) < grid.cells[0]) expected.set(cell, (expected.get(cell) ?? 0) + 1);
      }
      const counts = await inSlices(countCells(fixed, kept, grid));
      const found = new Map();
      for (let cell = 0; cell < counts.length; cell++) if (counts[cell] > 0) found.set(cell, counts[cell]);
      expect(found).toEqual(expected);
    }
  });
  await fc.assert(property, {seed: 1, numRuns: 10});
});
