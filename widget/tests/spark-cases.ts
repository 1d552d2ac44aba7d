// For test_spark_sql.py: gives each clause its Spark SQL, and what the CPU evaluator makes of each row.
import {readFileSync, writeFileSync} from 'node:fs';
import {tableToIPC} from 'apache-arrow';
import {bind} from '../../src/binder/bind.js';
import {settled} from '../../src/cpu/aggregates.js';
import {DataFrame, parse, WhereError} from '../../src/index.js';
import {toSparkSql} from '../../src/sql/spark/print.js';

const {file, clauses = [], values = []} = JSON.parse(readFileSync(0, 'utf8'));

// Each expression's values become a column, for Spark to compare its own with.
const names: string[] = values.map((_: string, i: number) => `value${i}`);
const frame = DataFrame.from(readFileSync(file)).assign(Object.fromEntries(names.map((name, i) => [name, values[i]])));
writeFileSync(file, tableToIPC(frame.toArrow()));

function answer(where: string): object[] {
  let rows: number[][] | undefined;
  try {
    rows = [where, `NOT (${where})`].map(clause => [...frame.filter(clause).indices()]);
    return [
      {
        where,
        true: rows[0],
        false: rows[1],
        sql: toSparkSql(settled(bind(parse(where), frame.fields).root, frame.table))
      }
    ];
  } catch (error) {
    if (!(error instanceof WhereError)) throw error;
    return rows ? [{where, refused: error.message}] : [];
  }
}

const all = [...clauses, ...names.map((name, i) => `(${values[i]}) IS NOT DISTINCT FROM ${name}`)];
process.stdout.write(JSON.stringify(all.flatMap(answer)));
