import {expect, test} from 'vitest';
import {bind} from '../../src/binder/bind.js';
import {settled} from '../../src/cpu/aggregates.js';
import {DataFrame, parse} from '../../src/index.js';
import {toSql} from '../../src/sql/print.js';
import {judge} from '../support/duckdb.js';
import {randomClause} from '../support/random-clause.js';
import {randomTable} from '../support/random-table.js';

const FIRST_SEED = Number(process.env.WHEREDECK_SEED ?? 0);
const TABLES = Number(process.env.WHEREDECK_TABLES ?? 3);
const CLAUSES = 500;

const seeds = Array.from({length: TABLES}, (_, i) => FIRST_SEED + i);

test.each(seeds)('random clauses keep the rows that DuckDB keeps, as typed and as printed (seed %i)', async seed => {
  const table = randomTable(seed);
  const frame = DataFrame.from(table);
  const duckdb = await judge(table);
  const faults = [];
  let answered = 0;
  for (let i = 0; i < CLAUSES; i++) {
    const where = randomClause(seed * CLAUSES + i);
    // DuckDB raises an error where we give NULL for the row, so it does not answer every clause.
    const expected = await duckdb.rows(where).catch(() => undefined);
    let rows, sql;
    try {
      rows = [...frame.filter(where).indices()];
      sql = toSql(settled(bind(parse(where), frame.fields).root, frame.table));
    } catch (error) {
      if (expected || error.name !== 'WhereError') faults.push(`${where}: ${error.message}`);
      continue;
    }
    const firstDifference = other => [...rows, ...other].find(row => rows.includes(row) !== other.includes(row));
    if (expected) answered++;
    if (expected && `${expected}` !== `${rows}`) faults.push(`${where}: row ${firstDifference(expected)} as typed`);
    const printed = await duckdb.rows(sql, 'Asia/Kathmandu').catch(error => error.message);
    if (typeof printed === 'string') faults.push(`${where}: ${sql}: ${printed.split('\n')[0]}`);
    else if (`${printed}` !== `${rows}`) faults.push(`${where}: row ${firstDifference(printed)} as printed: ${sql}`);
  }
  duckdb.close();
  expect(faults).toEqual([]);
  expect(answered).toBeGreaterThan(CLAUSES * 0.8);
});
