import * as arrow from 'apache-arrow';
import {expect, test, vi} from 'vitest';
import {AGGREGATES} from '../../src/columns/known-aggregates.js';
import {Table} from '../../src/columns/table.js';
import {tableSource} from '../../src/data/source.js';
import {asPython, asSql} from '../../src/export/code.js';
import {GpuUnavailable} from '../../src/gpu/columns.js';
import {DataFrame} from '../../src/index.js';
import {ViewStore} from '../../src/store/view-store.js';
import {spatialTable} from '../support/tables.js';

const NO_GPU = {gpu: () => Promise.reject(new GpuUnavailable('no GPU'))};
const box = (x: number, width = 2) => `POLYGON ((${x} 0, ${x + width} 0, ${x + width} 2, ${x} 2, ${x} 0))`;
const STATES = spatialTable('wkt', [box(0), box(2), box(10)]).assign(arrow.makeTable({id: Int32Array.of(0, 1, 2)}));
const PLACES = arrow.makeTable({lon: Float64Array.of(1, 2, 3, 11, 20), lat: Float64Array.of(1, 1, 1, 1, 1)});
const INSIDE = 'ST_Intersects(ST_Point(lon, lat), $states)';

function open(...layers) {
  const store = new ViewStore(
    layers.map(([table, options]) => ({source: tableSource(Table.from(table)), options})),
    {},
    NO_GPU
  );
  const rows = (index: number) => [...store.layers[index].result.value.kept.indices()];
  const after = async (index: number, changes, shown = layers.length - 1) => {
    await store.update(index, changes);
    return rows(shown);
  };
  return {store, after};
}

test("a layer's name stands for its matching shapes, and follows its clause", async () => {
  const {store, after} = open([STATES, {name: 'states', where: 'id = 0'}], [PLACES, {where: INSIDE}]);
  expect(await after(1, {})).toEqual([0, 1]);
  expect(await after(0, {where: 'id >= $least', params: {least: 1}})).toEqual([1, 2, 3]);
  expect(await after(0, {params: {least: 2}})).toEqual([3]);
  expect(await after(1, {where: 'ST_Within(ST_Point(lon, lat), $states)', params: {least: 0}})).toEqual([0, 1, 2, 3]);
  expect(await after(1, {where: `NOT ${INSIDE}`, params: {least: 9}})).toEqual([0, 1, 2, 3, 4]);
  expect(await after(1, {where: 'ST_Distance_Spheroid(ST_Point(lon, lat), $states) < 1'})).toEqual([]);
  expect(store.shared.params).toEqual({least: 9});
});

test('shapes are tested against the union of a layer, and points make a layer too', async () => {
  const plots = spatialTable('wkt', [box(1), box(3), box(4), box(6), 'LINESTRING (11 1, 20 1)']);
  const {after} = open([STATES, {name: 'states'}], [PLACES, {name: 'places', where: 'lon = 20'}], [plots, {}]);
  expect(await after(2, {where: 'ST_Within(geom, $states)'})).toEqual([0]);
  expect(await after(2, {where: 'ST_Touches(geom, $states)'})).toEqual([2]);
  expect(await after(2, {where: 'ST_Disjoint($states, geom)'})).toEqual([3]);
  expect(await after(2, {where: 'ST_DWithin_Spheroid(geom, $places, 1000)'})).toEqual([4]);
  expect(await after(1, {where: `lon < 2 AND ${INSIDE}`})).toEqual([0]);
  expect(await after(0, {where: 'id = 2'})).toEqual([]);
});

test('a link that cannot be followed is refused', () => {
  const {store} = open([STATES, {name: 'states'}], [PLACES, {name: 'places', where: INSIDE}]);
  expect(() => store.update(0, {where: 'ST_Intersects(geom, $places)'})).toThrow(/depends on this layer/);
  expect(() => store.update(0, {name: 'regions'})).toThrow(/\$states has no value/);
});

test('now() is fixed when the clause is set', async () => {
  vi.setSystemTime('1970-01-01T00:00:02Z');
  const {store, after} = open([PLACES, {where: 'epoch(now()) >= lon'}]);
  vi.setSystemTime('1970-01-01T00:00:03Z');
  expect(await after(0, {params: {other: 1}})).toEqual([0, 1]);
  expect(asPython(store.layers[0].layer, {})).toContain('now="1970-01-01T00:00:02.000Z"');
  expect(await after(0, {where: 'lon <= epoch(now())'})).toEqual([0, 1, 2]);
  expect(await after(0, {now: '1970-01-01 00:00:11'})).toEqual([0, 1, 2, 3]);
  await after(0, {where: 'lon > 0'});
  expect(store.optionsOf(0).now).toBeNull();
  vi.useRealTimers();
});

test('an aggregate is of the whole table, or comes with rows that are only part of it', async () => {
  const {store, after} = open([PLACES, {where: 'lon > avg(lon) OVER ()', slice: [0, 4]}]);
  expect(await after(0, {})).toEqual([3]);
  expect(asSql(store.layers[0].layer, store.layers[0].result.value.rows)).toMatch(/"lon" > 7.4$/);
  expect(DataFrame.from(PLACES).filter('lon < 5').filter('lon = max(lon) OVER ()').toArray()).toEqual([
    {lon: 3, lat: 1}
  ]);

  const part = arrow.makeTable({lon: Float64Array.of(11, 20)});
  part.schema.fields[0].metadata.set(AGGREGATES, JSON.stringify({'min over all:float64(["lon"])': '1.0'}));
  expect(DataFrame.from(part).filter('lon > min(lon) OVER ()').count()).toBe(2);
  expect(() => DataFrame.from(part).filter('lon = max(lon) OVER ()').count()).toThrow(/needs the whole table/);
});

test('a sum of floats is rounded once', () => {
  const frame = DataFrame.from(arrow.makeTable({x: Float64Array.of(1e100, 1, 2 ** -53, -1e100, 2 ** -106)}));
  expect(frame.assign({sum: 'sum(x) OVER ()'}).toArray()[0].sum).toBe(1 + 2 ** -52);
});
