import * as arrow from 'apache-arrow';
import {expect, test} from 'vitest';
import {bind} from '../../src/binder/bind.js';
import {elementReader} from '../../src/columns/fixed-width.js';
import {allocate} from '../../src/columns/storage.js';
import {Table} from '../../src/columns/table.js';
import {settled} from '../../src/cpu/aggregates.js';
import {compileRows} from '../../src/cpu/rows.js';
import {walk} from '../../src/functions/bound.js';
import {rowValues} from '../../src/geometry/read.js';
import {DataFrame, parse} from '../../src/index.js';
import {saturates, storageFor} from '../../src/plan/inputs.js';
import {foldAll} from '../../src/plan/planner.js';
import {randomClause} from '../support/random-clause.js';
import {randomTable} from '../support/random-table.js';
import {chunkOf, tableOfChunks} from '../support/tables.js';

const SEED = Number(process.env.WHEREDECK_SEED ?? 0);
const TABLES = Number(process.env.WHEREDECK_TABLES ?? 1);

/** By each operator's own form, with no shortcut. */
function meaning(node, table) {
  if (node.kind === 'constant') return node.value;
  if (node.kind === 'column') return rowValues(table.column(node.path), 0, 1)[0];
  const values = node.args.map(arg => meaning(arg, table));
  return !node.seesNulls && values.includes(null) ? null : node.compile(node.args)(...values);
}

function stored(node, table) {
  const storage = storageFor(node.type);
  const [out, valid] = [allocate(storage, 32), new Int32Array(1)];
  compileRows(node, table, storage)(0, out, valid);
  if ((valid[0] & 1) === 0) return null;
  return storage === 'bit' ? (out[0] & 1) === 1 : elementReader(out, storage)(0);
}

// One value that is too large sends its whole block past the shortcuts, so each row is a table of its own.
test.each(Array.from({length: TABLES}, (_, i) => SEED + i))('shortcuts mean what operators do, on table %i', seed => {
  const whole = randomTable(seed);
  const rows = Array.from({length: 10}, (_, row) => Table.from(whole.slice(row, row + 1)));
  const wrong = [];
  let compared = 0;
  for (let i = 0; i < 150; i++) {
    const where = randomClause(seed * 1000 + i);
    let root;
    try {
      root = foldAll(settled(bind(parse(where), rows[0].fields).root, rows[0]));
    } catch {
      continue;
    }
    for (const node of walk(root)) {
      if (node.kind !== 'call' || !storageFor(node.type)) continue;
      for (const table of rows) {
        const [expected, values] = [meaning(node, table), []];
        compileRows(node, table)(0, values);
        if (!saturates(node.type)) values.push(stored(node, table));
        if (!values.every(value => Object.is(value, expected))) wrong.push({where, op: node.op, expected, values});
        compared++;
      }
    }
  }
  expect(wrong.slice(0, 5)).toEqual([]);
  expect(compared).toBeGreaterThan(2000);
});

test.each([7, 15])('decimals of %i digits are read in place, in whole blocks and across chunks', precision => {
  const type = new arrow.Decimal(2, precision, 128);
  const cents = Array.from({length: 30_000}, (_, i) => (i % 11 ? ((i * 7919) % 20_001) - 10_000 : null));
  const frame = DataFrame.from(
    tableOfChunks(['p'], [[chunkOf(type, cents.slice(0, 9000))], [chunkOf(type, cents.slice(9000))]])
  );
  const rows = keeps => cents.flatMap((x, row) => (x !== null && keeps(x) ? [row] : [])).join();
  expect(frame.filter('p BETWEEN -12.5 AND 30').indices().join()).toBe(rows(x => x >= -1250 && x <= 3000));
  expect(frame.filter('p * p > 400').indices().join()).toBe(rows(x => Math.abs(x) > 2000));
  expect(frame.filter('p IN (-0.01, 5)').indices().join()).toBe(rows(x => x === -1 || x === 500));
});
