// Writes the page's downloads for each case in the folder that it is given. See test_leaks.py.
import {readFileSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {Column} from '../../src/columns/column.js';
import {Table} from '../../src/columns/table.js';
import {arrowFile} from '../../src/export/arrow.js';
import {csvParts} from '../../src/export/csv.js';
import {DataFrame} from '../../src/frame/data-frame.js';

const [folder, where, ...cases] = process.argv.slice(2);

for (const name of cases) {
  const read = (file: string): Table => Table.from(readFileSync(join(folder, name, file)));
  // As in a widget: the declared fields, and each column in the form in which the kernel sent it.
  const sent = read('schema').columns.map(({field}, i) => new Column(field, read(`column${i}`).columns[0].chunks));
  for (const [source, table] of Object.entries({sent: new Table(sent, sent[0].length), whole: read('whole')})) {
    const selection = DataFrame.from(readFileSync(join(folder, name, 'whole')))
      .filter(where)
      .selection();
    writeFileSync(
      join(folder, name, `${source}.arrow`),
      new Uint8Array(await arrowFile(table, selection).arrayBuffer())
    );
    const work = csvParts(table, selection);
    let step = work.next();
    while (!step.done) step = work.next();
    writeFileSync(join(folder, name, `${source}.csv`), step.value.join(''));
  }
}
