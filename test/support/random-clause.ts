/** Seeded clauses over the columns of a random table. */
import {MORE_FORMS, MORE_KINDS} from './habit-forms.js';
import {generator} from './random.js';
import {MOMENTS, TEXTS} from './random-table.js';

const quote = text => `'${text.replaceAll("'", "''")}'`;
const split = text => text.split(' ');

/** Each kind of expression and the forms that it takes. `{kind}` is replaced by one; the first list holds the leaves. */
const GRAMMAR = {
  ...MORE_KINDS,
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

for (const [kind, forms] of Object.entries(MORE_FORMS)) GRAMMAR[kind][kind === 'test' ? 0 : 1].push(...forms);

export function randomClause(seed) {
  const {next, pick} = generator(seed);
  const expand = (kind, depth) => {
    const [leaves, branches] = GRAMMAR[kind];
    const form = pick(branches && next() < 0.6 - depth * 0.12 ? branches : leaves);
    return form.replace(/\{(\w+)\}/g, (_, inner) => expand(inner, depth + 1));
  };
  return expand('test', 0);
}
