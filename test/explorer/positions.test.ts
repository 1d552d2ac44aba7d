import {expect, test} from 'vitest';
import {choosePosition} from '../../src/spec/positions.js';
import {DOUBLE, TEXT, TIMESTAMP} from '../../src/types/type.js';

const fields = (names: string) =>
  names.split(' ').map(name => ({
    name,
    type: {name: TEXT, when: TIMESTAMP, geom: {kind: 'geometry'}, hull: {kind: 'geography'}}[name] ?? DOUBLE
  }));

test.each([
  ['id LAT Lng', {}, 'map Lng LAT'],
  ['pickup_lon dropoff_lat pickup_lat', {}, 'map pickup_lon pickup_lat'],
  ['home_lon home_lat longitude latitude', {}, 'map longitude latitude'],
  ['a_lon a_lat b_lon b_lat', {lon: 'B_LON'}, 'map b_lon b_lat'],
  ['decimalLatitude decimalLongitude', {}, 'map decimalLongitude decimalLatitude'],
  ['name when salon flat', {}, 'plot salon flat'],
  ['when price', {}, 'plot price when'],
  ['lon lat price', {y: 'price'}, 'plot lon price'],
  ['lon lat hull geom', {}, 'geometry geom'],
  ['hull geom', {geometry: 'HULL'}, 'geometry hull'],
  ['lon lat geom', {lon: 'lon'}, 'map lon lat'],
  ['to_lon to_lat from_lon from_lat', {lon2: 'to_lon', lat2: 'to_lat'}, 'arc from_lon from_lat to_lon to_lat'],
  ['name price', {}, '']
])('%s with %j', (names, options, expected) => {
  expect(
    Object.values(choosePosition(fields(names), options) ?? {})
      .filter(part => typeof part === 'string')
      .join(' ')
  ).toBe(expected);
});

test.each([
  [{lon: 'a'}, /needs lat/],
  [{x: 'name', y: 'a', xScale: 'log'}, /A log scale needs numbers, and name is text/],
  [{geometry: 'a'}, /geometry needs geometry, and a is float64/],
  [{lon2: 'a'}, /needs lat2/],
  [{lon2: 'a', lat2: 'b'}, /needs lon and lat/],
  [{lon: 'a', y: 'b'}, /not both/]
])('refuses %j', (options, message) => {
  expect(() => choosePosition(fields('name a b'), options)).toThrow(message);
});
