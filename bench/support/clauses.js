/**
 * Kinds of clause. Round `i` asks its own question, as SQL, and as an Arquero expression with its parameters.
 * A fourth item is DuckDB's own spelling, where that differs.
 */
import * as aq from 'arquero';
import {distance} from 'fastest-levenshtein';
import {word} from './columns.js';

const list = (length, item) => Array.from({length}, (_, k) => item(k));
const TWENTY = list(20, k => `${k % 2 ? 'f' : 'i'}${k}`);
const floorOf = (name, i) => (name[0] === 'f' ? (i + 2) / 200 : (i + 2) * 500);
const firstWord = i => word(i).split(' ')[0];
const matching = (sql, pattern) => [sql, `op.match(d.many, $.pattern, 0) != null`, {pattern}];

export const NUMERIC = {
  columns: ['f', 'l', 'u'],
  ask: i => [
    `f > 0.${3 + i} AND (l >= ${(3 + i) * 1e9} OR u IN (1, 5, ${9 + i}))`,
    'd.f > $.a && (d.l >= $.b || d.u === 1 || d.u === 5 || d.u === $.c)',
    {a: (3 + i) / 10, b: BigInt((3 + i) * 1e9), c: 9 + i}
  ]
};

export const NUMERIC_KINDS = {
  'a range, on sorted rows': {
    columns: ['sorted'],
    ask: i => [`sorted BETWEEN 0.${i + 1} AND 0.7`, 'd.sorted >= $.a && d.sorted <= 0.7', {a: (i + 1) / 10}]
  },
  'IN with 1,000 values': {
    columns: ['i'],
    ask: i => [`i IN (${list(1000, k => k * 97 + i)})`, 'op.has($.a, d.i)', {a: new Set(list(1000, k => k * 97 + i))}]
  },
  'float arithmetic': {
    columns: ['f1', 'f2'],
    ask: i => [`f1 * ${i + 2} + f2 > 1.5`, 'd.f1 * $.a + d.f2 > 1.5', {a: i + 2}]
  },
  'integer arithmetic': {
    columns: ['i1', 'i2'],
    ask: i => [`(i1 + i2) % ${i + 7} = 3`, '(d.i1 + d.i2) % $.a === 3', {a: i + 7}]
  },
  'a distance, with sqrt': {
    columns: ['f1', 'f2'],
    ask: i => [
      `sqrt((f1 - 0.${i + 1}) * (f1 - 0.${i + 1}) + f2 * f2) < 0.5`,
      'op.sqrt((d.f1 - $.a) * (d.f1 - $.a) + d.f2 * d.f2) < 0.5',
      {a: (i + 1) / 10}
    ]
  },
  'the hour of a time': {
    columns: ['ts'],
    ask: i => [`hour(ts + INTERVAL ${i + 1} MINUTE) = 7`, 'op.utchours(d.ts + $.a) === 7', {a: (i + 1) * 6e4}]
  },
  'the month of a time in nanoseconds': {
    columns: ['ns'],
    ask: i => [`month(ns + INTERVAL ${i + 1} DAY) = 3`, 'op.utcmonth(d.ns + $.a) === 2', {a: (i + 1) * 864e5}]
  },
  decimals: {
    columns: ['price'],
    ask: i => [
      `price BETWEEN ${i + 1}000.25 AND 7000.5`,
      'd.price >= $.a && d.price <= 700050',
      {a: (i + 1) * 1e5 + 25}
    ]
  },
  'decimal arithmetic': {
    columns: ['price', 'u'],
    ask: i => [`price * (u + ${i}) > 20000.5`, 'd.price * (d.u + $.a) > 2000050', {a: i}]
  },
  NULLs: {
    columns: ['holed1', 'holed2'],
    ask: i => [
      `holed1 IS NULL OR NOT holed2 > 0.${i + 2}`,
      'd.holed1 === null || (d.holed2 !== null && d.holed2 <= $.a)',
      {a: (i + 2) / 10}
    ]
  },
  'CASE and coalesce': {
    columns: ['holed', 'u'],
    ask: i => [
      `CASE WHEN u < ${i + 5} THEN coalesce(holed, 0) ELSE 1 - holed END > 0.5`,
      'd.u < $.a ? d.holed !== null && d.holed > 0.5 : d.holed !== null && 1 - d.holed > 0.5',
      {a: i + 5}
    ]
  },
  '20 columns': {
    columns: TWENTY,
    ask: i => [
      TWENTY.map(name => `${name} > ${floorOf(name, i)}`).join(' AND '),
      TWENTY.map(name => `d.${name} > $.${name[0]}`).join(' && '),
      {f: floorOf('f', i), i: floorOf('i', i)}
    ]
  }
};

const TEXT_KINDS = {
  'LIKE on 200 distinct texts': {
    columns: ['few'],
    ask: i => [`few LIKE '%${i}%'`, 'op.includes(d.few, $.a)', {a: `${i}`}]
  },
  'IN on 200 distinct texts': {
    columns: ['few'],
    ask: i => [
      `few IN (${list(10, k => `'${word(k * 7 + i)}'`)})`,
      'op.has($.a, d.few)',
      {a: new Set(list(10, k => word(k * 7 + i)))}
    ]
  },
  'LIKE on all-distinct texts': {
    columns: ['many'],
    ask: i => [`many LIKE '%a${i}%'`, 'op.includes(d.many, $.a)', {a: `a${i}`}]
  },
  'a prefix of all-distinct texts': {
    columns: ['many'],
    ask: i => [`many LIKE '${word(i).slice(0, 2)}%'`, 'op.startswith(d.many, $.a)', {a: word(i).slice(0, 2)}]
  },
  'ILIKE on all-distinct texts': {
    columns: ['many'],
    ask: i => [`many ILIKE '%ROAD ${i + 1}%'`, 'op.includes(op.lower(d.many), $.a)', {a: `road ${i + 1}`}]
  },
  'a regular expression on all-distinct texts': {
    columns: ['many'],
    ask: i => matching(`regexp_matches(many, '[a-f]{2}[${i}-9]+$')`, new RegExp(`[a-f]{2}[${i}-9]+$`))
  }
};

const FUNCTION_KINDS = {
  split_part: {
    columns: ['many'],
    ask: i => [`split_part(many, ' ', 1) = '${firstWord(i)}'`, "op.split(d.many, ' ', 1)[0] === $.a", {a: firstWord(i)}]
  },
  regexp_extract: {
    columns: ['many'],
    ask: i => [
      `regexp_extract(many, '^(\\w+) road', 1) = '${firstWord(3 * i)}'`,
      'op.match(d.many, $.pattern, 1) === $.a',
      {pattern: /^(\w+) road/, a: firstWord(3 * i)}
    ]
  },
  levenshtein: {
    columns: ['many'],
    ask(i) {
      const text = `${word(i)} abc`;
      return [`levenshtein(many, '${text}') <= 6`, aq.escape(d => distance(d.many, text) <= 6), {}];
    }
  },
  strftime: {
    columns: ['ts'],
    ask: i => [
      `strftime(ts, '%Y-%m') = '2021-0${i + 1}'`,
      'op.utcyear(d.ts) === 2021 && op.utcmonth(d.ts) === $.a',
      {a: i}
    ]
  },
  list_contains: {
    columns: ['tags'],
    ask: i => [`list_contains(tags, ${i + 3})`, 'op.includes(d.tags, $.a)', {a: i + 3}]
  },
  'an aggregate over the table': {
    columns: ['f1', 'f2'],
    // Each round has an aggregate of its own. DuckDB is faster with a subquery than with the window.
    ask: i => [
      `f1 > avg(f2 / ${i + 1}) OVER ()`,
      'd.f1 > op.mean(d.f2 / $.a)',
      {a: i + 1},
      `f1 > (SELECT avg(f2 / ${i + 1}) FROM t)`
    ]
  }
};

export const KINDS = {...NUMERIC_KINDS, ...TEXT_KINDS, ...FUNCTION_KINDS};

export const ON_FLIGHTS = i => [
  `delay > ${i * 5} AND origin LIKE 'S%' AND hour(date) >= 12 AND delay / distance > 0.01`,
  "d.delay > $.a && op.startswith(d.origin, 'S') && op.utchours(d.date) >= 12 && d.delay / d.distance > 0.01",
  {a: i * 5}
];
