import {expect, test} from 'vitest';
import {choosePosition, whyNoMap} from '../../src/spec/positions.js';
import {BOOLEAN, DOUBLE, GEOMETRY, NULL, TEXT} from '../../src/types/type.js';

const fieldsOf = types => Object.entries(types).map(([name, type]) => ({name, type})) as never;
const chosen = (types, options = {}) =>
  Object.values(choosePosition(fieldsOf(types), options) ?? {})
    .filter(value => typeof value === 'string')
    .join(' ');
const OTHERS = {id: DOUBLE, depth: DOUBLE};

test.each([
  [{latitude: TEXT, longitude: TEXT}, {}, 'map longitude latitude'],
  [{lat: DOUBLE, lon: TEXT}, {}, 'map lon lat'],
  [{lat: TEXT, lon: TEXT, home_lat: DOUBLE, home_lon: DOUBLE}, {}, 'map home_lon home_lat'],
  [{Latitude: TEXT, Longitude: TEXT, lat: DOUBLE, lon: DOUBLE}, {}, 'map lon lat'],
  [{east: TEXT, north: TEXT}, {lon: 'east', lat: 'north'}, 'map east north'],
  [{lat: TEXT, lon: TEXT}, {x: 'id'}, 'plot id depth'],
  [{lat: TEXT}, {}, 'plot id depth'],
  [{geometry: GEOMETRY, zone: {kind: 'geometry', isPrimary: true}}, {}, 'geometry zone'],
  [{geometry: GEOMETRY, zone: {kind: 'geometry', isPrimary: true}}, {geometry: 'geometry'}, 'geometry geometry']
])('%j with %j', (types, options, expected) => {
  expect(chosen({...OTHERS, ...types}, options)).toBe(expected);
});

test.each([
  [NULL, /because lat has no values/],
  [BOOLEAN, /because lat is boolean, not numbers/],
  [{kind: 'unsupported', reason: 'it mixes types'}, /because lat cannot be read: it mixes types/]
])('no other columns are plotted in place of a latitude that is %j', (lat, reason) => {
  const types = {...OTHERS, lon: DOUBLE, lat};
  expect(chosen(types)).toBe('');
  expect(whyNoMap(fieldsOf(types))).toMatch(reason);
});
