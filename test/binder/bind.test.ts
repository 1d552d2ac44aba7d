import * as arrow from 'apache-arrow';
import {describe, expect, test} from 'vitest';
import {bind} from '../../src/binder/bind.js';
import {DataFrame, parse, WhereError} from '../../src/index.js';
import {toSql} from '../../src/sql/print.js';
import {randomTable} from '../support/random-table.js';
import {tableOf} from '../support/tables.js';

const frame = DataFrame.from(
  tableOf({
    population: [new arrow.Int32(), [1, 2 ** 31 - 1, null]],
    Name: [new arrow.Utf8(), ['Paris', "'; DROP TABLE t; --", '12']],
    ratio: [new arrow.Float32(), [0.1, Number.NaN, 2]],
    exact: [new arrow.Float64(), [0.1 + 0.2, 0.3, 0]],
    ok: [new arrow.Bool(), [true, false, null]],
    paris: [new arrow.TimestampSecond('Europe/Paris'), [0, 3600, null]],
    tokyo: [new arrow.TimestampSecond('Asia/Tokyo'), [0, 0, 0]]
  })
);
const rows = (where, params) => [...frame.filter(where, params).indices()];
const sql = (where, params) => toSql(bind(parse(where), frame.fields, params).root);

describe('errors', () => {
  test.each([
    ['populaton > 1', 'population > 1'],
    ['name = "London"', "name = 'London'"],
    ['name IN ("London")', "name IN ('London')"],
    ['name = London', "name = 'London'"],
    ['df.population > 1', 'population > 1'],
    ['name == None', 'name IS NULL'],
    ["lowr(name) = 'a'", "lower(name) = 'a'"],
    ['population > $mni', 'population > $min'],
    ['(population > 1) || ok', '(population > 1) OR ok'],
    ["date_trunc('mnth', paris) IS NULL", "date_trunc('month', paris) IS NULL"]
  ])('%s has a fix', (clause, fixed) => {
    let error;
    try {
      frame.filter(clause, {min: 1});
    } catch (thrown) {
      error = thrown;
    }
    expect(error).toBeInstanceOf(WhereError);
    expect(clause.slice(0, error.span.start) + error.suggestion + clause.slice(error.span.end)).toBe(fixed);
  });

  test.each([
    ['name > 5', /text and int32 cannot be compared/],
    ["population = 'many'", /'many' is not a valid int32/],
    ["paris > '2024-02-30'", /not a valid timestamp.*like '2024-05-31/],
    ['name', /condition is needed/],
    ["name + 'x' = 'y'", /joined with \|\|/],
    ['population > avg(population)', /many rows/],
    ['round() = 1', /cannot take 0 arguments/],
    ["regexp_matches(name, '(')", /malformed: missing closing \)/],
    ["name LIKE 'a!' ESCAPE '!'", /ends with the escape/],
    ["name IN 'Paris'", /needs a list/],
    ["paris BETWEEN tokyo AND '2024-01-01'", /different ones/],
    ['population::INTGER = 1', /Did you mean INTEGER/],
    ['population > $constructor', /has no value/],
    [`${'nullif('.repeat(60)}population${', 1)'.repeat(60)} = 1`, /10000 operations/]
  ])('case %#', (clause, message) => expect(() => frame.filter(clause)).toThrow(message));
});

test.each([
  ["stops[small].s = attrs['a'] AND pair.n > 0", ['small', 'stops.s', 'attrs.a', 'pair.n']],
  ['attrs[word] = pair.s OR len(stops) > 1', ['word', 'attrs', 'pair.s', 'stops']]
])('%s reads only some parts', (clause, parts) => {
  const {paths} = bind(parse(clause), DataFrame.from(randomTable(0, 1)).fields);
  expect(paths.map(path => path.join('.')).sort()).toEqual(parts.sort());
});

test('= NULL keeps nothing, with a hint', () => {
  const kept = frame.filter('population = NULL');
  expect(kept.count()).toBe(0);
  expect(kept.hints).toMatchObject([{span: {start: 10, end: 17}, suggestion: ' IS NULL'}]);
});

describe('a parameter means what its literal would', () => {
  test.each([
    ['ratio = $p', 0.1, [0]],
    ['exact = $p', 0.1 + 0.2, [0]],
    ['ratio = $p', Number.NaN, [1]],
    ['population < $p', Infinity, [0, 1]],
    ['population < $p', 2n ** 70n, [0, 1]],
    ['population = $p', '1', [0]],
    ['population = $p', null, []],
    ['ok = $p', false, [1]],
    ['paris > $p', new Date(0), [1]],
    ['paris = $p', {type: 'TIMESTAMP', value: '1970-01-01 01:00'}, [0]],
    ['paris IN $p', ['1970-01-01 02:00'], [1]],
    ['name = $p', "'; DROP TABLE t; --", [1]],
    ['name IN $p', new Set(['Paris', '12']), [0, 2]],
    ['population IN ($p)', Int32Array.of(1, 5), [0]],
    ['population NOT IN $p', [1, null], [1]],
    ['population IN $p', [], []]
  ])('%s with %s', (where, p, expected) => expect(rows(where, {p})).toEqual(expected));

  test('a value of no known kind is refused by name', () => {
    expect(() => rows('ok = $p', {p: {a: 1}})).toThrow(/In \$p: Expected a number/);
  });
});

describe('where we depart from DuckDB', () => {
  test('a column lends its zone, and the SQL names it', () => {
    expect(rows("paris = '1970-01-01 01:00' AND hour(tokyo) = 9 AND paris = tokyo")).toEqual([0]);
    expect(sql("paris > '2024-01-01'")).toBe(`"paris" > timezone('Europe/Paris', TIMESTAMP '2024-01-01 00:00:00')`);
  });

  test('integers are 64 bits wide, and a row that still fails is NULL', () => {
    expect(rows('population + 1 > 2147483647')).toEqual([1]);
    expect(rows('population * population * population IS NULL')).toEqual([1, 2]);
    expect(rows('name::INTEGER IS NULL')).toEqual([0, 1]);
    expect(sql('population + 1 > 2')).toBe('TRY(CAST("population" AS BIGINT) + 1) > 2');
  });
});

test('printed SQL is readable, and text in it stays text', () => {
  expect(sql('population >= $n AND (name IN $names OR NOT exact < 2.5)', {n: 5, names: ["it's"]})).toBe(
    `"population" >= 5 AND ("Name" IN ('it''s') OR NOT ("exact" < 2.5))`
  );
});

test('long lists, long chains and awkward patterns all run', () => {
  const many = Array.from({length: 50_000}, (_, i) => i + 1);
  expect(rows(`population IN (${many})`)).toEqual([0]);
  expect(rows('exact + 1 IN $many', {many})).toEqual([2]);
  expect(
    rows(
      many
        .slice(0, 2000)
        .map(n => `ratio = ${n}`)
        .join(' OR ')
    )
  ).toEqual([2]);
  const long = {text: 'a'.repeat(20_000)};
  expect(rows(`name || $text LIKE '${'%a_'.repeat(30)}%b' OR regexp_matches(name || $text, '(a+)+b')`, long)).toEqual(
    []
  );
});

describe('infinite timestamps', () => {
  const ticks = [0n, 2n ** 63n - 1n, 1n - 2n ** 63n];
  const ends = DataFrame.from(tableOf({t: [new arrow.TimestampMicrosecond(), ticks]}));
  const kept = where => [...ends.filter(where).indices()];

  test('are the values that DuckDB exports for them', () => {
    expect([kept("t = 'infinity'"), kept("t > DATE '-infinity'"), kept("t::VARCHAR = '-infinity'")]).toEqual([
      [1],
      [0, 1],
      [2]
    ]);
  });

  test('are read from a column of text', () => {
    const texts = DataFrame.from([{s: 'infinity'}, {s: '2024-01-01'}, {s: '-inf'}, {s: 'never'}]);
    const counts = [
      "s::DATE > '2030-01-01'",
      "s::TIMESTAMP < '2030-01-01'",
      's::DATE IS NULL',
      'year(s::DATE) IS NULL'
    ];
    expect(counts.map(where => texts.filter(where).count())).toEqual([1, 2, 1, 3]);
  });

  test.each([
    "year(TIMESTAMP 'infinity') = 1",
    "t - 'infinity' IS NULL",
    "coalesce(t, 'infinity') > t",
    "DATE 'infinity'::TIME IS NULL"
  ])('%s is refused', where => expect(() => kept(where)).toThrow(/can only be compared with/));
});
