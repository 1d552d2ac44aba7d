// What a view fetches from an engine, and when.
import {expect, test, vi} from 'vitest';
import {searchValues} from '../../src/data/value-search.js';
import {parse} from '../../src/dialect/parse.js';
import {degreesAt} from '../../src/layers/mercator.js';
import {subjectOf} from '../../src/spec/channels.js';
import {asked, count, engine, judge, layer, lookAt, open, ROWS, store, take, update} from './node-engine.js';

test('a search for a value asks the engine about the whole column', async () => {
  await open();
  const {summaries, source} = layer().provider;
  const subject = subjectOf(parse("kind || '%' || id::INTEGER"), source.fields);
  expect(await searchValues(summaries, subject, 'VAN%1998', new AbortController().signal)).toEqual(['van%19980']);
});

test('past the budget, one scan gives the count and a density of every row, across the antimeridian', async () => {
  await open({color: 'fare'});
  expect(take()).toEqual(['extent', 'density']);
  expect([count(), layer().scene.value.aggregate.counts.reduce((a, b) => a + b)]).toEqual([ROWS, ROWS]);
  expect(Math.abs(degreesAt(store.camera.view.value.camera.center)[0])).toBeGreaterThan(179);
  await update({where: 'fare >= 50'});
  expect([take(), count()]).toEqual([['density'], ROWS / 2]);
  await update({height: 300, tooltip: false});
  expect(take()).toEqual([]);
});

test('rows that fit are fetched once, and a clause that narrows them asks nothing', async () => {
  await open({where: "kind = 'van'"});
  expect(take()).toEqual(['extent', 'density', 'rows']);
  await update({where: "kind = 'van' AND fare < 30"});
  expect([take(), count()]).toEqual([[], await judge("kind = 'van' AND fare < 30")]);
  await update({where: 'fare < 30'});
  expect([take(), count()]).toEqual([['density'], await judge('fare < 30')]);
});

test('a slider whose whole range fits asks nothing', async () => {
  await open({where: "kind = 'van' AND fare > $least", params: {least: 90}});
  expect(take()).toEqual(['extent', 'density', 'counts', 'rows']);
  for (const least of [10, 50, 0]) {
    await update({params: {least}});
    expect(count()).toBe(await judge(`kind = 'van' AND fare > ${least}`));
  }
  expect(take()).toEqual([]);
});

test('rows around the view come from both sides of the antimeridian, and a small pan asks nothing', async () => {
  await open();
  await lookAt(180, 45, 7);
  expect(take()).toEqual(['extent', 'density', 'density', 'counts', 'rows']);
  const lons = layer().result.value.rows.drawn.column('lon');
  expect(new Set(lons.values(0, lons.length).map(Math.sign))).toEqual(new Set([1, -1]));
  await lookAt(-179.5, 45, 7);
  expect([take(), count()]).toEqual([[], ROWS]);
  await update({where: "kind <> 'van'"});
  expect([take(), count()]).toEqual([['counts'], await judge("kind <> 'van'")]);
});

test('of a burst of clauses, only the first and the last reach the engine', async () => {
  await open();
  take();
  const first = update({where: 'fare > 1'});
  await vi.waitFor(() => expect(asked).toEqual(['density']), {interval: 0});
  await Promise.all([first, ...[2, 3, 4].map(least => update({where: `fare > ${least}`}))]);
  expect([take(), count()]).toEqual([['density', 'density'], await judge('fare > 4')]);
});

test.each(['fare', 'kind'])('the colours of %s are those of the whole table, wherever the view is', async color => {
  await open({color});
  const legends = [];
  for (const lon of [145, -145]) {
    await lookAt(lon, 45, 7);
    legends.push(layer().result.value.colors.legend);
  }
  await update({where: "kind = 'van' AND fare > 90"});
  expect([legends[1], layer().result.value.colors.legend]).toEqual([legends[0], legends[0]]);
  if (color === 'kind') expect(legends[0].swatches.map(({label}) => label)).toEqual(['bus', 'cab', 'van']);
  else expect(legends[0].ramp.ticks.map(({label}) => label)).toEqual(['0', '20', '40', '60', '80', '100']);
  expect(take().filter(kind => kind === 'sample' || kind === 'categories').length).toBeLessThanOrEqual(2);
});

test('a pan back to about where it was, or a zoom back, asks nothing', async () => {
  await open();
  const cellsAt = async (...place) => {
    await lookAt(...place);
    return layer().scene.value.aggregate;
  };
  const first = await cellsAt(160, 45, 4);
  await cellsAt(-160, 45, 4);
  await cellsAt(-160, 45, 3.5);
  expect(take()).toEqual(['extent', 'density', 'density', 'density', 'density']);
  expect((await cellsAt(161, 45.5, 4)).keys.first).not.toEqual(first.keys.first);
  expect([await cellsAt(160, 45, 4), count(), take()]).toEqual([first, ROWS, []]);
});

test.each([{}, {mark: 'hexagon', color: 'avg(fare)'}])('earlier clauses ask nothing again, with %j', async options => {
  await open(options);
  const clauses = ['fare > 30', "kind = 'van' AND fare < 40", 'fare > 60', 'fare > 95'];
  const visit = async () => {
    const seen = [];
    for (const where of clauses) {
      await update({where});
      const {aggregate, groups, kept} = layer().scene.value;
      seen.push([count(), aggregate, groups, kept.count]);
    }
    return seen;
  };
  const first = await visit();
  expect(first.map(([rows]) => rows)).toEqual(await Promise.all(clauses.map(judge)));
  const {bytes} = engine;
  take();
  expect([await visit(), take(), engine.bytes]).toEqual([first, [], bytes]);
});

test('rows that are kept to come back to are within the budget', async () => {
  await open({where: 'fare < 8'});
  await update({where: 'fare > 92'});
  take();
  await update({where: 'fare < 8'});
  expect([take(), count()]).toEqual([['rows'], await judge('fare < 8')]);
});
