import {expect, test} from 'vitest';
import {addCondition, conditionsOf, setCondition} from '../../src/dialect/edit.js';
import {format} from '../../src/dialect/format.js';
import {parse} from '../../src/dialect/parse.js';
import {and, col} from '../../src/predicate/expr.js';
import {randomClause} from '../support/random-clause.js';

const onX = term => /^\(?x\b/.test(format(term));

test.each([
  ['', 'x = 1'],
  ['a>1', 'a>1 AND x = 1'],
  ['a or  b', '(a or  b) AND x = 1'],
  ['a and b OR c -- why', '(a and b OR c) AND x = 1 -- why'],
  ['where a ;', 'where a AND x = 1 ;'],
  ['-- nothing yet', '-- nothing yet\nx = 1'],
  ['case = 1 OR b', '(case = 1 OR b) AND x = 1'],
  ['CASE WHEN end OR a THEN b OR c END', 'CASE WHEN end OR a THEN b OR c END AND x = 1'],
  ['WHERE', 'WHERE x = 1'],
  ["a = 'p OR q' /* OR */", "a = 'p OR q' AND x = 1 /* OR */"],
  ['CASE WHEN a OR b THEN c AND d END', 'CASE WHEN a OR b THEN c AND d END AND x = 1']
])('adds to %j', (before, after) => expect(addCondition(before, 'x = 1')).toBe(after));

test.each([
  ['x between 1 and 2 and  b', 'x = 1 and  b', 'b'],
  ['a  AND x > 0 AND b AND x < 9;', 'a  AND x = 1 AND b;', 'a AND b;'],
  ['a -- first\nAND x > 0\nAND b', 'a -- first\nAND x = 1\nAND b', 'a -- first\nAND b'],
  ['a AND -- why\n x > 0 -- so', 'a AND -- why\n x = 1 -- so', 'a -- why\n -- so'],
  ['x > 0 /* c */ AND b', 'x = 1 /* c */ AND b', '/* c */ b'],
  ['(a)AND(x>0)AND(b)', '(a)AND x = 1 AND(b)', '(a) AND(b)'],
  ['x > 0', 'x = 1', '']
])('replaces and removes in %j', (before, replaced, removed) => {
  expect([setCondition(before, onX, 'x = 1'), setCondition(before, onX)]).toEqual([replaced, removed]);
});

test('brackets a condition with OR only where it has company', () => {
  expect(setCondition('x = 1', onX, 'x = 1 OR x IS NULL')).toBe('x = 1 OR x IS NULL');
  expect(setCondition('a AND x = 1', onX, 'x = 1 OR x IS NULL')).toBe('a AND (x = 1 OR x IS NULL)');
});

test('on random clauses, adding is AND, and removing undoes it', () => {
  for (let seed = 0; seed < 300; seed++) {
    const clause = randomClause(seed);
    const added = addCondition(clause, 'x = 1');
    expect(format(parse(added))).toBe(format(and(parse(clause), col('x').eq(1))));
    const removed = setCondition(added, term => format(term) === 'x = 1');
    expect(removed).toBe(conditionsOf(clause)[0].loose ? `(${clause})` : clause);
  }
});
