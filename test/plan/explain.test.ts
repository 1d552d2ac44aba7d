import * as arrow from 'apache-arrow';
import {expect, test} from 'vitest';
import {bind} from '../../src/binder/bind.js';
import {readerFor} from '../../src/cpu/inputs.js';
import {DataFrame, parse} from '../../src/index.js';
import {explainPlan} from '../../src/plan/explain.js';
import {makePlan} from '../../src/plan/planner.js';
import {generator} from '../support/random.js';
import {randomClause} from '../support/random-clause.js';
import {randomTable} from '../support/random-table.js';
import {tableOf} from '../support/tables.js';

const frame = DataFrame.from(randomTable(0));
const plan = (where, params) => makePlan(bind(parse(where), frame.fields, params).root, frame.table.layoutOf, 'gpu');

test('casts on scans become coercions, constants fold, and NOT goes down to the tests', () => {
  const where = "i16 > 2 + 0.5 AND NOT (label ILIKE 'a%' OR day < TIMESTAMP '2024-01-01 10:00') AND f64 > $r * f32";
  expect(explainPlan(plan(where, {r: 2}))).toMatchInlineSnapshot(`
    "and [gpu]
    ├─ range: 3 <= i16 [gpu]
    │  └─ scan i16: int16, coerced to decimal(12, 1) [gpu]
    ├─ and [gpu]
    │  ├─ lookup: not "label" ILIKE 'a%', answered once for each label [gpu]
    │  │  └─ scan label: text, stored as u8 dictionary codes [gpu]
    │  └─ range: not day <= 2024-01-01 [gpu]
    │     └─ scan day: date, coerced to timestamp[us] [gpu]
    └─ compare: derived < f64 [gpu]
       ├─ derived CAST(('2.0'::FLOAT * "f32") AS DOUBLE): float64 [cpu: * has no exact GLSL form here; computed again when $r changes]
       └─ scan f64: float64 [gpu]"
  `);
});

test('an elided cast leaves no node, and one that narrows stays', () => {
  expect(explainPlan(plan('CAST(i64 AS DOUBLE) = 9007199254740992'))).toMatchInlineSnapshot(`
    "range: 9007199254740992 <= i64 <= 9007199254740993 [gpu]
    └─ scan i64: int64, coerced to float64 [gpu]"
  `);
  expect(explainPlan(plan('CAST(f64 AS INTEGER) = 2'))).toContain('derived TRY_CAST("f64" AS INTEGER)');
});

test('a derived column is the same one whatever it is compared with', () => {
  const reader = r => readerFor(plan('f64 / f32 > $r', {r}).root.input, frame.table);
  expect(reader(1)).toBe(reader(2.5));
});

test('analysis adds figures and changes nothing else', () => {
  let compared = 0;
  for (let seed = 0; seed < 500; seed++) {
    const where = randomClause(seed);
    let kept;
    try {
      kept = frame.filter(where);
    } catch (error) {
      expect(error.name, where).toBe('WhereError');
      continue;
    }
    const analysed = kept.explain({analyze: true});
    expect(/\{rows=(\d+)/.exec(analysed.split('\n')[0])?.[1], where).toBe(String(kept.count()));
    expect(analysed.replace(/ {2}\{rows=.*\}$/gm, ''), where).toBe(kept.explain());
    compared++;
  }
  expect(compared).toBeGreaterThan(400);
});

test('blocks of sorted data are skipped by their least and greatest values, and no row is lost', () => {
  const {below, pick} = generator(3);
  const values = Array.from({length: 100_000}, (_, i) => (i % 97 === 0 ? null : i === 50_001 ? Number.NaN : i >> 2));
  const longs = values.map(value => (Number.isInteger(value) ? BigInt(value) : null));
  const sorted = DataFrame.from(tableOf({x: [new arrow.Float64(), values], n: [new arrow.Int64(), longs]}));
  expect(sorted.filter('n BETWEEN 100 AND 200').explain({analyze: true})).toMatch(
    /scan n.*rows=8192,.*skipped blocks=12/
  );
  for (let i = 0; i < 60; i++) {
    const [low, high] = [0, 0].map(() => below(14) * 2048 + below(3) - 1);
    const test = pick([
      `> ${low}`,
      `<= ${low}`,
      `<> ${low}`,
      `NOT BETWEEN ${low} AND ${high}`,
      `IN (${low}, ${high})`,
      `NOT IN (${low})`
    ]);
    const name = pick(['x', 'n']);
    expect(sorted.filter(`${name} ${test}`).count(), test).toBe(sorted.filter(`${name} + 0 ${test}`).count());
  }
});
