/** Seeded tables full of awkward values, and clauses over them. */
import * as arrow from 'apache-arrow';
import {chunkOf, tableOfChunks} from './tables.js';

export function generator(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let t = Math.imul(state ^ (state >>> 15), state | 1);
    t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = n => Math.floor(next() * n);
  return {next, below, pick: items => items[below(items.length)]};
}

const SMALL = [0, 1, 2, 3, 5, 7, 10, 12, 100];
const SIGNED = [...SMALL, -1, -2, -7, -100];
const FLOATS = [...SIGNED, -0, 0.1, 0.5, 1.5, 2.5, -2.5, 1.25, 1e-7, 16777216, Number.NaN, Infinity, -Infinity];
const WORDS = [
  '',
  'a',
  'A',
  'ab',
  'abc',
  'b',
  'Bab',
  'a%b',
  'a_b',
  "it's",
  ' a ',
  'é',
  'É',
  'ß',
  'İ',
  'ΑΣ',
  '🙂',
  'a🙂b',
  'ﬁ'
];
const TEXTS = [...WORDS, '1', '12', '2.5', '-3', 'true', '2024-03-10', 'a longer text, with spaces'];
const MOMENTS = [
  '1969-12-31 23:59:59',
  '1970-01-01 00:00:00',
  '2000-02-29 12:00:00',
  '2023-12-31 23:30:00',
  '2024-01-01 00:00:00',
  '2024-01-31 05:00:00',
  '2024-03-10 02:30:00',
  '2024-03-10 07:00:00',
  '2024-11-03 01:30:00',
  '2024-11-03 05:30:00',
  '2024-11-03 06:30:00'
];
const SECONDS = MOMENTS.map(text => BigInt(Date.parse(`${text}Z`) / 1000));
const ticks = perSecond =>
  SECONDS.flatMap(s =>
    [0n, 0n, 1n, perSecond / 2n, perSecond - (perSecond > 10n ** 6n ? 999n : 1n)].map(part => s * perSecond + part)
  );
const item = type => new arrow.Field('item', type, true);

const COLUMNS = {
  i8: [new arrow.Int8(), [...SIGNED, 127, -128]],
  u8: [new arrow.Uint8(), [...SMALL, 255]],
  i16: [new arrow.Int16(), [...SIGNED, 32767, -32768]],
  u16: [new arrow.Uint16(), [...SMALL, 65535]],
  i32: [new arrow.Int32(), [...SIGNED, 16777217, 2 ** 31 - 1, -(2 ** 31)]],
  u32: [new arrow.Uint32(), [...SMALL, 2 ** 31, 2 ** 32 - 1]],
  i64: [new arrow.Int64(), [...SIGNED.map(BigInt), 2n ** 32n, 2n ** 53n, 2n ** 53n + 1n, 2n ** 63n - 1n, -(2n ** 63n)]],
  u64: [new arrow.Uint64(), [...SMALL.map(BigInt), 2n ** 53n + 1n, 2n ** 63n, 2n ** 64n - 1n]],
  small: [new arrow.Int32(), SIGNED],
  f32: [new arrow.Float32(), [...FLOATS, 3e38, 1e-45]],
  f64: [new arrow.Float64(), [...FLOATS, 0.1 + 0.2, 2 ** 53, 1e308, 5e-324]],
  dec: [new arrow.Decimal(2, 9), [0, 10, 50, 100, 125, 250, -250, 700, 999999999]],
  dec18: [new arrow.Decimal(4, 18), [0, 1000, 12500, -25000, 30000, 2n ** 53n + 1n]],
  wide: [
    new arrow.Decimal(10, 30),
    [0, 10n ** 9n, 10n ** 10n, -25n * 10n ** 9n, 2n ** 63n, 10n ** 25n + 1n, -(10n ** 25n)]
  ],
  flag: [new arrow.Bool(), [true, false]],
  word: [new arrow.Utf8(), TEXTS],
  large: [new arrow.LargeUtf8(), TEXTS],
  label: [new arrow.Dictionary(new arrow.Utf8(), new arrow.Int16()), TEXTS],
  day: [new arrow.DateDay(), SECONDS.map(s => Math.floor(Number(s) / 86400))],
  clock: [new arrow.TimeMicrosecond(), [0n, 1n, 1_500_000n, 9000n * 10n ** 6n, 43200n * 10n ** 6n, 86399999999n]],
  ts_s: [new arrow.TimestampSecond(), SECONDS],
  ts_ms: [new arrow.TimestampMillisecond(), ticks(1000n)],
  ts: [new arrow.TimestampMicrosecond(), ticks(10n ** 6n)],
  ts_ns: [new arrow.TimestampNanosecond(), ticks(10n ** 9n)],
  zoned: [new arrow.TimestampMillisecond('America/New_York'), ticks(1000n)],
  zoned_ns: [new arrow.TimestampNanosecond('America/New_York'), ticks(10n ** 9n)],
  wait: [new arrow.DurationMillisecond(), [0n, 1n, -1500n, 60_000n, 5_400_000n, 86_400_000n, 129_600_000n]],
  tags: [new arrow.List(item(new arrow.Int32())), [[], [1], [1, 2, 3], [null, 5], [7, 7]]],
  pair: [
    new arrow.Struct([new arrow.Field('n', new arrow.Int32(), true), new arrow.Field('s', new arrow.Utf8(), true)]),
    [
      {n: 1, s: 'a'},
      {n: null, s: 'b'},
      {n: 5, s: null},
      {n: -2, s: 'ab'}
    ]
  ]
};

/** Its batches are ragged, may be empty, are slices of longer ones, and each have their own dictionary. */
export function randomTable(seed, rows = 150) {
  const {next, below, pick} = generator(seed);
  const nullShare = Object.values(COLUMNS).map(() => pick([0, 0.1, 0.3]));
  const batches = [];
  for (let left = rows; left > 0 || batches.length === 0; ) {
    const length = Math.min(left, pick([0, 1, 31, 33, below(rows), below(rows)]));
    const skipped = below(11);
    const chunks = Object.values(COLUMNS).map(([type, values], i) => {
      const all = Array.from({length: skipped + length + 1}, () => (next() < nullShare[i] ? null : pick(values)));
      return chunkOf(type, all).slice(skipped, length);
    });
    batches.push(chunks);
    left -= length;
  }
  return tableOfChunks(Object.keys(COLUMNS), batches);
}

const quote = text => `'${text.replaceAll("'", "''")}'`;
const split = text => text.split(' ');

/** Each kind of expression and the forms that it takes. `{kind}` is replaced by one; the first list holds the leaves. */
const GRAMMAR = {
  op: [split('= = <> != < <= > >=')],
  not: [['', 'NOT ']],
  whole: [split('0 1 2 3 5 7 12 100 -1 -7')],
  numeral: [
    split(
      '{whole} {whole} {whole} 0.1 0.5 1.25 2.5 -2.5 1e-1 2.5e0 -0e0 127 255 256 16777217 2147483648 4294967295'
    ).concat(
      split(
        '9007199254740993 9007199254740992e0 9223372036854775807 18446744073709551615 0.30000000000000004 1e308 NULL'
      ),
      ["'nan'::DOUBLE", "'inf'::DOUBLE", "'-inf'::FLOAT"]
    )
  ],
  column: [split('i8 u8 i16 u16 i32 u32 i64 u64 small f32 f32 f64 f64 dec dec18 wide pair.n')],
  tame: [
    split('small small small dec f32 f64 pair.n'),
    [
      '({tame} + {tame})',
      '({tame} - {whole})',
      '({tame} * 2.5)',
      '({tame} / {tame})',
      '({tame} // 3)',
      '({tame} % 4)',
      '(- {tame})'
    ]
  ],
  number: [
    ['{column}'],
    [
      ...[
        '{tame}',
        '{tame}',
        '({number} + {numeral})',
        '({number} * {number})',
        '({number} - {number})',
        '({number} / {numeral})'
      ],
      ...['({number} // {number})', '({number} % {number})', 'abs({number})', 'sign({number})', 'round({number})'],
      ...[
        'round({tame}, 1)',
        'round({number}, -1)',
        'floor({number})',
        'ceil({number})',
        'trunc({number})',
        'sqrt({number})'
      ],
      ...['({tame} ^ 2)', 'floor(ln({tame}))', 'least({number}, {number})', 'greatest({number}, {numeral})'],
      ...[
        'coalesce({number}, {numeral})',
        'nullif({number}, {numeral})',
        'CASE WHEN {test} THEN {number} ELSE {numeral} END'
      ],
      ...[
        'CASE {number} WHEN 1 THEN 2 WHEN 2 THEN {tame} END',
        'TRY_CAST({number} AS {type})',
        'TRY_CAST({text} AS {type})'
      ],
      ...[
        '{number}::DOUBLE',
        'length({text})',
        'len(tags)',
        '{part}({moment})',
        'EXTRACT({part} FROM {moment})',
        'epoch({moment})'
      ],
      ...[
        "date_diff('{step}', {naive}, {naive})",
        "date_diff('{step}', zoned, {zoned})",
        'hour(clock)',
        'second(clock)'
      ],
      ...['(day - DATE {date})', 'epoch(wait)', 'minute(wait)', 'hour(ts - ts_ms)', 'day(ts - ts_s)'],
      ...[
        'tags[{whole}]',
        'tags[small]',
        '[{number}, {numeral}][{whole}]',
        'if({test}, {number}, {number})',
        'flag::INTEGER'
      ],
      ...[
        'round({number}, {whole})',
        'round(log2({tame}), 3)',
        'round(cbrt({tame}), 3)',
        'round(atan2({tame}, {tame}), 3)'
      ],
      ...[
        '(+ {number})',
        '(- {number})',
        'ifnull({number}, {column})',
        "date_part('{part}', {moment})",
        'microsecond(ts)'
      ]
    ]
  ],
  type: [['TINYINT', 'UTINYINT', 'INTEGER', 'BIGINT', 'FLOAT', 'DOUBLE', 'DECIMAL(9, 1)', 'DECIMAL(30, 3)']],
  part: [split('year isoyear quarter month week day dayofweek isodow dayofyear hour minute second millisecond')],
  step: [split('year quarter month week day hour minute second')],
  string: [TEXTS.map(quote)],
  pattern: [['a%', '%b', '%a%', '_', 'a_b', '%_b%', '%a%b%', 'É', '%', '', 'i%', '_%_'].map(quote)],
  regex: [['^a', 'b$', 'a.b', '[A-Z]', '\\d+', '(a|é)+', '^.$'].map(quote)],
  text: [
    split('word large label label pair.s'),
    [
      ...[
        'lower({text})',
        'upper({text})',
        'trim({text})',
        "rtrim({text}, 'ab')",
        'substr({text}, {whole})',
        'strip_accents({text})'
      ],
      ...[
        'substr({text}, small, {whole})',
        "replace({text}, 'a', {string})",
        '({text} || {text})',
        'coalesce({text}, {string})'
      ],
      ...[
        'left({text}, {whole})',
        'right({text}, small)',
        'concat({text}, small)',
        'dec::VARCHAR',
        '{naive}::VARCHAR',
        'dayname(day)'
      ],
      ...[
        '{zoned}::VARCHAR',
        '{column}::VARCHAR',
        'clock::VARCHAR',
        'wait::VARCHAR',
        'monthname({moment})',
        'word[{whole}]'
      ],
      ...[
        '({text} || flag)',
        '(flag || {string})',
        '({text} || {column})',
        'ltrim({text}, {string})',
        'nullif({text}, {string})'
      ],
      ...['least({text}, {text})', 'CASE WHEN {test} THEN {text} ELSE {string} END', 'replace({text}, {text}, {text})']
    ]
  ],
  date: [MOMENTS.map(text => quote(text.slice(0, 10)))],
  stamp: [MOMENTS.flatMap(text => [text, `${text}.001`, `${text}.5`]).map(quote)],
  when: [['{stamp}', 'TIMESTAMP {stamp}', 'DATE {date}', '{date}']],
  endless: [["'infinity'", "'-infinity'", "TIMESTAMP 'infinity'", "'-infinity'::DATE"]],
  interval: [
    [
      "INTERVAL '1 day'",
      'INTERVAL 90 MINUTE',
      'INTERVAL 1 MONTH',
      "INTERVAL '-1 year 2 days 03:00:00'",
      "INTERVAL '1.5 days'",
      'INTERVAL 1 SECOND'
    ]
  ],
  naive: [
    split('day ts_s ts_ms ts ts_ns'),
    [
      '({naive} + {interval})',
      '({naive} - {interval})',
      "date_trunc('{step}', {naive})",
      '{naive}::DATE',
      '(ts + wait)',
      '(day + small)',
      '(ts + INTERVAL (small) HOUR)',
      '(day - INTERVAL (small) MONTH)',
      '(day + clock)',
      'coalesce(ts_ms, ts)',
      'greatest(day, ts_s)',
      'zoned::TIMESTAMP'
    ]
  ],
  zoned: [['zoned'], ['({zoned} + {interval})', "date_trunc('{step}', {zoned})", '({zoned} - wait)']],
  moment: [split('{naive} {naive} {zoned}')],
  test: [
    [
      ...[
        '{number} {op} {numeral}',
        '{column} {op} {numeral}',
        '{numeral} {op} {column}',
        '{column} {op} {column}',
        '{number} {op} {number}'
      ],
      ...[
        '{number} {not}BETWEEN {numeral} AND {numeral}',
        '{column} {not}BETWEEN {whole} AND {column}',
        "{column} {op} '2.5'"
      ],
      ...[
        '{number} {not}IN ({numeral}, {numeral}, {whole})',
        '{column} {not}IN ({whole}, {column})',
        '{column} {not}IN [{whole}, {numeral}]'
      ],
      ...[
        '{number} IS {not}NULL',
        '{text} IS {not}NULL',
        '{number} IS {not}DISTINCT FROM {numeral}',
        '{column} IS DISTINCT FROM {column}'
      ],
      ...[
        'flag',
        'flag {op} TRUE',
        'flag = FALSE',
        'isnan({number})',
        'isfinite(f64)',
        'list_contains(tags, {whole})',
        'small {not}IN tags'
      ],
      ...[
        '{text} {op} {string}',
        '{text} {op} {text}',
        '{text} {not}IN ({string}, {string})',
        '{text} {not}BETWEEN {string} AND {string}'
      ],
      ...[
        '{text} {not}LIKE {pattern}',
        '{text} {not}ILIKE {pattern}',
        "{text} LIKE 'a!%%' ESCAPE '!'",
        'regexp_matches({text}, {regex})'
      ],
      ...[
        'contains({text}, {string})',
        'starts_with({text}, {text})',
        'ends_with({text}, {string})',
        'pair IS {not}NULL',
        'tags IS NULL'
      ],
      ...[
        '{moment} {op} {when}',
        '{moment} {op} {when}',
        '{moment} {op} {moment}',
        '{moment} {not}BETWEEN {when} AND {when}'
      ],
      ...[
        '{moment} {not}IN ({when}, {when})',
        "{zoned} {op} TIMESTAMPTZ '2024-11-03 01:30:00-04'",
        'zoned_ns {op} {stamp}'
      ],
      ...[
        "ts_ns {op} '2024-01-01 00:00:00.000000001'",
        "clock {op} '02:30'",
        "clock + {interval} {op} TIME '12:00:00'",
        'wait {op} {interval}',
        'wait / {whole} {op} wait * 1.5'
      ],
      ...['ts - ts_ms {op} {interval}', 'ts::TIME {op} clock', 'hour(zoned_ns) {op} {whole}'],
      ...['{text} {not}SIMILAR TO {regex}', "regexp_matches({text}, {regex}, 'i')", '{text} {not}LIKE {text}'],
      ...[
        '{moment} {op} {endless}',
        '{moment} {not}BETWEEN {when} AND {endless}',
        '{moment} {not}IN ({when}, {endless})'
      ],
      ...['tags {op} [1, {whole}]', '{text} IS {not}DISTINCT FROM {text}', '{moment} IS {not}DISTINCT FROM {moment}'],
      ...['TRY_CAST({text} AS BOOLEAN)', 'TRY_CAST({text} AS DATE) {op} {date}', '{number}', 'isinf({number})'],
      ...['{zoned}::VARCHAR {op} {stamp}', "ends_with({zoned}::VARCHAR, '0-04')", '{text} {not}IN [{string}, NULL]']
    ],
    [
      ...[
        '{test} AND {test}',
        '{test} OR {test}',
        '({test} OR {test}) AND {test}',
        'NOT ({test})',
        'NOT ({test} AND {test})'
      ],
      ...[
        'NOT ({test} OR {test})',
        '({test}) IS {not}TRUE',
        '({test}) IS {not}FALSE',
        '({test}) IS NULL',
        '({test}) = ({test})'
      ]
    ]
  ]
};

export function randomClause(seed) {
  const {next, pick} = generator(seed);
  const expand = (kind, depth) => {
    const [leaves, branches] = GRAMMAR[kind];
    const form = pick(branches && next() < 0.6 - depth * 0.12 ? branches : leaves);
    return form.replace(/\{(\w+)\}/g, (_, inner) => expand(inner, depth + 1));
  };
  return expand('test', 0);
}
