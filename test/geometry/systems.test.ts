import * as arrow from 'apache-arrow';
import {expect, test} from 'vitest';
import {Table} from '../../src/columns/table.js';
import {DataFrame} from '../../src/index.js';
import {Selection} from '../../src/selection/selection.js';
import {decodeHere} from '../../widget/src/wire/chunks.js';
import {KernelSource} from '../../widget/src/wire/kernel-source.js';
import {spatialTable, tableOf} from '../support/tables.js';

const BRITISH = {type: 'ProjectedCRS', name: 'British National Grid', id: {authority: 'EPSG', code: 27700}};
const PLOT = 'POLYGON ((530000 180000, 531000 180000, 531000 181000, 530000 181000, 530000 180000))';
const PLACE = {type: 'Point', coordinates: [-0.12, 51.51]};

test.each([
  [{}, {crs: BRITISH}, {}, {crs: 'EPSG:27700'}],
  [{crs: 'srid:0'}, {crs: BRITISH, edges: 'spherical'}, {}, {kind: 'geography', crs: 'EPSG:27700'}],
  [{crs: 'urn:ogc:def:crs:EPSG::3857'}, {crs: BRITISH}, {}, {crs: 'EPSG:3857'}],
  [{crs: 'projjson:grid'}, undefined, {grid: JSON.stringify(BRITISH)}, {crs: 'EPSG:27700'}],
  [{crs: '27700', crs_type: 'srid'}, undefined, {}, {crs: 'EPSG:27700'}],
  [{crs: 'srid:0'}, undefined, {}, {}],
  [{}, {crs: null}, {}, {}],
  [{}, {}, {}, {isLonLat: true}]
])('a field with %j, in a table that lists it as %j', (details, listed, others, expected) => {
  const table = spatialTable('wkt', [PLOT], {details});
  const geo = listed && {geo: JSON.stringify({primary_column: 'geom', columns: {geom: {encoding: 'WKT', ...listed}}})};
  for (const [key, value] of Object.entries({...geo, ...others})) table.schema.metadata.set(key, value as string);
  const extras = listed && {isPrimary: true, hasNoPoints: false};
  expect(Table.from(table).fields[0].type).toEqual({kind: 'geometry', ...extras, ...expected});
});

test('a projected column is tested in its own units, and degrees are refused', () => {
  const frame = DataFrame.from(spatialTable('wkt', [PLOT], {details: {crs: BRITISH}}));
  expect(frame.filter('ST_Area(geom) = 1e6 AND ST_DWithin(geom, ST_Point(529000, 180000), 1000)').count()).toBe(1);
  expect(frame.filter("ST_DWithin(geom, ST_SetCRS(ST_Point(1, 50), 'EPSG:27700'), 1e6)").count()).toBe(1);
  expect(() => frame.filter('ST_Contains(geom, ST_Point(-0.12, 51.51))')).toThrow(/looks like longitude and latitude/);
  expect(() => frame.filter('ST_Contains(geom, $p)', {p: PLACE})).toThrow(/geom is in EPSG:27700. Reproject/);
});

test.each([
  ["ST_Distance_Sphere(geom, 'LINESTRING (0 0, 1 1)') < 5", /takes points, but this is a LINESTRING/],
  ["ST_X(geom) > ST_X('POINT EMPTY')", /takes points, but this is empty/],
  ["ST_Distance(geom, 'POLYGON EMPTY') < 5", /NULL for every row/]
])('%s would be NULL for every row', (where, message) => {
  expect(() => DataFrame.from(spatialTable('wkt', ['POINT (1 1)'])).filter(where)).toThrow(message);
});

test('a lasso on a projected column asks the kernel for nothing once the map is drawn', async () => {
  const declared = spatialTable('wkt', ['POINT (530000 180000)']);
  const extras = {crs: 'EPSG:27700', system: {unit: 'metre', isProjected: true, area: null, definition: null}};
  declared.schema.fields[0].metadata.set('wheredeck:geometry', JSON.stringify(extras));
  const wkb = Buffer.concat([Buffer.from([1, 1, 0, 0, 0]), Buffer.from(Float64Array.from(PLACE.coordinates).buffer)]);
  const pulls = [];
  const wire = {
    async pull({drawn}) {
      pulls.push(drawn);
      const rows = drawn ? tableOf({geom: [new arrow.Binary(), [wkb]]}) : declared;
      return {header: {parts: 1, exact: !drawn}, bytes: arrow.tableToIPC(rows)};
    }
  };
  const manifest = {id: 't', rows: 1, cuts: [], whole: false, problems: [], schema: arrow.tableToIPC(declared)};
  const source = new KernelSource(manifest, wire as never, decodeHere);
  source.subscribe(() => {});
  source.load({exact: [], drawn: ['geom']});
  await new Promise(resolve => setTimeout(resolve));

  const {exact, drawn} = source.load({exact: ['geom'], drawn: ['geom']});
  expect(pulls).toEqual([true, false]);
  expect(drawn.fields[0].type).toEqual({kind: 'geometry', isLonLat: true});
  const where = 'ST_X(geom) = 530000 AND ST_Intersects(geom, $p)';
  expect(DataFrame.selected(exact, Selection.all(1)).filter(where, {p: PLACE}).count()).toBe(1);
});
