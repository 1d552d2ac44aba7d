import * as arrow from 'apache-arrow';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {DataFrame} from '../../src/index.js';
import {judge} from '../support/duckdb.js';

const seed = Number(process.env.WHEREDECK_SEED ?? 1);
const LETTERS = ['a', 'A', 'b', 'K', 'k', 'ſ', 'S', '\u212a', 'é', 'İ', '語', '😀', '\ufffd', '\n', ' ', '%', '1'];
const text = (maxLength: number, letters = LETTERS) => fc.string({unit: fc.constantFrom(...letters), maxLength});

function plainTable(texts, type = new arrow.Utf8()) {
  const parts = [texts.slice(0, 37), texts.slice(37)].map(part => arrow.vectorFromArray(part, type));
  return new arrow.Table({s: parts[0].concat(parts[1])});
}

const REGEX = [
  'a',
  'b',
  'k',
  'é',
  '😀',
  '.',
  '[^a]',
  '\\b',
  '^',
  '$',
  'a*',
  '.*',
  '(a|b)+',
  '\\d?',
  '(?m:^)',
  '(?m:$)',
  '|'
];
const quoted = arbitrary => arbitrary.map(value => `'${value}'`);
const [word, like] = [quoted(text(3)), quoted(text(5, [...LETTERS, '%', '%', '%', '_', '_']))];
const regex = quoted(text(4, REGEX));
const clause = (strings, ...parts) => fc.tuple(...parts).map(values => String.raw(strings, ...values));
const subject = fc.constantFrom('s', 's', 'lower(s)', 'upper(s)');
const CLAUSES = fc.oneof(
  clause`${subject} ${fc.constantFrom('LIKE', 'ILIKE', 'NOT LIKE')} ${like}`,
  clause`${subject} ${fc.constantFrom('=', '<>', '<', '>=', 'IS DISTINCT FROM')} ${word}`,
  clause`${subject} NOT BETWEEN ${word} AND ${word}`,
  clause`(${subject} IN (${word}, ${word}, ${fc.constantFrom('NULL', "''")})) IS ${fc.constantFrom('TRUE', 'NULL')}`,
  clause`${fc.constantFrom('contains', 'starts_with', 'ends_with')}(${subject}, ${word})`,
  clause`${fc.constantFrom('regexp_matches', 'regexp_full_match')}(s, ${regex}, ${fc.constantFrom("'c'", "'i'", "'s'")})`,
  clause`length(s) + (s LIKE ${like})::INT = ${fc.nat(9)} OR s IS NULL`
);

test.each([new arrow.Utf8(), new arrow.Utf8View()])('tests on the bytes of %s agree with tests on strings', type => {
  const long = fc.tuple(text(4), text(4), text(4)).map(parts => parts.join(''));
  const texts = fc.sample(fc.option(fc.oneof(text(3), {arbitrary: long, weight: 9}), {freq: 20}), {
    seed,
    numRuns: 9000
  });
  const frame = DataFrame.from(plainTable(texts, type));
  expect(frame.table.column('s').layout.dictionary).toBeUndefined();
  const rows = where => frame.filter(where).indices().join();
  fc.assert(
    fc.property(CLAUSES, where => rows(where) === rows(where.replace(/(?<!')\bs\b/g, "(s || '')"))),
    {seed, numRuns: Number(process.env.WHEREDECK_TABLES ?? 1) * 60}
  );
});

test('an automaton with more states than are tabulated gives the same rows', async () => {
  const texts = fc.sample(fc.string({unit: fc.constantFrom('a', 'b'), minLength: 40, maxLength: 60}), {
    seed,
    numRuns: 5000
  });
  const table = plainTable(texts);
  const duckdb = await judge(table);
  for (const where of [`s LIKE '%a${'_'.repeat(20)}'`, "regexp_matches(s, 'a.{18}$')"])
    expect([...DataFrame.from(table).filter(where).indices()]).toEqual(await duckdb.rows(where));
  duckdb.close();
});

test('long texts among short and empty ones are each read to their end', () => {
  const texts = Array.from({length: 5000}, (_, i) => (i % 7 ? `${'x'.repeat(i % 500 ? i % 40 : 40_000)}${i}` : ''));
  const expected = texts.flatMap((text, row) => (/[1-4][5-9]$/.test(text) ? [row] : []));
  expect([...DataFrame.from(plainTable(texts)).filter("regexp_matches(s, '[1-4][5-9]$')").indices()]).toEqual(expected);
});

test('repeating text is coded without confusing any two values', () => {
  const labels = fc.uniqueArray(fc.tuple(fc.nat(40), text(3, ['a', 'b', '\0'])).map(([n, end]) => 'x'.repeat(n) + end));
  fc.assert(
    fc.property(labels, distinct => {
      const texts = [...distinct, null, ...distinct.toReversed()];
      const column = DataFrame.from(plainTable(texts)).table.column('s');
      expect(column.labels.values(0, column.labels.length)).toEqual(distinct);
      const {values} = column.reader.block(0);
      expect(texts.map((text, row) => text && distinct[values[row]])).toEqual(texts);
    }),
    {seed}
  );
});
