import {expect, test} from 'vitest';
import {bind} from '../../src/binder/bind.js';
import {runPlan} from '../../src/cpu/run.js';
import {parse} from '../../src/dialect/parse.js';
import {objectTable} from '../../src/layers/object-table.js';
import {makePlan} from '../../src/plan/planner.js';

const OBJECTS = [
  {n: 1.5, id: 2n ** 53n + 1n, when: new Date('2024-01-02T00:00:00.001Z'), mixed: 1, nothing: null},
  null,
  {n: undefined, id: 2n ** 53n, when: new Date(Number.NaN), mixed: 'one', late: 'x', ok: true, path: [1]}
];

function rowsWhere(where: string) {
  const {table, fields} = objectTable(OBJECTS);
  return [...runPlan(makePlan(bind(parse(where), fields).root, table.layoutOf, 'cpu'), table).indices()];
}

test.each([
  ['n IS NULL', [1, 2]],
  ['id = 9007199254740993', [0]],
  ['"when" > \'2024-01-02\'', [0]],
  ['"when" IS NULL', [1, 2]],
  ["late = 'x' AND ok", [2]],
  ['nothing IS NULL', [0, 1, 2]]
])('%s', (where, rows) => expect(rowsWhere(where)).toEqual(rows));

test('says why a property cannot be read', () => {
  expect(() => rowsWhere('mixed = 1')).toThrow('number and string');
  expect(() => rowsWhere('path IS NULL')).toThrow('whereData');
});
