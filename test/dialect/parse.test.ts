import {readFileSync} from 'node:fs';
import {describe, expect, test} from 'vitest';
import {
  and,
  call,
  col,
  complete,
  custom,
  format,
  fromJSON,
  lit,
  not,
  or,
  param,
  parse,
  toJSON,
  WhereError
} from '../../src/index.js';
import {randomClause} from '../support/random-clause.js';

const [a, b] = [col('a'), col('b')];

function errorOf(clause) {
  try {
    parse(clause);
  } catch (error) {
    expect(error).toBeInstanceOf(WhereError);
    return error;
  }
  throw new Error(`${clause} parsed`);
}

test.each([
  [
    'a > 1 AND (b <= -2.5 AND NOT a = $x) OR b != :y',
    or(and(a.gt(1), b.le(-2.5), not(a.eq(param('x')))), b.ne(param('y')))
  ],
  ["a not in (1, 'x',) and b Between 1 and 2", a.isIn([1, 'x']).not().and(b.between(1, 2))],
  ['a IN $chosen', a.isIn(param('chosen'))],
  ['WHERE a IS NOT NULL; -- why', a.isNotNull()],
  ['a /* why */ == 9007199254740993', a.eq(9007199254740993n)],
  ['"a ""b""".`c` ILIKE \'it\'\'s\'', col('a "b"', 'c').ilike("it's")],
  ['größe + 人口 * 2 > 1', col('größe').add(col('人口').mul(2)).gt(1)],
  [
    'date < end AND case = from',
    col('date')
      .lt(col('end'))
      .and(col('case').eq(col('from')))
  ],
  ['CASE WHEN when THEN end END', call('case', col('when'), col('end'))],
  ['interval > 1 OR cast OR extract', or(col('interval').gt(1), col('cast'), col('extract'))],
  ["a::double precision < DATE '2024-01-01'", a.cast('DOUBLE PRECISION').lt({type: 'DATE', value: '2024-01-01'})],
  ['-2 ** 2', call('^', -2, 2)],
  ['EXTRACT(YEAR FROM a)', call('date_part', 'year', a)],
  ['a[1][-b]::INT', call('list_extract', call('list_extract', a, 1), call('negate', b)).cast('INT')],
  ["similar NOT SIMILAR TO 'x+'", call('regexp_full_match', col('similar'), 'x+').not()],
  ['COUNT(*) > sum(a)', call('count').gt(call('sum', a))],
  ['over > avg(a) over ( )', col('over').gt(call('over all', call('avg', a)))],
  [
    'a[b:b] = a[:2] || a[:x]',
    call('list_slice', a, b, b).eq(call('||', call('list_slice', a, 1, 2), call('list_extract', a, param('x'))))
  ],
  ['list_filter(a, x -> x > b)', call('list_filter', a, call('lambda of', 'x', col('x').gt(b)))],
  [' -- nothing\n', lit(true)]
])('%s', (clause, tree) => expect(parse(clause)).toEqual(tree));

describe('errors point at the place and offer a fix', () => {
  test.each([
    ['a > 1 & b > 2', 'a > 1 AND b > 2'],
    ['a>1&&b', 'a>1 AND b'],
    ['(a > 1) | b', '(a > 1) OR b'],
    ['a > 1 || b < 2', 'a > 1 OR b < 2'],
    ['~a', 'NOT a'],
    ['a === 1', 'a = 1'],
    ['a ≥ 1', 'a >= 1'],
    ['1 < a < 5', '1 < a AND a < 5'],
    ['a = ‘x’', "a = 'x'"],
    ['a = “x”', "a = 'x'"],
    ['a is not None', 'a is not NULL'],
    ["df['a b'] > 1", '"a b" > 1'],
    ['a > 1 ADN b', 'a > 1 AND b'],
    ['a BETWEN 1 AND 2', 'a BETWEEN 1 AND 2'],
    ['trip distance > 1', '"trip distance" > 1'],
    ["a = 'x", "a = 'x'"],
    ['(a > 1', '(a > 1)']
  ])('%s', (clause, fixed) => {
    const {span, suggestion, message} = errorOf(clause);
    expect(clause.slice(0, span.start) + suggestion + clause.slice(span.end)).toBe(fixed);
    expect(message).toContain('Did you mean');
  });

  test.each([
    ['SELECT * FROM t WHERE a', /only the condition/],
    ['a IN (SELECT b FROM t)', /subquery/],
    ['a > 1 ORDER BY a', /cannot hold ORDER/],
    ['a.isin([1])', /x IN \(1, 2\)/],
    ['a > @limit', /\$name/],
    ['a >', /ends after >, where a column or a value should follow/],
    ['a IN ()', /at least one value/],
    ['a; DROP TABLE t', /found DROP/],
    [`${'('.repeat(5000)}a${')'.repeat(5000)}`, /200 levels/],
    [`a${' + a'.repeat(5000)}`, /200 levels/],
    ['a'.repeat(3_000_000), /2000000 characters/]
  ])('case %#', (clause, message) => expect(errorOf(clause).message).toMatch(message));
});

test('formatting and JSON give back the same tree', () => {
  for (let seed = 0; seed < 1500; seed++) {
    const tree = parse(randomClause(seed));
    expect(parse(format(tree))).toEqual(tree);
    expect(fromJSON(JSON.parse(JSON.stringify(toJSON(tree))))).toEqual(tree);
  }
  expect(format(parse('count( * )/count(a)over()'))).toBe('count(*) / count(a) OVER ()');
  expect(format(parse('not(a=1 or("end"is not null))and -(-b)*(1+2)>0'))).toBe(
    'NOT (a = 1 OR "end" IS NOT NULL) AND -(-b) * (1 + 2) > 0'
  );
});

test('stored predicate JSON opens, and what is not that is refused', () => {
  const {clause, json} = JSON.parse(readFileSync(new URL('predicate-v1.json', import.meta.url), 'utf8'));
  expect(fromJSON(json)).toEqual(parse(clause));
  expect(() => fromJSON({version: 2})).toThrow(/version 1, not 2/);
  expect(() => fromJSON({version: 1, predicate: {what: 1}})).toThrow(/Not a predicate node/);
  expect(() => fromJSON({version: 1, predicate: {number: '1); DROP'}})).toThrow(/not a number/);
  expect(() => fromJSON({version: 1, predicate: {op: 'not', args: []}})).toThrow(WhereError);
  expect(() => toJSON(custom('a', () => true))).toThrow(/no JSON form/);
});

describe('completion', () => {
  const text = {kind: 'text'};
  const fields = [
    {name: 'country', type: text},
    {name: 'trip count', type: {kind: 'int', bits: 32, signed: true}},
    {name: 'place', type: {kind: 'struct', fields: [{name: 'city', type: text}]}}
  ];
  const context = {fields, params: ['min'], valuesOf: () => ['France', "Côte d'Ivoire"]};

  test.each([
    ['COUN|', 'country'],
    ['cou|ntr = 1', 'country = 1'],
    ['1 < "trip|', '1 < "trip count"'],
    ['place.|', 'place.city'],
    ["country NOT IN ('France', 'cô|", "country NOT IN ('France', 'Côte d''Ivoire'"],
    ["country = 'F|' OR true", "country = 'France' OR true"],
    ["country = 'F| AND country = 'America'", "country = 'France' AND country = 'America'"],
    ["country = 'F|ra AND country LIKE '%a'", "country = 'France' AND country LIKE '%a'"],
    ["country = 'F| AND country='", "country = 'France' AND country='"],
    ["country = 'F|ra' AND country = 'x", "country = 'France' AND country = 'x"],
    ["country = 'F| -- the users' own", "country = 'France' -- the users' own"],
    ["country = 'F|ar East' OR true", "country = 'France' OR true"],
    ["country = 'd''I|", "country = 'Côte d''Ivoire'"],
    ['"tr| > 1 AND "country" = 1', '"trip count" > 1 AND "country" = 1'],
    ['country il|', 'country ILIKE'],
    ['country IS NOT |', 'country IS NOT NULL'],
    ['1 > $|', '1 > $min'],
    ['1 = 1 AND date_t|', '1 = 1 AND date_trunc('],
    ['country::INT|', 'country::INTEGER']
  ])('%s', (marked, done) => {
    const clause = marked.replace('|', '');
    const {span, options} = complete(clause, marked.indexOf('|'), context);
    expect(clause.slice(0, span.start) + options[0].text + clause.slice(span.end)).toBe(done);
  });
});
