import fc from 'fast-check';
import {expect, test} from 'vitest';
import {inOneGo} from '../../src/cpu/work.js';
import {RunningTotals} from '../../src/data/groups/running-totals.js';
import {Selection} from '../../src/selection/selection.js';

const everyday = fc.oneof(
  fc.integer({min: -1e6, max: 1e6}).map(cents => cents / 100),
  fc.constantFrom(0, Number.NaN)
);
const rowsOf = value => fc.array(fc.tuple(fc.nat(3), value, fc.nat(20)), {maxLength: 150, size: 'max'});

test.each([
  ['prices', everyday],
  ['any doubles', fc.oneof(everyday, fc.double(), fc.constantFrom(1e300, Infinity, 1e-17))]
])('totals of %s do not depend on the moves before', (_, value) => {
  const property = fc.property(rowsOf(value), fc.array(fc.nat(21), {minLength: 2}), (rows, stops) => {
    const assignment = {ids: [], size: 3, tallyOf: Int32Array.from(rows, ([tally]) => tally)};
    const make = () =>
      inOneGo(
        RunningTotals.of(
          assignment,
          Float64Array.from(rows, ([, value]) => value)
        )
      );
    const running = make();
    for (const stop of stops) {
      const kept = Selection.all(rows.length);
      for (const [row, [, , place]] of rows.entries()) if (place >= stop) kept.words[row >> 5] ^= 1 << row;
      const totals = inOneGo(running.over(kept));
      expect(totals).toEqual(inOneGo(make().over(kept)));
      const values = rows.filter(([tally, , place]) => tally === 1 && place < stop).map(([, value]) => value);
      const present = values.filter(value => !Number.isNaN(value));
      const [sum, bulk] = [present, present.map(Math.abs)].map(terms => terms.reduce((a, b) => a + b, 0));
      expect([totals.counts[1], totals.present[1]]).toEqual([values.length, present.length]);
      if (Number.isFinite(bulk)) expect(Math.abs(totals.sum[1] - sum)).toBeLessThanOrEqual(bulk * 1e-13);
      else expect(totals.sum[1]).toBe(sum);
    }
  });
  fc.assert(property, {seed: 1, numRuns: 80});
});
