import * as h3 from 'h3-js';
import {expect, test} from 'vitest';
import {cellFinder} from '../../src/geometry/h3.js';
import {DataFrame} from '../../src/index.js';
import {generator} from '../support/random.js';

const RESOLUTIONS = Array.from({length: 16}, (_, resolution) => resolution);

test.each(RESOLUTIONS)('remembered cells are the ones that H3 gives, at resolution %i', resolution => {
  const {next} = generator(resolution);
  const find = cellFinder(resolution);
  const width = 20 / Math.sqrt(7) ** resolution;
  const corners = h3.getPentagons(0).map(cell => h3.cellToLatLng(cell));
  const anywhere = Array.from({length: 20}, () => [180 * next() - 90, 360 * next() - 180]);
  const wrong = [];
  for (const [lat, lng] of [...corners, ...anywhere, [90, 0], [-90, 0], [0, 180]]) {
    const near = Array.from({length: 100}, () => [lat + (next() - 0.5) * width * 2, lng + (next() - 0.5) * width * 2]);
    const points = [...near, ...h3.cellToBoundary(h3.latLngToCell(lat, lng, resolution))];
    wrong.push(...points.filter(([y, x]) => find(y, x) !== h3.latLngToCell(y, x, resolution)));
  }
  expect(wrong).toEqual([]);
});

test('a clause can name a cell', () => {
  const frame = DataFrame.from([
    {lat: 37.7749, lng: -122.4194},
    {lat: 48.85, lng: 2.35},
    {lat: Number.NaN, lng: 0},
    {lat: null, lng: 0}
  ]);
  const rows = where => [...frame.filter(where).indices()];
  expect(rows("h3_latlng_to_cell_string(lat, lng, 9) = '89283082803ffff'")).toEqual([0]);
  expect(rows('h3_latlng_to_cell_string(lat, lng, 9) IS NULL')).toEqual([2, 3]);
  expect(() => rows("h3_latlng_to_cell_string(lat, lng, 16) = ''")).toThrow(/from 0 to 15/);
});
