import {readFileSync} from 'node:fs';
import * as arrow from 'apache-arrow';
import {expect, test} from 'vitest';
import {bind} from '../../src/binder/bind.js';
import {buildShape} from '../../src/geometry/builder.js';
import {locate, locator} from '../../src/geometry/locate.js';
import {readWkt} from '../../src/geometry/wkt.js';
import {DataFrame, parse} from '../../src/index.js';
import {explainPlan} from '../../src/plan/explain.js';
import {makePlan} from '../../src/plan/planner.js';
import {corpusCases, hasCorpus} from '../support/corpus.js';
import {generator} from '../support/random.js';
import {spatialTable, tableOf} from '../support/tables.js';

const rows = (frame, where, params) => [...frame.filter(where, params).indices()];
const RELATIONS = ['Intersects', 'Disjoint', 'Within', 'Contains', 'Touches', 'Crosses', 'Overlaps', 'Equals'];

test.skipIf(!hasCorpus)('the 72 spatial cases of CQL2', () => {
  const cases = corpusCases({spatial: true});
  expect(cases).toHaveLength(72);
  for (const {file, where, rows: expected} of cases)
    expect(rows(DataFrame.from(readFileSync(file)), where), where).toEqual(expected);
});

test('our loop for points gives what the general topology gives, on edges and corners too', () => {
  const {below} = generator(1);
  const grid = Array.from({length: 169}, (_, i) => [(i % 13) - 1, Math.floor(i / 13) - 1]);
  const points = DataFrame.from(
    tableOf({x: [new arrow.Int8(), grid.map(p => p[0])], y: [new arrow.Float64(), grid.map(p => p[1])]})
  );
  const general = DataFrame.from(
    spatialTable(
      'wkt',
      grid.map(([x, y]) => `MULTIPOINT (${x} ${y})`)
    )
  );
  const single = DataFrame.from(
    spatialTable(
      'wkt',
      grid.map(([x, y]) => `POINT (${x} ${y})`)
    )
  );
  const shapes = [
    'POLYGON ((1 2, 7 2, 7 9, 1 9, 1 2))',
    'POLYGON ((0 0, 10 0, 10 10, 0 10, 0 0), (2 2, 2 8, 8 2, 2 2))',
    'MULTIPOLYGON (((0 0, 4 0, 0 4, 0 0)), ((5 5, 9 5, 9 9, 7 6, 5 9, 5 5)))',
    ...Array.from(
      {length: 6},
      () =>
        `POLYGON ((0 ${below(4)}, ${1 + below(9)} ${below(4)}, 10 ${below(9)}, ${1 + below(9)} ${9 + below(2)}, 0 7))`
    )
  ];
  for (const value of shapes) {
    for (const relation of RELATIONS) {
      for (const form of [`ST_${relation}(P, $s)`, `NOT ST_${relation}($s, P)`]) {
        const params = {s: {type: 'GEOMETRY', value}};
        const expected = rows(general, form.replace('P', 'geom'), params);
        expect(rows(points, form.replace('P', 'ST_Point(x, y)'), params), `${form} ${value}`).toEqual(expected);
        expect(rows(single, form.replace('P', 'geom'), params), `${form} ${value}`).toEqual(expected);
      }
    }
  }
});

test('points against a box are ranges on the GPU, and a missing coordinate matches nothing', () => {
  const frame = DataFrame.from(
    tableOf({x: [new arrow.Float64(), [1, null, Number.NaN, 9]], y: [new arrow.Float64(), [1, 9, 1, 1]]})
  );
  const inBox = 'ST_Intersects(ST_Point(x, y), ST_MakeEnvelope(0, 0, 2, 2))';
  expect([rows(frame, inBox), rows(frame, `NOT ${inBox}`)]).toEqual([[0], [2, 3]]);
  const point = new Uint8Array(Buffer.from('0101000000000000000000f03f000000000000f03f', 'hex'));
  const column = DataFrame.from(spatialTable('wkb', [point, null]));
  for (const [{table}, where] of [
    [frame, inBox],
    [column, inBox.replace('ST_Point(x, y)', 'geom')]
  ]) {
    const plan = explainPlan(makePlan(bind(parse(where), table.fields).root, table.layoutOf, 'gpu'));
    expect(plan.match(/range: 0.0 <= \S+ <= 2.0 \[gpu\]/g)).toHaveLength(2);
    expect(
      DataFrame.from(table.toArrow(Uint32Array.of(0, 1)))
        .filter(where)
        .count()
    ).toBe(1);
  }
});

const mixed = [
  'POINT (3 4)',
  'LINESTRING (0 0, 3 4)',
  'POLYGON ((0 0, 4 0, 4 4, 0 4, 0 0), (1 1, 2 1, 2 2, 1 1))',
  'GEOMETRYCOLLECTION (POINT (9 9), POLYGON ((0 0, 1 0, 0 1, 0 0)))',
  'POINT EMPTY',
  null
];

test.each([
  ['ST_X(geom) = 3 AND ST_Y(geom) = 4', [0]],
  ['ST_Length(geom) = 5', [1]],
  ['ST_Area(geom) IN (15.5, 0.5)', [2, 3]],
  ["ST_GeometryType(geom) = 'POINT'", [0, 4]],
  ['ST_IsEmpty(geom) OR geom IS NULL', [4, 5]],
  ['ST_Distance(geom, ST_Point(0, 0)) = 5', [0]],
  ['ST_DWithin(geom, ST_Point(9, 10), 1)', [3]],
  ["ST_Disjoint(geom, 'POINT (3 4)')", [3, 4]],
  ['ST_Within(geom, ST_MakeEnvelope(0, 0, 10, 10))', [0, 1, 2, 3]],
  ['round(ST_Distance_Sphere(geom, ST_Point(3, 5))) = 111195', [0]],
  ['ST_Intersects(geom, $shape)', [3]]
])('%s', (where, expected) => {
  const shape = {
    type: 'Feature',
    geometry: {
      type: 'LineString',
      coordinates: [
        [8, 8],
        [10, 10]
      ]
    }
  };
  expect(rows(DataFrame.from(spatialTable('wkt', mixed)), where, {shape})).toEqual(expected);
});

test('on geography a function is spherical, or is refused with the reason', () => {
  const frame = DataFrame.from(spatialTable('wkt', mixed, {details: {edges: 'spherical'}}));
  expect(rows(frame, 'ST_Distance_Sphere(geom, ST_Point(3, 4)) = 0')).toEqual([0]);
  expect(() => frame.filter('ST_Area(geom) > 1')).toThrow(/ST_Area is planar, but this is geography/);
  expect(rows(frame, 'ST_Area(geom::GEOMETRY) > 1')).toEqual([2]);
});

test('mistakes are named', () => {
  const frame = DataFrame.from(spatialTable('wkt', mixed));
  expect(() => frame.filter("ST_Within(geom, ST_GeomFromText('POLYGON (0 0)'))")).toThrow(/not a valid geometry/);
  expect(() => frame.filter('geom = geom')).toThrow(/ST_Equals/);
  expect(() => frame.filter('ST_Within(geom, $s)', {s: {type: 'Polygon', coordinates: [[1]]}})).toThrow(
    /In \$s: The GeoJSON/
  );
});

test('the index of a spiky polygon locates every point as a walk over all its edges does', () => {
  const {next, below} = generator(2);
  const ring = Array.from({length: 60}, (_, i) =>
    [Math.cos, Math.sin].map(f => Math.round((10 + below(54)) * f(i * 0.104)))
  );
  const shape = buildShape(builder => readWkt(`POLYGON ((${ring.map(point => point.join(' '))}))`, builder));
  const indexed = locator(shape);
  const points = Array.from({length: 60_000}, (_, i) => [0, 0].map(() => (i % 2 ? next() * 130 : below(520) / 4) - 65));
  const found = points.map(([x, y]) => indexed(x, y));
  expect(found).toEqual(points.map(([x, y]) => locate(shape, x, y)));
  expect(new Set(found).size).toBe(3);
});

test.each([
  // The relations that GEOS 3.14 finds.
  ['POLYGON ((3 3, 9 3, 9 9, 3 9, 3 3))', ['Intersects', 'Overlaps']],
  ['POLYGON ((0 0, 6 0, 6 6, 0 6, 0 0))', ['Intersects', 'Within']],
  ['POLYGON ((0.5 0.5, 1 0.5, 1 1, 0.5 0.5))', ['Intersects', 'Contains']],
  ['POLYGON ((6 2, 7 2, 7 6, 6 6, 6 2))', ['Intersects', 'Touches']],
  ['LINESTRING (-1 1, 1 1)', ['Intersects', 'Crosses']],
  ['POLYGON ((5 0, 6 0, 6 1, 5 0))', ['Disjoint']]
])('polygons that overlap each other still have a relation to %s', (other, holding) => {
  const frame = DataFrame.from(
    spatialTable('wkt', ['MULTIPOLYGON (((0 0, 4 0, 4 4, 0 4, 0 0)), ((2 2, 6 2, 6 6, 2 6, 2 2)))'])
  );
  for (const relation of RELATIONS) {
    expect(rows(frame, `ST_${relation}(geom, $other) = ${holding.includes(relation)}`, {other}), relation).toEqual([0]);
  }
});
