import * as arrow from 'apache-arrow';
import {expect, test} from 'vitest';
import {DataFrame} from '../../src/index.js';
import {judge} from '../support/duckdb.js';
import {tableOf} from '../support/tables.js';

async function disagreements(texts, exprs) {
  const table = tableOf({s: [new arrow.Utf8(), texts]});
  const found = [];
  for (const expr of exprs) {
    const both = DataFrame.from(table)
      .assign({ours: `(${expr})::VARCHAR`})
      .toArrow();
    const duckdb = await judge(both);
    for (const row of await duckdb.rows(`ours IS DISTINCT FROM (${expr})::VARCHAR`)) {
      found.push(`${expr} of ${JSON.stringify(texts[row])} gave ${both.getChild('ours').get(row)}`);
    }
    duckdb.close();
  }
  return found;
}

test('letter case and accents agree with DuckDB from Latin to Greek Extended', async () => {
  const blocks = [
    [0x20, 0x180],
    [0x1c4, 0x250],
    [0x370, 0x530],
    [0x1e00, 0x2010],
    [0x3040, 0x30ff],
    [0xfb00, 0xfb07]
  ];
  const letters = blocks.flatMap(([from, to]) =>
    Array.from({length: to - from}, (_, i) => String.fromCodePoint(from + i))
  );
  expect(await disagreements(letters, ['lower(s)', 'upper(s)', 'strip_accents(s)', 'trim(s)'])).toEqual([]);
});

test('casts from text agree with DuckDB', async () => {
  const numbers = [
    '',
    ' 5 ',
    '+2',
    '-2.5',
    '.5',
    '5.',
    '1e2',
    '1.5e-1',
    '1_000',
    '0x10',
    '1,5',
    '1e',
    'nan',
    '-Infinity',
    'T',
    'no',
    '-0',
    '1e400',
    '00012',
    '- 1'
  ];
  const types = ['INTEGER', 'UTINYINT', 'DOUBLE', 'FLOAT', 'DECIMAL(6, 1)', 'BOOLEAN'];
  expect(
    await disagreements(
      numbers,
      types.map(type => `TRY_CAST(s AS ${type})`)
    )
  ).toEqual([]);
  const times = [
    ...[
      '2024-1-2',
      '2024/01/02',
      '2023-02-29',
      '2024-01-02 3:04',
      '2024-01-02T03:04:05.123456789Z',
      '2024-01-02 24:00:00'
    ],
    ...[
      '2024-01-02 03:04:05+05:30',
      '2024-01-02 03:04:05 Europe/Paris',
      '2024-01-02 10',
      '01/02/2024',
      '10:30',
      '25:00',
      'soon'
    ]
  ];
  const kinds = ['DATE', 'TIMESTAMP', 'TIMESTAMP_NS', 'TIMESTAMP_S', 'TIMESTAMPTZ'];
  expect(
    await disagreements(
      times,
      kinds.map(type => `TRY_CAST(s AS ${type})`)
    )
  ).toEqual([]);
  const spans = [
    '1 day',
    '1.5 days',
    '2 years 3 mons',
    '1.5 months',
    '-1 week 03:04:05.5',
    '90 min',
    '3 days ago',
    '5',
    '1h',
    'long'
  ];
  expect(await disagreements(spans, ['TRY_CAST(s AS INTERVAL)'])).toEqual([]);
});

test('text is cast to the dates and times that DuckDB reads in it', async () => {
  const days = [
    '4-03-10',
    '-4-03-10',
    '0-01-01',
    '1234567-01-01',
    '9999999-01-01',
    '2024/3/1',
    '2024-03-10 (BC)',
    'epoch'
  ];
  const texts = days.flatMap(day => ['', ' 12:', ' 12:30:', ' 24:00:00', 'T1:2:3.5', ' x'].map(clock => day + clock));
  const table = tableOf({s: [new arrow.Utf8(), texts]});
  const duckdb = await judge(table);
  for (const type of ['DATE', 'TIMESTAMP', 'TIME']) {
    const cast = `TRY_CAST(s AS ${type})::VARCHAR`;
    const ours = DataFrame.from(table).assign({cast}).toArray();
    const differs = ours.map(
      row => `s = '${row.s}' AND ${cast} IS DISTINCT FROM ${row.cast ? `'${row.cast}'` : 'NULL'}`
    );
    expect(
      (await duckdb.rows(differs.join(' OR '))).map(row => ours[row]),
      type
    ).toEqual([]);
  }
  duckdb.close();
});
