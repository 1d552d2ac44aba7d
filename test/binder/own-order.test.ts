import * as arrow from 'apache-arrow';
import {describe, expect, test} from 'vitest';
import {bind} from '../../src/binder/bind.js';
import {DataFrame, parse} from '../../src/index.js';
import {toSql} from '../../src/sql/print.js';
import {judge} from '../support/duckdb.js';
import {chunkOf, tableOf, tableOfChunks} from '../support/tables.js';

function ordered(labels, values, type = new arrow.Utf8()) {
  const codes = chunkOf(
    new arrow.Int8(),
    values.map(value => (value === null ? null : labels.indexOf(value)))
  );
  const {length, nullBitmap, values: data} = codes;
  const dictionary = arrow.vectorFromArray(labels, type);
  return arrow.makeData({
    type: new arrow.Dictionary(type, codes.type, null, true),
    length,
    nullBitmap,
    data,
    dictionary
  });
}

/** The rows that a clause keeps, which its printed SQL must keep too. */
async function rowsOf(table, where, params) {
  const frame = DataFrame.from(table);
  const rows = [...frame.filter(where, params).indices()];
  const duckdb = await judge(table);
  expect(await duckdb.rows(toSql(bind(parse(where), frame.fields, params).root), 'Asia/Tokyo')).toEqual(rows);
  duckdb.close();
  return rows;
}

describe('ordered categories', () => {
  const LEVELS = ['low', 'medium', 'high', 'extreme'];
  const table = tableOfChunks(
    ['risk', 'before', 'size', 'grade', 'note'],
    [
      [
        ordered(LEVELS, ['low', 'medium', 'high', null]),
        ordered(LEVELS, ['high', 'low', 'high', 'medium']),
        ordered(['S', 'M', 'L'], ['S', 'M', 'L', 'S']),
        ordered([3, 2, 1], [1, 2, 3, null], new arrow.Int32()),
        chunkOf(new arrow.Utf8(), ['low', 'a', 'b', 'c'])
      ]
    ]
  );

  test.each([
    ["risk >= 'medium'", [1, 2]],
    ["'medium' > risk", [0]],
    ["NOT risk > 'extreme'", [0, 1, 2]],
    ['risk < $level', [0, 1]],
    ["risk NOT BETWEEN 'medium' AND 'extreme'", [0]],
    ["risk NOT BETWEEN 'medium' AND NULL", [0]],
    ['risk > before', [1]],
    ["'medium' BETWEEN risk AND before", [0]],
    ["greatest(risk, before) = 'medium'", [1, 3]],
    ["least(risk, 'medium') > 'low'", [1, 2, 3]],
    ["coalesce(risk, 'extreme') > 'medium'", [2, 3]],
    ["if(note = 'a', risk, before) < 'high'", [1, 3]],
    ["risk = 'unheard of' OR risk = note", [0]],
    ["risk::VARCHAR >= 'low'", [0, 1]],
    ["upper(risk) < 'LOW'", [2]],
    ['grade > 2', [0]],
    ['abs(grade) > 2', [2]]
  ])('%s', async (where, rows) => expect(await rowsOf(table, where, {level: 'high'})).toEqual(rows));

  test.each([
    ["risk > 'hihg'", /'hihg' is not one of .* risk: 'low' < 'medium' < 'high' < 'extreme'. Did you mean 'high'/],
    ['grade > 2.5', /2.5 is not one of the ordered categories of grade: 3 < 2 < 1/],
    ['risk > size', /does not have the same ones/],
    ['note < risk', /does not have the same ones/],
    ["coalesce(risk, 'unknown') > 'low'", /risk cannot be put in order: its categories are mixed/]
  ])('%s is refused', (where, message) => expect(() => DataFrame.from(table).filter(where)).toThrow(message));

  test('chunks may leave out labels, but not reorder them', () => {
    const frameOf = (...lists) =>
      DataFrame.from(
        tableOfChunks(
          ['v'],
          lists.map(labels => [ordered(labels, labels)])
        )
      );
    expect([...frameOf(['low', 'high'], LEVELS).filter("v > 'medium'").indices()]).toEqual([1, 4, 5]);
    expect(() => frameOf(['high', 'low'], LEVELS).filter("v > 'low'")).toThrow(/in one order/);
  });
});

test('a column that one value kept from being dates has no order', () => {
  const table = tableOf({seen: [new arrow.Utf8(), ['1/13/2021', 'soon']]});
  table.schema.fields[0].metadata.set('wheredeck:stray', '{"expected": "dates", "value": "soon", "line": 3}');
  const frame = DataFrame.from(table);
  for (const where of [
    "seen > '2020'",
    'seen > 5',
    "least(seen, 'a') = 'a'",
    "nullif(seen, 'soon') < 'a'",
    'year(seen) = 1'
  ])
    expect(() => frame.filter(where)).toThrow(/nearly all of its values are dates.* line 3 of its file has "soon"/);
  expect(frame.filter("seen = 'soon' AND seen::VARCHAR > 'a'").count()).toBe(1);
});

describe('values beyond the range of nanoseconds', () => {
  const [FAR, LATER, EARLY] = [2_932_896, 400_000, -700_000];
  const NOW = 1_704_067_200_000_000_000n;
  const table = tableOf({
    seen: [new arrow.TimestampNanosecond(), [NOW, NOW, NOW, NOW]],
    instant: [new arrow.TimestampNanosecond('Europe/Paris'), [NOW, NOW, NOW, NOW]],
    until: [new arrow.DateDay(), [FAR, EARLY, 19_723, null]],
    other: [new arrow.DateDay(), [LATER, LATER, LATER, LATER]],
    lasted: [new arrow.DurationSecond(), [1e11, -1e11, 0, null]]
  });

  test.each([
    ['until > seen', [0]],
    ['NOT until > seen', [1, 2]],
    ['until > instant', [0]],
    ['until IS DISTINCT FROM seen', [0, 1, 3]],
    ["until < TIMESTAMP '2024-01-01 00:00:00.000000001'", [1, 2]],
    ["seen < '9999-12-31' AND instant > '0001-01-01' AND instant < DATE '9999-12-31'", [0, 1, 2, 3]],
    ['until BETWEEN seen AND other', [2]],
    ["until NOT IN (seen, other, DATE '3000-01-01')", [0, 1]],
    ['coalesce(until, seen) >= seen', [0, 2, 3]],
    ['TRY_CAST(until AS TIMESTAMP_NS) >= seen', [2]],
    ["lasted > INTERVAL '1 nanosecond'", [0]]
  ])('%s', async (where, rows) => expect(await rowsOf(table, where)).toEqual(rows));
});

test("the kernel's rules for a zone take the place of Intl's, also after the last year that they list", () => {
  const july = year => Date.UTC(year, 6, 1, 12) / 1000;
  const years = Array.from({length: 28}, (_, i) => 2101 + i);
  const changes = years.flatMap(year => [july(year), july(year) + 30 * 86_400]);
  const rules = {changes, offsets: [3600, ...years.flatMap(() => [7200, 3600])]};
  const table = tableOf({t: [new arrow.TimestampSecond('Test/Zone'), [0, july(2101), july(9999) - 1, july(9999)]]});
  table.schema.fields[0].metadata.set('wheredeck:zones', JSON.stringify({'Test/Zone': rules}));
  expect([...DataFrame.from(table).filter('hour(t) = 14').indices()]).toEqual([1, 3]);
});
