import * as arrow from 'apache-arrow';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {PageProvider} from '../../src/data/page-provider.js';
import {parse} from '../../src/dialect/parse.js';
import {toSource} from '../../src/explorer/inputs.js';
import {DataFrame} from '../../src/index.js';
import {inferControls} from '../../src/spec/controls.js';
import {domainFor, firstValues} from '../../src/store/param-domains.js';
import {TimeWindow} from '../../src/ui/controls/timeline/time-window.js';
import {indexAt, later, startOf, UNITS} from '../../src/ui/controls/timeline/units.js';

const HOUR = 3_600_000;
const unit = name => UNITS.find(each => each.name === name);
const hours = (from, count, every = 1) => Array.from({length: count}, (_, i) => Date.parse(from) + i * every * HOUR);
const zoned = zone => new arrow.TimestampMillisecond(zone);

/** A timeline with no DOM, at the first values of its parameters. */
async function open(times, type, where = 't >= $a AND t < $b') {
  const table = new arrow.Table({t: arrow.vectorFromArray(times, type)});
  const provider = new PageProvider(toSource(table));
  provider.loader.forPicture({exact: ['t'], drawn: []});
  const [spec] = inferControls(parse(where), provider.source.fields);
  const domain = await domainFor(spec, provider.summaries);
  const params = {};
  const set = async changes => window.follow(spec.names.map(name => Object.assign(params, changes)[name]));
  const window = new TimeWindow(spec, domain.spread, set);
  await set(firstValues(spec, domain));
  const frame = DataFrame.from(table);
  return {window, provider, params, rows: () => [...frame.filter(where, params).indices()]};
}

test.each([
  ['t >= $a AND t < $b', ['range a,b']],
  ['$b > t AND n > $c AND $a < t', ['range a,b', 'slider c']],
  ['n = 1 OR (t >= $a AND t <= $b)', ['range a,b']],
  ['t >= $a OR t < $b', ['slider a', 'slider b']],
  ['t >= $a AND t > $b', ['slider a', 'slider b']],
  ['t >= $a AND t <= $a', ['slider a']],
  ['t >= $a AND u < $b', ['slider a', 'slider b']],
  ['n >= $a AND n < $b', ['slider a', 'slider b']]
])('%s gets %j', (where, controls) => {
  const {fields} = toSource([{t: new Date(0), u: new Date(0), n: 1}]);
  expect(inferControls(parse(where), fields).map(({kind, names}) => `${kind} ${names}`)).toEqual(controls);
});

test('a place lies in its unit, and units follow one another', () => {
  const places = fc.integer({min: -6e13, max: 2e14});
  fc.assert(
    fc.property(places, fc.constantFrom(...UNITS), (place, unit) => {
      const [start, end] = [0, 1].map(next => startOf(indexAt(place, unit) + next, unit));
      return start <= place && place < end && later(start, 1, unit) === end;
    }),
    {seed: 1, numRuns: 2000}
  );
  expect(new Date(startOf(indexAt(Date.now(), unit('week')), unit('week'))).getUTCDay()).toBe(1);
});

const YEAR = hours('2018-01-01T00:00Z', 1800, 5);
const DAYS = hours('1969-11-20T00:00Z', 500, 24);

test.each([
  ['t >= $a AND t < $b', YEAR, zoned('America/Sao_Paulo')],
  ['t > $a AND t <= $b', YEAR, zoned('Europe/Zurich')],
  ['t > $a AND t <= $b', DAYS, zoned()],
  ['t >= $a AND t < $b', DAYS, zoned()],
  ['t BETWEEN $a AND $b', DAYS, new arrow.DateDay()],
  ['t > $a AND t < $b', DAYS, new arrow.DateDay()]
])('%s starts with every row, and its steps then take each row once (%#)', async (where, times, type) => {
  for (const name of ['week', 'month', 'quarter']) {
    const {window, rows} = await open(times, type, where);
    expect(rows()).toHaveLength(times.length);
    window.chosenUnit.value = unit(name);
    const seen = [];
    do {
      await window.step(1);
      seen.push(...rows());
    } while (window.room(window.kept.value)[1] > 0);
    expect(seen).toEqual([...times.keys()]);
  }
});

test("a day is the zone's own, whether it has 23, 24 or 25 hours", async () => {
  const {window, rows, params, provider} = await open(hours('2024-03-29T23:00Z', 5200), zoned('Europe/Zurich'));
  window.chosenUnit.value = unit('day');
  const lengths = [];
  for (const count of [1, 1, 210]) {
    await window.step(count);
    lengths.push([params.a.value, rows().length]);
  }
  expect(lengths).toEqual([
    ['2024-03-30', 24],
    ['2024-03-31', 23],
    ['2024-10-27', 25]
  ]);
  const {counts} = await provider.aggregate(window.bins('t'));
  expect([counts[0], counts[1], counts[2], counts[212]]).toEqual([0, 24, 23, 25]);
});

test('at any zoom the bins are few enough for an engine, ascend, and cover the view', async () => {
  const {window} = await open(hours('2024-03-30T23:00Z', 48), zoned('Europe/Zurich'));
  const share = fc.double({min: 0, max: 1, noNaN: true});
  const skipped = Date.parse('2024-03-31T02:30Z');
  fc.assert(
    fc.property(share, share, fc.integer({min: 1, max: 4000}), (zoom, at, pixels) => {
      window.pixels.value = pixels;
      window.zoom(2 ** (zoom * 29), skipped + HOUR * (at < 0.5 ? at : 2 * at), at);
      const {edges} = window.bins('t');
      expect(edges.length).toBeLessThanOrEqual(250);
      expect(edges.every((edge, i) => i === 0 || edge > edges[i - 1])).toBe(true);
      expect(edges.at(-1)).toBeGreaterThanOrEqual(window.view.value[1]);
    }),
    {seed: 1}
  );
});

test.each([[[0]], [[null]], [[-6e13, Date.parse('9999-12-31')]]])(
  'a column of %j can be stepped and zoomed',
  async times => {
    const {window, rows} = await open(times, zoned(), 't BETWEEN $a AND $b');
    await window.step(1);
    window.zoomBy(4);
    await window.step(1000);
    expect(rows()).toEqual(times[0] === null ? [] : [times.length - 1]);
  }
);
