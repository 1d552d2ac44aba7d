// What a view asks of an engine when the user reaches for a control, and moves it.
import {expect, onTestFinished, test, vi} from 'vitest';
import {parse} from '../../src/dialect/parse.js';
import {until} from '../../src/signals/waiting.js';
import {subjectOf} from '../../src/spec/channels.js';
import {ColumnChart, reachFor} from '../../src/store/column-chart.js';
import {asked, count, engine, engineSource, judge, layer, lookAt, open, store, take, update} from './node-engine.js';

const SLIDER = {where: 'fare > $least', params: {least: 10}};
const STOPS = Array.from({length: 101}, (_, stop) => stop);
const SOON = {interval: 5, timeout: 10_000};

function reach() {
  const {provider} = layer();
  provider.prepare({subject: subjectOf(parse('fare'), provider.source.fields), names: ['least'], stops: () => STOPS});
}

const linesOfPlan = pattern => layer().explain(false).match(pattern) ?? [];
const prepared = aggregates => vi.waitFor(() => expect(linesOfPlan(/^Prepared/gm)).toHaveLength(aggregates), SOON);
const hasAsked = kinds => vi.waitFor(() => expect(asked).toEqual(kinds), SOON);
const pause = () => new Promise(resolve => setTimeout(resolve, 60));
const moveTo = least => update({params: {least}});
const cells = () => layer().scene.value.aggregate;

/** Gives what lets the questions by steps be answered. */
function hold() {
  let release;
  engine.hold = new Promise(resolve => {
    release = resolve;
  });
  return release;
}

async function chartOf(name) {
  const closing = new AbortController();
  onTestFinished(() => closing.abort());
  const chart = new ColumnChart(layer(), name, closing.signal);
  chart.isInView.value = true;
  await counted(chart);
  return chart;
}

async function counted(chart) {
  await pause();
  await until(() => chart.matching.value && !chart.isBusy.value, AbortSignal.timeout(10_000));
  return [chart.matching.value, chart.stats.value];
}

test('one query prepares a slider, whose moves then ask nothing and show what queries do', async () => {
  await open(SLIDER);
  const queried = [];
  for (const least of [0, 35, 80]) queried.push(await moveTo(least).then(cells));
  store.dispose();

  await open(SLIDER);
  take();
  const before = engine.bytes;
  reach();
  await prepared(1);
  const {bytes} = engine;
  expect(take()).toEqual(['density by fare']);
  // Two doubles for each cell and step that has rows.
  expect(bytes - before).toBeLessThan(16 * 20_000);
  for (const [i, least] of [0, 35, 80].entries()) {
    reach();
    await moveTo(least);
    expect([count(), cells()]).toEqual([await judge(`fare > ${least}`), queried[i]]);
  }
  await pause();
  expect([take(), engine.bytes]).toEqual([[], bytes]);

  await moveTo(35.5);
  reach();
  await pause();
  expect([take(), count()]).toEqual([['density'], await judge('fare > 35.5')]);
});

test('open charts and their figures are prepared after the picture', async () => {
  await open({...SLIDER, params: {least: 42}});
  const charts = [await chartOf('id'), await chartOf('kind')];
  const queried = await Promise.all(charts.map(counted));
  await update({where: 'fare >= $least', params: {least: 20}});
  await Promise.all(charts.map(counted));
  take();
  reach();
  await prepared(4);
  expect(take()).toEqual(['density', 'histogram', 'tally', 'stats'].map(kind => `${kind} by fare`));
  await moveTo(42);
  const [[ids, stats], [kinds]] = await Promise.all(charts.map(counted));
  // The one row whose fare is 42 is a van's, and its id is 8,400.
  const added = (counts, before) => counts.map((rows, code) => rows - before[code]).filter(Boolean);
  expect([...added(ids, queried[0][0]), ...added(kinds, queried[1][0])]).toEqual([1, 1]);
  expect([stats, take()]).toEqual([[8400, (8400 + 19_999) / 2, 19_999], []]);
});

test('a histogram is brushed with no query', async () => {
  await open({where: "kind <> 'van'"});
  const chart = await chartOf('fare');
  const {provider} = layer();
  provider.prepare(reachFor(chart.all.value.keys, provider.source.fields));
  await prepared(3);
  take();
  const where = "kind <> 'van' AND fare >= 20 AND fare < 55";
  await update({where});
  const [counts] = await counted(chart);
  expect([count(), counts.reduce((a, b) => a + b), take()]).toEqual([await judge(where), await judge(where), []]);
});

test('hexagons and their reducers are prepared', async () => {
  const look = {mark: 'hexagon', color: 'kind', size: 'avg(id) + max(id) - min(id)'};
  const groups = () => {
    const {ids, counts, reduced} = layer().scene.value.groups;
    return Array.from(counts, (_, i) => `${[...ids, counts, ...reduced.values()].map(each => each[i])}`).sort();
  };
  await open({...SLIDER, ...look, params: {least: 60}});
  const queried = groups();
  store.dispose();
  await open({...SLIDER, ...look});
  take();
  reach();
  await prepared(2);
  await moveTo(60);
  expect([groups(), count(), take()]).toEqual([
    queried,
    await judge('fare > 60'),
    ['groups by fare', 'counts by fare']
  ]);
});

test('rows that come to fit are fetched only once the slider rests, and a move then draws at once', async () => {
  await open(SLIDER);
  reach();
  await prepared(1);
  take();
  for (const least of [92, 94, 96]) await moveTo(least);
  expect([take(), cells().counts.reduce((a, b) => a + b)]).toEqual([[], await judge('fare > 96')]);
  expect(layer().status.value.text).toMatch(/until the clause is at rest$/);
  await vi.waitFor(() => expect(layer().status.value.text).toMatch(/799 rows from DuckDB are here/), SOON);
  expect(take()).toEqual(['counts', 'rows']);
  await moveTo(50);
  expect([take(), count(), cells().counts.reduce((a, b) => a + b)]).toEqual([[], 9999, 9999]);
  await moveTo(96);
  expect([take(), layer().result.value.kept.count]).toEqual([[], 799]);
});

test('where the rows around the view serve the whole slider, only the count is prepared', async () => {
  await open(SLIDER);
  await lookAt(180, 45, 7);
  take();
  reach();
  await prepared(1);
  await moveTo(49);
  expect([take(), count()]).toEqual([['counts by fare'], await judge('fare > 49')]);
});

test.each([
  ['all its rows are here', {where: "kind = 'van' AND fare > $least"}, {}],
  ['its parameter has another use', {where: 'fare > $least AND id > $least * 2'}, {}],
  ['a query would hold up all others', {}, {runsAlone: true}]
])('nothing is prepared if %s', async (_, options, info) => {
  await open({...SLIDER, ...options}, info);
  take();
  reach();
  await pause();
  expect(take()).toEqual([]);
});

test('what was prepared answers no other clause, view or data, and is there to come back to', async () => {
  await open({where: 'fare > $least AND lat < $north', params: {least: 10, north: 50}});
  await lookAt(180, 45, 4);
  reach();
  await prepared(1);
  take();
  await update({params: {least: 20, north: 55}});
  expect([take(), count()]).toEqual([['density'], await judge('fare > 20 AND lat < 55')]);
  await update({params: {least: 30, north: 50}});
  await lookAt(170, 45, 4);
  expect(take()).toEqual(['density']);
  await lookAt(180, 45, 4);
  await update({params: {least: 40, north: 50}});
  expect([take(), count()]).toEqual([[], await judge('fare > 40 AND lat < 50')]);
  await store.update(0, {}, engineSource());
  await vi.waitFor(() => expect(count()).toBeDefined(), SOON);
  expect(take()).toEqual(['extent', 'density']);
});

test('a move does not wait for what is being prepared, nor stop it', async () => {
  await open(SLIDER);
  const release = hold();
  take();
  reach();
  await hasAsked(['density by fare']);
  await moveTo(20);
  expect([take(), count(), engine.stopped]).toEqual([['density by fare', 'density'], await judge('fare > 20'), []]);
  release();
  await prepared(1);
  await moveTo(30);
  expect(take()).toEqual([]);
});

test.each([
  ['a pan', () => lookAt(170, 45, 4)],
  ['another clause', () => update({where: 'fare > $least AND id > 5'})],
  ['closing', () => store.dispose()]
])('%s stops the preparing for good', async (_, change) => {
  await open(SLIDER);
  hold();
  take();
  reach();
  await hasAsked(['density by fare']);
  await change();
  await pause();
  expect([engine.stopped, take().filter(kind => kind.includes('by'))]).toEqual([
    ['density by fare'],
    ['density by fare']
  ]);
});

test('it gives way to a query that is needed, and then starts again', async () => {
  await open(SLIDER);
  const release = hold();
  take();
  reach();
  await hasAsked(['density by fare']);
  await layer().provider.boundsOf(layer().result.value);
  expect(engine.stopped).toEqual(['density by fare']);
  release();
  await prepared(1);
  expect(take()).toEqual(['density by fare', 'extent', 'density by fare']);
});

test('an aggregate that is too large is asked for once, the plan says so, and moves are queries', async () => {
  await open(SLIDER);
  engine.isTooLarge = true;
  take();
  reach();
  await vi.waitFor(() => expect(linesOfPlan(/^Not prepared: .* It is too large to hold\.$/gm)).toHaveLength(2), SOON);
  reach();
  await moveTo(20);
  await pause();
  expect([take(), count()]).toEqual([['density by fare', 'counts by fare', 'density'], await judge('fare > 20')]);
});
