import fc from 'fast-check';
import {expect, test} from 'vitest';
import {bind} from '../../src/binder/bind.js';
import {addCondition, conditionsOf, setCondition} from '../../src/dialect/edit.js';
import {tokenize} from '../../src/dialect/tokens.js';
import {FUNCTIONS} from '../../src/functions/catalog.js';
import {
  and,
  call,
  col,
  complete,
  DataFrame,
  format,
  fromJSON,
  lit,
  parse,
  toJSON,
  WhereError
} from '../../src/index.js';
import {toSql} from '../../src/sql/print.js';
import {fuzzing} from '../support/fuzzing.js';
import {randomClause} from '../support/random-clause.js';
import {randomTable} from '../support/random-table.js';

const frame = DataFrame.from(randomTable(1, 12));
const {fields} = frame;
const WORDS =
  `( ) [ ] , . ; :: - + * || = < <> ^ ' " \` -- /* */ \n $p :p 1 0 -1 .5 1e999 9e18 '' 'a' '1' 'infinity' AND OR NOT
  IN IS NULL TRUE BETWEEN LIKE ESCAPE SIMILAR TO CASE WHEN THEN ELSE END CAST TRY_CAST AS EXTRACT FROM DISTINCT INTERVAL
  DAY ISNULL DATE TIME TIMESTAMPTZ WITH ZONE DECIMAL BLOB GEOMETRY VARCHAR é \0 🙂 ‘ constructor __proto__`.split(/ +/);
const word = fc.oneof(
  fc.constantFrom(...WORDS),
  fc.constantFrom(...frame.columns),
  fc.string({unit: 'binary', maxLength: 3})
);

/** A sound clause, with a few of its tokens replaced, dropped or added to. */
const clause = fc
  .tuple(fc.noBias(fc.nat()), fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.array(word, {maxLength: 2})), {maxLength: 2}))
  .map(([seed, changes]) => {
    const words = tokenize(randomClause(seed)).tokens.map(token => token.image);
    for (const [at, dropped, added] of changes) words.splice(at % (words.length + 1), dropped, ...added);
    return words.join(' ');
  });

function unlessRefused(work) {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof WhereError)) throw error;
    return undefined;
  }
}

function run(where) {
  unlessRefused(() => {
    const kept = frame.filter(where, {p: [1, 2]});
    expect(kept.count()).toBeLessThanOrEqual(12);
    expect(kept.explain()).not.toMatch(/undefined|\[object/);
    expect(toSql(bind(where, fields, {p: [1, 2]}).root)).not.toMatch(/undefined|\[object/);
  });
}

test('a damaged clause is refused with a place, or runs, formats and is stored as itself', () => {
  const holds = fc.property(clause, text => {
    let tree;
    try {
      tree = parse(text);
    } catch (error) {
      expect(error).toBeInstanceOf(WhereError);
      expect(error.span.end).toBeLessThanOrEqual(text.length);
      return;
    }
    expect(parse(format(tree))).toEqual(tree);
    expect(fromJSON(JSON.parse(JSON.stringify(toJSON(tree))))).toEqual(tree);
    run(tree);
  });
  fc.assert(holds, fuzzing(1500));
});

test('completion answers at any position', () => {
  const holds = fc.property(clause, fc.nat(), (text, at) => {
    const position = at % (text.length + 1);
    const {span} = complete(text, position, {fields, params: ['p'], valuesOf: () => ['a']});
    return span.start >= 0 && span.start <= position && position <= span.end && span.end <= text.length;
  });
  fc.assert(holds, fuzzing(500));
});

test('adding a condition is AND, and removing it leaves the others', () => {
  const mine = col('mine').eq(1);
  const holds = fc.property(clause, text => {
    const tree = unlessRefused(() => parse(text));
    if (!tree || conditionsOf(text).length === 0) return;
    expect(and(...conditionsOf(text).map(({expr}) => expr))).toEqual(tree);
    const added = addCondition(text, 'mine = 1');
    expect(parse(added)).toEqual(and(tree, mine));
    expect(parse(setCondition(added, term => format(term) === 'mine = 1'))).toEqual(tree);
  });
  fc.assert(holds, fuzzing(700));
});

const TYPES =
  'BOOLEAN,TINYINT,HUGEINT,FLOAT,DECIMAL(38),VARCHAR,BLOB,DATE,TIME,TIMESTAMP_NS,TIMESTAMPTZ,INTERVAL,GEOMETRY';
const OPERATORS = [
  ...'+-*/%^=<',
  '//',
  '||',
  'and',
  'not',
  'in',
  'in list',
  'between',
  'like',
  'case',
  'case of',
  'list'
];
const {tree} = fc.letrec(tie => ({
  tree: fc.oneof(
    {maxDepth: 3},
    fc.constantFrom(...frame.columns).map(name => col(name)),
    fc
      .constantFrom(
        null,
        true,
        0,
        -1,
        2.5,
        1e300,
        Number.NaN,
        2n ** 63n,
        '',
        'day',
        '1 day',
        '2024-01-01',
        'POINT (1 2)',
        'infinity',
        []
      )
      .map(value => lit(value)),
    fc.tuple(tie('tree'), fc.constantFrom(...TYPES.split(','))).map(([arg, type]) => arg.cast(type)),
    tie('call'),
    tie('call')
  ),
  call: fc
    .tuple(
      fc.constantFrom(...OPERATORS, ...FUNCTIONS.map(({name}) => name)),
      fc.array(tie('tree'), {minLength: 1, maxLength: 3})
    )
    .map(([op, args]) => unlessRefused(() => call(op, ...args)) ?? args[0])
}));

test('any function on any arguments runs or is refused', () => {
  const holds = fc.property(tree, value => {
    expect(format(parse(format(value)))).toBe(format(value));
    run(value.isNull());
  });
  fc.assert(holds, fuzzing(1500));
});

test('any JSON is a predicate or is refused', () => {
  const key = fc.constantFrom('op', 'args', 'cast', 'type', 'column', 'literal', 'number', 'param', 'toString');
  const values = [fc.constantFrom('and', 'in', 'interval of', 'case', 'date_part', 'INT', 'i8', '1', null, 1, true)];
  const holds = fc.property(fc.anything({key, values, maxDepth: 4}), predicate => {
    const read = unlessRefused(() => fromJSON({version: 1, predicate}));
    if (read) run(read);
    if (read) unlessRefused(() => expect(format(read)).not.toMatch(/undefined/));
  });
  fc.assert(holds, fuzzing(500));
});
