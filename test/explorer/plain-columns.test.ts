import {latLngToCell} from 'h3-js';
import {expect, test} from 'vitest';
import '../../src/explorer/entry.js';
import {toSource} from '../../src/explorer/inputs.js';
import {DataFrame} from '../../src/index.js';
import {resolveLayer} from '../../src/spec/resolve.js';

/** The rows as an explorer has them under these options, and where they are drawn. */
async function placed(rows, options = {}) {
  const source = toSource(rows).placedBy(options);
  const {position, need} = resolveLayer(source.fields, options);
  if (source.load(need).exact.numRows === 0) await new Promise(resolve => source.subscribe(() => resolve(0)));
  const frame = DataFrame.selected(source.load(need).exact, DataFrame.from(rows).selection());
  return {position, matching: (where, params?) => [...frame.filter(where, params).indices()]};
}

const box = (west, south, east, north) => ({
  area: {
    type: 'Polygon',
    coordinates: [
      [
        [west, south],
        [east, south],
        [east, north],
        [west, north],
        [west, south]
      ]
    ]
  }
});
const IN_AREA = 'ST_Intersects(geometry, $area)';

test.each([
  'POINT (2 48)',
  'SRID=4326;point(2 48)',
  '010100000000000000000000400000000000004840',
  '{"type": "Point", "coordinates": [2, 48]}',
  {type: 'Point', coordinates: [2, 48]}
])('%j is geometry, by its name or when it is named', async value => {
  for (const [name, options] of [
    ['the_geom', {}],
    ['odd', {geometry: 'odd'}]
  ] as const) {
    const {position, matching} = await placed([{[name]: null}, {[name]: value}], options);
    expect(position).toEqual({kind: 'geometry', column: name});
    expect(matching(`ST_X(${name}) = 2 AND ST_Y(${name}) = 48`)).toEqual([1]);
  }
});

test('what leaves doubt stays as it is', async () => {
  const rows = [{shape: 'POINT (1 2)', h3: latLngToCell(1, 2, 3), x_lon: 2, y_lat: 1}, {shape: 'round'}];
  const {position, matching} = await placed(rows);
  expect(position).toEqual({kind: 'map', x: 'x_lon', y: 'y_lat'});
  expect(matching("shape LIKE 'r%'")).toEqual([1]);
});

test.each([String, cell => BigInt(`0x${cell}`)])('H3 ids are their cells %#', async stored => {
  const ids = [latLngToCell(51.5, 0, 7), latLngToCell(0, 180, 2), latLngToCell(90, 0, 1)].map(stored);
  for (const [name, options] of [
    ['hex_id', {}],
    ['odd', {h3: 'odd'}]
  ] as const) {
    const {position, matching} = await placed(
      [...ids, null].map(id => ({[name]: id})),
      options
    );
    expect(position).toEqual({kind: 'geometry', column: 'geometry'});
    const at = (x, y) => matching(`ST_Intersects(geometry, ST_Point(${x}, ${y})) AND ${name} IS NOT NULL`);
    expect([at(0, 51.5), at(179.99, 0), at(-179.99, 0), at(0, 0), at(-170, 89.9), at(10, 89.9)]).toEqual([
      [0],
      [1],
      [1],
      [],
      [2],
      [2]
    ]);
  }
});

test('crs places x and y, and geometry that states no system', async () => {
  const rows = [
    {x: 500_000, y: 5_540_000},
    {x: 100_000, y: 0},
    {x: null, y: 0}
  ];
  const area = box(14.9, 49.9, 15.1, 50.1);
  expect((await placed(rows, {crs: 32633})).matching(IN_AREA, area)).toEqual([0]);
  const lines = [{geometry: 'LINESTRING (500000 5540000, 500300 5540400)'}, {geometry: ''}];
  const {matching} = await placed(lines, {crs: '+proj=utm +zone=33'});
  expect(matching(`${IN_AREA} AND ST_Length(geometry) = 500`, area)).toEqual([0]);
});

test.each([
  [{a: 'x'}, {geometry: 'a'}, 'a does not hold WKT'],
  [{a: 1, b: 2}, {crs: 3857}, 'crs needs x and y'],
  [{wkt: 'SRID=3857;POINT (1 2)'}, {crs: 32633}, 'wkt is in EPSG:3857'],
  [{x: 1, y: 2}, {crs: 'EPSG:27700'}, 'a PROJ string or WKT']
])('mistake %# is named', async (row, options, cause) => {
  await expect(placed([row], options)).rejects.toThrow(cause);
});
