// Writes the cases that the TypeScript tests run into a folder, for test_agreement.py.
import {writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {tableToIPC} from 'apache-arrow';
import {DataFrame, WhereError} from '../../src/index.js';
import {corpusCases} from '../../test/support/corpus.js';
import {randomClause, randomTable} from '../../test/support/random.js';

const [TABLES, CLAUSES] = [6, 150];
const folder = process.argv[2];

function rowsOf(frame: DataFrame, where: string): number[] | null {
  try {
    return [...frame.filter(where).indices()];
  } catch (error) {
    if (error instanceof WhereError) return null;
    throw error;
  }
}

const random = Array.from({length: TABLES}, (_, seed) => {
  const table = randomTable(seed);
  const file = join(folder, `${seed}.arrows`);
  writeFileSync(file, tableToIPC(table));
  const frame = DataFrame.from(table);
  const clauses = Array.from({length: CLAUSES}, (_, i) => randomClause(seed * CLAUSES + i));
  return clauses.map(where => ({file, where, rows: rowsOf(frame, where)}));
}).flat();

writeFileSync(join(folder, 'cases.json'), JSON.stringify({corpus: corpusCases(), random}));
