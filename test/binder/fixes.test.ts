import {DuckDBInstance} from '@duckdb/node-api';
import * as arrow from 'apache-arrow';
import {expect, test} from 'vitest';
import {OPERATORS} from '../../src/functions/catalog.js';
import {complete, DataFrame, WhereError} from '../../src/index.js';
import {randomClause} from '../support/random-clause.js';
import {randomTable} from '../support/random-table.js';
import {spatialTable} from '../support/tables.js';

const frame = DataFrame.from(spatialTable('wkt', ['POINT (1 1)', 'POINT (9 9)'])).assign({
  name: arrow.vectorFromArray(['Axe', null], new arrow.Utf8()),
  delay: arrow.vectorFromArray([1, 5], new arrow.Int32()),
  ok: 'delay > 1',
  date: "TIMESTAMP '2024-05-06 01:00' + INTERVAL (delay) DAY"
});
const params = {box: 'POLYGON ((0 0, 2 0, 2 2, 0 0))', limit: 2, pairs: [[1, 'Axe']]};

function errorOf(clause, on = frame) {
  try {
    on.filter(clause, params);
  } catch (error) {
    expect(error).toBeInstanceOf(WhereError);
    return error;
  }
}

const fixed = (clause, {span, suggestion}) => clause.slice(0, span.start) + suggestion + clause.slice(span.end);

test.each([
  ["name contains 'x'", "contains(name, 'x')"],
  ["name not startswith 'A' AND ok", "NOT starts_with(name, 'A') AND ok"],
  ["name rlike '^A'", "regexp_matches(name, '^A')"],
  ["name =~ '^A'", "name ~ '^A'"],
  ['delay mod 2 = 1', 'mod(delay, 2) = 1'],
  ["df.name.str.contains('x|y')", "regexp_matches(name, 'x|y')"],
  ["(df['delay'] > 1) & ~df.name.isna() | ok", '(delay > 1) AND NOT name IS NULL OR ok'],
  ["rows['delay'].isin([1, 2])", 'delay IN [1, 2]'],
  ['delay.between(1, 2 + 1)', 'delay BETWEEN 1 AND (2 + 1)'],
  ['ok & ok', 'ok AND ok'],
  ['date.dt.dayofweek = 0', '(isodow(date) - 1) = 0'],
  ['date.dt.year = 2024', 'year(date) = 2024'],
  ['delay > @limit', 'delay > $limit'],
  ['delay != None', 'delay IS NOT NULL'],
  ['nvl(delay, 0) > 1', 'coalesce(delay, 0) > 1'],
  ['max(delay, 2) > 2', 'greatest(delay, 2) > 2'],
  ['delay > avg(delay) + 2 * stddev(delay)', 'delay > avg(delay) OVER () + 2 * stddev(delay) OVER ()'],
  ['delay > delay.quantile(0.9)', 'delay > quantile_cont(delay, 0.9) OVER ()'],
  ['delay > (SELECT avg(delay) FROM flights)', 'delay > avg(delay) OVER ()'],
  ['delay > 2 * (select max(delay) - min(delay) from t)', 'delay > 2 * (max(delay) OVER () - min(delay) OVER ())'],
  ['delay IN (SELECT max(delay) FROM t)', 'delay IN (max(delay) OVER ())'],
  ["name -> 'a' = 'b'", "(name ->> 'a') = 'b'"],
  ["name['a'] = 'b'", "name ->> 'a' = 'b'"],
  ['geom.within($box) & (geom.area > 1)', 'ST_Within(geom, $box) AND (ST_Area(geom) > 1)'],
  ['ST_DWithin(geom::geography, ST_Point(1, 2)::geography, 500)', 'ST_DWithin_Spheroid(geom, ST_Point(1, 2), 500)'],
  ['ST_DistanceSphere(geom, geom) = 0', 'ST_Distance_Sphere(geom, geom) = 0'],
  ["lowr(nmae) = 'a'", "lower(name) = 'a'"]
])('%s has a fix', (clause, expected) => {
  expect(fixed(clause, errorOf(clause)).replaceAll('"', '')).toBe(expected);
  expect(errorOf(fixed(clause, errorOf(clause)))).toBeUndefined();
});

test.each([
  "name sounds 'x'",
  "date AT ZONE 'UTC' > '2024-01-01'",
  'ok xor ok',
  'ok nor ok',
  'name & name',
  "name.str.contains('x', case=False)",
  'delay > (SELECT avg(delay) FROM t WHERE ok)',
  'avg(delay) OVER (PARTITION BY name) > 1',
  "dealy = 'late'",
  'epoch_days(date) > 1',
  'ST_Z(geom) > 1'
])('%s has no fix, and is offered none', clause => {
  expect(errorOf(clause).suggestion).toBeUndefined();
  expect(errorOf(clause).message).not.toContain('Did you mean');
});

test.each([
  ["name ~* 'X'", [0]],
  ["hour(date AT TIME ZONE 'UTC' AT TIME ZONE 'Asia/Tokyo') = 10", [0, 1]],
  ['geom && $box', [0]],
  ['epoch_ms(date) = 1715043600000', [0]],
  ['(delay, name) IN $pairs', [0]],
  ["name ILIKE ANY(['%z', 'a%'])", [0]],
  ['delay & 4 <> 0', [1]]
])('%s needs no fix', (clause, rows) => expect([...frame.filter(clause, params).indices()]).toEqual(rows));

test("a function of DuckDB's that we lack is never taken for a slip", async () => {
  const connection = await (await DuckDBInstance.create()).connect();
  const listed = await connection.runAndReadAll(
    String.raw`SELECT DISTINCT function_name FROM duckdb_functions() WHERE function_name ~ '^[a-z]\w*$'`
  );
  const lacking = listed
    .getRows()
    .flat()
    .filter(name => !OPERATORS.has(name));
  const offers = lacking.flatMap(name =>
    ['delay', 'name', 'date', '[1]', 'name, name', 'delay, 1', '[1], 1'].flatMap(args => {
      const error = errorOf(`${name}(${args}) IS NULL`);
      return error?.code === 'unknown-function' && error.suggestion ? `${name}: ${error.suggestion}` : [];
    })
  );
  expect([...new Set(offers)]).toEqual([]);
});

test('whatever is offered for a damaged clause binds', () => {
  const random = DataFrame.from(randomTable(0, 5));
  let offered = 0;
  for (let seed = 0; seed < 1500; seed++) {
    const whole = randomClause(seed);
    const at = (seed * 7919) % whole.length;
    const clause = whole.slice(0, at) + ['', ' & ', 'x', '~'][seed % 4] + whole.slice(at + 1);
    const error = errorOf(clause, random);
    if (error?.suggestion === undefined) continue;
    offered++;
    expect(errorOf(fixed(clause, error), random), clause).toBeUndefined();
  }
  expect(offered).toBeGreaterThan(100);
});

test.each([
  ['stops[1].', 'n'],
  ['small > avg(small) ', 'OVER ()'],
  ['split_p', 'split_part('],
  ['ST_DWithin_S', 'ST_DWithin_Spheroid(']
])('%s is completed', (clause, first) => {
  const {fields} = DataFrame.from(randomTable(0, 5));
  expect(complete(clause, clause.length, {fields}).options[0].text).toBe(first);
});
