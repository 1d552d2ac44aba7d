import * as arrow from 'apache-arrow';
import {expect, test} from 'vitest';
import {inOneGo} from '../../src/cpu/work.js';
import {geoJsonParts} from '../../src/export/geojson.js';
import {DataFrame} from '../../src/index.js';
import {choosePosition} from '../../src/spec/positions.js';

function saved(data, where = '', options = {}): string {
  const frame = DataFrame.from(data).filter(where);
  return inOneGo(geoJsonParts(frame.table, frame.selection(), choosePosition(frame.fields, options))).join('');
}

test('features come back as they were given', () => {
  const ring = size => [
    [0, 0],
    [size, 0],
    [size, 0.1 + 0.2],
    [0, 0]
  ];
  const geometries = [
    {type: 'Point', coordinates: [1, 2]},
    {type: 'LineString', coordinates: ring(1)},
    {type: 'MultiPoint', coordinates: ring(1)},
    {type: 'MultiPolygon', coordinates: [[ring(4), ring(1)], [ring(2)]]},
    {type: 'GeometryCollection', geometries: [{type: 'Polygon', coordinates: [ring(1)]}]},
    null
  ];
  const features = geometries.map((geometry, n) => ({
    type: 'Feature',
    properties: {n, name: n ? 'Łódź "x"\n' : null, open: n > 2},
    geometry
  }));
  expect(JSON.parse(saved(features, 'n <> 1')).features).toEqual(features.filter((_, n) => n !== 1));
  expect(JSON.parse(saved(features, 'n < 0'))).toEqual({type: 'FeatureCollection', features: []});
});

test('columns of coordinates become points or lines, and numbers keep every digit', () => {
  const rows = [
    {lon: 1.5, lat: '2', to: 3, id: 2n ** 53n + 1n, at: new Date(1500), odd: Number.NaN},
    {lon: 1, lat: 'none', to: 3}
  ];
  const text = saved(rows);
  expect(text).toContain('"id":9007199254740993,"at":"1970-01-01T00:00:01.5+00:00","odd":"nan"');
  expect(JSON.parse(text).features.map(({geometry}) => geometry)).toEqual([
    {type: 'Point', coordinates: [1.5, 2]},
    null
  ]);
  expect(saved(rows, '', {lon2: 'to', lat2: 'to'})).toContain('"LineString","coordinates":[[1.5,2],[3,3]]');
  expect(() => saved(rows, '', {x: 'lon', y: 'to'})).toThrow('on a map');
});

test('rows from several blocks make one list', () => {
  const lon = Float64Array.from({length: 20_000}, (_, i) => i / 1000);
  const {features} = JSON.parse(saved(arrow.makeTable({lon, lat: lon}), 'lon IN (0, 19)'));
  expect(features.map(({geometry}) => geometry.coordinates[1])).toEqual([0, 19]);
});
