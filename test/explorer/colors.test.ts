import {
  Table as ArrowTable,
  Bool,
  DateDay,
  Float32,
  Float64,
  Int32,
  TimestampMillisecond,
  vectorFromArray
} from 'apache-arrow';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {Table} from '../../src/columns/table.js';
import {finiteValues, sampleOf} from '../../src/data/summary.js';
import {DataFrame} from '../../src/frame/data-frame.js';
import {col} from '../../src/predicate/expr.js';
import {orderStatistics} from '../../src/scales/classes.js';
import {colorsOf} from '../../src/scales/colors.js';
import {fitScale} from '../../src/scales/fit.js';
import {rampOf} from '../../src/scales/legend-parts.js';
import {describeScale} from '../../src/scales/palette.js';
import {classingOf} from '../../src/scales/scale.js';
import {resolveLayer} from '../../src/spec/resolve.js';
import {pickRange} from '../../src/store/ranges.js';
import {DOUBLE} from '../../src/types/type.js';

const range = (length: number) => Array.from({length}, (_, i) => i);
function colors(values, type?, options = {}) {
  const table = Table.from(new ArrowTable({v: vectorFromArray(values, type)}));
  const column = table.column('v');
  const given = resolveLayer(table.fields, {color: 'v', ...options}).values;
  const classing = classingOf('color', given);
  const basis = classing ? orderStatistics(finiteValues(column), classing) : sampleOf(column);
  const made = colorsOf(column, fitScale('color', basis, column.type, given), given);
  return {...made, column, described: describeScale('color', made.scale, given.cmap)};
}
const labels = ({legend}) => legend.swatches.map(({label}) => label);

test.each([
  ['even', i => i],
  ['skewed', i => 1.02 ** i],
  ['skewed through zero', i => 1.01 ** i - 1.2],
  ['clustered', i => (i < 50 ? i : i > 950 ? i * 10 : 5000 + i / 100)],
  ['far from zero', i => 1e15 + i],
  ['tiny', i => i * 1e-200]
])('spreads %s numbers along the ramp, in order', (_, value) => {
  const {codes} = colors(range(1000).map(value), new Float64());
  expect([...codes]).toEqual([...codes].sort((a, b) => a - b));
  expect([codes[0] < 6, codes[999] > 247]).toEqual([true, true]);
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

test('signed values diverge about zero, however skewed, unless the colormap is sequential', () => {
  const values = [...range(300).map(i => -i / 30), ...range(700).map(i => 1.02 ** i - 1)];
  const {codes, described} = colors(values, new Float64());
  expect(described.domain[1]).toBe(0);
  expect(values.every((value, i) => Math.abs(value) < 0.01 || (value < 0 ? codes[i] <= 127 : codes[i] >= 126))).toBe(
    true
  );
  expect(colors(values, new Float64(), {cmap: 'viridis'}).described.domain).not.toContain(0);
  expect(colors(values, new Float64(), {vmin: -1, vcenter: 2, vmax: 50}).described).toMatchObject({
    type: 'linear',
    domain: [-1, 2, 50]
  });
});

test('a ramp has round labels where their values lie', () => {
  const {ticks} = colors(
    range(1000).map(i => 3.7 + i * 0.0913),
    new Float64()
  ).legend.ramp;
  expect(ticks.map(({label}) => label)).toEqual(['0', '20', '40', '60', '80']);
  expect(ticks[2].place).toBeCloseTo(40 / 95, 3);
});

test('a ramp has fewer labels where they would touch', () => {
  const scale = {type: 'linear', domain: [30, 180], overflows: [false, true]};
  const {ticks} = rampOf(scale, DOUBLE, ['red', 'blue']);
  expect(ticks.map(({label}) => label)).toEqual(['50', '100', '150']);
});

test.each([
  ['VIRIDIS', ['#440154', '#fde725']],
  ['RdBu_r', ['#053061', '#67001f']],
  ['coolwarm', ['#3b4cc0', '#b40426']],
  ['Warm', ['#6e40aa', '#aff05b']],
  [
    ['black', 'rgb(255, 0, 0)'],
    ['#000000', '#ff0000']
  ]
])('the colormap %s', (cmap, ends) => {
  const {range: shades} = colors([1, 2], new Float64(), {cmap}).described;
  expect([shades[0], shades.at(-1)]).toEqual(ends);
});

test('categories take the colours that they are given, and CSS colours are used as they are', () => {
  const given = colors(['b', 'a', 'c', null], undefined, {cmap: {b: 'red', a: '#00f'}});
  expect([[...given.codes], labels(given), given.described.range]).toEqual([
    [0, 1, 254, 255],
    ['b', 'a', 'other', 'missing'],
    ['#ff0000', '#0000ff']
  ]);
  expect([...colors([2, 1, 7], new Int32(), {cmap: {1: 'red', 2: 'blue'}}).codes]).toEqual([1, 0, 254]);
  expect(colors([2, 1, 7], new Int32(), {cmap: 'tab10'}).described).toMatchObject({type: 'ordinal', domain: [1, 2, 7]});
  const own = colors(range(1000).map(i => `rgb(${i % 256}, ${i >> 8}, 0)`));
  expect([own.codes[999], own.legend]).toEqual([0xff0003e7, undefined]);
});

test.each([
  [{cmap: 'viridus'}, /no colormap called viridus\. Did you mean viridis\?/],
  [{cmap: ['red', 'bleu']}, /"bleu", which is not a CSS colour/],
  [{color: 'red', cmap: 'Reds'}, /cmap needs color to be a column/],
  [{scheme: 'log', k: 3}, /k does not go with log/],
  [{scheme: 'log', vmin: 0}, /vmin must be above 0/],
  [{scheme: 'quantiles', bins: [1]}, /not both/],
  [{scheme: 'quantiles', vmax: 5}, /vmax does not go with quantiles/],
  [{bins: [2, 1]}, /ascending/],
  [{vmin: 3, vmax: 1}, /ascending/],
  [{vmin: '2020-01-01'}, /v is float64/],
  [{color: 'v > 1', k: 3}, /k needs numbers or times/],
  [{mark: 'density', label: 'v'}, /The density mark cannot use label/],
  [{fill: false, stroke: false}, /nothing would be drawn/],
  [{units: 'meters'}, /units needs a size/]
])('refuses %j', (options, message) => {
  expect(() => colors([1, 2], new Float64(), options)).toThrow(message);
});

const someValues = fc.array(fc.integer({min: -40, max: 40}), {minLength: 1, maxLength: 30});

test('natural breaks have the least sum of squared deviations of any classes', () => {
  const deviation = values =>
    values.reduce((sum, value) => sum + (value - values.reduce((a, b) => a + b) / values.length) ** 2, 0);
  const best = (sorted, k) =>
    k === 1 || sorted.length < 2
      ? deviation(sorted)
      : Math.min(
          ...range(sorted.length - 1).map(i => deviation(sorted.slice(0, i + 1)) + best(sorted.slice(i + 1), k - 1))
        );
  const property = fc.property(someValues, fc.integer({min: 2, max: 4}), (values, k) => {
    const {codes} = colors(values, new Float64(), {scheme: 'natural_breaks', k});
    const found = range(k).reduce((sum, code) => sum + deviation(values.filter((_, i) => codes[i] === code)), 0);
    expect(found).toBeCloseTo(
      best(
        values.toSorted((a, b) => a - b),
        k
      ),
      6
    );
  });
  fc.assert(property, {seed: 1, numRuns: 60});
});

test.each([
  ['integers', new Int32(), n => n],
  ['doubles', new Float64(), n => n / 10],
  ['floats', new Float32(), n => n / 10],
  ['dates', new DateDay(), n => new Date(n * 86_400_000)],
  ['times', new TimestampMillisecond(), n => n * 1001]
])("the condition of a class of %s keeps just that class's rows", (_, type, convert) => {
  const property = fc.property(
    someValues,
    fc.constantFrom('quantiles', 'equal_interval', 'natural_breaks'),
    (values, scheme) => {
      const {codes, legend, column} = colors(values.map(convert), type, {scheme, k: 4});
      const frame = DataFrame.from(new ArrowTable({v: vectorFromArray(values.map(convert), type)}));
      expect([...new Set(codes)].filter(code => !legend.swatches.some(each => each.code === code))).toEqual([]);
      for (const swatch of legend.swatches) {
        const {clause} = pickRange({clause: '', params: {}}, col('v'), column, swatch.range);
        expect([...frame.filter(clause).indices()], clause).toEqual(
          range(values.length).filter(i => codes[i] === swatch.code)
        );
      }
    }
  );
  fc.assert(property, {seed: 2, numRuns: 40});
});
