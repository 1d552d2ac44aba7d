/** Seeded tables full of awkward values. */
import * as arrow from 'apache-arrow';
import {generator} from './random.js';
import {chunkOf, tableOfChunks} from './tables.js';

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
export const TEXTS = [...WORDS, '1', '12', '2.5', '-3', 'true', '2024-03-10', 'a longer text, with spaces'];
export const MOMENTS = [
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

const PAIR = new arrow.Struct([
  new arrow.Field('n', new arrow.Int32(), true),
  new arrow.Field('s', new arrow.Utf8(), true)
]);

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
    PAIR,
    [
      {n: 1, s: 'a'},
      {n: null, s: 'b'},
      {n: 5, s: null},
      {n: -2, s: 'ab'}
    ]
  ],
  stops: [new arrow.List(item(PAIR)), [[], [{n: 1, s: 'a'}], [{n: 2, s: null}, null, {n: null, s: 'b'}]]],
  attrs: [
    new arrow.Map_(
      new arrow.Field(
        'entries',
        new arrow.Struct([new arrow.Field('key', new arrow.Utf8()), new arrow.Field('value', new arrow.Utf8(), true)])
      )
    ),
    [{}, {a: 'a'}, {b: 'ab', a: null}, {é: '1', a: 'b'}].map(entries => new Map(Object.entries(entries)))
  ],
  doc: [
    new arrow.Utf8(),
    [
      '{"a": "a", "b": {"c": 2.50}}',
      '{"a": 1, "a": 2, "b": [true, "\\u00e9", 1e2]}',
      '{"a": null, "b": []}',
      '["ab", {"c": -3}]',
      '12'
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
