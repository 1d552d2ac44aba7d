import {Table as ArrowTable, Bool, Float64, vectorFromArray} from 'apache-arrow';
import {expect, test} from 'vitest';
import {Table} from '../../src/columns/table.js';
import {sampleOf} from '../../src/data/summary.js';
import {colorsOf} from '../../src/scales/colors.js';
import {fitScale} from '../../src/scales/scale.js';
import {resolveLayer} from '../../src/spec/resolve.js';

const range = (length: number) => Array.from({length}, (_, i) => i);
function colors(values, type?) {
  const table = Table.from(new ArrowTable({v: vectorFromArray(values, type)}));
  const {values: options} = resolveLayer(table.fields, {color: 'v'});
  return colorsOf(table.column('v'), fitScale('color', sampleOf(table.column('v')), options));
}
const labels = ({legend}) => legend.swatches.map(({label}) => label);

test.each([
  ['even', i => i],
  ['skewed', i => 1.02 ** i],
  ['skewed through zero', i => 1.01 ** i - 20],
  ['far from zero', i => 1e15 + i],
  ['tiny', i => i * 1e-200]
])('spreads %s numbers along the ramp, in order', (_, value) => {
  const {codes} = colors(range(1000).map(value), new Float64());
  expect([...codes]).toEqual([...codes].sort((a, b) => a - b));
  expect([codes[0], codes[999]]).toEqual([0, 253]);
  expect(Math.abs(codes[500] - 127)).toBeLessThan(60);
});

test('gives NULL and NaN the colour for missing, and infinities the ends', () => {
  const found = colors([1, 2, null, Number.NaN, Infinity, -Infinity], new Float64());
  expect([[...found.codes], labels(found)]).toEqual([[0, 253, 255, 255, 253, 0], ['missing']]);
  expect(colors([null, null], new Float64()).legend).toMatchObject({ramp: undefined, swatches: [{label: 'missing'}]});
});

test('names booleans, and the commonest of many categories', () => {
  expect(labels(colors([true, null, false], new Bool()))).toEqual(['false', 'true', 'missing']);
  const many = labels(colors([...range(200).map(String), '150', '150', '70']));
  expect([many[0], many[1], many.at(-1), many.length]).toEqual(['150', '70', 'other', 13]);
});
