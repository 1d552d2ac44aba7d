import {DuckDBInstance} from '@duckdb/node-api';
import * as arrow17 from 'apache-arrow-17';
import * as aq from 'arquero';
import {expect, test} from 'vitest';
import {inOneGo} from '../../src/cpu/work.js';
import {shownValue} from '../../src/data/value-text.js';
import {csvParts} from '../../src/export/csv.js';
import {DataFrame, where} from '../../src/index.js';

const ROWS = [
  {name: 'Lyon', n: 3},
  {name: "x' OR TRUE --", n: 1},
  {name: null, n: 2}
];
const frame = DataFrame.from(ROWS);

test('objects come back as they went in, and odd properties as text', () => {
  expect([...frame]).toEqual(ROWS);
  expect(DataFrame.from([{a: 1, b: [1n]}, {a: 'x'}]).toArray()).toEqual([
    {a: '1', b: '["1"]'},
    {a: 'x', b: null}
  ]);
  expect(DataFrame.from(Object.assign([], {columns: ['a']})).columns).toEqual(['a']);
  expect(() => DataFrame.from([1])).toThrow('item 0 is a number');
  expect(() => DataFrame.from(Promise.resolve(ROWS))).toThrow('Await');
});

test('iteration crosses blocks', () => {
  const odd = DataFrame.from(Array.from({length: 150_000}, (_, i) => ({i}))).filter('i % 2 = 1');
  expect(Array.from(odd, row => row.i)).toEqual([...odd.indices()]);
});

test('GeoJSON gives properties and a geometry', () => {
  const features = [
    {type: 'Feature', id: 7, properties: {a: 1}, geometry: {type: 'Point', coordinates: [4, 45]}},
    {type: 'Feature', properties: null, geometry: null}
  ];
  for (const data of [features, {type: 'FeatureCollection', features}]) {
    expect(DataFrame.from(data).filter('ST_X(geometry) = 4').toArray()).toEqual([
      {id: 7, a: 1, geometry: 'POINT (4 45)'}
    ]);
    expect(DataFrame.from(data).filter('geometry IS NULL').count()).toBe(1);
  }
  expect(DataFrame.from(features[0].geometry).count()).toBe(1);
  expect(() => DataFrame.from({type: 'FeatureCollection'})).toThrow('malformed');
});

test('a feature with missing coordinates is a row with no geometry', () => {
  const of = (...geometries) => geometries.map(geometry => ({type: 'Feature', properties: {}, geometry}));
  const points = [[4, 45, null], null, undefined, [null, null], [4, NaN]].map(coordinates => ({
    type: 'Point',
    coordinates
  }));
  const line = {
    type: 'LineString',
    coordinates: [
      [0, 0],
      [null, 1]
    ]
  };
  const features = of(...points, line, {type: 'GeometryCollection', geometries: [line]});
  expect([...DataFrame.from(features).filter('geometry IS NULL').indices()]).toEqual([1, 2, 3, 4, 5, 6]);
  expect(() => DataFrame.from(of(points[0], {type: 'Point', coordinates: ['a', 'b']}))).toThrow('See feature 1');
});

test('whole numbers gain no .0 and still divide as doubles, and a negative duration is not quoted', () => {
  const numbers = DataFrame.from([{n: 2024, text: '-1'}, {n: 0.5}]).assign({back: "INTERVAL '-90 minutes'"});
  expect(shownValue(numbers.table.column('n'), 0)).toBe('2024');
  expect(inOneGo(csvParts(numbers.table, numbers.selection())).join('')).toBe(
    "n,text,back\r\n2024,'-1,-01:30:00\r\n0.5,,-01:30:00\r\n"
  );
  expect(numbers.filter('n * 1e18 > 0 AND n / 16 = 126.5').count()).toBe(1);
});

test("Arquero's filter and order are kept", () => {
  const table = aq.from(ROWS).filter('d.n > 1').orderby('n');
  expect(DataFrame.from(table).toArray()).toEqual([ROWS[2], ROWS[0]]);
});

test('a DuckDB result must be whole', async () => {
  const connection = await (await DuckDBInstance.create()).connect();
  const sql = 'SELECT 9007199254740993 AS id';
  expect(DataFrame.from(await connection.runAndReadAll(sql)).toArray()).toEqual([{id: 2n ** 53n + 1n}]);
  const unread = await connection.runAndRead(sql);
  expect(() => DataFrame.from(unread)).toThrow('runAndReadAll');
  connection.closeSync();
});

test('a table from the copy of Arrow that DuckDB-Wasm uses', () => {
  const table = arrow17.tableFromArrays({n: Int32Array.of(1, 2, 3)});
  expect(DataFrame.from(table).filter(where`n > ${1}`).count()).toBe(2);
});

test('the where tag makes parameters, never text', () => {
  const clause = where`name = ${ROWS[1].name} AND n IN ${[1, 3]}`;
  expect(clause.text).toBe('name = $1 AND n IN $2');
  expect(frame.filter(clause).toArray()).toEqual([ROWS[1]]);
  expect(clause.avoiding(['1']).text).toBe('name = $2 AND n IN $3');
  expect(frame.filter(where`n > $1 AND n < ${3}`, {1: 1}).toArray()).toEqual([ROWS[2]]);
  expect(() => where`name LIKE '%${'y'}%'`).toThrow('inside quotes');
  expect(() => frame.filter(where`n > ${undefined}`)).toThrow('$1 has no value');
  expect(() => where('n > 1')).toThrow('template tag');
});
